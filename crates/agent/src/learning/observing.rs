//! Reading a turn's commands for trouble and its fix.

use std::ops::RangeInclusive;

use kioku_journal::{blocking, query};
use kioku_memory::learning::episodes::{self, Occasion};
use kioku_memory::learning::{Trouble, may_capture};
use kioku_ops::Call;
use kioku_ops::memory::workspace_scope;
use kioku_protocol::journal::{OpState, Operation};
use kioku_protocol::{MessageId, Millis, OpId, Result};
use kioku_store::{Connection, Sql, params};

const MAX_STEPS: u32 = 6;

/// Each command has a transaction of its own, so that a long turn's commands do not hold the store.
pub async fn note_episodes(call: &Call, cause: MessageId, span: RangeInclusive<Millis>) -> Result<()> {
    let (store, scope, seat) = (call.services.store.clone(), workspace_scope(call), call.seat.clone());
    let noting = blocking(move || {
        let occasion = Occasion { scope: &scope, channel: &seat.channel.id, cause };
        let sql = "SELECT id FROM operations WHERE kind = 'exec' AND participant = ? AND channel = ?
                   AND seq > coalesce((SELECT seq FROM operations WHERE started_at < ? ORDER BY seq DESC LIMIT 1), 0)
                   AND started_at <= ? ORDER BY seq";
        let commands: Vec<OpId> =
            store.read(|db| db.column(sql, params![seat.participant.id, seat.channel.id, span.start(), span.end()]))?;
        commands.iter().try_for_each(|op| store.write(|db| note(db, &occasion, &query::get(db, op)?)))
    });
    noting.await?
}

fn note(db: &Connection, occasion: &Occasion<'_>, ran: &Operation) -> Result<()> {
    match ran.state {
        OpState::Failed if may_capture(db, occasion.channel)? => {
            let output = output(db, &ran.op);
            Trouble::of(command(ran), &output)
                .map_or(Ok(()), |trouble| episodes::begin(db, occasion, &ran.op, &trouble))
        }
        OpState::Succeeded => episodes::open_in(db, occasion.channel)?.iter().try_for_each(|failure| {
            let Some(preparation) = preparation(command(&query::get(db, failure)?), command(ran)) else {
                return Ok(());
            };
            // What works at a second try, with nothing done, was not fixed.
            let is_fixed = !preparation.is_empty() || !steps(db, failure, &ran.op)?.is_empty();
            episodes::end(db, failure, is_fixed.then_some(&ran.op))
        }),
        _ => Ok(()),
    }
}

/// If `later` runs the command `failed` again: what it puts before it, such as a variable or another command.
fn preparation<'a>(failed: &str, later: &'a str) -> Option<&'a str> {
    let before = later.trim().strip_suffix(failed.trim())?;
    let is_setting =
        before.ends_with(' ') && before.split_whitespace().next_back().is_some_and(|word| word.contains('='));
    (before.is_empty() || is_setting || before.trim_end().ends_with(['&', ';'])).then_some(before)
}

/// The last things that were done in a failure's channel before the run that worked, oldest first.
pub fn steps(db: &Connection, failure: &OpId, fix: &OpId) -> Result<Vec<Operation>> {
    let condition = "state = 'SUCCEEDED' AND (changed OR kind = 'exec')
                     AND channel = (SELECT channel FROM operations WHERE id = ?1)
                     AND seq > (SELECT seq FROM operations WHERE id = ?1)
                     AND seq < (SELECT seq FROM operations WHERE id = ?2) ORDER BY seq DESC LIMIT ?3";
    Ok(query::select(db, condition, params![failure, fix, MAX_STEPS])?.into_iter().rev().collect())
}

pub fn command(operation: &Operation) -> &str {
    operation.command.as_ref().unwrap_or(&operation.summary)
}

/// Empty once it has expired.
pub fn output(db: &Connection, op: &OpId) -> String {
    ["output", "stderr"].map(|section| query::output(db, op, section).ok().flatten().unwrap_or_default()).join("\n")
}
