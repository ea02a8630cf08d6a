//! What a turn asks of the decision back end. Each use has its switch, and the turn goes on without an answer.

pub mod checks;
pub mod memories;
pub mod model;
pub mod request;
pub mod results;

use kioku_llm::Item;
use kioku_ops::Call;
use kioku_ops::decisions::{self, Decided, Question, Use, excerpt};
use kioku_protocol::Code;
use serde_json::Value;

use crate::envelope;

const REQUEST_BYTES: usize = 2000;
const EARLIER_MESSAGES: usize = 3;

const YES: &str = "yes";
const NO: &str = "no";

/// None after an error, of which the user hears. `without` names what is then missing.
async fn ask(call: &Call, usage: Use, without: &str, state: Value, questions: &[Question]) -> Option<Decided> {
    let decided = decisions::ask(call, usage, state, questions).await;
    if let Some(error) = decided.as_ref().err().filter(|error| error.code != Code::DecisionCancelled) {
        call.notify(format!("Going on without {without}: {}.", error.message));
    }
    decided.ok()
}

/// As a choice, which every back end takes and which can be abstained from.
fn yes_or_no(name: impl Into<String>, instructions: impl Into<String>) -> Question {
    Question::choice(name, instructions, [(YES, ""), (NO, "")])
}

/// The user's last few messages among `items`, oldest first, since the last may be only "go on".
fn latest_words<'a>(call: &Call, items: impl DoubleEndedIterator<Item = &'a Item>) -> String {
    let messages = items.rev().flat_map(|item| match item {
        Item::User { text, .. } => Vec::from_iter(envelope::instructions(text, None)).into_iter().rev(),
        _ => Vec::new().into_iter().rev(),
    });
    let mut messages: Vec<_> = messages.take(EARLIER_MESSAGES).collect();
    messages.reverse();
    excerpt(call, &messages.join("\n"), REQUEST_BYTES)
}
