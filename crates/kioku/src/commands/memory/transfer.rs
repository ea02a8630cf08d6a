//! Memories from and to JSON Lines.

use std::fs::OpenOptions;
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;

use clap::Args;
use kioku_client::attachment;
use kioku_protocol::memory::{ExportMemories, ImportMemories, Imported, MAX_IMPORT_PIPE_BYTES, Reach};
use kioku_protocol::{Code, Error, Result};
use serde_json::json;

use super::one_of;
use crate::cli::Run;
use crate::context::Context;

/// Save every record of a file, or none if one is bad
#[derive(Args)]
pub struct Import {
    /// JSON Lines of {"text", "id"?, "time"?}; `-` reads standard input
    file: PathBuf,
    /// For the records that name none
    #[arg(long, value_parser = one_of::<Reach>(Reach::NAMES), default_value = "workspace")]
    scope: Reach,
}

impl Run for Import {
    fn run(self, context: &mut Context) -> Result<u8> {
        let (directory, mut request) =
            (context.directory()?, ImportMemories { scope: self.scope, ..Default::default() });
        let is_piped = self.file.as_os_str() == "-";
        if is_piped && context.is_in_client() {
            return Err(Error::new(Code::Usage, "a slash command has no standard input").hint("Name a file."));
        }
        // The server reads a regular file itself, so that it may be larger than a request.
        request.file = directory.join(&self.file).canonicalize().ok().filter(|path| !is_piped && path.is_file());
        if request.file.is_none() {
            let bytes = match is_piped {
                true => attachment::bounded(std::io::stdin(), "standard input", MAX_IMPORT_PIPE_BYTES),
                false => attachment::read(&directory, &self.file, MAX_IMPORT_PIPE_BYTES),
            };
            let bytes =
                bytes.map_err(|error| error.hint("Nothing was imported. Name a regular file of JSON Lines."))?;
            request.lines = attachment::decode_strictly(&bytes)?;
        }
        let mut client = context.connect()?;
        let imported = client.call(&request)?;
        if let Err(error) = super::embeddings::embed_all(context, &mut client) {
            context.console.note(&format!("The memories are saved, but not all have a vector yet: {error}"));
        }
        context.console.report(&imported, |Imported { imported, updated, unchanged, forgotten, redacted }| {
            let others = [
                (updated, "got a new revision"),
                (unchanged, "known already"),
                (forgotten, "left out as forgotten"),
                (redacted, "had a secret taken out"),
            ];
            let others =
                others.iter().filter(|(number, _)| **number > 0).map(|(number, what)| format!("; {number} {what}"));
            format!("Imported {}{}.", memories(*imported), others.collect::<String>())
        })
    }
}

/// Write the memories as JSON Lines, with their revisions, evidence, candidates and markers
#[derive(Args)]
pub struct Export {
    /// Write to this file, and not to standard output
    file: Option<PathBuf>,
    /// Of every workspace and agent
    #[arg(long)]
    all: bool,
}

impl Run for Export {
    fn run(self, context: &mut Context) -> Result<u8> {
        let lines = context.connect()?.call(&ExportMemories { all: self.all })?;
        let Some(file) = self.file.filter(|file| file.as_os_str() != "-") else {
            context.console.print(&lines);
            return Ok(0);
        };
        let path = context.directory()?.join(&file);
        let opened = OpenOptions::new().write(true).create(true).truncate(true).mode(0o600).open(&path);
        let written = opened.and_then(|mut file| file.write_all(lines.as_bytes()));
        written.map_err(|cause| Error::io(format!("write {}", file.display()), cause))?;
        let exported = lines.lines().filter(|line| !line.starts_with(r#"{"marker""#)).count();
        let summary = json!({ "exported": exported, "path": path.to_string_lossy() });
        context.console.report(&summary, |_| format!("Exported {} to {}.", memories(exported), file.display()))
    }
}

fn memories(number: usize) -> String {
    format!("{number} {}", if number == 1 { "memory" } else { "memories" })
}
