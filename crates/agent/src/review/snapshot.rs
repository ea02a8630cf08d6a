//! The numbered lines that the model may see, read once, and what is kept from it.

use std::path::Path;
use std::time::Duration;

use kioku_journal::{MARKER, Redactor, blocking};
use kioku_ops::Call;
use kioku_ops::worktree::InertGit;
use kioku_protocol::review::{Omission, Reason, RunReview};
use kioku_protocol::text::{head, printable};
use kioku_protocol::{Code, Error, Result};
use kioku_workspace::{Digest, ErrorKind, Files, is_credential_path, text_of};
use similar::{ChangeTag, TextDiff};

use super::changes::{self, Archive, Changed, Version};

const MAX_FILES: usize = 200;
const MAX_DIFF_BYTES: usize = 2 << 20;
const MAX_FILE_BYTES: usize = InertGit::MAX_OUTPUT_BYTES;
/// A file that turns out to be binary takes none of the places, but did take time.
const MAX_FILES_READ: usize = 5 * MAX_FILES;
const CONTEXT_LINES: usize = 12;
const MAX_CONTEXT_LINE_BYTES: usize = 400;
/// Past this a diff is still right, but may be longer than it needs to be.
const DIFF_DEADLINE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Snapshot {
    pub files: Vec<FileDiff>,
    pub omitted: Vec<Omission>,
}

pub struct FileDiff {
    pub path: String,
    /// Such as "new".
    pub status: String,
    pub digest: Option<String>,
    pub lines: Vec<Line>,
}

pub struct Line {
    pub tag: ChangeTag,
    /// In the old file if the line was removed, else in the new one.
    pub number: usize,
    pub text: String,
    pub starts_hunk: bool,
}

/// A version's text, or `None` where there is no file.
type Text = Result<Option<String>, Reason>;

impl Snapshot {
    pub async fn take(call: &Call, request: &RunReview) -> Result<Self> {
        let (changes, archive) = changes::list(call, request).await?;
        let (mut snapshot, mut bytes, mut read) = (Self::default(), 0, 0);
        for changed in changes {
            let path = changed.path.clone();
            let diff = match refusal(call, &changed) {
                Some(reason) => Err(reason),
                None if snapshot.files.len() == MAX_FILES || read == MAX_FILES_READ => Err(Reason::Limit),
                None => {
                    read += 1;
                    load(call, &archive, changed).await
                }
            };
            if call.actor.cancel.is_cancelled() {
                return Err(Error::new(Code::Cancelled, "interrupted"));
            }
            match diff {
                Err(reason) => snapshot.omitted.push(Omission { path, reason }),
                Ok(diff) if bytes + diff.bytes() > MAX_DIFF_BYTES => {
                    let reason = if diff.bytes() > MAX_DIFF_BYTES { Reason::TooLarge } else { Reason::Limit };
                    snapshot.omitted.push(Omission { path, reason });
                }
                Ok(diff) => {
                    if diff.lines.iter().any(|line| line.text.contains(MARKER)) {
                        snapshot.omitted.push(Omission { path, reason: Reason::Secret });
                    }
                    bytes += diff.bytes();
                    snapshot.files.push(diff);
                }
            }
        }
        Ok(snapshot)
    }
}

/// What [`FileDiff::digest`] would be for the file in the working tree. Blocks.
pub fn working_digest(files: &Files, path: &Path) -> Result<Option<String>, Reason> {
    Ok(digest(working_text(files, path)?.as_deref()))
}

/// Why a file is not even opened.
fn refusal(call: &Call, changed: &Changed) -> Option<Reason> {
    let names = || std::iter::once(&changed.path).chain(&changed.old_path);
    match (&changed.before, &changed.after) {
        _ if names().any(|name| is_credential_path(Path::new(name))) => Some(Reason::Credential),
        _ if names().any(|name| call.actor.policy.may_read(&call.actor.workspace.join(name)).is_err()) => {
            Some(Reason::Denied)
        }
        (_, Version::Omitted(reason)) | (Version::Omitted(reason), _) => Some(*reason),
        (before, after) => (before == after).then_some(Reason::SameText),
    }
}

async fn load(call: &Call, archive: &Archive, changed: Changed) -> Result<FileDiff, Reason> {
    let after = text(call, archive, &changed.path, &changed.after).await?;
    let before = text(call, archive, &changed.path, &changed.before).await?;
    let redactor = call.actor.redactor.clone();
    blocking(move || FileDiff::between(changed, before, after, &redactor)).await.unwrap_or(Err(Reason::Unreadable))
}

