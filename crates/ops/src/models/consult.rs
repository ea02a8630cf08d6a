//! One call with no tools and no history, for a routine beside the turn.

use std::time::Instant;

use kioku_config::Role;
use kioku_llm::{Item, Request, Stop, Transcript, Usage};
use kioku_protocol::{Code, Error, Result};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Chosen, Purpose, Spent, model_error};
use crate::Call;

pub struct Consultation<'a> {
    pub purpose: Purpose,
    /// Without one, the caller's own model answers.
    pub role: Option<Role>,
    pub system: &'a str,
    pub input: String,
    /// Not every server enforces it, so check the reply.
    pub schema: Option<&'a Value>,
    pub max_output_tokens: Option<u32>,
    /// Whether a request that failed in passing may go out again.
    pub retries: bool,
}

pub struct Consulted {
    pub text: String,
    /// `PROVIDER/MODEL`.
    pub model: String,
    pub usage: Usage,
    /// False where the model was cut off or declined.
    pub is_whole: bool,
}

impl Consulted {
    /// Reads the reply as JSON, which small models like to wrap in a fence or a sentence.
    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        let text = self.text.rsplit("</think>").next().unwrap_or_default();
        let inner = text.find(['{', '[']).zip(text.rfind(['}', ']'])).and_then(|(from, to)| text.get(from..=to));
        serde_json::from_str(inner.unwrap_or(text)).map_err(|cause| {
            // The cause's own words would quote the reply.
            let fault = match cause.classify() {
                _ if !self.is_whole => "was cut short",
                serde_json::error::Category::Data => "is not of the shape asked for",
                _ => "is not JSON",
            };
            Error::new(Code::Provider, format!("the reply of {} {fault}", self.model))
                .hint("Try again, or name a stronger model under [roles].")
        })
    }
}

/// The model that `[roles]` names for `role`, else the caller's own.
pub async fn grant(call: &Call, role: Option<Role>) -> Result<Chosen> {
    let named = role.and_then(|role| call.config.roles.model(role));
    call.services.models.choose(&call.config, &call.origin.env, named.or(call.model.as_deref())).await
}

pub async fn consult(call: &Call, asked: Consultation<'_>) -> Result<Consulted> {
    let Chosen { mut model, spec, .. } = grant(call, asked.role).await?;
    model.max_output_tokens = model.max_output_tokens.into_iter().chain(asked.max_output_tokens).min();
    if !asked.retries {
        model.max_retries = 0;
    }
    let redactor = &call.actor.redactor;
    let mut transcript = Transcript::from(vec![Item::user(redactor.without_keys(asked.input))]);
    let request = Request {
        system: asked.system,
        tools: &[],
        transcript: &mut transcript,
        output_schema: asked.schema,
        cache_key: None,
    };
    let asked_at = Instant::now();
    let completion = call.services.models.client.complete(&model, request, |_| {});
    let reply = match call.actor.cancel.run_until_cancelled(completion).await {
        Some(reply) => reply.map_err(model_error),
        None => Err(Error::new(Code::Cancelled, "interrupted")),
    };
    // A call that failed may have been billed, so it counts, with its tokens unknown.
    let usage = reply.as_ref().map(|reply| reply.usage).unwrap_or_default();
    let spent =
        Spent { purpose: asked.purpose, by: Some(&call.seat), model: &spec, usage, duration: asked_at.elapsed() };
    spent.note(&call.services.store, &call.config);
    let reply = reply?;
    let text = redactor.without_keys(&reply.text).into_owned();
    Ok(Consulted { text, model: spec, usage, is_whole: reply.stop == Stop::Finished })
}
