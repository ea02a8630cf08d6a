//! `kioku model`, and what a provider's table adds to a request.

use std::os::unix::fs::PermissionsExt;

use kioku_test_support::*;
use oauth2::{PkceCodeChallenge, PkceCodeVerifier};

use crate::support::*;

const KEY: &str = "m4Rv8Tz1Lq6Xw3Nc9Bd2Hs7K";
const KEYS_FILE: &str = "data/keys.toml";

fn saved_keys(home: &TestHome) -> String {
    std::fs::read_to_string(home.kioku_home().join(KEYS_FILE)).unwrap_or_default()
}

#[test]
fn models_are_discovered_and_a_missing_one_is_refused_and_never_swapped() {
    let missing = || http_error(404, "The model `gone` does not exist");
    let model = ScriptedModel::start([says("ready"), missing(), missing()])
        .with_models(json!([{"id": "model"}, {"id": "org/large", "context_length": 200_000}, {"id": "text-embed"}]));
    let home = TestHome::new(&model);
    let listed = home.kioku(["model", "list"]).success().stdout;
    assert_contains(&listed, "scripted/model      unknown  in use\nscripted/org/large  200000\n\nNo key for anthropic");

    let selected = home.kioku(["model", "use", "scripted/org/large", "--json"]).success().json();
    assert_eq!(selected, json!({"model": "scripted/org/large", "context_window": 200_000}));
    let settings = home.read(home.config_file());
    assert_contains(&settings, "context_window = 200000");

    assert_contains(home.kioku(["model", "use", "scripted/org/larg"]).status(1).stderr, "Did you mean `org/large`?");
    assert_contains(home.kioku(["model", "use", "scripted/gone", "--unlisted"]).status(1).stderr, "does not exist");
    assert_contains(home.kioku(["exec", "--model", "scripted/gone", "hi"]).status(1).stderr, "does not exist");
    assert_eq!(home.read(home.config_file()), settings);
    assert_eq!(model.requests().iter().map(Request::model).collect::<Vec<_>>(), ["org/large", "gone", "gone"]);
}

#[test]
fn an_azure_deployment_is_entered_by_hand_and_keeps_its_tier_through_failures() {
    let refusal = http_error(400, "service_tier 'flex' is not available with stream_options");
    let model = ScriptedModel::start([
        says("ready"),
        http_error(429, "no flex capacity"),
        refusal,
        http_error(400, "unsupported service_tier"),
    ]);
    let home = TestHome::without_model().with_env("AZURE_OPENAI_API_KEY", KEY).with_config(&format!(
        "[providers.azure]\nbase_url = '{}/openai/deployments/mine?api-version=2024-10-21'\n\
         api_key_env = 'AZURE_OPENAI_API_KEY'\nservice_tier = 'flex'\nretry_delay_ms = 5\n\
         headers = {{ X-Title = 'team' }}\nbody = {{ seed = 7 }}",
        model.origin()
    ));
    assert_contains(home.kioku(["model", "list", "azure"]).stderr, "kioku model use azure/MODEL --context-window");
    assert_contains(home.kioku(["model", "use", "azure/mine", "--context-window", "64000"]).success().stdout, "64000");

    let turn = home.kioku(["exec", "--json", "hi"]).status(1);
    assert_eq!(turn.events_of("turn_start")[0]["context_window"], 64_000);
    assert_contains(turn.stdout, "unsupported service_tier");
    assert_eq!(model.request_count(), 4);
    for Request { target, headers, body, .. } in model.requests() {
        assert_eq!(target, "/openai/deployments/mine/chat/completions?api-version=2024-10-21");
        assert_eq!((&*headers["api-key"], &*headers["x-title"], headers.get("authorization")), (KEY, "team", None));
        assert_eq!((&body["service_tier"], &body["seed"]), (&json!("flex"), &json!(7)));
    }
}

