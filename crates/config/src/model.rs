//! From `PROVIDER/MODEL` to everything that a request needs.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use kioku_protocol::{Code, Error, Result};
use secrecy::SecretString;

use crate::builtin::{self, Builtin};
use crate::{Api, Config, Effort, Env, Home, Provider, invalid, spelling, variable};

#[derive(Debug, Clone)]
pub struct ResolvedModel {
    pub provider: String,
    /// The model's name as the provider knows it.
    pub name: String,
    pub api: Api,
    /// With no final slash.
    pub base_url: String,
    pub key: Option<SecretString>,
    pub effort: Option<Effort>,
    pub context_window: Option<u64>,
    pub max_output_tokens: Option<u64>,
    pub vision: bool,
    pub stall_timeout: Duration,
    pub max_retries: u32,
    pub retry_delay: Duration,
    pub headers: BTreeMap<String, String>,
    pub body: serde_json::Map<String, serde_json::Value>,
}

/// Where a model might come from when none is configured.
#[derive(Debug, Clone)]
pub enum Candidate {
    /// `variable` holds a key, so `spec` resolves.
    Key { spec: String, variable: String },
    /// If `BASE_URL/models` answers, use `PROVIDER/ID` for a model that it lists.
    Local { provider: String, base_url: String, key: Option<SecretString> },
}

impl ResolvedModel {
    /// `PROVIDER/MODEL`.
    pub fn spec(&self) -> String {
        format!("{}/{}", self.provider, self.name)
    }
}

impl Config {
    pub fn resolve_model(&self, spec: &str, env: &Env) -> Result<ResolvedModel> {
        let (provider, name) = self.split_spec(spec)?;
        let layers = self.layers(provider);
        let (base_url, key) = (layers.base_url(env)?, layers.key(env)?);
        let Layers { table, builtin, .. } = layers;
        Ok(ResolvedModel {
            provider: provider.to_owned(),
            name: name.to_owned(),
            api: table.api.or(builtin.map(|builtin| builtin.api)).unwrap_or_default(),
            base_url,
            key,
            effort: self.effort,
            context_window: table.context_window,
            max_output_tokens: table.max_output_tokens,
            vision: table.vision.unwrap_or(builtin.is_none_or(|builtin| builtin.vision)),
            stall_timeout: Duration::from_secs(table.stall_timeout_s),
            max_retries: table.max_retries,
            retry_delay: Duration::from_millis(table.retry_delay_ms),
            headers: table.headers,
            body: table.body,
        })
    }

    /// Best first: providers whose key is set, then the local servers. Contacts nothing.
    /// A local server whose address variable is malformed is left out.
    pub fn detect(&self, env: &Env) -> Vec<Candidate> {
        let candidate = |builtin: &Builtin| {
            let (provider, layers) = (builtin.name.to_owned(), self.layers(builtin.name));
            Some(match builtin.default_model {
                Some(model) => {
                    Candidate::Key { spec: format!("{provider}/{model}"), variable: layers.find_key(env)?.0.to_owned() }
                }
                None => Candidate::Local { provider, base_url: layers.base_url(env).ok()?, key: layers.key(env).ok()? },
            })
        };
        builtin::ALL.iter().filter_map(candidate).collect()
    }

    /// What to say when no candidate of [`Config::detect`] is there.
    pub fn no_model(&self, home: &Home) -> Error {
        let file = home.config_file();
        let hint = match self.providers.keys().find(|name| builtin::find(name).is_none()) {
            Some(name) => format!("Add model = \"{name}/MODEL\" at the top of {}.", file.display()),
            None => {
                let hosted = builtin::ALL.iter().filter(|builtin| builtin.default_model.is_some());
                let variables: Vec<_> = hosted.map(|builtin| builtin.key_variables[0]).collect();
                format!(
                    "Export one of {}.\nOr start Ollama (`ollama run qwen3-coder`) or llama.cpp (`llama-server`).\n\
                     For any other endpoint, set `model` and a [providers.NAME] table in {}.",
                    variables.join(", "),
                    file.display()
                )
            }
        };
        Error::new(Code::NoModel, "no model is configured, and no API key or local server was found").hint(hint)
    }

