//! Running the tool calls of a recording's replies again, until a result differs.

use std::collections::HashMap;
use std::path::Path;

use kioku_journal::MARKER;
use kioku_protocol::replay::{Difference, Entry, Recording, Replayed, Setting, Skipped, ToolUse, What};
use kioku_protocol::text::count;
use kioku_protocol::{Code, Error, Result, TurnId};
use kioku_replay::stored::{self, Row};
use kioku_replay::{Comparer, moved, words};
use kioku_workspace::Mark;
use parking_lot::Mutex;
use serde_json::Value;

use super::copy::ScratchCopy;
use super::recorder::saved_result;
use crate::{Call, Output, Services, table};

/// The operations that reach nothing but the copy and its Lisp worker: whole names, and the starts of families.
const REPEATABLE: [&str; 17] = [
    "read",
    "read_text",
    "search",
    "find_files",
    "file_info",
    "match_regex",
    "write",
    "edit",
    "remove",
    "exec",
    "result",
    "run_command",
    "collect_job",
    "lisp_",
    "code_",
    "test_",
    "stage_",
];

/// Keeps a replayed call, and the Lisp code that it runs, from all other operations.
#[derive(Default)]
pub struct Fence {
    refused: Mutex<Option<String>>,
}

impl Fence {
    pub fn admit(&self, name: &str) -> Result<()> {
        if REPEATABLE.iter().any(|known| name == *known || (known.ends_with('_') && name.starts_with(known))) {
            return Ok(());
        }
        let reason = format!("`{name}` reaches beyond the workspace");
        *self.refused.lock() = Some(reason.clone());
        Err(Error::new(Code::Denied, reason + ", so a replay does not run it"))
    }
}

struct Replay<F> {
    /// Makes the person's call in a workspace.
    call_in: F,
    copy: Option<ScratchCopy>,
    /// Each turn's setting, and its mark until the copy has been brought there.
    turns: HashMap<u32, (Setting, Option<Option<Mark>>)>,
    comparer: Comparer,
    report: Replayed,
}

pub async fn run(
    services: &Services,
    recording: &Recording,
    from_turn: u32,
    call_in: impl Fn(&Path) -> Result<Call> + Send + Sync,
) -> Result<Replayed> {
    if from_turn > recording.turns.max(1) {
        let message = format!("the recording has only {}", count(recording.turns as usize, "turn"));
        return Err(Error::new(Code::Usage, message).hint("`kioku replay show` numbers them."));
    }
    let notices = Vec::from_iter(recording.incomplete.then(|| words::INCOMPLETE.into()));
    let report = Replayed { channel: recording.channel.clone(), notices, ..Replayed::default() };
    let mut replay = Replay { call_in, copy: None, turns: HashMap::new(), comparer: Comparer::default(), report };
    let played = replay.play(services, recording, from_turn).await;
    let cleared = replay.leave_copy().await;
    played.and(cleared).and(Ok(replay.report))
}

impl<F: Fn(&Path) -> Result<Call>> Replay<F> {
    async fn play(&mut self, services: &Services, recording: &Recording, from_turn: u32) -> Result<()> {
        let mut after = 0;
        loop {
            let rows = services.store.read(|db| stored::rows_after(db, &recording.id, after))?;
            let Some(last) = rows.last() else { return Ok(()) };
            after = last.id;
            for Row { entry, mark, .. } in rows.into_iter().filter(|row| row.entry.turn >= from_turn) {
                match &entry.what {
                    What::TurnStart(setting) => {
                        let mark = mark.and_then(|mark| serde_json::from_str(&mark).ok());
                        self.turns.insert(entry.turn, (setting.clone(), Some(mark)));
                    }
                    What::Tool(tool) => self.repeat(&entry, tool).await?,
                    _ => {}
                }
                if self.report.difference.is_some() {
                    return Ok(());
                }
            }
        }
    }

