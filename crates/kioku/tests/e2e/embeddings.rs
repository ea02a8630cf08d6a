//! Searching memories with models: the real small ones from a hub on the loopback, and a provider's endpoint.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use kioku_test_support::{ClosedPort, Output, TestHome, Value, json};

const NOTES: [(&str, &str); 6] = [
    ("database", "Customer records are kept in PostgreSQL."),
    ("release", "We ship to production every second Tuesday."),
    ("style", "Indent with four spaces, never tabs."),
    ("flaky", "The websocket test fails now and then because of a race."),
    ("licence", "The project is under the MIT licence."),
    ("japanese", "ビルドの前にキャッシュを消す"),
];

struct Asked {
    /// The request line and the headers.
    head: String,
    body: Value,
}

/// Answers each request with a status, perhaps followed by headers, and a body.
struct Site {
    origin: String,
    asked: Arc<Mutex<Vec<Asked>>>,
}

impl Site {
    fn start(answer: impl Fn(&str, &Value) -> (String, Vec<u8>) + Send + 'static) -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        let site = Self { origin: format!("http://{}", listener.local_addr().unwrap()), asked: Arc::default() };
        let log = site.asked.clone();
        std::thread::spawn(move || {
            for mut socket in listener.incoming().flatten() {
                let asked = receive(&socket);
                let (status, body) = answer(asked.head.split(' ').nth(1).unwrap(), &asked.body);
                log.lock().unwrap().push(asked);
                let head = format!("HTTP/1.1 {status}\r\nconnection: close\r\ncontent-length: {}\r\n\r\n", body.len());
                socket.write_all(head.as_bytes()).and_then(|()| socket.write_all(&body)).ok();
            }
        });
        site
    }

    /// Redirects to the file, as the real hub does.
    fn hub() -> Self {
        Self::start(|path, _| match path.split('/').collect::<Vec<_>>()[..] {
            ["", "mirror", _, model, "resolve", _, file] => (format!("302 Found\r\nlocation: /{model}/{file}"), vec![]),
            _ => ("200 OK".into(), std::fs::read(models().join(&path[1..])).unwrap()),
        })
    }

    fn take(&self) -> Vec<Asked> {
        std::mem::take(&mut self.asked.lock().unwrap())
    }
}

fn receive(socket: &TcpStream) -> Asked {
    let mut reader = BufReader::new(socket);
    let head: Vec<_> = reader.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
    let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body).unwrap();
    Asked { head: head.join("\n"), body: serde_json::from_slice(&body).unwrap_or_default() }
}

fn models() -> PathBuf {
    let peers = std::env::var_os("KIOKU_PEERS_DIR").expect("run the tests with scripts/test, which installs the peers");
    PathBuf::from(peers).join("models")
}

/// With a cache of its own, and a memory for each note, months apart.
fn home_with_notes(hub: &str) -> TestHome {
    let home = TestHome::without_model().with_env("HF_ENDPOINT", hub).with_env("KIOKU_CACHE_DIR", "");
    let line =
        |((id, text), month)| format!("{}\n", json!({"id": id, "text": text, "time": format!("2025-0{month}-01")}));
    home.write("notes.jsonl", NOTES.into_iter().zip(1..).map(line).collect::<String>());
    home.kioku(["memory", "import", "notes.jsonl"]).success();
    home
}

fn embeddings(home: &TestHome, arguments: &[&str]) -> Output {
    home.kioku([&["memory", "embeddings"], arguments].concat())
}

fn counts(home: &TestHome) -> Value {
    let status = embeddings(home, &["status", "--json"]).success().json();
    json!([status["embedded"], status["waiting"]])
}

fn best(home: &TestHome, query: &str) -> Value {
    home.kioku(["memory", "search", query, "--json"]).success().json()[0]["id"].clone()
}

