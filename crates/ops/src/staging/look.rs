//! Looking at captures, candidates and results.

use std::path::PathBuf;

use kioku_journal::{IntoError, fields};
use kioku_protocol::{Code, Error, Result};
use kioku_reports::Counts;
use kioku_workspace::{Capture, text_of, unified_diff};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::freeze::{captured, invalid};
use super::shelf::{self, Item};
use super::{Candidate, Checked, Trial};
use crate::{Call, Kind, Offered, Operation, Output};

const NAMED_FILES: usize = 10;
const MAX_COMPARED: usize = 32;

/// What stands for a reference in a conversation: short, however much it holds.
pub(super) fn summary(call: &Call, id: &str) -> Result<Value> {
    let summary = if id.starts_with(Capture::KIND) {
        let files = shelf::get::<Capture>(call, id)?.item.files;
        let present = files.values().flatten().count();
        json!({ "ref": id, "files": present, "absent": files.len() - present })
    } else if id.starts_with(Trial::KIND) {
        let trial = shelf::get::<Trial>(call, id)?;
        json!({ "ref": id, "candidate": trial.parent, "passed": trial.item.passed, "checks": trial.item.checks })
    } else {
        let stored = shelf::get::<Candidate>(call, id)?;
        let Candidate { label, files, added, removed } = stored.item;
        let paths: Vec<_> = files.keys().take(NAMED_FILES).collect();
        json!({
            "ref": id, "label": label, "capture": stored.parent,
            "files": files.len(), "paths": paths, "added": added, "removed": removed,
        })
    };
    Ok(fields(summary).into())
}

/// Returns the summary of a capture, a candidate or a result. `stage:show` calls it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Show {
    r#ref: String,
    /// List all the paths of a capture or a candidate.
    paths: Option<bool>,
}

impl Operation for Show {
    const NAME: &str = "stage_show";
    const PART_OF: &str = "read";
    const KIND: Kind = Kind::Read;
    const OFFERED: Offered = Offered::Never;

    async fn run(self, call: &Call) -> Result<Output> {
        let id = &self.r#ref;
        let mut shown = summary(call, id)?;
        if self.paths == Some(true) {
            let paths: Vec<_> = match id.starts_with(Capture::KIND) {
                true => shelf::get::<Capture>(call, id)?.item.files.into_keys().collect(),
                false => shelf::get::<Candidate>(call, id)?.item.files.into_keys().collect(),
            };
            shown["paths"] = json!(paths);
        }
        Ok(Output::Json(shown))
    }
}

/// Returns a file's text in a capture or a candidate, or false if it is absent there. `stage:text` calls it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Text {
    r#ref: String,
    path: PathBuf,
}

impl Operation for Text {
    const NAME: &str = "stage_text";
    const PART_OF: &str = "read";
    const KIND: Kind = Kind::Read;
    const OFFERED: Offered = Offered::Never;

    async fn run(self, call: &Call) -> Result<Output> {
        shelf::off_thread(call, move |call| {
            let name = call.actor.files().name_in_workspace(&self.path).map_err(IntoError::into_error)?;
            let bytes = if self.r#ref.starts_with(Capture::KIND) {
                captured(call, &shelf::get(call, &self.r#ref)?.item, &name)?
            } else {
                let (candidate, capture) = shelf::with_capture(call, &self.r#ref)?;
                match candidate.item.files.get(&name) {
                    Some(None) => None,
                    Some(digest) => Some(call.services.staged.bytes(*digest)?),
                    None => captured(call, &capture, &name)?,
                }
            };
            let Some(bytes) = bytes else { return Output::json(false) };
            text_of(&bytes).map(Output::Text).ok_or_else(|| invalid(format!("{} is not text", name.display())))
        })
        .await
    }
}

/// Returns a candidate's change to its capture as a unified diff. `stage:diff` calls it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Diff {
    candidate: String,
}

impl Operation for Diff {
    const NAME: &str = "stage_diff";
    const PART_OF: &str = "read";
    const KIND: Kind = Kind::Read;
    const OFFERED: Offered = Offered::Never;

    async fn run(self, call: &Call) -> Result<Output> {
        shelf::off_thread(call, move |call| {
            let (candidate, capture) = shelf::with_capture(call, &self.candidate)?;
            let diffs = candidate.item.files.iter().map(|(name, digest)| {
                let (before, after) = (captured(call, &capture, name)?, call.services.staged.bytes(*digest)?);
                Ok(unified_diff(before.as_deref(), digest.map(|_| &after[..]), &name.to_string_lossy()))
            });
            diffs.collect::<Result<String>>().map(Output::Text)
        })
        .await
    }
}

/// Returns a row for each candidate: its size, its latest result, and whether it still applies. `stage:compare` calls it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Compare {
    candidates: Vec<String>,
}

impl Operation for Compare {
    const NAME: &str = "stage_compare";
    const PART_OF: &str = "read";
    const KIND: Kind = Kind::Read;
    const OFFERED: Offered = Offered::Never;

    async fn run(self, call: &Call) -> Result<Output> {
        if self.candidates.len() > MAX_COMPARED {
            return Err(Error::new(Code::LimitExceeded, format!("at most {MAX_COMPARED} candidates can be compared"))
                .hint("Compare them in groups."));
        }
        let rows = move |call: &Call| self.candidates.iter().map(|id| row(call, id)).collect::<Result<Vec<_>>>();
        Output::json(shelf::off_thread(call, rows).await?)
    }
}

fn row(call: &Call, candidate: &str) -> Result<Value> {
    let (_, capture) = shelf::with_capture(call, candidate)?;
    let trial = shelf::latest_trial(call, candidate)?;
    let brief = |check: &Checked| {
        let tests = check.tests.as_ref().and_then(|tests| Counts::deserialize(tests).ok());
        fields(json!({ "command": check.command, "passed": check.passed, "reason": check.reason, "tests": tests }))
    };
    let mut row = fields(summary(call, candidate)?);
    row.extend(fields(json!({
        "verified": trial.as_ref().is_some_and(|trial| trial.item.passed),
        "result": trial.as_ref().map(|trial| &trial.id),
        "checks": trial.as_ref().map(|trial| trial.item.checks.iter().map(brief).collect::<Vec<_>>()),
        "stale": call.actor.files().require_as_captured(&capture).err().map(|error| error.message),
    })));
    Ok(row.into())
}

/// Lists your newest captures, candidates and results in this workspace. `stage:references` calls it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct References {
    /// Default 50.
    limit: Option<u32>,
}

impl Operation for References {
    const NAME: &str = "stage_references";
    const PART_OF: &str = "read";
    const KIND: Kind = Kind::Read;
    const OFFERED: Offered = Offered::Never;

    async fn run(self, call: &Call) -> Result<Output> {
        let found = shelf::newest(call, self.limit.unwrap_or(50))?.into_iter();
        let rows = found.map(|(id, parent, label)| fields(json!({ "ref": id, "of": parent, "label": label })));
        Output::json(rows.collect::<Vec<_>>())
    }
}
