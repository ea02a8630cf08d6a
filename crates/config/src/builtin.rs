//! The providers that need no table.

use kioku_protocol::Result;

use crate::sections::{Api, check_url};
use crate::{Env, invalid, variable};

#[derive(Clone, Copy)]
pub struct Builtin {
    pub name: &'static str,
    pub api: Api,
    address: Address,
    /// The first that is set holds the key.
    pub key_variables: &'static [&'static str],
    /// `None` for a local server, which needs no key and is asked what it has.
    pub default_model: Option<&'static str>,
    pub vision: bool,
}

#[derive(Clone, Copy)]
enum Address {
    Fixed(&'static str),
    /// The variable that the provider's own SDK reads replaces `default`; `suffix` is what that SDK then adds.
    Movable {
        default: &'static str,
        variable: &'static str,
        suffix: &'static str,
    },
    /// The variable holds a host, with or without a scheme and a port.
    Local {
        variable: &'static str,
        port: u16,
    },
}

/// In the order of detection.
pub static ALL: [Builtin; 7] = [
    Builtin {
        name: "anthropic",
        api: Api::Anthropic,
        address: Address::Movable {
            default: "https://api.anthropic.com",
            variable: "ANTHROPIC_BASE_URL",
            suffix: "/v1",
        },
        key_variables: &["ANTHROPIC_API_KEY"],
        default_model: Some("claude-sonnet-5"),
        vision: true,
    },
    Builtin {
        name: "openai",
        api: Api::Responses,
        address: Address::Movable { default: "https://api.openai.com/v1", variable: "OPENAI_BASE_URL", suffix: "" },
        key_variables: &["OPENAI_API_KEY"],
        default_model: Some("gpt-5.5"),
        vision: true,
    },
    Builtin {
        name: "gemini",
        api: Api::Chat,
        address: Address::Fixed("https://generativelanguage.googleapis.com/v1beta/openai"),
        key_variables: &["GEMINI_API_KEY", "GOOGLE_API_KEY"],
        default_model: Some("gemini-flash-latest"),
        vision: true,
    },
    Builtin {
        name: "deepseek",
        api: Api::Chat,
        address: Address::Fixed("https://api.deepseek.com/v1"),
        key_variables: &["DEEPSEEK_API_KEY"],
        default_model: Some("deepseek-v4-flash"),
        vision: false,
    },
    Builtin {
        name: "openrouter",
        api: Api::Chat,
        address: Address::Fixed("https://openrouter.ai/api/v1"),
        key_variables: &["OPENROUTER_API_KEY"],
        default_model: Some("anthropic/claude-sonnet-5"),
        vision: true,
    },
    Builtin {
        name: "ollama",
        api: Api::Chat,
        address: Address::Local { variable: "OLLAMA_HOST", port: 11434 },
        key_variables: &["OLLAMA_API_KEY"],
        default_model: None,
        vision: false,
    },
    Builtin {
        name: "llamacpp",
        api: Api::Chat,
        address: Address::Local { variable: "LLAMACPP_HOST", port: 8080 },
        key_variables: &["LLAMA_API_KEY"],
        default_model: None,
        vision: false,
    },
];

pub fn find(name: &str) -> Option<&'static Builtin> {
    ALL.iter().find(|builtin| builtin.name == name)
}

impl Builtin {
    pub fn base_url(&self, env: &Env) -> Result<String> {
        let (name, url) = match self.address {
            Address::Fixed(url) => return Ok(url.to_owned()),
            Address::Movable { default, variable: name, suffix } => {
                (name, ending_in(variable(env, name).unwrap_or(default), suffix))
            }
            Address::Local { variable: name, port } => {
                (name, ending_in(&local_url(variable(env, name).unwrap_or_default().trim(), port), "/v1"))
            }
        };
        check_url(&url).map_err(|why| invalid(format!("{name} {why}")).hint(format!("Correct or unset {name}.")))?;
        Ok(url)
    }
}

fn ending_in(url: &str, suffix: &str) -> String {
    let url = url.trim().trim_end_matches('/');
    format!("{}{suffix}", url.strip_suffix(suffix).unwrap_or(url))
}

/// As Ollama reads `OLLAMA_HOST`: a scheme brings its own default port, and "every interface" means this machine.
fn local_url(setting: &str, default_port: u16) -> String {
    let (scheme, rest) = setting.split_once("://").map_or((None, setting), |(scheme, rest)| (Some(scheme), rest));
    let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let (host, port) = match authority.rsplit_once(':') {
        Some((host, port)) if !port.ends_with(']') => (host, format!(":{port}")),
        _ if scheme.is_some() => (authority, String::new()),
        _ => (authority, format!(":{default_port}")),
    };
    let host = if matches!(host, "" | "0.0.0.0" | "[::]") { "127.0.0.1" } else { host };
    format!("{}://{host}{port}{path}", scheme.unwrap_or("http"))
}
