//! A warm `lisp_eval` beside `exec` of `true`, both through the server's socket and the journal.

use std::time::{Duration, Instant};

use kioku_client::Endpoint;
use kioku_protocol::server::Hello;
use kioku_protocol::turn::CallTool;
use kioku_test_support::{TestHome, json};

const ROUNDS: usize = 301;

fn main() {
    let home = TestHome::without_model();
    home.kioku(["lisp", "(defun twice (n) (* 2 n))"]).success();
    let hello = Hello { directory: home.workspace(), env: Default::default(), attended: false };
    let (mut client, _) = Endpoint::new(&home.kioku_home().join("data/run")).join(&hello).unwrap().unwrap();
    let cases = [
        ("exec", "command", "true"),
        ("lisp_eval", "code", "(twice 21)"),
        ("lisp_eval", "code", "(loop for n below 10 sum (twice n))"),
    ];
    let mut times = cases.map(|_| Vec::<Duration>::new());
    for _ in 0..ROUNDS {
        for ((name, field, text), times) in cases.iter().zip(&mut times) {
            let call = CallTool { name: (*name).into(), arguments: json!({ *field: text }), call_id: None };
            let start = Instant::now();
            let result = client.call(&call).unwrap();
            times.push(start.elapsed());
            assert!(result["status"] == "ok" || result["exit_code"] == 0, "{result}");
        }
    }
    let medians = times.map(|mut times| *times.select_nth_unstable(ROUNDS / 2).1);
    for ((name, _, text), median) in cases.iter().zip(medians) {
        println!("{name:10} {text:36} {median:>8.2?}  {:.2} times exec", median.div_duration_f64(medians[0]));
    }
}