fn stored_vectors(home: &TestHome) -> i64 {
    let db = rusqlite::Connection::open(home.kioku_home().join("data/kioku.db")).unwrap();
    db.query_row("SELECT count(*) FROM memory_vectors", [], |row| row.get(0)).unwrap()
}

#[track_caller]
fn assert_refused(output: Output, status: i32, words: &str) {
    let stderr = output.status(status).stderr;
    assert!(stderr.contains(words), "{stderr}");
}

#[test]
fn downloaded_models_find_a_memory_that_shares_no_word_with_the_query() {
    let hub = Site::hub();
    let home = home_with_notes(&format!("{}/mirror/", hub.origin));
    assert_eq!(best(&home, "which database do we use?"), Value::Null);

    let mut terminal = home.terminal(["memory", "embeddings", "enable"]);
    terminal.wait_for("Memories with a vector: 6 of 6");
    assert_eq!(terminal.wait(), 0);
    assert!(terminal.text().contains("Downloading e5-small-v2"), "{}", terminal.text());
    assert_eq!(hub.take().len(), 6);
    assert_eq!(best(&home, "which database do we use?"), "database");
    assert!(home.kioku(["memory", "explain", "database"]).success().stdout.contains("scores 1.00 by meaning"));
    // An English model has no say in a Japanese query.
    let found = home.kioku(["memory", "search", "キャッシュ", "--json"]).success().json();
    assert_eq!((&found[0]["id"], &found[1]), (&json!("japanese"), &Value::Null));

    home.kioku(["memory", "edit", "style", "The office dog is called Biscuit."]).success();
    assert_eq!(counts(&home), json!([5, 1]));
    assert_eq!(best(&home, "any pets?"), "style");
    home.kioku(["memory", "forget", "licence", "--yes"]).success();
    assert_eq!(stored_vectors(&home), 5);

    embeddings(&home, &["enable", "--reranker"]).success();
    assert!(hub.take().iter().all(|asked| asked.head.contains("ms-marco")));
    assert_eq!(best(&home, "why does the websocket test fail in production?"), "flaky");
    let reranked = |id| {
        let reasons = home.kioku(["memory", "explain", id]).success().stdout;
        let before = reasons.split_once(" by the reranker").expect(&reasons).0;
        before.rsplit(' ').next().unwrap().parse::<f64>().unwrap()
    };
    // As a second implementation of the model, in NumPy, gives them.
    assert_eq!([reranked("flaky"), reranked("release")], [0.91, 0.03]);

    std::fs::remove_dir_all(home.kioku_home().join("cache/models")).unwrap();
    assert_refused(home.kioku(["memory", "search", "database"]), 2, "e5-small-v2 is not downloaded");
    embeddings(&home, &["disable"]).success();
    assert_eq!((stored_vectors(&home), best(&home, "websocket")), (0, json!("flaky")));
}

#[test]
fn a_download_goes_through_the_proxy_and_is_kept_only_with_the_right_hash() {
    let proxy = Site::start(|_, _| ("200 OK".into(), vec![b' '; 615]));
    let home = home_with_notes("http://hub.invalid").with_env("HTTP_PROXY", &proxy.origin);
    assert_refused(embeddings(&home, &["enable"]), 1, "SHA-256");
    assert!(proxy.take()[0].head.starts_with("GET http://hub.invalid/intfloat/e5-small-v2/resolve/"));
    assert_eq!(std::fs::read_dir(home.kioku_home().join("cache/models/e5-small-v2")).unwrap().count(), 0);

    let empty = Site::start(|_, _| ("404 Not Found".into(), vec![]));
    let home = home.with_env("HF_ENDPOINT", &empty.origin);
    assert_refused(embeddings(&home, &["enable"]), 1, "it answered 404");
    assert_refused(embeddings(&home, &["enable", "--model", "e5-huge"]), 2, "Name e5-small-v2");
    assert_eq!(embeddings(&home, &["status", "--json"]).success().json()["model"], Value::Null);
}

