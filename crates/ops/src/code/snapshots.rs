//! Snapshots of files: opening and releasing them, and reading their text.

use std::path::PathBuf;
use std::sync::Arc;

use kioku_code::{Language, Position, Text};
use kioku_journal::fields;
use kioku_protocol::{Code, Error, Result};
use kioku_workspace::Digest;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::answers::{data_budget, session};
use super::{Answer, Session, Status, answer};
use crate::output::fitting_head;
use crate::{Call, Kind, Offered, Operation, Output};

/// A file's text at one moment.
pub struct Snapshot {
    /// Absolute, with no link in it.
    pub path: PathBuf,
    pub display: String,
    pub text: Text,
    pub language: Option<Language>,
    /// The same for the same bytes.
    pub version: String,
    /// As the caller named it, which may be through a link.
    named: PathBuf,
}

impl Snapshot {
    async fn read(call: &Call, named: PathBuf) -> Result<Self> {
        let max_bytes = call.config.code.max_file_kb << 10;
        call.with_files(move |files| {
            let ((text, digest), path) = (files.read_text(&named, max_bytes)?, files.resolve(&named)?);
            let (display, language) = (files.display(&path), Language::of(&named).or(Language::of(&path)));
            Ok(Self { path, display, text: Text::new(text), language, version: version(digest), named })
        })
        .await
    }

    pub async fn is_current(&self, call: &Call) -> bool {
        let (named, max_bytes) = (self.named.clone(), call.config.code.max_file_kb << 10);
        let now = call.with_files(move |files| Ok(Digest::of(&files.read_bytes(named, max_bytes)?))).await;
        now.is_ok_and(|digest| version(digest) == self.version)
    }

    pub fn offset(&self, position: Position) -> Result<usize> {
        self.text.offset(position).ok_or_else(|| {
            let Position { line, character } = position;
            let why = match self.text.line(line).map(|(_, text)| text.encode_utf16().count()) {
                Some(length) if length < character as usize => format!("that line ends at character {length}"),
                Some(_) => "that is the middle of a character which takes two units".into(),
                None => format!("the last line is {}", self.text.position(usize::MAX).line),
            };
            Error::new(
                Code::InvalidArgument,
                format!("{} has no line {line}, character {character}: {why}", self.display),
            )
            .hint("Lines and characters count from 0, and characters in UTF-16 units.")
        })
    }
}

fn version(digest: Digest) -> String {
    digest.to_string()[..16].into()
}

/// A handle from `code_open`, or the path of a file to open for this call alone.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a snapshot or a path")]
pub enum Target {
    Handle(u64),
    Path(PathBuf),
}

impl Target {
    pub(super) async fn snapshot(&self, call: &Call, session: &Session) -> Result<Arc<Snapshot>, Answer> {
        match self {
            Self::Handle(handle) => {
                let snapshot = session.get(*handle)?;
                let stale =
                    || Answer::without(Status::Stale, "the file has changed since it was opened. Open it again.");
                snapshot.is_current(call).await.then_some(snapshot).ok_or_else(stale)
            }
            Self::Path(path) => {
                let snapshot = Snapshot::read(call, path.clone()).await.map_err(unreadable)?;
                session.admit_file(&snapshot, &call.config.code)?;
                snapshot.path.parent().inspect(|folder| call.visit(folder));
                Ok(Arc::new(snapshot))
            }
        }
    }
}

fn unreadable(Error { code, message, .. }: Error) -> Answer {
    match code {
        Code::LimitExceeded => Answer::without(Status::LimitExceeded, format!("{message}. See `code.max_file_kb`.")),
        Code::InvalidArgument => Answer::without(Status::Unsupported, message),
        _ => Answer::without(Status::Unavailable, message),
    }
}

/// Returns the languages, queries and budgets of `kioku.code`. `code:capabilities` calls it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Capabilities {}

impl Operation for Capabilities {
    const NAME: &str = "code_capabilities";
    const PART_OF: &str = "read";
    const KIND: Kind = Kind::Read;
    const OFFERED: Offered = Offered::Never;

    async fn run(self, call: &Call) -> Result<Output> {
        let mut limits = fields(json!(call.config.code));
        limits.retain(|_, value| Value::is_number(value));
        let capabilities = json!({
            "languages": Language::ALL.map(|it| json!({ "name": it.name(), "extensions": it.extensions() })),
            "queries": ["declarations", "calls", "imports"],
            "servers": super::semantic::describe(call)?,
            "position_encoding": "utf-16",
            "limits": limits,
        });
        Ok(Answer::ok(capabilities).into_output(None, None))
    }
}

/// Takes a snapshot of a text file, whose `handle` lasts for this evaluation. `code:open` calls it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Open {
    path: PathBuf,
}

impl Operation for Open {
    const NAME: &str = "code_open";
    const PART_OF: &str = "read";
    const KIND: Kind = Kind::Read;
    const OFFERED: Offered = Offered::Never;

    async fn run(self, call: &Call) -> Result<Output> {
        let limits = &call.config.code;
        answer(call, Target::Path(self.path), limits.structural_timeout(), |snapshot, _| async move {
            let (language, range) = (snapshot.language.map(Language::name), snapshot.text.range(0..usize::MAX));
            let opened = |handle| Answer::ok(json!({ "handle": handle, "language": language, "range": range }));
            Ok(session(call)?.hold(snapshot, limits).map_or_else(|refusal| refusal, opened))
        })
        .await
    }
}

/// Frees a snapshot. `code:release` calls it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Release {
    snapshot: u64,
}

impl Operation for Release {
    const NAME: &str = "code_release";
    const PART_OF: &str = "read";
    const KIND: Kind = Kind::Read;
    const OFFERED: Offered = Offered::Never;

    async fn run(self, call: &Call) -> Result<Output> {
        Ok(match session(call)?.release(self.snapshot) {
            Ok(snapshot) => Answer::ok(json!({})).about(&snapshot),
            Err(refusal) => refusal.into_output(None, None),
        })
    }
}

/// Returns the text of a range. `code:span` calls it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Span {
    snapshot: Target,
    /// Its `start` and `end`, each with `line` and `character`.
    #[schemars(with = "serde_json::Map<String, Value>")]
    range: kioku_code::Range,
}

impl Operation for Span {
    const NAME: &str = "code_span";
    const PART_OF: &str = "read";
    const KIND: Kind = Kind::Read;
    const OFFERED: Offered = Offered::Never;

    async fn run(self, call: &Call) -> Result<Output> {
        /// For the two ranges beside the text.
        const RANGES_BYTES: usize = 256;
        let (Self { snapshot, range }, limits) = (self, &call.config.code);
        answer(call, snapshot, limits.structural_timeout(), |snapshot, _| async move {
            let (text, start, end) = (&snapshot.text, snapshot.offset(range.start)?, snapshot.offset(range.end)?);
            if end < start {
                return Err(Error::new(Code::InvalidArgument, "the range ends before it starts"));
            }
            let budget = data_budget(call, &snapshot).saturating_sub(RANGES_BYTES);
            let mut part = fitting_head(text.head(start..end, limits.max_span_units), budget);
            // There is no position between a CR and its LF.
            if text.as_str()[start + part.len()..].starts_with('\n') {
                part = part.strip_suffix('\r').unwrap_or(part);
            }
            let cut = start + part.len();
            let rest = (cut < end).then(|| text.range(cut..end));
            let answer = Answer::ok(json!({ "text": part, "range": text.range(start..cut), "rest": rest }));
            Ok(if cut < end { answer.lacking("the range is too long for one answer. Ask for `rest`.") } else { answer })
        })
        .await
    }
}
