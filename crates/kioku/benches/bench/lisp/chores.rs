//! Three chores over many files, each done in three ways by a scripted model that makes no mistake.

use kioku_test_support::{Request, ScriptedModel, Step, TestHome, Value, calls, json, says};

use crate::report::Report;

/// The tool calls of one reply.
type Reply = Vec<(&'static str, Value)>;

struct Chore {
    name: &'static str,
    files: Vec<(String, String)>,
    /// A call for each file, with all that are independent in one reply.
    by_file: Vec<Reply>,
    shell: &'static str,
    lisp: &'static str,
    /// Checks the workspace, and that the results of the last reply hold the answer.
    verify: fn(&TestHome, &str),
}

pub fn run(report: &mut Report) {
    let mut rows = Vec::new();
    for chore in [rename(), audit(), triage()] {
        let ways = [
            ("Lisp", vec![vec![("lisp_eval", json!({"code": chore.lisp}))]]),
            ("a call for each file", chore.by_file.clone()),
            ("one shell script", vec![vec![("exec", json!({"command": chore.shell}))]]),
        ];
        let mut lisp_bytes = None;
        for (way, replies) in ways {
            let requests = perform(&chore, &replies);
            let bytes = size(&requests[requests.len() - 1]) - size(&requests[0]);
            let ratio = bytes as f64 / *lisp_bytes.get_or_insert(bytes) as f64;
            let calls: usize = replies.iter().map(Vec::len).sum();
            let [round_trips, calls, bytes] = [requests.len(), calls, bytes].map(|number| number.to_string());
            rows.push([chore.name.into(), way.into(), round_trips, calls, bytes, format!("{ratio:.1}")]);
        }
    }
    report.paragraph(
        "Chores by a scripted model that makes no mistake and puts independent calls in one reply. Round trips are \
         requests to the model. Bytes are what the calls and their results add to its context.",
    );
    report.table(["chore", "way", "round trips", "tool calls", "bytes", "times Lisp's"], rows);
}

fn perform(chore: &Chore, replies: &[Reply]) -> Vec<Request> {
    let model = ScriptedModel::start(replies.iter().map(step).chain([says("Done.")]));
    let home = TestHome::new(&model).with_config("providers.scripted.context_window = 1000000");
    chore.files.iter().for_each(|(path, text)| home.write(path, text));
    let home = home.with_git();
    home.kioku(["exec", chore.name]).success();
    let results = model.last_request().tool_results();
    (chore.verify)(&home, &results[results.len() - replies[replies.len() - 1].len()..].join("\n"));
    model.requests()
}

fn step(reply: &Reply) -> Step {
    let first = calls(reply[0].0, reply[0].1.clone());
    reply[1..].iter().fold(first, |step, (name, arguments)| step.and_call(name, arguments.clone()))
}

fn size(request: &Request) -> usize {
    request.body.to_string().len()
}

fn rename() -> Chore {
    fn path(n: usize) -> String {
        format!("src/view_{n:03}.py")
    }
    fn source(n: usize, name: &str) -> String {
        let name = if n.is_multiple_of(3) { name } else { "fetch_order" };
        let view = |k| format!("\n\ndef view_{k}(request):\n    return render(request, {name}(request.id + {k}))\n");
        format!("from app.store import {name}\n{}", (0..3).map(view).collect::<String>())
    }
    let edit = |n| ("edit", json!({"path": path(n), "old_text": "fetch_user", "new_text": "load_user", "all": true}));
    Chore {
        name: "rename a function in 40 of 120 files",
        files: (0..120).map(|n| (path(n), source(n, "fetch_user"))).collect(),
        by_file: vec![
            vec![("search", json!({"pattern": "import fetch_user"}))],
            (0..120).step_by(3).map(edit).collect(),
        ],
        shell: "git grep -l fetch_user | xargs sed -i 's/fetch_user/load_user/g' && git diff --shortstat",
        lisp: r#"(loop for match in (search-files "import fetch_user")
      count (edit-file (match-path match) "fetch_user" "load_user" :all t))"#,
        verify: |home, _| (0..120).for_each(|n| assert_eq!(home.read(path(n)), source(n, "load_user"))),
    }
}

fn audit() -> Chore {
    let path = |n| format!("packages/p{n:02}/package.json");
    let manifest = |n: usize| {
        let mut manifest = json!({
            "name": format!("@shop/p{n:02}"), "version": "1.4.0", "main": "dist/index.js",
            "scripts": {"build": "tsc -p .", "test": "vitest run", "lint": "eslint src"},
            "dependencies": {"react": "^18.3.1", "zod": "^3.23.8"},
            "devDependencies": {"typescript": "^5.5.4", "vitest": "^2.0.5"},
        });
        manifest[if n.is_multiple_of(10) { "dependencies" } else { "devDependencies" }]["lodash"] = "^4.17.21".into();
        format!("{manifest:#}\n")
    };
    Chore {
        name: "find which of 60 packages need a library at run time",
        files: (0..60).map(|n| (path(n), manifest(n))).collect(),
        by_file: vec![
            vec![("search", json!({"glob": "package.json"}))],
            (0..60).map(|n| ("read", json!({"path": path(n)}))).collect(),
        ],
        shell: r#"python3 -c 'import glob, json
for path in sorted(glob.glob("packages/*/package.json")):
    package = json.load(open(path))
    if "lodash" in package["dependencies"]: print(package["name"])'"#,
        lisp: r#"(loop for package in (mapcar #'read-json (glob "package.json"))
      when (json-get package "dependencies" "lodash") collect (json-get package "name"))"#,
        verify: |_, results| {
            assert!((0..60).step_by(10).all(|n| results.contains(&format!("@shop/p{n:02}"))), "{results}")
        },
    }
}

fn triage() -> Chore {
    let path = |n| format!("checks/c{n:02}.sh");
    let script = |n: usize| {
        let end =
            if n.is_multiple_of(10) { format!("echo 'FAILED: total {n} is off by one'; exit 1") } else { "".into() };
        format!("for case in $(seq 20); do echo \"test case_$case ... ok\"; done\n{end}\n")
    };
    Chore {
        name: "run 30 checks and say why 3 fail",
        files: (0..30).map(|n| (path(n), script(n))).collect(),
        by_file: vec![
            vec![("search", json!({"glob": "checks/*.sh"}))],
            (0..30).map(|n| ("exec", json!({"command": format!("sh {}", path(n))}))).collect(),
        ],
        shell: r#"for path in checks/*.sh; do log=$(sh "$path") || echo "$path: $(tail -n 1 <<<"$log")"; done"#,
        lisp: r#"(loop for path in (glob "checks/*.sh") for result = (run (list "sh" path))
      unless (result-ok? result) collect (cons path (last (split-lines (result-stdout result)))))"#,
        verify: |_, results| assert_eq!(results.matches("is off by one").count(), 3, "{results}"),
    }
}
