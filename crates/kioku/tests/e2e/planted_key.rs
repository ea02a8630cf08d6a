//! Keys are planted wherever a user might put one, and then looked for in all that kioku keeps or sends.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use kioku_test_support::*;

use crate::support::*;

// Of no known shape, and in lower case, which a channel's name would keep.
const EXPORTED: &str = "q7vk2mzx9rt4wb6nd8hc3jf5";
const SAVED: &str = "p3yg8sl1ue6oa4ix7zr2cm9w";
const ZSTD_MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];

/// The file's bytes, and then those of each compressed frame anywhere in it.
fn unpacked(path: &Path) -> String {
    let stored = fs::read(path).unwrap_or_default();
    let mut all = stored.clone();
    for (at, _) in stored.windows(ZSTD_MAGIC.len()).enumerate().filter(|(_, bytes)| *bytes == ZSTD_MAGIC) {
        zstd::Decoder::new(&stored[at..]).unwrap().single_frame().read_to_end(&mut all).ok();
    }
    String::from_utf8_lossy(&all).into_owned()
}

/// By their name or their contents.
pub fn files_holding(folder: &Path, text: &str) -> Vec<PathBuf> {
    let holds = |path: &Path| path.to_string_lossy().contains(text) || unpacked(path).contains(text);
    let look = |entry: fs::DirEntry| match entry.path() {
        path if path.is_dir() => files_holding(&path, text),
        path => Vec::from_iter((path.is_file() && holds(&path)).then_some(path)),
    };
    fs::read_dir(folder).into_iter().flatten().flatten().flat_map(look).collect()
}

#[test]
fn a_planted_key_is_in_no_file_no_export_and_no_request_body() {
    let both = format!("{EXPORTED} {SAVED}");
    let model = script([
        ("exec", json!({"command": "cat ../pasted; seq 20000; cat ../pasted >&2; env"})),
        ("lisp_eval", json!({"code": "(shell \"cat ../pasted; env\")"})),
        ("lisp_eval", json!({"code": "(format nil \"~{~a ~}\" (sb-ext:posix-environ))"})),
        ("lisp_eval", json!({"code": "(read-file (input-path \"../pasted\"))", "inputs": ["../pasted"]})),
        ("remove", json!({"path": "filler"})),
    ]);
    let filler = "a line that packs well\n".repeat(100);
    let home = TestHome::new(&model)
        .with_config("[providers.scripted]\napi_key_env = 'PLANTED'")
        .with_env("PLANTED", EXPORTED)
        .with_file("../pasted", format!("printed {both}\n"))
        .with_file("filler", &filler);
    let login = home.kioku_with_stdin(["model", "login", "scripted"], SAVED).success();
    assert_contains(&login.stdout, "PLANTED is set, and wins");

    let mut outputs =
        vec![login, home.kioku(["exec", "--json", "--attach", "../pasted", &format!("{both} are my keys")]).success()];
    assert_eq!(model.request(0).headers["authorization"], format!("Bearer {EXPORTED}"));
    results(&model)[..2].iter().for_each(|result| assert_contains(result, "printed [REDACTED"));
    assert_contains(&results(&model)[3]["value"], "printed [REDACTED");
    outputs.push(home.kioku(["memory", "add", &format!("The staging keys are {both}")]));
    home.kioku(["memory", "add", "Staging is rebuilt nightly"]).success();
    let memories = home.kioku(["memory", "export"]).success();
    assert_contains(&memories.stdout, "rebuilt nightly");
    outputs.extend([memories, home.kioku(["log", "--json"]).success()]);
    outputs.push(home.kioku(["channel", "history", "are-my-keys"]).success());
    home.kioku(["replay", "export", "are-my-keys"]).success();
    outputs.push(home.kioku(["replay", "show", "are-my-keys", "--json"]).success());

    model.push(says("Noted."));
    let terminal = crate::terminal::start(&home);
    terminal.paste(&format!("again {both}"));
    terminal.send("\r");
    terminal.wait_for("Noted.");

    let repl = home.terminal(["lisp"]);
    repl.wait_for_ending("lisp>");
    for (line, value) in
        [(format!("(length {EXPORTED:?})"), 24), (format!("(length \"{SAVED}!\")"), 25), ("(* 6 7)".into(), 42)]
    {
        repl.send_line(&line);
        repl.wait_for_ending(&format!("{value}\nlisp>"));
    }
    assert_eq!(home.read(home.kioku_home().join("data/lisp-history")), "(* 6 7)\n");

    assert_ne!(files_holding(&home.kioku_home(), &filler), [] as [PathBuf; 0], "packed files are looked into");
    for (key, allowed) in [(EXPORTED, None), (SAVED, Some(home.kioku_home().join("data/keys.toml")))] {
        let folders = [home.kioku_home(), home.user_home(), home.root().join("tmp")];
        let holders: Vec<_> = folders.iter().flat_map(|folder| files_holding(folder, key)).collect();
        assert_eq!(holders, Vec::from_iter(allowed));
        let printed = outputs.iter().flat_map(|output| [output.stdout.clone(), output.stderr.clone()]);
        for text in printed.chain(model.requests().into_iter().map(|request| request.raw)) {
            assert!(!text.contains(key), "{text}");
        }
    }
}

#[test]
fn a_channel_is_not_named_after_a_secret() {
    let model = ScriptedModel::start([says("Hi.")]);
    let home = TestHome::new(&model);
    let turn = home.kioku(["exec", "--json", &format!("try sk-{EXPORTED} now")]).success();
    let end = turn.events().pop().unwrap();
    assert_eq!([&end["channel"], &end["agent"]], ["try-now", "try-now"]);
}
