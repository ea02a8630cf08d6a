//! The `ask` operation.

use kioku_journal::Refusal;
use kioku_protocol::journal::{Answer, Prompt, QuestionKind};
use kioku_protocol::{Code, Error, Result};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::table::{Declared, declare};
use crate::{Call, Kind, Operation, Output};

const MAX_CHOICES: usize = 9;
const MAX_BYTES: usize = 16 << 10;

pub(crate) fn operations() -> [Declared; 1] {
    [declare::<Ask>()]
}

/// Asks the user what only they can decide. They pick a choice or write an answer.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Ask {
    question: String,
    choices: Option<Vec<String>>,
}

impl Operation for Ask {
    const NAME: &str = "ask";
    const KIND: Kind = Kind::Read;

    async fn run(self, call: &Call) -> Result<Output> {
        let clean = |text: &String| call.actor.redactor.without_keys(text.trim()).into_owned();
        let choices: Vec<_> = self.choices.iter().flatten().map(clean).filter(|choice| !choice.is_empty()).collect();
        let text = clean(&self.question);
        if text.is_empty() || choices.len() > MAX_CHOICES || text.len() + choices.concat().len() > MAX_BYTES {
            let message = format!("give a question and at most {MAX_CHOICES} choices, within {} KiB", MAX_BYTES >> 10);
            return Err(Error::new(Code::InvalidArgument, message).hint("Nobody was asked. Ask again."));
        }
        let prompt = Prompt { kind: QuestionKind::Choice, text, choices, ..Prompt::default() };
        Output::json(match call.gate().questions.ask(&call.actor, prompt).await {
            Ok(Answer::Text(answer)) => json!({ "answer": answer }),
            Ok(Answer::Approve | Answer::Always) => json!({ "answer": "yes" }),
            Ok(Answer::Deny) => json!({ "answer": "no" }),
            Err(Refusal::Cancelled) => return Err(Error::new(Code::Cancelled, "interrupted before it was answered")),
            Err(refusal) => json!({ "status": refusal, "message": refusal.explanation() }),
        })
    }
}
