//! Reading the lines of an import. All are checked before any is stored.

use std::collections::HashMap;

use kioku_protocol::memory::Reach;
use kioku_protocol::text::one_line;
use kioku_protocol::{Code, Error, Millis, Result};
use serde::Deserialize;
use serde_json::Value;

use super::time;
use crate::marker::Digest;
use crate::write::check_text;
use crate::{Evidence, FileHash, Kind, Origin, Revision, State};

const MAX_ID_BYTES: usize = 256;
const SHAPE: &str = r#"Each line is one object, like {"text": "…", "id": "a1", "time": "2024-05-08T13:56:00Z"}."#;

/// A line as it is written. Fields of other programs are passed over.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Fields {
    id: Value,
    time: Value,
    marker: Option<String>,
    pub text: Option<String>,
    pub kind: Option<Kind>,
    pub scope: Option<Reach>,
    pub owner: Option<String>,
    pub state: Option<State>,
    pub note: Option<String>,
    pub revision: Option<u32>,
    pub origin: Option<Origin>,
    pub author: Option<String>,
    pub written_at: Option<Millis>,
    pub evidence: Vec<Evidence>,
    pub files: Vec<FileHash>,
    pub update: Option<Box<Revision>>,
    pub earlier: Vec<Revision>,
    pub sources: Vec<String>,
}

/// A line that is sound.
pub struct Line {
    pub(super) number: usize,
    pub(super) id: Option<String>,
    pub(super) time: Option<Millis>,
    pub(super) marker: Option<Digest>,
    pub(super) fields: Fields,
}

pub fn parse(file: &str) -> Result<Vec<Line>> {
    let (mut lines, mut ids) = (Vec::new(), HashMap::new());
    for (text, number) in file.split(if file.contains('\n') { '\n' } else { '\r' }).zip(1..) {
        // Files that were joined have a byte order mark at each seam.
        let text = text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\x1a'));
        if text.is_empty() {
            continue;
        }
        let line = parse_line(text, number).map_err(|error| on_line(number, error))?;
        if let Some(id) = &line.id
            && let Some(first) = ids.insert((id.clone(), line.fields.scope, line.fields.owner.clone()), number)
        {
            let twice = invalid(format!("the ID `{id}` is on line {first} too")).hint("Give each record its own ID.");
            return Err(on_line(number, twice));
        }
        lines.push(line);
    }
    Ok(lines)
}

pub(super) fn on_line(number: usize, error: Error) -> Error {
    let hint = format!("Nothing was imported. {}", error.hint.as_deref().unwrap_or(SHAPE));
    Error::new(error.code, format!("line {number}: {}", error.message)).hint(hint)
}

fn parse_line(text: &str, number: usize) -> Result<Line> {
    if !text.starts_with('{') {
        return Err(invalid("this is not a JSON object"));
    }
    let mut fields: Fields = serde_json::from_str(text).map_err(|cause| {
        let what = cause.to_string();
        let what = what.rsplit_once(" at line ").map_or(what.as_str(), |(what, _)| what);
        invalid(format!("{} (column {})", one_line(what, 200), cause.column()))
    })?;
    if let Some(marker) = &fields.marker {
        let digest = u128::from_str_radix(marker, 16).map_err(|_| invalid("`marker` is not 32 hexadecimal digits"))?;
        return Ok(Line { number, id: None, time: None, marker: Some(digest.to_be_bytes()), fields });
    }
    check_text(fields.text.as_deref().ok_or_else(|| invalid("there is no `text`"))?)?;
    fields.earlier.iter().chain(fields.update.as_deref()).try_for_each(|revision| check_text(&revision.text))?;
    let earlier = fields.earlier.iter().map(|revision| revision.revision);
    let numbers = earlier.chain([fields.revision.unwrap_or(1)]).chain(fields.update.iter().map(|it| it.revision));
    if !numbers.chain([i32::MAX as u32]).is_sorted_by(|a, b| a < b) {
        return Err(invalid("the revisions are not numbered in rising order").hint("Export it again."));
    }
    if fields.update.is_some() && fields.state.is_some_and(|state| state != State::Active) {
        return Err(invalid("only an active memory can have an `update`").hint("Export it again."));
    }
    Ok(Line { number, id: id(fields.id.take())?, time: time::parse(&fields.time.take())?, marker: None, fields })
}

fn id(value: Value) -> Result<Option<String>> {
    match value {
        Value::Null => Ok(None),
        Value::Number(number) => Ok(Some(number.to_string())),
        Value::String(id) if id.len() <= MAX_ID_BYTES && !id.contains(char::is_control) => {
            Ok(Some(id).filter(|id| !id.trim().is_empty()))
        }
        _ => Err(invalid(format!("`id` must be a number, or a string of at most {MAX_ID_BYTES} bytes on one line"))),
    }
}

pub(super) fn invalid(message: impl Into<String>) -> Error {
    Error::new(Code::InvalidArgument, message)
}
