//! Input far past each limit, with every process under a cap on its memory and on its CPU time.
//!
//! A case is a line of bash after `$ `. The next line has the parts, between ` … `, that it must print in that order.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::os::unix::net::UnixStream;
use std::thread;

use kioku_client::{Client, Endpoint};
use kioku_protocol::Code;
use kioku_protocol::wire::Frame;
use kioku_test_support::*;

use crate::support::assert_contains;

const MEMORY_MIB: u64 = 384;
/// SBCL maps twice its heap and 512 MiB more, which count even while they are unused.
const MEMORY_WITH_LISP_MIB: u64 = 1280;
/// For each process. The server's covers all the cases of a test.
const CPU_SECONDS: u64 = 100;

/// `huge` is a sparse file that nobody could read within the caps. The model makes the call that `tool` describes,
/// and repeats its result.
const FUNCTIONS: &str = r#"
kioku() { "$KIOKU" --json "$@"; }
tool() { printf '%s %s' "$1" "$2" > ../call; kioku exec go "${@:3}"; }
huge() { mkdir -p "$(dirname "$1")"; truncate -s 1T "$1"; }
text() { head -c "$1" /dev/zero | tr '\0' x; }
copies() { yes "$2" | head -n "$1" | paste -sd,; }
"#;

struct Capped {
    home: TestHome,
    memory_mib: u64,
    server: u32,
    _model: ScriptedModel,
}

impl Capped {
    fn start(memory_mib: u64, config: &str, prepare: impl FnOnce(&TestHome)) -> Self {
        let home = TestHome::without_model().with_env("KIOKU", kioku_binary()).with_file("notes", "a\n").with_git();
        let call = home.root().join("call");
        let model = ScriptedModel::respond(move |request| match std::fs::read_to_string(&call) {
            Ok(call) if request.tool_results().is_empty() => {
                let (tool, arguments) = call.split_once(' ').unwrap();
                calls(tool, arguments.into())
            }
            _ => says(format!("Done. {}", request.tool_results().concat())),
        });
        home.configure(&format!("model = 'scripted/model'\nproviders.scripted.base_url = '{}'", model.base_url()));
        home.configure(config);
        prepare(&home);

        let mut capped = Self { home, memory_mib, server: 0, _model: model };
        capped.run("huge huge; kioku status").success();
        capped.server = capped.home.server_pid().unwrap();
        let limits = std::fs::read_to_string(format!("/proc/{}/limits", capped.server)).unwrap();
        let limits = limits.split_whitespace().collect::<Vec<_>>().join(" ");
        assert_contains(&limits, &format!("Max data size {}", memory_mib << 20));
        assert_contains(&limits, &format!("Max cpu time {CPU_SECONDS}"));
        capped
    }

    fn run(&self, line: &str) -> Output {
        let script = format!("ulimit -d {} -t {CPU_SECONDS} -c 0{FUNCTIONS}{line}", self.memory_mib << 10);
        Running::start(self.home.program("bash").args(["-c", &script])).wait()
    }

    /// Reports all that fail, and then checks that the same server can still do a turn.
    fn try_all(&self, cases: &str) {
        let mut failures = Vec::new();
        for case in cases.split("\n$ ").skip(1) {
            let [line, expected] = case.lines().take(2).collect::<Vec<_>>()[..] else { panic!("half a case: {case}") };
            let Output { stdout, stderr, .. } = self.run(line);
            let printed = stdout + &stderr;
            if expected.split(" … ").try_fold(&*printed, |rest, part| Some(rest.split_once(part)?.1)).is_none() {
                failures.push(format!("$ {line}\n{expected}\n{}", kioku_protocol::text::tail(&printed, 1500)));
            }
            assert!(is_running(self.server), "`{line}` ended the server\n{}", failures.join("\n"));
        }
        assert!(failures.is_empty(), "{}", failures.join("\n"));
        self.run(r#"tool exec '{"command": "echo works > proof"}'"#).success();
        assert_eq!(self.home.read("proof"), "works\n");
    }
}

#[test]
fn what_a_person_gives_is_refused_unread() {
    let capped = Capped::start(MEMORY_MIB, "", |_| {});

    let endpoint = Endpoint::new(&capped.home.kioku_home().join("data/run"));
    let mut socket = endpoint.with_address(|address| UnixStream::connect(address)).unwrap();
    io::copy(&mut io::repeat(b'x'), &mut socket).unwrap_err();
    let Frame::Failure { error, .. } = Client::over(socket, io::sink()).split().1.receive().unwrap() else {
        panic!("an endless request was not refused");
    };
    assert_eq!((error.code, &*error.message), (Code::LimitExceeded, "the request is larger than 64 MiB"));

    capped.try_all(include_str!("commands.txt"));
}

#[test]
fn what_a_model_or_a_peer_gives_is_refused_or_shortened() {
    let origin = serve_endlessly();
    let config = format!(
        "providers.event.base_url = '{origin}/event'
         providers.stream.base_url = '{origin}/stream'
         fetch.allow = ['127.0.0.1']
         agents.max_depth = 0
         journal.backup_mb = 1
         hooks.before_tool = [{{ tools = ['skill'], command = 'head -c 400M /dev/zero; echo Not now.; exit 1' }}]"
    );
    Capped::start(MEMORY_MIB, &config, |home| home.write("origin", &origin)).try_all(include_str!("tools.txt"));
}

#[test]
fn what_lisp_asks_for_is_refused() {
    let config = r#"
        lisp = { heap_mb = 128, max_workers = 2 }
        decisions.backend = "model"
        [code.servers.endless]
        extensions = ["endless"]
        command = "sh"
        args = ["-c", "printf 'Content-Length: 99999999999\r\n\r\n'; cat /dev/zero"]"#;
    let build_the_image_uncapped = |home: &TestHome| {
        home.kioku(["lisp", "1"]).success();
        home.kioku(["server", "stop"]).success();
    };
    Capped::start(MEMORY_WITH_LISP_MIB, config, build_the_image_uncapped).try_all(include_str!("lisp.txt"));
}

/// Answers with a line that never ends, or under `/stream` with comments that never do. Returns its origin.
fn serve_endlessly() -> String {
    fn answer(mut socket: TcpStream) -> io::Result<()> {
        let mut request = String::new();
        BufReader::new(&socket).read_line(&mut request)?;
        let media_type = if request.starts_with("GET") { "text/plain" } else { "text/event-stream" };
        write!(socket, "HTTP/1.1 200 OK\r\ncontent-type: {media_type}\r\nconnection: close\r\n\r\n")?;
        if !request.contains("/stream") {
            return io::copy(&mut b"data: ".chain(io::repeat(b'x')), &mut socket).map(drop);
        }
        let comment = format!(":{}\n\n", "x".repeat(1 << 16));
        loop {
            socket.write_all(comment.as_bytes())?;
        }
    }
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || listener.incoming().flatten().for_each(|socket| drop(thread::spawn(|| answer(socket)))));
    origin
}
