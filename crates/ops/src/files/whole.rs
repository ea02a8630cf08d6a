//! Files and searches as data for Lisp: whole, where the model's tools number and shorten them.

use std::path::PathBuf;

use kioku_journal::{IntoError, blocking, seen};
use kioku_protocol::{Code, Error, Result};
use kioku_workspace::{Hits, Query};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::{Call, Kind, Offered, Operation, Output};

const MAX_TEXT_BYTES: u64 = 64 << 20;
const MAX_HITS: usize = 100_000;

/// Returns the whole text of a file. `read-file` calls it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReadText {
    path: PathBuf,
}

impl Operation for ReadText {
    const NAME: &str = "read_text";
    const PART_OF: &str = "read";
    const KIND: Kind = Kind::Read;
    const OFFERED: Offered = Offered::Never;

    async fn run(self, call: &Call) -> Result<Output> {
        let ((text, digest), path) = call
            .with_files(move |files| Ok((files.read_text(&self.path, MAX_TEXT_BYTES)?, files.resolve(&self.path)?)))
            .await?;
        path.parent().inspect(|folder| call.visit(folder));
        call.services.store.write(|transaction| seen::note(transaction, &call.actor.participant, &path, digest))?;
        Ok(Output::Text(text))
    }
}

/// Returns the `size` of a file or folder, or an empty object if there is none. `file-size` calls it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FileInfo {
    path: PathBuf,
}

impl Operation for FileInfo {
    const NAME: &str = "file_info";
    const PART_OF: &str = "read";
    const KIND: Kind = Kind::Read;
    const OFFERED: Offered = Offered::Never;

    async fn run(self, call: &Call) -> Result<Output> {
        let (files, policy) = (call.actor.files(), call.actor.policy.clone());
        blocking(move || {
            let path = files.resolve(&self.path).map_err(IntoError::into_error)?;
            policy.may_read(&path).map_err(|denial| Error::new(Code::Denied, denial.to_string()))?;
            match path.symlink_metadata() {
                Ok(metadata) => Ok(Output::Json(json!({ "size": metadata.len() }))),
                Err(cause) if cause.kind() == std::io::ErrorKind::PermissionDenied => {
                    Err(Error::new(Code::Io, format!("cannot look at {}: {cause}", files.display(&path))))
                }
                Err(_) => Ok(Output::Json(json!({}))),
            }
        })
        .await?
    }
}

/// Like `search`, with `hits` as paths, or for a pattern as `[path, line, text]`. `glob` and `search-files` call it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FindFiles {
    pattern: Option<String>,
    glob: Option<String>,
    path: Option<PathBuf>,
    ignore_case: Option<bool>,
    limit: Option<usize>,
}

impl Operation for FindFiles {
    const NAME: &str = "find_files";
    const PART_OF: &str = "search";
    const KIND: Kind = Kind::Read;
    const OFFERED: Offered = Offered::Never;

    async fn run(self, call: &Call) -> Result<Output> {
        let Self { pattern, glob, path, ignore_case, limit } = self;
        let limit = limit.unwrap_or(usize::MAX);
        let query = Query {
            pattern,
            glob,
            path,
            context: 0,
            ignore_case: ignore_case == Some(true),
            limit: limit.min(MAX_HITS),
        };
        let found = call.with_files(move |files| files.search(&query)).await?;
        if found.truncated && limit > MAX_HITS {
            return Err(Error::new(Code::LimitExceeded, format!("there are more than the limit of {MAX_HITS} hits"))
                .hint("Narrow the search, or give a :limit to get only the first ones."));
        }
        let mut hits: Vec<_> = match found.hits {
            Hits::Files(paths) => paths.into_iter().map(|path| json!(path)).collect(),
            Hits::Lines(lines) => lines.into_iter().map(|hit| json!([hit.path, hit.line, hit.text])).collect(),
        };
        hits.truncate(limit);
        Ok(Output::Json(json!({ "hits": hits, "unreadable": found.unreadable })))
    }
}
