//! From `[decisions]` to where a back end is, and its key.

use std::path::{Path, PathBuf};

use kioku_protocol::{Code, Error, Result};
use secrecy::SecretString;
use url::Url;

use crate::sections::parse_guarded_url;
use crate::{Config, DecisionBackend, Env, Home, Hosted, ModelChoice, Nimble, invalid, variable};

const MAX_ROUTES: usize = 4;
const TYPESAFE_KEY: &str = "TYPESAFE_API_KEY";
const LAYA_SOCKET: &str = "~/Library/Caches/laya-coreml/worker.sock";

#[derive(Debug, Clone)]
pub enum Endpoint {
    TypeSafe(Service),
    Nimble(Service),
    OpenAi(Service),
    Laya(PathBuf),
    /// The `check` role.
    Model,
}

#[derive(Debug, Clone)]
pub struct Service {
    pub url: Url,
    pub model: String,
    pub key: Option<SecretString>,
}

impl Endpoint {
    pub fn backend(&self) -> DecisionBackend {
        match self {
            Self::TypeSafe(_) => DecisionBackend::TypeSafe,
            Self::Nimble(_) => DecisionBackend::Nimble,
            Self::OpenAi(_) => DecisionBackend::OpenAi,
            Self::Laya(_) => DecisionBackend::Laya,
            Self::Model => DecisionBackend::Model,
        }
    }

    pub fn service(&self) -> Option<&Service> {
        match self {
            Self::TypeSafe(service) | Self::Nimble(service) | Self::OpenAi(service) => Some(service),
            Self::Laya(_) | Self::Model => None,
        }
    }
}

impl Config {
    /// Contacts nothing.
    pub fn decision_endpoint(&self, backend: DecisionBackend, home: &Home, env: &Env) -> Result<Endpoint> {
        let decisions = &self.decisions;
        match backend {
            DecisionBackend::Off => Err(Error::new(Code::DecisionUnsupported, "no decision back end is selected")
                .hint("The user can select one, as with `kioku decisions use model`.")),
            DecisionBackend::TypeSafe => typesafe(&decisions.typesafe, env).map(Endpoint::TypeSafe),
            DecisionBackend::Nimble => nimble(&decisions.nimble, env).map(Endpoint::Nimble),
            DecisionBackend::OpenAi => self.openai(env).map(Endpoint::OpenAi),
            DecisionBackend::Laya => {
                let socket = decisions.laya.socket.as_deref().unwrap_or(Path::new(LAYA_SOCKET));
                let socket = crate::home::expand_tilde(socket, home.user_home.as_deref());
                socket.filter(|socket| socket.is_absolute()).map(Endpoint::Laya).ok_or_else(|| {
                    invalid("`decisions.laya.socket` is not a full path").hint("Give one that starts with /.")
                })
            }
            DecisionBackend::Model => Ok(Endpoint::Model),
        }
    }

    /// The provider's address and key are taken together or not at all, so that a gateway's key stays with it.
    fn openai(&self, env: &Env) -> Result<Service> {
        let Hosted { base_url, model, api_key_env } = &self.decisions.openai;
        let (base, key) = if base_url.is_none() && api_key_env.is_none() {
            let provider = self.resolve_model("openai/any", env).map_err(|error| {
                let lacks_key = error.message.contains("needs a key");
                Error { code: if lacks_key { Code::DecisionAuth } else { error.code }, ..error }
            })?;
            (provider.base_url, provider.key)
        } else {
            let base = base_url.as_deref().unwrap_or("https://api.openai.com/v1");
            (base.to_owned(), key(api_key_env.as_deref().unwrap_or("OPENAI_API_KEY"), env)?)
        };
        Ok(Service { url: address(&base, "/decisions")?, model: model.clone().unwrap_or("gpt-6-luna".into()), key })
    }

    /// Of every back end, selected or not. OpenAI's usual one is a provider's too.
    pub(crate) fn decision_key_variables(&self) -> impl Iterator<Item = &str> {
        let decisions = &self.decisions;
        let named = [&decisions.typesafe.api_key_env, &decisions.openai.api_key_env, &decisions.nimble.api_key_env];
        named.into_iter().filter_map(Option::as_deref).chain([TYPESAFE_KEY, "NIMBLE_API_KEY"])
    }

    pub(crate) fn check_routes(&self) -> Result<()> {
        let routes = &self.decisions.routes;
        if routes.len() > MAX_ROUTES {
            return Err(invalid(format!("there are {} routes, and at most {MAX_ROUTES} are allowed", routes.len())));
        }
        if routes.is_empty() && self.decisions.model_choice != ModelChoice::Off {
            return Err(invalid("`decisions.model_choice` has no route to choose")
                .hint("Add [[decisions.routes]] tables, each with a name, a model and a description."));
        }
        for (at, route) in routes.iter().enumerate() {
            self.split_spec(&route.model)?;
            let is_taken = route.name == "unsure" || routes[..at].iter().any(|earlier| earlier.name == route.name);
            if is_taken || route.name.trim().is_empty() || route.description.trim().is_empty() {
                return Err(invalid(format!("the route {:?} needs a name of its own and a description", route.name)));
            }
        }
        Ok(())
    }
}

fn typesafe(Hosted { base_url, model, api_key_env }: &Hosted, env: &Env) -> Result<Service> {
    let base = base_url.as_deref().or(variable(env, "TYPESAFE_BASE_URL")).unwrap_or("https://api.typesafe.ai");
    Ok(Service {
        url: address(base, "/v1/systemone")?,
        model: model.clone().unwrap_or("jev-latest".into()),
        key: key(api_key_env.as_deref().unwrap_or(TYPESAFE_KEY), env)?,
    })
}

fn nimble(Nimble { url, model, api_key_env }: &Nimble, env: &Env) -> Result<Service> {
    let (Some(url), Some(model)) = (url, model) else {
        return Err(invalid("Nimble needs a `url` and a `model` under [decisions.nimble]")
            .hint("Its stock server has url = \"http://127.0.0.1:8000/v1/systemone\" and model = \"nimble-latest\"."));
    };
    let url = parse_guarded_url(url).map_err(invalid)?;
    Ok(Service { url, model: model.clone(), key: key(api_key_env.as_deref().unwrap_or_default(), env)? })
}

fn address(base: &str, path: &str) -> Result<Url> {
    parse_guarded_url(&format!("{}{path}", base.trim().trim_end_matches('/')))
        .map_err(|fault| invalid(format!("the address of the decision back end {fault}")))
}

fn key(name: &str, env: &Env) -> Result<Option<SecretString>> {
    let fault = match variable(env, name).map(str::trim) {
        _ if name.is_empty() => return Ok(None),
        Some(key) if key.bytes().all(|byte| byte.is_ascii_graphic()) => return Ok(Some(key.into())),
        Some(_) => "holds a character that no API key has",
        None => "is not set",
    };
    Err(Error::new(Code::DecisionAuth, format!("the decision back end needs a key, and {name} {fault}"))
        .hint(format!("Run `export {name}=YOUR_KEY`, then try again.")))
}