    async fn repeat(&mut self, entry: &Entry, tool: &ToolUse) -> Result<()> {
        let (turn, step, name) = (entry.turn, entry.step.unwrap_or(0), &tool.name);
        if tool.result.is_null() {
            return Err(Error::new(
                Code::Usage,
                format!("turn {turn} was recorded as metadata, so there is nothing to run"),
            )
            .hint("Start after it with `--from-turn`. `kioku replay record on CHANNEL` keeps later turns whole."));
        }
        let skipped = |reason: String| Skipped { step, tool: name.clone(), reason };
        if let Some(reason) = why_not(tool) {
            self.report.skipped.push(skipped(reason));
            return Ok(());
        }
        let mut call = self.stand_in(entry).await?;
        let id = TurnId::random();
        (call.actor.call, call.actor.turn) = (id.to_string(), Some(id));
        let real = self.turns[&turn].0.workspace.to_string_lossy().into_owned();
        let scratch = call.actor.workspace.to_string_lossy();
        let arguments = moved(&self.comparer.translate(&tool.arguments), &real, &scratch);
        let output = table::run(name, arguments, &call).await.unwrap_or_else(|error| Output::error(&error));
        if call.actor.cancel.is_cancelled() {
            return Err(Error::new(Code::Cancelled, "the replay was interrupted"));
        }
        let replayed = moved(&saved_result(&call.actor.redactor, &output.into_text().0), &scratch, &real);
        let fenced = call.fence.as_ref().and_then(|fence| fence.refused.lock().take());
        if let Some(reason) = fenced.or_else(|| (replayed["reason"] == "unavailable").then(|| NEEDS_MORE.into())) {
            self.report.skipped.push(skipped(reason));
        } else if let Some((old, new)) = self.comparer.difference(&tool.result, &replayed) {
            let diff = kioku_workspace::unified_diff(Some(old.as_bytes()), Some(new.as_bytes()), "result");
            let diff = diff.replacen("a/result\n+++ b/result", "recorded\n+++ replayed", 1);
            let (tool, arguments, recorded) = (name.clone(), tool.arguments.clone(), tool.result.clone());
            self.report.difference = Some(Difference { turn, step, tool, arguments, recorded, replayed, diff });
        } else {
            self.report.matched += 1;
        }
        Ok(())
    }

    /// A call in the copy, which is first brought to the start of the entry's turn.
    async fn stand_in(&mut self, entry: &Entry) -> Result<Call> {
        let started = self.turns.get_mut(&entry.turn).map(|(setting, mark)| (setting.clone(), mark.take()));
        let (setting, mark) = started.ok_or_else(|| Error::internal("a recorded turn has no start"))?;
        if self.copy.as_ref().is_some_and(|copy| copy.workspace() != setting.workspace) {
            self.leave_copy().await?;
        }
        let copy = match &mut self.copy {
            Some(copy) => copy,
            none => none.insert(ScratchCopy::make((self.call_in)(&setting.workspace)?).await?),
        };
        if let Some(mark) = mark {
            let notices = copy.go_to(&setting, mark).await?;
            self.report.notices.extend(notices.iter().map(|notice| format!("Turn {}: {notice}.", entry.turn)));
        }
        Ok(copy.call(&entry.agent, &setting))
    }

    async fn leave_copy(&mut self) -> Result<()> {
        match self.copy.take() {
            Some(copy) => copy.clear_away().await,
            None => Ok(()),
        }
    }
}

const NEEDS_MORE: &str = "it needs more than the copy";

/// Why a call is not made again.
fn why_not(ToolUse { name, arguments, result, .. }: &ToolUse) -> Option<String> {
    let fence = Fence::default();
    if fence.admit(name).is_err() {
        return fence.refused.into_inner();
    }
    let code = serde_json::from_value(result["error"]["code"].clone()).ok().filter(|_| result["op"].is_null());
    let was_refused = (result["state"] == "NOT_APPLIED" && !result["reason"].is_null())
        || code.is_some_and(|code: Code| code.needs_person() || matches!(code, Code::Denied | Code::Cancelled));
    let text = arguments.to_string();
    let reason = match arguments {
        _ if result["interrupted"] == true => "it was interrupted",
        _ if was_refused => "it was not allowed then",
        _ if text.contains(MARKER) || text.contains(kioku_memory::forget::STAND_IN) => "words were removed from it",
        Value::Object(_) => return None,
        _ => "its arguments were not a JSON object",
    };
    Some(reason.into())
}
