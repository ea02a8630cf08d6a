//! The back end `model`, which asks the `check` role.

use std::pin::pin;
use std::time::Duration;

use kioku_config::{DecisionBackend, Role};
use kioku_decisions::{Decided, Question, prompt};
use kioku_protocol::{Code, Error, Result};

use crate::Call;
use crate::models::{Consultation, Purpose, consult, grant};

pub async fn ask(call: &Call, purpose: Purpose, input: String, questions: &[Question]) -> Result<Decided> {
    let (schema, seconds) = (prompt::schema(questions), call.config.decisions.model_timeout_s);
    let mut bounded = call.clone();
    // Apart from the call, so that a mistake in the settings keeps its own words.
    bounded.model = Some(grant(call, Some(Role::Check)).await?.spec);
    bounded.actor.cancel = call.actor.cancel.child_token();
    let asked = Consultation {
        purpose,
        role: Some(Role::Check),
        system: prompt::SYSTEM,
        input,
        schema: Some(&schema),
        max_output_tokens: None,
        retries: false,
    };
    let mut consulting = pin!(consult(&bounded, asked));
    let Ok(consulted) = tokio::time::timeout(Duration::from_secs(seconds), &mut consulting).await else {
        // Run to its end, so that the call is counted.
        bounded.actor.cancel.cancel();
        consulting.await.ok();
        return Err(Error::new(Code::DecisionTimeout, format!("the check model did not answer in {seconds} s"))
            .hint("Name a faster model as `roles.check`, or raise `decisions.model_timeout_s`."));
    };
    let consulted = consulted.map_err(without_body)?;
    super::charge(call, consulted.usage);
    let answers = prompt::answers(questions, &consulted.text, consulted.json().ok().filter(|_| consulted.is_whole))?;
    Ok(Decided { backend: DecisionBackend::Model, model: consulted.model, answers, is_verified: true })
}

/// A provider's own words may quote the request.
fn without_body(error: Error) -> Error {
    let (code, what) = match error.code {
        Code::Cancelled => return super::cancelled(),
        Code::ProviderAuth => (Code::DecisionAuth, "did not accept the key"),
        Code::ContextOverflow => (Code::DecisionTooLarge, "found the request too large"),
        Code::QuotaExhausted => (Code::DecisionUnavailable, "has no quota left"),
        _ => (Code::DecisionUnavailable, "failed or refused the request"),
    };
    Error::new(code, format!("the provider of the check model {what}"))
        .hint("`kioku exec --model PROVIDER/MODEL hello` shows what it says.")
}