    /// Every variable that may hold a provider's key, a usual one too when a table names another.
    pub fn key_variables(&self) -> BTreeSet<String> {
        let usual = builtin::ALL.iter().flat_map(|builtin| builtin.key_variables).copied();
        let configured = self.providers.values().filter_map(|provider| provider.api_key_env.as_deref());
        usual.chain(configured).filter(|name| !name.is_empty()).map(str::to_owned).collect()
    }

    /// Fails unless the provider exists.
    pub(crate) fn split_spec<'a>(&self, spec: &'a str) -> Result<(&'a str, &'a str)> {
        let mut known = BTreeSet::from_iter(builtin::ALL.iter().map(|builtin| builtin.name));
        known.extend(self.providers.keys().map(String::as_str));
        let known = Vec::from_iter(known);
        match spec.trim().split_once('/') {
            None | Some(("", _) | (_, "")) => Err(invalid(format!("the model {spec:?} is not PROVIDER/MODEL"))
                .hint(format!("Write both, as in \"openai/gpt-5.5\". The providers are {}.", known.join(", ")))),
            Some((provider, _)) if !known.contains(&provider) => {
                let others = spelling::hint(provider, &known, "providers");
                Err(invalid(format!("unknown provider {provider:?} in the model {spec:?}"))
                    .hint(format!("{others} Add another with a [providers.NAME] table.")))
            }
            Some(parts) => Ok(parts),
        }
    }

    fn layers<'a>(&self, name: &'a str) -> Layers<'a> {
        Layers { name, table: self.providers.get(name).cloned().unwrap_or_default(), builtin: builtin::find(name) }
    }
}

/// One provider: the user's table over what is built in.
struct Layers<'a> {
    name: &'a str,
    table: Provider,
    builtin: Option<&'static Builtin>,
}

impl Layers<'_> {
    fn base_url(&self, env: &Env) -> Result<String> {
        match (&self.table.base_url, self.builtin) {
            (Some(url), _) => Ok(url.trim().trim_end_matches('/').to_owned()),
            (None, Some(builtin)) => builtin.base_url(env),
            (None, None) => Err(invalid(format!("the provider `{}` has no `base_url`", self.name))),
        }
    }

    fn key_variables(&self) -> Vec<&str> {
        match self.table.api_key_env.as_deref() {
            Some("") => Vec::new(),
            Some(name) => vec![name],
            None => self.builtin.map(|builtin| builtin.key_variables.to_vec()).unwrap_or_default(),
        }
    }

    /// The variable and its value, less the line ending that a CRLF `.env` file leaves on it.
    fn find_key<'e>(&self, env: &'e Env) -> Option<(&str, &'e str)> {
        self.key_variables().into_iter().find_map(|name| Some((name, variable(env, name)?.trim())))
    }

    fn key(&self, env: &Env) -> Result<Option<SecretString>> {
        let optional =
            self.table.api_key_env.is_none() && self.builtin.is_none_or(|builtin| builtin.default_model.is_none());
        match (self.find_key(env), self.key_variables().first()) {
            (Some((name, key)), _) if key.chars().any(|c| c.is_control() || !c.is_ascii()) => {
                Err(invalid(format!("{name} holds a character that no API key has")).hint("Copy the key again."))
            }
            (Some((_, key)), _) => Ok(Some(key.into())),
            (None, Some(name)) if !optional => {
                Err(invalid(format!("the provider `{}` needs a key, and {name} is not set", self.name))
                    .hint(format!("Run `export {name}=YOUR_KEY`, then try again.")))
            }
            (None, _) => Ok(None),
        }
    }
}