async fn text(call: &Call, archive: &Archive, path: &str, version: &Version) -> Text {
    let reading = match (version, archive) {
        (Version::Absent, _) => return Ok(None),
        (Version::Working, _) => {
            let (files, path) = (call.actor.files(), call.actor.workspace.join(path));
            blocking(move || working_text(&files, &path)).await
        }
        (Version::Object(id), Archive::Git(git)) => match git.read(&["cat-file", "blob", id]).await {
            Err(error) if error.code == Code::LimitExceeded => return Err(Reason::TooLarge),
            read => read.map(|bytes| decode(&bytes)),
        },
        (Version::Copy(digest), Archive::Copies(copies)) => {
            let (digest, copies) = (*digest, copies.clone());
            let find = move || copies.iter().find_map(|blobs| blobs.get(&digest).ok());
            blocking(move || decode(&find().ok_or(Reason::Unreadable)?)).await
        }
        _ => return Err(Reason::Unreadable),
    };
    reading.unwrap_or(Err(Reason::Unreadable))
}

fn working_text(files: &Files, path: &Path) -> Text {
    if files.resolve(path).is_ok_and(|resolved| resolved != path) {
        return Err(Reason::Link);
    }
    match files.read_bytes(path, MAX_FILE_BYTES as u64).map_err(|error| error.kind) {
        Ok(bytes) => decode(&bytes),
        Err(ErrorKind::NotFound) => Ok(None),
        Err(ErrorKind::TooLarge) => Err(Reason::TooLarge),
        Err(ErrorKind::Denied) => Err(Reason::Denied),
        Err(_) => Err(Reason::Unreadable),
    }
}

/// With one kind of line ending, so that a checkout with CRLF equals its commit.
fn decode(bytes: &[u8]) -> Text {
    if bytes.len() > MAX_FILE_BYTES {
        return Err(Reason::TooLarge);
    }
    let text = text_of(bytes).ok_or(Reason::Binary)?;
    let text = if text.contains('\n') { text } else { text.replace('\r', "\n") };
    Ok(Some(printable(&text).into_owned()))
}

fn digest(text: Option<&str>) -> Option<String> {
    text.map(|text| Digest::of(text.as_bytes()).to_string())
}

impl FileDiff {
    fn between(
        changed: Changed,
        before: Option<String>,
        after: Option<String>,
        redactor: &Redactor,
    ) -> Result<Self, Reason> {
        let status = match (&before, &after, &changed.old_path) {
            (None, ..) => "new".into(),
            (_, None, _) => "deleted".into(),
            (.., Some(old_path)) => format!("renamed from {old_path:?}"),
            _ => "changed".into(),
        };
        let digest = digest(after.as_deref());
        let (before, after) = (before.unwrap_or_default(), after.unwrap_or_default());
        let (old, new) = (redactor.without_secrets(before.as_str()), redactor.without_secrets(after.as_str()));
        // Only a private key spans lines.
        if old.lines().count() != before.lines().count() || new.lines().count() != after.lines().count() {
            return Err(Reason::Credential);
        }
        if old == new {
            return Err(if before == after { Reason::SameText } else { Reason::Secret });
        }
        Ok(Self { path: changed.path, status, digest, lines: numbered(&old, &new) })
    }

    fn bytes(&self) -> usize {
        self.lines.iter().map(|line| line.text.len() + 2).sum()
    }
}

fn numbered(old: &str, new: &str) -> Vec<Line> {
    let (diff, mut lines) = (TextDiff::configure().timeout(DIFF_DEADLINE).diff_lines(old, new), Vec::new());
    for hunk in diff.grouped_ops(CONTEXT_LINES) {
        for (at, change) in hunk.iter().flat_map(|op| diff.iter_changes(op)).enumerate() {
            let (tag, text) = (change.tag(), change.to_string());
            let text = text.trim_end_matches('\n');
            let text = match tag == ChangeTag::Equal && text.len() > MAX_CONTEXT_LINE_BYTES {
                true => format!("{}…", head(text, MAX_CONTEXT_LINE_BYTES)),
                false => text.into(),
            };
            let number = change.new_index().or(change.old_index()).unwrap_or_default() + 1;
            lines.push(Line { tag, number, text, starts_hunk: at == 0 });
        }
    }
    lines
}