#[test]
fn a_piped_key_is_private_yields_to_the_environment_and_can_be_forgotten() {
    let model = ScriptedModel::respond(|_| says("Hi."));
    let home = TestHome::new(&model).with_config("[providers.scripted]\napi_key_env = 'MY_KEY'");
    for wrong in ["", "two words", "one\ntwo", &"x".repeat(9000)] {
        home.kioku_with_stdin(["model", "login", "scripted"], wrong).status(2);
    }
    assert_contains(home.kioku(["model", "login", "scriptd"]).status(2).stderr, "`scripted`");
    assert_contains(home.kioku(["model", "login", "scripted", "--oauth"]).status(2).stderr, "no OAuth");
    assert_eq!(saved_keys(&home), "");

    home.kioku_with_stdin(["model", "login", "scripted"], format!("\u{feff}{KEY}\r\n\r\n")).success();
    assert_eq!(home.kioku_home().join(KEYS_FILE).metadata().unwrap().permissions().mode() & 0o777, 0o600);
    home.kioku(["exec", "hi"]).success();
    Running::start(home.command(["exec", "hi"]).env("MY_KEY", "from-the-environment")).wait().success();
    let sent = [0, 1].map(|at| model.request(at).headers["authorization"].clone());
    assert_eq!(sent, [format!("Bearer {KEY}"), "Bearer from-the-environment".into()]);

    assert_eq!(home.kioku(["model", "logout", "scripted", "--json"]).success().json()["removed"], true);
    assert_eq!(saved_keys(&home), "");
    assert_contains(home.kioku(["exec", "hi"]).status(2).stderr, "kioku model login scripted");
}

#[test]
fn a_key_that_the_provider_refuses_is_saved_only_on_request() {
    // The scripted model lists its models for anyone.
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let table = format!("[providers.strict]\nbase_url = 'http://{}/v1'", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        use std::io::{BufRead, BufReader, Write};
        let (mut stream, _) = listener.accept().unwrap();
        BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
        write!(stream, "HTTP/1.1 401 No\r\ncontent-length: {}\r\n\r\n{KEY}", KEY.len()).unwrap();
    });
    let home = TestHome::without_model().with_config(&table);
    let refusal = home.kioku_with_stdin(["model", "login", "strict"], KEY).stderr;
    assert!(refusal.contains("the key was not saved") && !refusal.contains(KEY), "{refusal}");
    assert_eq!(saved_keys(&home), "");
    home.kioku_with_stdin(["model", "login", "strict", "--no-check"], KEY).success();
    assert_contains(saved_keys(&home), KEY);
}

#[test]
fn a_typed_key_is_not_shown() {
    let model = ScriptedModel::start([]);
    let home = TestHome::new(&model);
    for (ending, status) in [("\x03", 130), ("x\x7f\r", 0)] {
        assert_eq!(saved_keys(&home), "");
        let mut terminal = home.terminal(["model", "login", "scripted"]);
        terminal.wait_for("Paste the API key");
        terminal.send(&format!("{KEY}{ending}"));
        assert_eq!(terminal.wait(), status);
        assert!(!terminal.text().contains(KEY) && !terminal.is_raw());
    }
    assert_contains(saved_keys(&home), &format!("\"{KEY}\""));
}

#[test]
fn openrouter_gives_a_key_for_a_code_and_its_verifier() {
    let site = Site::default();
    let origin = site.listen();
    site.put_json("/api/v1/auth/keys", [json!({"error": "expired"}), json!({ "key": KEY })]);
    let home = TestHome::without_model().with_config(&format!("[providers.openrouter]\nbase_url = '{origin}/api/v1'"));
    let log_in = || home.kioku_with_stdin(["model", "login", "openrouter", "--oauth"], "the-code\n");
    assert_contains(log_in().stderr, "Log in again");
    assert_eq!(saved_keys(&home), "");
    let output = log_in().success();

    let sent = |request: &String| serde_json::from_str(request.split_once("\r\n\r\n").unwrap().1).unwrap();
    let requests = site.take_requests();
    assert!(requests.iter().all(|it| it.starts_with("POST /api/v1/auth/keys ") && !it.contains("authorization")));
    let bodies: Vec<Value> = requests.iter().map(sent).collect();
    let verifier = bodies[1]["code_verifier"].as_str().unwrap();
    assert_ne!(bodies[0]["code_verifier"], verifier);
    assert_eq!(bodies[1], json!({"code": "the-code", "code_verifier": verifier, "code_challenge_method": "S256"}));
    let challenge = PkceCodeChallenge::from_code_verifier_sha256(&PkceCodeVerifier::new(verifier.into()));
    let page = format!("{origin}/auth?code_challenge={}&code_challenge_method=S256", challenge.as_str());
    assert_contains(&output.stderr, &page);
    assert_eq!(output.stdout, "Saved the key of openrouter.\n");
    assert_contains(saved_keys(&home), KEY);
}
