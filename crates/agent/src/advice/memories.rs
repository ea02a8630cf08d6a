//! Leaving out the retrieved memories that do not apply.

use kioku_memory::Memory;
use kioku_ops::Call;
use kioku_ops::decisions::{Use, excerpt, is_on};
use serde_json::json;

use super::{NO, REQUEST_BYTES, ask, yes_or_no};

const NOTE_BYTES: usize = 1000;

/// Only a clear no drops one. The back end gets their texts by position, and no ID.
pub async fn applicable(call: &Call, request: &str, found: Vec<Memory>) -> Vec<Memory> {
    if found.is_empty() || !is_on(call, Use::Memories) {
        return found;
    }
    let questions = Vec::from_iter(found.iter().zip(1..).map(|(memory, number)| {
        let note = excerpt(call, &memory.current.text, NOTE_BYTES);
        yes_or_no(format!("note_{number}"), format!("Does this saved note apply to the request?\n{note}"))
    }));
    let state = json!({ "request": excerpt(call, request, REQUEST_BYTES) });
    let Some(decided) = ask(call, Use::Memories, "filtering the memories", state, &questions).await else {
        return found;
    };
    let judged = found.into_iter().zip(&questions);
    judged.filter(|(_, question)| decided.choice(&question.name) != Some(NO)).map(|(memory, _)| memory).collect()
}
