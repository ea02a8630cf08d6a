//! One configuration file's text, and errors that point into it.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use kioku_protocol::{Error, Result};
use toml::de::{DeTable, DeValue, Deserializer};

use crate::{Config, file, invalid, spelling};

const MAX_BYTES: usize = 1 << 20;

pub struct Source {
    pub path: PathBuf,
    pub text: String,
}

impl Source {
    /// `None` if there is no such file.
    pub fn read(path: &Path) -> Result<Option<Self>> {
        Self::read_up_to(path, MAX_BYTES)
    }

    pub fn read_up_to(path: &Path, limit: usize) -> Result<Option<Self>> {
        let bytes = match file::open(path).and_then(|file| file::read_past(file, limit)) {
            Ok(bytes) => bytes,
            Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return Ok(None),
            Err(cause) => return Err(invalid(format!("could not read {}: {cause}", path.display()))),
        };
        if bytes.len() > limit {
            return Err(
                invalid(format!("{} is larger than {} MiB", path.display(), limit >> 20)).hint("Is it the right file?")
            );
        }
        let (text, malformed) = file::decode(&bytes);
        let source = Self { path: path.to_owned(), text };
        if malformed {
            let offset = source.text.find(char::REPLACEMENT_CHARACTER);
            return Err(source.error(offset, "this line is not UTF-8").hint("Save the file as UTF-8."));
        }
        Ok(Some(source))
    }

    /// This file's settings alone, over the defaults.
    pub fn settings(&self) -> Result<Config> {
        let document = Deserializer::parse(&self.text).map_err(|cause| self.syntax_error(&cause))?;
        serde_path_to_error::deserialize(document).map_err(|cause| self.explain(&cause))
    }

    pub fn table(&self) -> Result<toml::Table> {
        self.text.parse().map_err(|cause| self.syntax_error(&cause))
    }

    /// Where the key with this path is written, if it is in this file.
    pub fn offset_of(&self, key: &[&str]) -> Option<usize> {
        let root = DeValue::Table(DeTable::parse(&self.text).ok()?.into_inner());
        let (last, tables) = key.split_last()?;
        let table = tables.iter().try_fold(&root, |table, name| Some(table.get(*name)?.get_ref()))?;
        Some(table.get(*last)?.span().start)
    }

    /// The line itself is never quoted, because it may hold a key.
    pub fn error(&self, offset: Option<usize>, message: &str) -> Error {
        let line = offset.map(|offset| format!(":{}", self.lines_before(offset) + 1)).unwrap_or_default();
        let message: String = message.chars().take(300).map(|c| if c.is_control() { ' ' } else { c }).collect();
        invalid(format!("{}{line}: {message}", self.path.display()))
    }

    fn syntax_error(&self, cause: &toml::de::Error) -> Error {
        let offset = cause.span().map(|span| span.start);
        let line = offset.and_then(|offset| self.text.lines().nth(self.lines_before(offset))).unwrap_or_default();
        let hint = match line.chars().find(|c| c.is_whitespace() && !matches!(c, ' ' | '\t')) {
            Some(c) => format!("The line holds the invisible character U+{:04X}; type it again.", u32::from(c)),
            None => {
                "The file is TOML: give each key once, as in mode = \"protected\", with straight quotes.".to_owned()
            }
        };
        self.error(offset, cause.message()).hint(hint)
    }

    fn lines_before(&self, offset: usize) -> usize {
        self.text.bytes().take(offset).filter(|byte| *byte == b'\n').count()
    }

    fn explain(&self, cause: &serde_path_to_error::Error<toml::de::Error>) -> Error {
        let (key, message) = (cause.path(), cause.inner().message());
        let offset = cause.inner().span().map(|span| span.start);
        if let Some((wrong, valid)) = unknown(message, "field") {
            self.error(offset, &format!("unknown key `{key}`")).hint(key_hint(wrong, &valid))
        } else if let Some((wrong, valid)) = unknown(message, "variant") {
            self.error(offset, &format!("`{key}` cannot be \"{wrong}\"")).hint(spelling::hint(wrong, &valid, "values"))
        } else {
            self.error(offset, &format!("`{key}`: {}", in_plain_words(message)))
        }
    }
}

/// Takes apart serde's "unknown field `a`, expected one of `b`, `c`", the only place that lists the valid names.
fn unknown<'a>(message: &'a str, what: &str) -> Option<(&'a str, Vec<&'a str>)> {
    let rest = message.strip_prefix("unknown ")?.strip_prefix(what)?.strip_prefix(" `")?;
    let (wrong, expected) = rest.rsplit_once("`, expected ")?;
    Some((wrong, expected.split('`').skip(1).step_by(2).collect()))
}

fn key_hint(wrong: &str, valid: &[&str]) -> String {
    let defaults = serde_json::to_value(Config::default()).unwrap_or_default();
    if defaults.get(wrong).is_some_and(|value| !value.is_object()) {
        return format!("`{wrong}` is a top-level key: move it above the first [table].");
    }
    spelling::hint(wrong, valid, "keys here")
}

/// Replaces the Rust type at the end of serde's message.
fn in_plain_words(message: &str) -> String {
    if message == "wanted string or table" {
        return "expected a word in quotes".to_owned();
    }
    let Some((found, expected)) = message.rsplit_once(", expected ") else { return message.to_owned() };
    let expected = match expected {
        "u32" | "u64" | "usize" => "a whole number, 0 or more",
        "a boolean" => "true or false",
        "a sequence" => "a list in [brackets]",
        "path string" => "a path in quotes",
        "a map" => "a table",
        _ if expected.starts_with("struct ") => "a table",
        _ => expected,
    };
    format!("{found}, expected {expected}")
}
