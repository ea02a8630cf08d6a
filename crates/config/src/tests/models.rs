use secrecy::ExposeSecret;

use super::*;
use crate::{Api, Candidate, Effort};

#[test]
fn a_table_overrides_a_built_in_provider_field_by_field() {
    let config = load("effort = 'xhigh'\n[providers.openrouter]\nmax_retries = 0\nbody = { top_p = 0.5 }").unwrap();
    let model = config.resolve_model("openrouter/a/b", &env(&[("OPENROUTER_API_KEY", "hush\r")])).unwrap();
    assert_eq!((model.name.as_str(), model.api, model.max_retries), ("a/b", Api::Chat, 0));
    assert_eq!((model.base_url.as_str(), model.effort), ("https://openrouter.ai/api/v1", Some(Effort::XHigh)));
    assert_eq!(model.body["top_p"], 0.5);
    assert!(!format!("{model:?}").contains("hush"));
    assert_eq!(model.key.unwrap().expose_secret(), "hush");
}

#[test]
fn a_key_is_needed_where_a_variable_is_named() {
    let config = load(
        "[providers]\nopen = { base_url = 'http://a' }\nshut = { base_url = 'http://a', api_key_env = 'MINE' }\n\
         openai = { api_key_env = '' }",
    )
    .unwrap();
    let variables = env(&[("MINE", ""), ("OPENAI_API_KEY", "k"), ("DEEPSEEK_API_KEY", "a\nb")]);
    let resolve = |spec| config.resolve_model(spec, &variables);
    for spec in ["open/m", "ollama/m", "openai/m"] {
        assert!(resolve(spec).unwrap().key.is_none(), "{spec}");
    }
    assert_says(&resolve("shut/m").unwrap_err(), &["MINE is not set"]);
    assert_says(&resolve("anthropic/m").unwrap_err(), &["export ANTHROPIC_API_KEY="]);
    assert_says(&resolve("deepseek/m").unwrap_err(), &["DEEPSEEK_API_KEY holds a character"]);
    assert_says(&resolve("shot/m").unwrap_err(), &["`shut`?"]);
    let names = config.key_variables();
    assert!(["MINE", "OPENAI_API_KEY", "GOOGLE_API_KEY"].iter().all(|name| names.contains(*name)));
    assert!(!names.contains(""));
}

#[test]
fn variables_move_a_provider_unless_its_table_has_an_address() {
    let url = |config: &Config, spec, name, value| {
        let variables = env(&[(name, value), ("OPENAI_API_KEY", "k"), ("ANTHROPIC_API_KEY", "k")]);
        config.resolve_model(spec, &variables).map(|model| model.base_url)
    };
    let plain = Config::default();
    for (spec, name, value, expected) in [
        ("ollama/m", "OLLAMA_HOST", "", "http://127.0.0.1:11434/v1"),
        ("ollama/m", "OLLAMA_HOST", "0.0.0.0", "http://127.0.0.1:11434/v1"),
        ("ollama/m", "OLLAMA_HOST", ":9", "http://127.0.0.1:9/v1"),
        ("ollama/m", "OLLAMA_HOST", "[::1]", "http://[::1]:11434/v1"),
        ("ollama/m", "OLLAMA_HOST", "https://box/llm/", "https://box/llm/v1"),
        ("llamacpp/m", "LLAMACPP_HOST", "http://box:9/v1", "http://box:9/v1"),
        ("openai/m", "OPENAI_BASE_URL", "http://box/x/", "http://box/x"),
        ("anthropic/m", "ANTHROPIC_BASE_URL", "http://box", "http://box/v1"),
    ] {
        assert_eq!(url(&plain, spec, name, value).unwrap(), expected);
    }
    assert_says(&url(&plain, "ollama/m", "OLLAMA_HOST", "box:port").unwrap_err(), &["OLLAMA_HOST must be"]);
    let fixed = load("[providers.ollama]\nbase_url = 'http://mine/v1/'").unwrap();
    assert_eq!(url(&fixed, "ollama/m", "OLLAMA_HOST", "box").unwrap(), "http://mine/v1");
}

#[test]
fn detection_puts_keys_before_local_servers() {
    let variables = env(&[("GOOGLE_API_KEY", "k"), ("OPENAI_API_KEY", "k"), ("ANTHROPIC_API_KEY", "")]);
    let config = Config::default();
    let describe = |candidate| match candidate {
        Candidate::Key { spec, variable } => {
            format!("{} {variable}", config.resolve_model(&spec, &variables).unwrap().provider)
        }
        Candidate::Local { provider, .. } => provider,
    };
    let found: Vec<_> = config.detect(&variables).into_iter().map(describe).collect();
    assert_eq!(found, ["openai OPENAI_API_KEY", "gemini GOOGLE_API_KEY", "ollama", "llamacpp"]);
}

#[test]
fn having_no_model_says_the_shortest_way_to_one() {
    let fixture = Fixture::with_config("[providers.mine]\nbase_url = 'http://a'");
    let error = Config::default().no_model(&fixture.home);
    assert_eq!(error.code, Code::NoModel);
    assert!(error.hint.unwrap().contains("ANTHROPIC_API_KEY"));
    assert!(fixture.load().unwrap().no_model(&fixture.home).hint.unwrap().contains("mine/MODEL"));
}
