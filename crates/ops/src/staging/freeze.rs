//! Making captures and candidates. Neither touches the workspace.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use kioku_journal::IntoError;
use kioku_protocol::text::one_line;
use kioku_protocol::{Code, Error, Result};
use kioku_workspace::{Capture, Digest, after_edit, after_write, unified_diff};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Candidate, look, shelf};
use crate::{Call, Kind, Offered, Operation, Output};

const MAX_GLOBS: usize = 100;
const MAX_CHANGES: usize = 10_000;
const MAX_CANDIDATE_BYTES: usize = 64 << 20;

/// Captures files, present or absent, and what globs match. `stage:observe` calls it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Observe {
    #[serde(default)]
    paths: Vec<PathBuf>,
    #[serde(default)]
    globs: Vec<String>,
}

impl Operation for Observe {
    const NAME: &str = "stage_observe";
    const PART_OF: &str = "read";
    const KIND: Kind = Kind::Read;
    const OFFERED: Offered = Offered::Never;

    async fn run(self, call: &Call) -> Result<Output> {
        let Self { paths, globs } = self;
        if (paths.is_empty() && globs.is_empty()) || globs.len() > MAX_GLOBS {
            return Err(invalid(format!("a capture needs paths, or 1 to {MAX_GLOBS} globs"))
                .hint("Name the files that the change will touch, or a few wide globs."));
        }
        let is_glob =
            |path: &&PathBuf| path.to_string_lossy().contains('*') && !call.actor.directory.join(path).exists();
        if let Some(glob) = paths.iter().find(is_glob) {
            return Err(invalid(format!("{} is a glob, not a path", glob.display())).hint("Give it in :globs."));
        }
        if !globs.is_empty() {
            call.require_tool("search")?;
        }
        let id = shelf::off_thread(call, move |call| {
            let (capture, contents) = call.actor.files().capture(paths, globs).map_err(IntoError::into_error)?;
            shelf::put(call, None, &capture, &contents)
        });
        answer(call, id.await?).await
    }
}

/// Freezes changes to a capture's files as a candidate. `stage:stage` calls it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Stage {
    capture: String,
    changes: Vec<Change>,
    label: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "lowercase", deny_unknown_fields)]
enum Change {
    Write { path: PathBuf, content: String },
    Edit { path: PathBuf, old_text: String, new_text: String, all: Option<bool> },
    Delete { path: PathBuf },
}

impl Operation for Stage {
    const NAME: &str = "stage_candidate";
    const PART_OF: &str = "read";
    const KIND: Kind = Kind::Read;
    const OFFERED: Offered = Offered::Never;

    async fn run(self, call: &Call) -> Result<Output> {
        if self.changes.len() > MAX_CHANGES {
            return Err(Error::new(Code::LimitExceeded, format!("a candidate has at most {MAX_CHANGES} changes"))
                .hint("Split it into several."));
        }
        answer(call, shelf::off_thread(call, |call| self.freeze(call)).await?).await
    }
}

/// A reference is given out only once it is on the disk.
async fn answer(call: &Call, id: String) -> Result<Output> {
    call.services.store.sync().await?;
    look::summary(call, &id).map(Output::Json)
}

impl Stage {
    fn freeze(self, call: &Call) -> Result<String> {
        let capture = shelf::get::<Capture>(call, &self.capture)?.item;
        let mut drafts: BTreeMap<PathBuf, Option<Vec<u8>>> = BTreeMap::new();
        let mut total = 0;
        for change in self.changes {
            let (Change::Write { path, .. } | Change::Edit { path, .. } | Change::Delete { path }) = &change;
            let name = call.actor.files().name_in_workspace(path).map_err(IntoError::into_error)?;
            let before = match drafts.remove(&name) {
                Some(draft) => draft.inspect(|bytes| total -= bytes.len()),
                None => captured(call, &capture, &name)?,
            };
            let after = change.made_to(before, call)?;
            total += after.as_ref().map_or(0, Vec::len);
            if total > MAX_CANDIDATE_BYTES {
                return Err(
                    Error::new(Code::LimitExceeded, "a candidate holds at most 64 MiB").hint("Split it into several.")
                );
            }
            drafts.insert(name, after);
        }
        let label = self.label.map(|label| call.actor.redactor.without_secrets(one_line(&label, 100)).into_owned());
        let mut candidate = Candidate { label, files: BTreeMap::new(), added: 0, removed: 0 };
        let mut contents = Vec::new();
        for (name, after) in drafts {
            let before = captured(call, &capture, &name)?;
            if before != after {
                let diff = unified_diff(before.as_deref(), after.as_deref(), &name.to_string_lossy());
                let lines = || diff.lines().skip_while(|line| !line.starts_with("@@"));
                candidate.added += lines().filter(|line| line.starts_with('+')).count();
                candidate.removed += lines().filter(|line| line.starts_with('-')).count();
                candidate.files.insert(name, after.as_deref().map(Digest::of));
                contents.extend(after);
            }
        }
        if candidate.files.is_empty() {
            return Err(invalid("the candidate would change nothing".into()));
        }
        shelf::put(call, Some(&self.capture), &candidate, &contents)
    }
}

impl Change {
    fn made_to(self, before: Option<Vec<u8>>, call: &Call) -> Result<Option<Vec<u8>>> {
        match (self, before) {
            (Self::Write { content, .. }, before) => Ok(Some(after_write(&before.unwrap_or_default(), &content))),
            (Self::Edit { path, old_text, new_text, all }, Some(before)) => {
                let edited = after_edit(&before, &old_text, &new_text, all == Some(true), &path.to_string_lossy());
                edited.map(Some).map_err(IntoError::into_error)
            }
            // It was the link's target that was observed.
            (Self::Delete { path }, _) if call.actor.directory.join(&path).is_symlink() => {
                Err(invalid(format!("{} is a link", path.display())).hint("Remove a link with `remove`."))
            }
            (Self::Delete { .. }, Some(_)) => Ok(None),
            (Self::Edit { path, .. } | Self::Delete { path }, None) => {
                Err(Error::new(Code::NotFound, format!("{} does not exist in the capture", path.display())))
            }
        }
    }
}

/// A file's contents in a capture. None if it was absent.
pub(super) fn captured(call: &Call, capture: &Capture, name: &Path) -> Result<Option<Vec<u8>>> {
    match capture.files.get(name) {
        Some(Some(state)) if state.kind == kioku_workspace::Kind::File => {
            call.services.staged.bytes(Some(state.digest)).map(Some)
        }
        Some(None) => Ok(None),
        _ => Err(invalid(format!("{} was not observed as a file", name.display()))
            .hint("Name it in stage:observe, even if it does not exist yet.")),
    }
}

pub(super) fn invalid(message: String) -> Error {
    Error::new(Code::InvalidArgument, message)
}
