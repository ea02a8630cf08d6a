//! From `PROVIDER/MODEL` to everything that a request needs.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use kioku_protocol::model::{LoginOptions, ProviderChoice, ProviderState};
use kioku_protocol::{Code, Error, Result};
use secrecy::SecretString;

use crate::builtin::{self, Builtin};
use crate::{Api, Config, Effort, Env, Home, Provider, invalid, spelling, variable};

/// Stands for the name of a variable, where a key comes from the key store.
const SAVED_KEY: &str = "a saved key";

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
        let Layers { mut table, builtin, .. } = layers;
        // No refusal takes a field of `body` out of a request.
        table.body.extend(table.service_tier.map(|tier| ("service_tier".into(), tier.into())));
        Ok(ResolvedModel {
            provider: provider.to_owned(),
            name: name.to_owned(),
            api: table.api.or(builtin.map(|builtin| builtin.api)).unwrap_or_default(),
            base_url,
            key,
            effort: self.effort,
            context_window: self.context_window(spec),
            max_output_tokens: table.max_output_tokens,
            vision: table.vision.unwrap_or(builtin.is_none_or(|builtin| builtin.vision)),
            stall_timeout: Duration::from_secs(table.stall_timeout_s),
            max_retries: table.max_retries,
            retry_delay: Duration::from_millis(table.retry_delay_ms),
            headers: table.headers,
            body: table.body,
        })
    }

    pub fn context_window(&self, spec: &str) -> Option<u64> {
        let own = self.models.get(spec.trim()).and_then(|facts| facts.context_window);
        own.or_else(|| self.providers.get(spec.trim().split_once('/')?.0)?.context_window)
    }

    /// Every provider, and what it lacks. Contacts nothing.
    pub fn provider_choices(&self, env: &Env) -> Vec<ProviderChoice> {
        let added = self.providers.keys().map(String::as_str).filter(|name| builtin::find(name).is_none());
        let choice = |name: &str| {
            let layers = self.layers(name);
            let is_local = layers.builtin.is_some_and(|builtin| builtin.default_model.is_none());
            // Only the host, since the rest may hold a password.
            let url = layers.base_url(env).ok().and_then(|url| url::Url::parse(&url).ok());
            let host = url.map(|url| url[url::Position::BeforeHost..url::Position::AfterPort].to_owned());
            let (state, detail) = match layers.find_key(env) {
                _ if is_local => (ProviderState::Local, format!("running at {}", host.unwrap_or_default())),
                Some((source, _)) => (ProviderState::Ready, format!("with {source}")),
                None if layers.key(env).is_err() => (ProviderState::NeedsKey, String::new()),
                None => (ProviderState::Ready, format!("at {}", host.unwrap_or_default())),
            };
            ProviderChoice { name: name.to_owned(), state, detail, takes_key: layers.check_takes_key(env).is_ok() }
        };
        added.chain(builtin::ALL.iter().map(|builtin| builtin.name)).map(choice).collect()
    }

    pub fn usual_model(provider: &str) -> Option<&'static str> {
        builtin::find(provider)?.default_model
    }

    /// Uses `key` for the provider of `spec` as if it were saved, and returns that provider.
    pub fn try_key<'a>(&mut self, spec: &'a str, key: &str, env: &Env) -> Result<&'a str> {
        let (provider, _) = self.split_spec(spec)?;
        self.layers(provider).check_takes_key(env)?;
        self.keys.insert(provider, key).and(Ok(provider))
    }

    /// Fails unless the provider exists and sends a key. Contacts nothing.
    pub fn login_options(&self, provider: &str, env: &Env) -> Result<LoginOptions> {
        let known = self.provider_names();
        if !known.contains(&provider) {
            // It is not quoted, since it may be a key in the wrong place.
            return Err(invalid("there is no provider of that name").hint(spelling::hint(
                provider,
                &known,
                "providers",
            )));
        }
        let layers = self.layers(provider);
        layers.check_takes_key(&Env::new())?;
        let site =
            layers.base_url(env)?.strip_suffix("/api/v1").filter(|_| provider == "openrouter").map(str::to_owned);
        Ok(LoginOptions {
            overridden_by: layers.key_in(env).map(|(name, _)| name.to_owned()),
            oauth_page: site.map(|site| format!("{site}/auth")),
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
        let all = usual.chain(configured).chain(self.decision_key_variables());
        all.filter(|name| !name.is_empty()).map(str::to_owned).collect()
    }

    /// Fails unless the provider exists.
    pub(crate) fn split_spec<'a>(&self, spec: &'a str) -> Result<(&'a str, &'a str)> {
        let known = self.provider_names();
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

    fn provider_names(&self) -> Vec<&str> {
        let mut known = BTreeSet::from_iter(builtin::ALL.iter().map(|builtin| builtin.name));
        known.extend(self.providers.keys().map(String::as_str));
        Vec::from_iter(known)
    }

    fn layers<'a>(&'a self, name: &'a str) -> Layers<'a> {
        let table = self.providers.get(name).cloned().unwrap_or_default();
        Layers { name, table, builtin: builtin::find(name), saved_key: self.keys.get(name) }
    }
}

/// One provider: the user's table over what is built in.
struct Layers<'a> {
    name: &'a str,
    table: Provider,
    builtin: Option<&'static Builtin>,
    saved_key: Option<&'a str>,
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
    fn key_in<'e>(&self, env: &'e Env) -> Option<(&str, &'e str)> {
        self.key_variables().into_iter().find_map(|name| Some((name, variable(env, name)?.trim())))
    }

    fn find_key<'e>(&'e self, env: &'e Env) -> Option<(&'e str, &'e str)> {
        self.key_in(env).or(self.saved_key.filter(|_| !self.is_keyless()).map(|key| (SAVED_KEY, key)))
    }

    fn is_keyless(&self) -> bool {
        self.table.api_key_env.as_deref() == Some("")
    }

    fn check_takes_key(&self, env: &Env) -> Result<()> {
        match self.key_in(env) {
            Some((name, _)) => {
                Err(invalid(format!("{name} is set, and wins over a saved key")).hint("Correct or unset it."))
            }
            None if self.is_keyless() => Err(invalid(format!("the provider `{}` is set to send no key", self.name))
                .hint("Remove its empty `api_key_env`.")),
            None => Ok(()),
        }
    }

    fn key(&self, env: &Env) -> Result<Option<SecretString>> {
        let optional =
            self.table.api_key_env.is_none() && self.builtin.is_none_or(|builtin| builtin.default_model.is_none());
        match (self.find_key(env), self.key_variables().first()) {
            (Some((name, key)), _) if key.chars().any(|c| c.is_control() || !c.is_ascii()) => {
                Err(invalid(format!("{name} holds a character that no API key has")).hint("Copy the key again."))
            }
            (Some((_, key)), _) => Ok(Some(key.into())),
            (None, Some(name)) if !optional => Err(invalid(format!(
                "the provider `{}` needs a key, and {name} is not set",
                self.name
            ))
            .hint(format!("Run `export {name}=YOUR_KEY` or `kioku model login {}`, then try again.", self.name))),
            (None, _) => Ok(None),
        }
    }
}
