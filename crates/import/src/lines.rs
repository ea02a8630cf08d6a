//! JSON Lines, one line in memory at a time.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::sync::LazyLock;

use encoding_rs_io::DecodeReaderBytesBuilder;
use regex::{Captures, Regex};
use serde_json::Value;

const MAX_LINE_BYTES: u64 = 32 << 20;
/// A file with a longer line is no history, and may take hours to get through.
const MAX_SKIPPED_BYTES: u64 = 1 << 30;

/// An escaped backslash, a surrogate pair, or (group 1) half of one.
static SURROGATES: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        r"\\\\|\\u[dD][89abAB][[:xdigit:]]{2}\\u[dD][c-fC-F][[:xdigit:]]{2}|(\\u[dD][89a-fA-F][[:xdigit:]]{2})";
    Regex::new(pattern).expect("a valid pattern")
});

pub struct Lines {
    reader: BufReader<Box<dyn Read>>,
    line: Vec<u8>,
}

impl Lines {
    pub fn open(path: &Path) -> io::Result<Self> {
        // Opening a pipe would wait for ever.
        if !path.metadata()?.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let file = File::open(path)?;
        let bytes: Box<dyn Read> = match path.extension().is_some_and(|extension| extension == "zst") {
            true => Box::new(zstd::Decoder::new(file)?),
            false => Box::new(file),
        };
        let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
        Ok(Self { reader: BufReader::with_capacity(64 << 10, Box::new(text)), line: Vec::new() })
    }

    /// Moves to the next line that is not blank, if there is one.
    pub fn advance(&mut self) -> io::Result<bool> {
        loop {
            self.line.clear();
            let length = self.reader.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut self.line)?;
            if length as u64 == MAX_LINE_BYTES && !self.line.ends_with(b"\n") {
                self.line.clear();
                let mut rest = self.reader.by_ref().take(MAX_SKIPPED_BYTES - MAX_LINE_BYTES);
                rest.skip_until(b'\n')?;
                if rest.limit() == 0 {
                    let gib = MAX_SKIPPED_BYTES >> 30;
                    return Err(io::Error::other(format!("a line is longer than {gib} GiB. Is it the right file?")));
                }
                return Ok(true);
            }
            if length == 0 || !self.line.trim_ascii().is_empty() {
                return Ok(length > 0);
            }
        }
    }

    /// The line's object, or null if it is torn, damaged or too long.
    pub fn value(&self) -> Value {
        let text = String::from_utf8_lossy(&self.line);
        // JavaScript writes half a pair where it has cut a string short.
        let mend = |found: &Captures<'_>| if found.get(1).is_some() { "\u{fffd}".into() } else { found[0].to_owned() };
        let parsed =
            serde_json::from_str(&text).or_else(|_| serde_json::from_str(&SURROGATES.replace_all(&text, mend)));
        parsed.ok().filter(Value::is_object).unwrap_or_default()
    }
}