#[test]
fn a_model_in_a_folder_is_tried_before_it_is_saved() {
    let no_hub = ClosedPort::reserve();
    let (home, real) = (home_with_notes(&no_hub.origin()), models().join("e5-small-v2"));
    let enable = || embeddings(&home, &["enable", "--model", "own/e5"]);
    home.write("own/e5/config.json", r#"{"model_type": "mpnet"}"#);
    assert_refused(enable(), 2, "has no tokenizer.json");
    for name in ["tokenizer.json", "model.safetensors"] {
        std::os::unix::fs::symlink(real.join(name), home.path("own/e5").join(name)).unwrap();
    }
    assert_refused(enable(), 2, "its model_type is \"mpnet\"");
    assert_eq!(counts(&home), json!([0, 0]));

    let config = std::fs::read_to_string(real.join("config.json")).unwrap();
    home.write("own/e5/config.json", format!("\u{feff}{}", config.replace('\n', "\r\n")));
    assert_refused(embeddings(&home, &["enable", "--model", "own/e5", "--reranker", "own/e5"]), 2, "as a reranker");
    enable().success();
    assert_eq!(best(&home, "when is the next deployment?"), "release");
}

#[test]
fn a_providers_endpoint_embeds_each_memory_once_and_never_sees_a_key_in_a_text() {
    const KEY: &str = "sk-for-the-embeddings-test";
    let provider = Site::start(|_, body| {
        let texts = body["input"].as_array().unwrap().iter().map(|text| text.as_str().unwrap());
        if body["model"] != "tiny" {
            return ("200 OK".into(), br#"{"data": []}"#.into());
        } else if texts.clone().any(|text| text == "outage") {
            return ("503 Unavailable".into(), b"down for maintenance".into());
        }
        let about = |text: &str, words: [&str; 2]| f64::from(words.iter().any(|word| text.contains(word)));
        let vector = |text| [about(text, ["PostgreSQL", "storage"]), about(text, ["Biscuit", "pets"]), 0.1];
        let mut data: Vec<_> =
            texts.zip(0..).map(|(text, at)| json!({"index": at, "embedding": vector(text)})).collect();
        data.reverse();
        ("200 OK".into(), json!({"data": data, "usage": {"prompt_tokens": 7}}).to_string().into())
    });
    let no_hub = ClosedPort::reserve();
    let settings =
        format!("[providers.far]\nbase_url = '{}/v1'\napi_key_env = 'FAR_KEY'\nretry_delay_ms = 1", provider.origin);
    let home = home_with_notes(&no_hub.origin()).with_env("FAR_KEY", KEY).with_config(&settings);
    assert_refused(embeddings(&home, &["enable", "--model", "far/other"]), 2, "one embedding for each text");
    embeddings(&home, &["enable", "--model", "far/tiny"]).success();
    assert!(
        provider.take().iter().all(|asked| asked.head.starts_with("POST /v1/embeddings") && asked.head.contains(KEY))
    );

    home.kioku(["memory", "add", "The dog is called Biscuit."]).success();
    assert_eq!(best(&home, &format!("storage {KEY}")), "database");
    let sent: Vec<_> = provider.take().into_iter().map(|asked| asked.body["input"].clone()).collect();
    assert_eq!((sent.len(), &sent[0]), (2, &json!(["The dog is called Biscuit."])));
    assert!(!sent[1].to_string().contains(KEY));

    home.write("more.jsonl", (0..40).map(|number| format!("{{\"text\": \"note {number}\"}}\n")).collect::<String>());
    home.kioku(["memory", "import", "more.jsonl"]).success();
    assert_eq!(counts(&home), json!([47, 0]));
    assert_refused(home.kioku(["memory", "search", "outage"]), 1, "down for maintenance (tried 3 times)");
    home.write("last.jsonl", r#"{"text": "outage"}"#);
    assert!(home.kioku(["memory", "import", "last.jsonl"]).success().stderr.contains("down for maintenance"));
    assert_eq!(counts(&home), json!([47, 1]));
}
