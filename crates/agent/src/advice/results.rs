//! Which old results the work still needs whole.

use kioku_llm::{Item, ToolCall};
use kioku_ops::Call;
use kioku_ops::decisions::{Use, excerpt};
use serde_json::json;

use super::{YES, ask, latest_words, yes_or_no};
use crate::view::Entry;

const MAX_ASKED: usize = 32;
const CALL_BYTES: usize = 200;
const RESULT_BYTES: usize = 600;
const PROGRESS_BYTES: usize = 1000;

/// Those of `candidates`, which are positions in `entries`, to spare. Only the latest are asked about. None without any
/// answer.
pub async fn still_needed(call: &Call, entries: &[Entry], candidates: &[usize]) -> Option<Vec<usize>> {
    let asked = &candidates[candidates.len().saturating_sub(MAX_ASKED)..];
    let items = || entries.iter().map(|entry| &entry.item);
    let questions = Vec::from_iter(asked.iter().zip(1..).map(|(&index, number)| {
        let result = describe(call, items().take(index + 1), RESULT_BYTES).unwrap_or_default();
        let text = format!("Will the agent need the whole of this earlier tool result to finish the work?\n{result}");
        yes_or_no(format!("result_{number}"), text)
    }));
    let progress = items().rev().find_map(|item| match item {
        Item::Assistant(reply) if !reply.text.trim().is_empty() => Some(excerpt(call, &reply.text, PROGRESS_BYTES)),
        _ => None,
    });
    let state = json!({ "request": latest_words(call, items()), "agent_last_said": progress });
    let decided = ask(call, Use::Compaction, "advice on what to shorten", state, &questions).await?;
    let choices = Vec::from_iter(questions.iter().map(|question| decided.choice(&question.name)));
    let needed = asked.iter().zip(&choices).filter(|(_, choice)| **choice == Some(YES)).map(|(index, _)| *index);
    choices.iter().any(Option::is_some).then(|| needed.collect())
}

/// The result that ends `items`, after the call that it answers.
fn describe<'a>(call: &Call, mut items: impl DoubleEndedIterator<Item = &'a Item>, bytes: usize) -> Option<String> {
    let Item::ToolResult { call_id, text, .. } = items.next_back()? else { return None };
    let made = items.rev().find_map(|item| match item {
        Item::Assistant(reply) => reply.calls.iter().find(|made| made.id == *call_id),
        _ => None,
    });
    Some(exchange(call, made?, text, bytes))
}

pub(super) fn exchange(call: &Call, made: &ToolCall, result: &str, bytes: usize) -> String {
    let asked = excerpt(call, &format!("{} {}", made.name, made.arguments), CALL_BYTES);
    format!("{asked}\n{}", excerpt(call, result, bytes))
}
