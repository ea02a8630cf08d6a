//! Asking the model about each part.

use std::collections::{HashSet, VecDeque};

use futures_util::future::join_all;
use kioku_config::Role;
use kioku_ops::models::{self, Consultation, Purpose};
use kioku_ops::{Call, memory};
use kioku_protocol::memory::{Found, Freshness};
use kioku_protocol::review::{Finding, Omission, Reason, Review, ReviewedFile, Severity};
use kioku_protocol::text::{head, one_line};
use kioku_protocol::{Code, Result};
use serde::Deserialize;
use serde_json::{Value, json};
use similar::ChangeTag;

use super::part::{Part, split};
use super::snapshot::FileDiff;

const SYSTEM: &str = include_str!("../../prompts/review.md");
const PURPOSE: Purpose = Purpose("review");
/// A model reads a longer request less closely. Also the size where its window is unknown.
const MAX_PART_BYTES: usize = 128 << 10;
/// Code takes about three, so a third of the window is left for the answer.
const BYTES_PER_TOKEN: usize = 2;
const MAX_REQUESTS: usize = 64;
const AT_ONCE: usize = 3;
const MAX_MEMORIES: usize = 8;
const MAX_QUERY_BYTES: usize = 2000;
const MAX_TITLE_CHARS: usize = 200;
const MAX_DETAIL_BYTES: usize = 4000;

#[derive(Deserialize)]
struct Answer {
    findings: Vec<Finding>,
}

/// Fills `review` in. Fails only if no part got an answer.
pub async fn examine(call: &Call, files: &[FileDiff], review: &mut Review) -> Result<()> {
    let chosen = models::grant(call, Some(Role::Check)).await?;
    let window = chosen.context_window.map_or(usize::MAX, |tokens| (tokens as usize).saturating_mul(BYTES_PER_TOKEN));
    let room = window.saturating_sub(SYSTEM.len()).min(MAX_PART_BYTES);
    review.model = Some(chosen.spec);
    review.warnings.extend(chosen.discovery);
    let notes = recall(call, files, room / 8, review).await;

    let mut waiting = VecDeque::from(split(files, room - notes.len(), &mut review.omitted));
    let (mut requests, mut is_halted, mut answered) = (0, false, HashSet::new());
    while !waiting.is_empty() && !is_halted && requests < MAX_REQUESTS {
        let parts: Vec<_> = waiting.drain(..waiting.len().min(AT_ONCE).min(MAX_REQUESTS - requests)).collect();
        requests += parts.len();
        let asking: Vec<_> = parts.iter().map(|part| ask(call, format!("{notes}{}", part.text()))).collect();
        for (part, reply) in parts.iter().zip(join_all(asking).await) {
            if reply.as_ref().is_err_and(|error| error.code == Code::ContextOverflow)
                && let Some(halves) = part.halves()
            {
                halves.into_iter().rev().for_each(|half| waiting.push_front(half));
                continue;
            }
            // A garbled answer concerns one part, but a failed request would fail for the next too.
            is_halted |= reply.is_err();
            match reply.and_then(|reply| reply.json::<Answer>()) {
                Ok(answer) => {
                    answered.extend(part.files().into_iter().map(|file| &file.path));
                    answer.findings.into_iter().for_each(|finding| admit(call, part, finding, review));
                }
                Err(error) => {
                    omit(part, Reason::Failed, review);
                    review.failure.get_or_insert(error);
                }
            }
        }
    }
    waiting.iter().for_each(|part| omit(part, if is_halted { Reason::Failed } else { Reason::Limit }, review));
    let reviewed =
        |file: &FileDiff| ReviewedFile { path: file.path.clone(), digest: file.digest.clone(), stale: false };
    review.files = files.iter().filter(|file| answered.contains(&file.path)).map(reviewed).collect();
    review.failure.take_if(|_| answered.is_empty()).map_or(Ok(()), Err)
}

/// The memories that bear on the change, as the opening of each request.
async fn recall(call: &Call, files: &[FileDiff], room: usize, review: &mut Review) -> String {
    let share = MAX_QUERY_BYTES / files.len().max(1);
    let clues = |file: &FileDiff| {
        let changed = file.lines.iter().filter(|line| line.tag != ChangeTag::Equal).take(share);
        let text = changed.fold(file.path.clone(), |text, line| text + " " + head(line.text.trim(), share));
        format!("{}\n", head(&text, share.max(file.path.len())))
    };
    let query: String = files.iter().map(clues).collect();
    let found = memory::search(call, &query, MAX_MEMORIES).await.unwrap_or_else(|error| {
        review.warnings.push(format!("No memories were used: {}", error.message));
        Vec::new()
    });
    let mut notes = String::new();
    for Found { memory, .. } in found.into_iter().filter(|found| found.memory.freshness != Freshness::Stale) {
        let opening = if notes.is_empty() { "Notes on this project:\n" } else { "" };
        let note = format!("{opening}- {}\n", one_line(&memory.current.text, usize::MAX));
        if notes.len() + note.len() <= room {
            notes += &note;
            review.memories.push(memory.id);
        }
    }
    notes
}

async fn ask(call: &Call, input: String) -> Result<models::Consulted> {
    let schema = schema();
    let consultation = Consultation {
        purpose: PURPOSE,
        role: Some(Role::Check),
        system: SYSTEM,
        input,
        schema: Some(&schema),
        max_output_tokens: None,
        retries: true,
    };
    models::consult(call, consultation).await
}

fn schema() -> Value {
    let object = |properties: Value| {
        let required: Vec<_> = properties.as_object().into_iter().flat_map(|fields| fields.keys()).collect();
        json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
    };
    let finding = object(json!({
        "path": {"type": "string"},
        "line": {"type": "integer"},
        "removed": {"type": "boolean"},
        "quote": {"type": "string"},
        "title": {"type": "string"},
        "detail": {"type": "string"},
        "severity": {"type": "string", "enum": Severity::ALL},
    }));
    object(json!({"findings": {"type": "array", "items": finding}}))
}

fn admit(call: &Call, part: &Part<'_>, mut finding: Finding, review: &mut Review) {
    let clean = |text: &str| call.actor.redactor.without_secrets(text).into_owned();
    finding.title = one_line(&clean(&finding.title), MAX_TITLE_CHARS);
    finding.detail = head(clean(&finding.detail).trim(), MAX_DETAIL_BYTES).into();
    finding.stale = false;
    if part.locate(&mut finding) {
        review.findings.push(finding);
    } else {
        let path = one_line(&clean(&finding.path), MAX_TITLE_CHARS);
        review.discarded.push(Finding { path, quote: String::new(), ..finding });
    }
}

fn omit(part: &Part<'_>, reason: Reason, review: &mut Review) {
    review.omitted.extend(part.files().into_iter().map(|file| Omission { path: file.path.clone(), reason }));
}
