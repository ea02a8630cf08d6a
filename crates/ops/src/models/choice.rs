//! Choosing the model for a turn or a routine.

use std::time::Duration;

use kioku_config::{Candidate, Config, Home, ResolvedModel};
use kioku_llm::{Api, Client, ErrorKind, Model, ModelInfo, Network};
use kioku_protocol::turn::TurnOptions;
use kioku_protocol::{Code, Env, Error, Result};
use kioku_world::participant::Settings;

/// A local server that takes longer than this to list its models is not usable anyway.
const DISCOVERY_TIMEOUT: Duration = Duration::from_secs(3);

const LIST_TIMEOUT: Duration = Duration::from_secs(15);

/// Parts of the names of models that cannot hold a conversation.
const NOT_FOR_CHAT: [&str; 7] = ["embed", "whisper", "tts", "dall-e", "moderation", "transcribe", "gpt-image"];

pub struct Models {
    pub client: Client,
    home: Home,
}

pub struct Chosen {
    pub model: Model,
    /// `PROVIDER/MODEL`.
    pub spec: String,
    pub context_window: Option<u64>,
    /// Where no model was configured: which one was found, for the user.
    pub discovery: Option<String>,
}

/// The model and effort that a turn or an agent asks for in place of the configuration's.
#[derive(PartialEq)]
pub struct Wish {
    model: Option<String>,
    effort: Option<String>,
}

impl Wish {
    pub fn of(options: &TurnOptions, settings: &Settings) -> Self {
        Self { model: options.model.clone().or_else(|| settings.model.clone()), effort: settings.effort.clone() }
    }

    pub fn or_model(self, model: Option<&str>) -> Self {
        Self { model: self.model.or_else(|| model.map(Into::into)), ..self }
    }
}

impl Models {
    pub fn new(home: Home) -> Self {
        Self { client: Client::new(), home }
    }

    /// The model that `spec` names, else the configured one, else whatever is there. A named one is never swapped.
    pub async fn choose(&self, config: &Config, env: &Env, spec: Option<&str>) -> Result<Chosen> {
        if let Some(spec) = spec.or(config.model.as_deref()) {
            return Ok(chosen(config.resolve_model(spec, env)?, env));
        }
        for candidate in config.detect(env) {
            let found = match candidate {
                Candidate::Key { spec, variable } => {
                    Some((chosen(config.resolve_model(&spec, env)?, env), format!("{variable} is set")))
                }
                Candidate::Local { provider, base_url, .. } => {
                    let found = self.first_served(config, env, &provider).await?;
                    found.map(|found| (found, format!("{provider} is running at {base_url}")))
                }
            };
            if let Some((found, why)) = found {
                let discovery = format!("No model is configured. Using {}, because {why}.", found.spec);
                return Ok(Chosen { discovery: Some(discovery), ..found });
            }
        }
        Err(config.no_model(&self.home))
    }

    pub async fn grant(&self, config: &Config, env: &Env, wish: &Wish) -> Result<Chosen> {
        let mut chosen = self.choose(config, env, wish.model.as_deref()).await?;
        chosen.model.effort = wish.effort.clone().or(chosen.model.effort);
        Ok(chosen)
    }

    /// The provider's models that can chat, its usual one first.
    pub async fn list(&self, config: &Config, env: &Env, provider: &str) -> Result<Vec<ModelInfo>> {
        self.list_within(config, env, provider, LIST_TIMEOUT).await
    }

    /// The same for a local server, which may well not be there.
    pub async fn served(&self, config: &Config, env: &Env, provider: &str) -> Result<Vec<ModelInfo>> {
        self.list_within(config, env, provider, DISCOVERY_TIMEOUT).await
    }

    async fn list_within(&self, config: &Config, env: &Env, provider: &str, time: Duration) -> Result<Vec<ModelInfo>> {
        let any = chosen(config.resolve_model(&format!("{provider}/any"), env)?, env);
        let mut models = self.client.list_models(&any.model, time).await.map_err(model_error)?;
        models.retain(|model| !NOT_FOR_CHAT.iter().any(|part| model.id.contains(part)));
        models.sort_by_key(|model| Some(model.id.trim_start_matches("models/")) != Config::usual_model(provider));
        Ok(models)
    }

    async fn first_served(&self, config: &Config, env: &Env, provider: &str) -> Result<Option<Chosen>> {
        let served = self.served(config, env, provider).await.unwrap_or_default();
        let Some(first) = served.first() else { return Ok(None) };
        let found = chosen(config.resolve_model(&format!("{provider}/{}", first.id), env)?, env);
        Ok(Some(Chosen { context_window: found.context_window.or(first.context_window), ..found }))
    }
}

fn chosen(resolved: ResolvedModel, env: &Env) -> Chosen {
    let spec = resolved.spec();
    let api = match resolved.api {
        kioku_config::Api::Chat => Api::Chat,
        kioku_config::Api::Responses => Api::Responses,
        kioku_config::Api::Anthropic => Api::Anthropic,
    };
    let model = Model {
        key: resolved.key,
        headers: resolved.headers.into_iter().map(|(name, value)| (name, value.into())).collect(),
        body: resolved.body,
        effort: resolved.effort.map(|effort| effort.to_string()),
        max_output_tokens: resolved.max_output_tokens.map(|tokens| tokens.try_into().unwrap_or(u32::MAX)),
        vision: resolved.vision,
        stall_timeout: resolved.stall_timeout,
        max_retries: resolved.max_retries,
        retry_delay: resolved.retry_delay,
        network: Network::from_env(env),
        ..Model::new(resolved.provider, resolved.name, api, resolved.base_url)
    };
    Chosen { model, spec, context_window: resolved.context_window, discovery: None }
}

pub fn model_error(error: kioku_llm::Error) -> Error {
    let code = match error.kind {
        ErrorKind::Config => Code::Config,
        ErrorKind::Auth => Code::ProviderAuth,
        ErrorKind::Quota => Code::QuotaExhausted,
        ErrorKind::Overflow => Code::ContextOverflow,
        ErrorKind::ModelMissing | ErrorKind::Rejected | ErrorKind::Unavailable => Code::Provider,
    };
    Error { code, message: error.message, hint: error.hint }
}
