//! Tells whoever changes a file of the errors that the change brought in.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use kioku_code::{GoOn, Language, Stopped, Text, new_errors};
use kioku_journal::{Receipt, blocking};
use kioku_protocol::Result;
use kioku_protocol::journal::OpState;
use kioku_protocol::text::one_line;
use kioku_workspace::{Plan, text_of};
use serde_json::{Value, json};

use crate::Call;

/// Later errors tend to follow from the first.
const ERRORS_SHOWN: usize = 3;

/// A text file that a change wrote.
pub struct Written {
    pub path: PathBuf,
    pub display: String,
    pub before: Option<Text>,
    pub after: Text,
}

/// Applies `plans` through the gate, and adds what they broke to the receipt's notes.
pub async fn apply_and_check(call: &Call, kind: &str, plans: Vec<Plan>) -> Result<Receipt> {
    let max_bytes = call.config.code.max_file_kb << 10;
    let read = move || (plans.iter().filter_map(|plan| Written::of(plan, max_bytes)).collect(), plans);
    let (written, plans) = blocking(read).await?;
    let mut receipt = call.gate().apply(&call.actor, kind, plans).await?;
    if receipt.state == OpState::Succeeded {
        for note in notes(call, written).await {
            if let Value::Array(all) = receipt.details.entry("notes").or_insert_with(|| json!([])) {
                all.push(note.into());
            }
        }
    }
    Ok(receipt)
}

async fn notes(call: &Call, written: Vec<Written>) -> Vec<String> {
    let written: Arc<[Written]> = written.into();
    let mut notes = Vec::new();
    notes.extend(syntax_notes(call, written.clone()).await);
    notes.extend(super::semantic::notes(call, &written).await);
    notes
}

async fn syntax_notes(call: &Call, written: Arc<[Written]>) -> Vec<String> {
    let (timeout, cancel) = (call.config.code.edit_timeout(), call.actor.cancel.clone());
    let check = move || {
        let deadline = Instant::now() + timeout;
        let go_on = || Instant::now() < deadline && !cancel.is_cancelled();
        let (mut notes, mut unchecked) = (Vec::new(), Vec::new());
        for file in written.iter() {
            match file.syntax_note(&go_on) {
                Ok(note) => notes.extend(note),
                Err(Stopped) => unchecked.push(file.display.as_str()),
            }
        }
        if !unchecked.is_empty() {
            notes.push(format!("There was no time to check the syntax of {}.", one_line(&unchecked.join(", "), 300)));
        }
        notes
    };
    // The change is made, so nothing here may make it look as if it had failed.
    blocking(check).await.unwrap_or_else(|error| vec![format!("The syntax was not checked: {error}")])
}

impl Written {
    fn of(plan: &Plan, max_bytes: u64) -> Option<Self> {
        plan.after.as_ref().filter(|state| state.kind == kioku_workspace::Kind::File)?;
        if plan.before_bytes.len().max(plan.after_bytes.len()) as u64 > max_bytes {
            return None;
        }
        let after = Text::new(text_of(&plan.after_bytes)?);
        let before = plan.before.as_ref().and_then(|_| text_of(&plan.before_bytes)).map(Text::new);
        Some(Self { path: plan.path.clone(), display: plan.display.clone(), before, after })
    }

    /// Places count from 1 here, as they do for `read` and for compilers.
    fn syntax_note(&self, go_on: GoOn) -> Result<Option<String>, Stopped> {
        let Some(language) = Language::of(&self.path) else { return Ok(None) };
        let errors = new_errors(language, self.before.as_ref(), &self.after, go_on)?;
        let shown = errors.iter().take(ERRORS_SHOWN).map(|error| {
            let at = self.after.position(error.bytes.start);
            format!("{}:{}:{}: {}", self.display, at.line + 1, at.character + 1, error.message)
        });
        let shown = shown.collect::<Vec<_>>().join("; ");
        Ok(match errors.len() {
            0 => None,
            1 => Some(format!("The change was made, but it brings a syntax error. {shown}.")),
            count => Some(format!("The change was made, but it brings {count} syntax errors. {shown}.")),
        })
    }
}
