//! The operations that read files.

use std::path::PathBuf;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use kioku_journal::seen;
use kioku_protocol::Result;
use kioku_protocol::world::Image;
use kioku_workspace::{Query, Read as Contents};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::output::FIELD_BUDGET;
use crate::{Call, Kind, Operation, Output};

/// More hits than this would not fit a result anyway.
const MAX_HITS: usize = 2000;

/// Reads a text file with numbered lines, or shows an image.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Read {
    path: PathBuf,
    /// First line, from 1.
    offset: Option<usize>,
    /// Number of lines.
    limit: Option<usize>,
}

impl Operation for Read {
    const NAME: &str = "read";
    const KIND: Kind = Kind::Read;

    async fn run(self, call: &Call) -> Result<Output> {
        let name = self.path.display().to_string();
        let (path, contents) = call
            .with_files(move |files| {
                let contents = files.read(&self.path, self.offset, self.limit, FIELD_BUDGET)?;
                Ok((files.resolve(&self.path)?, contents))
            })
            .await?;
        path.parent().inspect(|folder| call.visit(folder));
        if let Contents::Text { digest, .. } | Contents::Image { digest, .. } = contents {
            call.services.store.write(|transaction| seen::note(transaction, &call.actor.participant, &path, digest))?;
        }
        Ok(match contents {
            Contents::Text { text, .. } => Output::Text(text),
            Contents::Image { media_type, bytes, .. } => Output::Image {
                caption: format!("{name} is an image ({media_type}, {} bytes).", bytes.len()),
                image: Image { media_type: media_type.into(), base64: BASE64_STANDARD.encode(bytes) },
            },
            Contents::Binary { size } => Output::Text(format!("{name} is a binary file of {size} bytes.")),
            Contents::Huge { size } => Output::Text(format!(
                "{name} is too large to read ({size} bytes). Use `search`, or a command such as `head`."
            )),
        })
    }
}

/// Searches files for a regex, honouring ignore files. With no pattern, lists files.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Search {
    pattern: Option<String>,
    /// Such as `**/*.rs`.
    glob: Option<String>,
    /// A folder or file.
    path: Option<PathBuf>,
    /// Lines around each match.
    context: Option<usize>,
    ignore_case: Option<bool>,
}

impl Operation for Search {
    const NAME: &str = "search";
    const KIND: Kind = Kind::Read;

    async fn run(self, call: &Call) -> Result<Output> {
        let given = |text: &String| !text.is_empty();
        let query = Query {
            pattern: self.pattern.filter(given),
            glob: self.glob.filter(given),
            path: self.path.filter(|path| !path.as_os_str().is_empty()),
            context: self.context.unwrap_or(0),
            ignore_case: self.ignore_case.unwrap_or(false),
            limit: MAX_HITS,
        };
        call.with_files(move |files| Ok(Output::Text(files.search(&query)?.render(FIELD_BUDGET)))).await
    }
}
