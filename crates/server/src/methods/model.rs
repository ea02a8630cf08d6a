//! Finding, trying and choosing a model, and what the calls have cost.

use std::time::{Duration, Instant};

use futures_util::future::join_all;
use kioku_config::{Config, spelling};
use kioku_journal::blocking;
use kioku_llm::{Item, ModelInfo, Request, Transcript};
use kioku_ops::models::{Purpose, Spent, model_error};
use kioku_protocol::model::{
    ConfiguredModel, Key, ListModels, ListProviders, ListedModel, ProviderChoice, ProviderState, SelectModel, Selected,
    TestModel, UseModel,
};
use kioku_protocol::usage::{GetUsage, Report};
use kioku_protocol::{Code, Error, Result};

use super::{Handle, Route, route};
use crate::session::Asked;

const TEST_TIMEOUT: Duration = Duration::from_secs(60);

pub(super) fn routes() -> Vec<Route> {
    vec![
        route::<ConfiguredModel>(),
        route::<ListProviders>(),
        route::<ListModels>(),
        route::<TestModel>(),
        route::<UseModel>(),
        route::<SelectModel>(),
        route::<GetUsage>(),
    ]
}

impl Handle for ConfiguredModel {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<Option<String>> {
        Ok(asked.config()?.model.clone())
    }
}

impl Handle for ListProviders {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<Vec<ProviderChoice>> {
        let (config, models) = (&*asked.config()?, &asked.services().models);
        let present = config.provider_choices(&asked.env).into_iter().map(|choice| async move {
            let is_local = choice.state == ProviderState::Local;
            (!is_local || models.served(config, &asked.env, &choice.name).await.is_ok()).then_some(choice)
        });
        Ok(join_all(present).await.into_iter().flatten().collect())
    }
}

impl Handle for ListModels {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<Vec<ListedModel>> {
        let config = with_key(asked, &format!("{}/any", self.provider), self.key.as_ref())?;
        let listed = asked.services().models.list(&config, &asked.env, &self.provider).await?;
        let described = |ModelInfo { id, context_window }| ListedModel {
            context_window: config.context_window(&format!("{}/{id}", self.provider)).or(context_window),
            id,
        };
        Ok(listed.into_iter().map(described).collect())
    }
}

impl Handle for TestModel {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<()> {
        test(asked, &with_key(asked, &self.model, self.key.as_ref())?, Some(&self.model)).await.map(drop)
    }
}

impl Handle for UseModel {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<()> {
        let model = with_key(asked, &self.model, self.key.as_ref())?.resolve_model(&self.model, &asked.env)?;
        let is_sane = |tokens: &u64| u32::try_from(*tokens).is_ok();
        let window = self.context_window.filter(|tokens| model.context_window.is_none() && is_sane(tokens));
        let home = asked.services().home.clone();
        let saved = blocking(move || {
            self.key.map(|key| kioku_config::save_key(&home, &model.provider, &key.0)).transpose()?;
            kioku_config::set_model(&home, &model.spec(), window)
        });
        saved.await?.inspect(|()| crate::status::announce(asked.services()))
    }
}

impl Handle for SelectModel {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<Selected> {
        let config = asked.config()?;
        let model = config.resolve_model(&self.model, &asked.env)?;
        let mut discovered = None;
        if self.check {
            // Where there is no list, the call alone decides.
            let listed = asked.services().models.list(&config, &asked.env, &model.provider).await.unwrap_or_default();
            match listed.iter().find(|entry| bare(&entry.id) == bare(&model.name)) {
                Some(entry) => discovered = entry.context_window.filter(|tokens| u32::try_from(*tokens).is_ok()),
                None if listed.is_empty() || self.unlisted => {}
                // A call would not tell: llama.cpp answers to any name with the model that it has.
                None => return Err(not_listed(&model.provider, &model.name, &listed)),
            }
            test(asked, &config, Some(&self.model)).await?;
        }
        let window = self.context_window.map(u64::from).or(discovered.filter(|_| model.context_window.is_none()));
        let selected = Selected { model: model.spec(), context_window: window.or(model.context_window) };
        let home = asked.services().home.clone();
        blocking(move || kioku_config::set_model(&home, &model.spec(), window)).await??;
        crate::status::announce(asked.services());
        Ok(selected)
    }
}

/// Without what Gemini and Ollama add to a name in their lists.
fn bare(name: &str) -> &str {
    name.trim_start_matches("models/").trim_end_matches(":latest")
}

fn not_listed(provider: &str, name: &str, listed: &[ModelInfo]) -> Error {
    let names: Vec<_> = listed.iter().map(|entry| entry.id.as_str()).collect();
    let guess = spelling::nearest(name, &names).map(|near| format!("Did you mean `{near}`? ")).unwrap_or_default();
    Error::new(Code::NotFound, format!("{provider} lists no model named {name:?}")).hint(format!(
        "{guess}See `kioku model list {provider}`. For an alias or an Azure deployment, add `--unlisted`."
    ))
}

impl Handle for GetUsage {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<Report> {
        let store = asked.services().store.clone();
        let sum_up = move || {
            store.read(|db| {
                let channel =
                    self.channel.map(|name| kioku_world::channel::resolve_for_reading(db, &name)).transpose()?;
                kioku_ops::models::report(db, self.days, channel.as_ref())
            })
        };
        blocking(sum_up).await?
    }
}

fn with_key(asked: &Asked, spec: &str, key: Option<&Key>) -> Result<Config> {
    let mut config = Config::clone(&*asked.config()?);
    key.map(|key| config.try_key(spec, &key.0, &asked.env)).transpose()?;
    Ok(config)
}

/// Makes one short call, and returns the `PROVIDER/MODEL` that answered.
pub(super) async fn test(asked: &Asked, config: &Config, spec: Option<&str>) -> Result<String> {
    let models = &asked.services().models;
    let mut chosen = models.choose(config, &asked.env, spec).await?;
    (chosen.model.max_retries, chosen.model.stall_timeout) = (0, TEST_TIMEOUT);
    let mut transcript = Transcript::from(vec![Item::user("Reply with the one word: ready")]);
    let request =
        Request { system: "Be brief.", tools: &[], transcript: &mut transcript, output_schema: None, cache_key: None };
    let asked_at = Instant::now();
    let reply = asked.abort.run_until_cancelled(models.client.complete(&chosen.model, request, |_| {})).await;
    let usage = reply.ok_or_else(|| Error::new(Code::Cancelled, "interrupted"))?.map_err(model_error)?.usage;
    let spent = Spent { purpose: Purpose::TEST, by: None, model: &chosen.spec, usage, duration: asked_at.elapsed() };
    spent.note(&asked.services().store, config);
    Ok(chosen.spec)
}
