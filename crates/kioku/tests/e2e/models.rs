//! Finding a model, and what the user sees when it fails. The wire formats are tested in `kioku-llm`.

use kioku_test_support::*;

use crate::support::*;

#[test]
fn with_nothing_to_use_it_says_how_to_get_a_model() {
    let home = TestHome::without_model();
    assert_contains(home.kioku(["exec", "hi"]).status(2).stderr, "ANTHROPIC_API_KEY");
    assert_eq!(home.kioku(["exec", "--json", "hi"]).status(2).json()["error"]["code"], "NO_MODEL");
    assert_eq!(home.kioku(["status", "--json"]).success().json()["agents"], json!([]));
}

#[test]
fn a_key_variable_is_used_before_a_local_server_and_named() {
    let (hosted, local) = (ScriptedModel::start([says("Hi.")]), ScriptedModel::start([]));
    let home = TestHome::without_model()
        .with_env("OPENAI_API_KEY", "a-key-of-the-client")
        .with_env("OPENAI_BASE_URL", hosted.base_url())
        .with_env("OLLAMA_HOST", local.origin());
    assert_contains(home.kioku(["exec", "hi"]).success().stderr, "because OPENAI_API_KEY is set");
    assert_contains(format!("{:?}", hosted.request(0).headers), "Bearer a-key-of-the-client");
}

#[test]
fn a_running_local_server_is_found_and_named() {
    for (variable, provider) in [("OLLAMA_HOST", "ollama"), ("LLAMACPP_HOST", "llamacpp")] {
        let model = ScriptedModel::start([says("Hi.")]).with_models(json!([{"id": "nomic-embed"}, {"id": "coder"}]));
        let home = TestHome::without_model().with_env(variable, model.origin());
        assert_contains(home.kioku(["exec", "hi"]).success().stderr, &format!("Using {provider}/coder"));
    }
}

#[test]
fn each_turn_takes_its_own_clients_environment_and_commands_get_no_key() {
    let show = || shell("echo $WHO/${MY_KEY:-none}/${OPENAI_API_KEY:-none}");
    let model = ScriptedModel::start([show(), says("One."), show(), says("Two.")]);
    let home = TestHome::new(&model).with_config("[providers.scripted]\napi_key_env = 'MY_KEY'");
    for who in ["first", "second"] {
        let mut client = home.command(["exec", "go"]);
        Running::start(client.env("WHO", who).env("MY_KEY", format!("key-of-{who}")).env("OPENAI_API_KEY", "x"))
            .wait()
            .success();
        assert_eq!(model.last_request().last_tool_result()["output"], format!("{who}/none/none\n"));
        assert_contains(format!("{:?}", model.last_request().headers), &format!("key-of-{who}"));
    }
    assert_eq!(std::fs::read(format!("/proc/{}/environ", home.server_pid().unwrap())).unwrap(), b"");
}

#[test]
fn retries_are_shown_and_a_half_received_call_never_runs() {
    let write = || calls("write", json!({"path": "half.txt", "content": "x"}));
    let model =
        ScriptedModel::start([http_error(429, "slow down"), write().cut(), http_error(503, "busy"), says("Done.")]);
    let home = TestHome::new(&model);
    let output = home.kioku(["exec", "go"]).success();
    assert_eq!(output.stderr.matches("Retrying").count(), 3);
    assert!(!home.exists("half.txt"));
}

#[test]
fn a_refusal_and_an_overflow_fail_the_turn_without_a_resend() {
    let overflow =
        json!({"error": {"message": "request (5031 tokens) exceeds the available context size (4096 tokens)"}});
    let model = ScriptedModel::start([http_error(401, "bad key"), http_body(400, overflow), says("Back.")]);
    let home = TestHome::new(&model);
    for code in ["PROVIDER_AUTH", "CONTEXT_OVERFLOW"] {
        let end = home.kioku(["exec", "--json", "--channel", "c", code]).status(1).events().pop().unwrap();
        assert_eq!((&end["status"], &end["error"]["code"]), (&json!("failed"), &json!(code)));
    }
    home.kioku(["exec", "--channel", "c", "again"]).success();
    assert_contains(model.request(2).user_texts().concat(), "PROVIDER_AUTH");
}

#[test]
fn a_wrong_setting_is_named_and_its_mending_applies_without_a_restart() {
    let model = ScriptedModel::start([says("Hi.")]);
    let home = TestHome::new(&model);
    let good = home.read(home.config_file());
    home.write(home.config_file(), format!("aproval = 'x'\n{good}"));
    let error = home.kioku(["exec", "hi"]).status(2).stderr;
    ["config.toml:1", "`approval`"].into_iter().for_each(|part| assert_contains(&error, part));

    let server = home.server_pid();
    home.write(home.config_file(), good);
    home.kioku(["exec", "hi"]).success();
    assert_eq!(home.server_pid(), server);
}

#[test]
fn doctor_tries_each_part_and_says_what_to_mend() {
    let model = ScriptedModel::start([says("ready"), http_error(401, "bad key")]);
    let home = TestHome::new(&model);
    let report = home.kioku(["doctor", "--json"]).success().json();
    let names: Vec<_> =
        report["checks"].as_array().unwrap().iter().map(|check| check["name"].as_str().unwrap()).collect();
    assert_eq!(names, ["store", "histories", "configuration", "sandbox", "lisp", "model"]);

    home.configure("[lisp]\nsbcl = '/nonexistent/sbcl'");
    let text = home.kioku(["doctor"]).status(1).stdout;
    ["✓ sandbox", "✗ lisp", "✗ model", "bad key"].into_iter().for_each(|part| assert_contains(&text, part));
}
