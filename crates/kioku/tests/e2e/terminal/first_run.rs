//! Choosing a model, and the key store.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use kioku_test_support::*;

use super::{staff, wait_until_gone};
use crate::support::*;

const KEY: &str = "plain-words-that-open-the-door";

fn files_with(folder: &Path, text: &str) -> Vec<PathBuf> {
    let holds = |path: &Path| std::fs::read(path).is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains(text));
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths
        .flat_map(
            |path| if path.is_dir() { files_with(&path, text) } else { Vec::from_iter(holds(&path).then_some(path)) },
        )
        .collect()
}

fn paste_key(terminal: &Terminal, text: &str) {
    terminal.wait_for("API key for openai");
    terminal.paste(&format!("{text}\n"));
    terminal.wait_for("•••••");
    assert!(!terminal.screen().contains(text));
    terminal.send(key::ENTER);
    terminal.wait_for("200k context");
    assert!(!terminal.screen().contains("embedding"));
    terminal.send(key::ENTER);
}

#[test]
fn a_pasted_key_is_saved_once_it_works_and_is_kept_from_everything_else() {
    let listed = json!([{"id": "text-embedding-3"}, {"id": "coder-1.5", "context_length": 200_000}]);
    let model = ScriptedModel::start([http_error(401, "Incorrect API key"), says("ready")]).with_models(listed);
    let home = TestHome::without_model().with_env("OPENAI_BASE_URL", model.base_url());
    home.write(home.user_home().join("leak"), KEY);
    let settings = format!("# Mine.\n{}", home.read(home.config_file()));
    let keys = home.kioku_home().join("data/keys.toml");
    home.write(home.config_file(), &settings);
    staff(&home, "main", "ada");

    let terminal = home.terminal([""; 0]);
    terminal.wait_for("No key or local server was found.");
    terminal.wait_for("ChatGPT and Claude subscriptions cannot be used here");
    terminal.wait_for("`kioku mcp`");
    terminal.send(key::ENTER);
    terminal.wait_for("Whose key is it?");
    terminal.send("openai");
    wait_until_gone(&terminal, "anthropic");
    terminal.send(key::ENTER);
    paste_key(&terminal, "a-mistaken-key");
    terminal.wait_for("Nothing was saved");
    assert_eq!((home.read(home.config_file()), keys.exists()), (settings, false));
    terminal.send(key::ENTER);
    paste_key(&terminal, KEY);
    terminal.wait_for("Saved openai/coder-1.5");
    terminal.wait_for_title("#main");
    for kept in ["# Mine.", "model = \"openai/coder-1.5\"", "context_window = 200000"] {
        assert_contains(home.read(home.config_file()), kept);
    }
    assert_eq!(keys.metadata().unwrap().permissions().mode() & 0o777, 0o600);

    model.extend([shell(&format!("env; cat ~/leak; echo; cat {} || echo unreadable", keys.display())), says("Done.")]);
    home.kioku(["exec", "look"]).success();
    assert_contains(model.last_request().last_tool_text(), "unreadable");
    assert_contains(format!("{:?}", model.last_request().headers), KEY);
    assert!(model.requests().iter().all(|request| !request.raw.contains(KEY)));
    assert_eq!(files_with(&home.kioku_home(), KEY), [keys]);

    model.push(says("Hello."));
    let home = home.with_env("OPENAI_API_KEY", "from-the-environment");
    home.kioku(["exec", "hello"]).success();
    assert_contains(format!("{:?}", model.last_request().headers), "from-the-environment");
}

#[test]
fn the_first_run_can_be_skipped_and_a_model_named_where_none_are_listed() {
    let (local, unlisted) = (ScriptedModel::start([]), ScriptedModel::start([says("ready")]));
    let home = TestHome::without_model().with_env("OLLAMA_HOST", local.origin());
    home.configure(&format!("providers.mine.base_url = '{}/unlisted'", unlisted.origin()));
    staff(&home, "main", "ada");

    let terminal = home.terminal([""; 0]);
    terminal.wait_for("running at 127.0.0.1");
    assert!(!terminal.screen().contains("llamacpp"));
    terminal.send(key::CTRL_C);
    terminal.wait_for("no model chosen: /setup");
    terminal.send_line("/setup");
    terminal.wait_for("running at 127.0.0.1");
    terminal.send(key::ENTER);
    terminal.wait_for("That did not work");
    terminal.send(key::ENTER);
    terminal.wait_for("Name of a model at mine");
    terminal.send_line("coder");
    terminal.wait_for("Saved mine/coder");
    assert_eq!(unlisted.request(0).model(), "coder");
    terminal.send("x");
    terminal.wait_for("mine/coder · development");
}
