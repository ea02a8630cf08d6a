//! Settings, error codes, tools, Lisp exports, environment variables, protocol methods and web routes.

use kioku_config::{Config, Route};
use kioku_ops::{Offered, table};
use kioku_protocol::Code;
use kioku_test_support::{TestHome, Value, json};

use super::{Facts, needs, probe};
use crate::compatibility::tour::text;
use crate::compatibility::{below, crates, read};

/// Those that the docs name.
const VARIABLES: &str = "KIOKU_HOME KIOKU_CACHE_DIR XDG_CONFIG_HOME XDG_DATA_HOME XDG_CACHE_HOME
    ANTHROPIC_API_KEY ANTHROPIC_BASE_URL OPENAI_API_KEY OPENAI_BASE_URL GEMINI_API_KEY GOOGLE_API_KEY DEEPSEEK_API_KEY
    OPENROUTER_API_KEY OLLAMA_API_KEY OLLAMA_HOST LLAMA_API_KEY LLAMACPP_HOST TYPESAFE_API_KEY TYPESAFE_BASE_URL
    HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY SSL_CERT_FILE SSL_CERT_DIR HF_ENDPOINT
    GH_HOST GH_TOKEN GH_ENTERPRISE_TOKEN GITHUB_TOKEN GITHUB_ENTERPRISE_TOKEN GITHUB_API_URL GITHUB_SERVER_URL
    CODEX_HOME CLAUDE_CONFIG_DIR PI_CODING_AGENT_DIR PI_CODING_AGENT_SESSION_DIR EDITOR VISUAL NO_COLOR COLORFGBG";

pub fn gather(home: &TestHome, facts: &mut Facts) {
    probe::describe::<Config>("config ", facts);
    error_codes(facts);
    let (internal, tools): (Vec<_>, Vec<_>) = table::all().iter().partition(|tool| tool.offered == Offered::Never);
    for tool in tools {
        schema(&format!("tool {} ", tool.name), tool.schema(), facts);
    }
    for route in [Route::Both, Route::Only, Route::Off] {
        facts.extend(table::offered(route).map(|tool| format!("tool {} is offered on the route {route}", tool.name)));
    }
    crate::lisp_api::value(home, include_str!("exports.lisp"));
    let is_public = |fact: &&str| {
        internal.iter().all(|it| !fact.replace('-', "_").starts_with(&format!("lisp kioku.tools:{}:", it.name)))
    };
    facts.extend(home.read("exports").lines().filter(is_public).map(Into::into));
    names_in_the_source(facts);
}

fn error_codes(facts: &mut Facts) {
    let mut codes = Facts::new();
    probe::describe::<Code>("", &mut codes);
    for name in codes.iter().filter_map(|fact| fact.strip_prefix(" = ")) {
        let code: Code = serde_json::from_value(json!(name)).unwrap();
        facts.insert(format!("error {code} exits with {}", code.exit_status()));
    }
}

fn schema(place: &str, value: &Value, facts: &mut Facts) {
    let list = |key: &str| value[key].as_array().into_iter().flatten();
    let here = place.trim_end();
    let choices: Vec<_> = list("anyOf").chain(list("oneOf")).collect();
    choices.iter().for_each(|choice| schema(place, choice, facts));
    match &value["type"] {
        Value::Null => facts.extend(choices.is_empty().then(|| format!("{here}: any"))),
        Value::Array(kinds) => facts.extend(kinds.iter().map(|kind| format!("{here}: {}", text(kind)))),
        kind => facts.extend([format!("{here}: {}", text(kind))]),
    }
    facts.extend(list("enum").chain(value.get("const")).map(|word| format!("{here} = {}", text(word))));
    if let Some(fields) = value["properties"].as_object() {
        facts.insert(needs(here, list("required").map(text)));
        fields.iter().for_each(|(name, field)| schema(&format!("{place}.{name}"), field, facts));
    }
    for (key, step) in [("items", "[]"), ("additionalProperties", ".*")] {
        if value[key].is_object() {
            schema(&format!("{place}{step}"), &value[key], facts);
        }
    }
}

/// Nothing lists these while kioku runs.
fn names_in_the_source(facts: &mut Facts) {
    let source = |name: &str| {
        let is_product = |path: &std::path::PathBuf| {
            let has = |part: &str| path.strip_prefix(crates()).unwrap().iter().any(|found| found == part);
            has("src") && !["tests", "tests.rs", "test-support"].into_iter().any(has)
        };
        let files = below(&crates().join(name)).into_iter().filter(|path| path.is_file()).filter(is_product);
        files.map(|file| read(&file)).collect::<String>()
    };
    let all = source("");
    let is_read = |name: &&str| all.contains(&format!("\"{name}\""));
    facts.extend(VARIABLES.split_whitespace().filter(is_read).map(|name| format!("environment {name}")));

    for declaration in source("protocol").split("methods! {").skip(1) {
        let names = declaration.split('}').next().unwrap().split('"').skip(1).step_by(2);
        facts.extend(names.map(|name| format!("method {name}")));
    }
    for line in source("web").lines() {
        let Some((path, route)) = line.trim().strip_prefix("(\"").and_then(|rest| rest.split_once("\", ")) else {
            continue;
        };
        match route.split('(').next().unwrap() {
            "view" | "get" | "asset" => facts.insert(format!("web GET /{path}")),
            "action" => facts.insert(format!("web POST /{path}")),
            _ => false,
        };
    }
}
