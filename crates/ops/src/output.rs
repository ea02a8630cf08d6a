//! What an operation returns, and how it is kept short.

use kioku_journal::Redactor;
use kioku_protocol::text::{head, tail};
use kioku_protocol::world::Image;
use kioku_protocol::{Error, Result};
use serde::Serialize;
use serde_json::{Value, json};

/// The most text that a model gets from one call.
pub const MAX_RESULT_BYTES: usize = 16 << 10;

/// What one large field may take, leaving room for those beside it.
pub const FIELD_BUDGET: usize = MAX_RESULT_BYTES - 1536;

#[derive(Debug)]
pub enum Output {
    Text(String),
    Json(Value),
    Image { caption: String, image: Image },
}

impl Output {
    pub fn json(value: impl Serialize) -> Result<Self> {
        serde_json::to_value(value).map(Self::Json).map_err(Error::internal)
    }

    pub fn error(error: &Error) -> Self {
        Self::Json(json!({ "error": error }))
    }

    /// For Lisp and for clients.
    pub fn into_value(self) -> Value {
        match self {
            Self::Text(text) | Self::Image { caption: text, .. } => text.into(),
            Self::Json(value) => value,
        }
    }

    /// For a model. Operations shorten their own results well; this is the net under them.
    pub fn into_text(self) -> (String, Option<Image>) {
        match self {
            Self::Text(text) if text.len() <= MAX_RESULT_BYTES => (text, None),
            Self::Text(text) => (ends(&text, FIELD_BUDGET, |_, _| "ask for less at a time".into()), None),
            Self::Json(value) => (fit(value), None),
            Self::Image { caption, image } => (caption, Some(image)),
        }
    }

    /// False where the result itself tells of a failure.
    pub fn went_well(&self) -> bool {
        let Self::Json(value) = self else { return true };
        let state_is = |field: &str, good: &[&str]| value[field].as_str().is_none_or(|state| good.contains(&state));
        value["error"].is_null()
            && state_is("state", &["SUCCEEDED", "RUNNING"])
            && state_is("status", &["ok", "paused"])
    }

    pub(crate) fn without_keys(self, redactor: &Redactor) -> Self {
        match self {
            Self::Text(text) => Self::Text(redactor.without_keys(text).into_owned()),
            Self::Json(mut value) => {
                redactor.remove_keys(&mut value);
                Self::Json(value)
            }
            image @ Self::Image { .. } => image,
        }
    }
}

/// The value as JSON within the limit, by halving its largest part until it fits.
fn fit(mut value: Value) -> String {
    loop {
        let text = value.to_string();
        if text.len() <= MAX_RESULT_BYTES {
            return text;
        }
        halve(&mut value);
    }
}

fn halve(value: &mut Value) {
    const SMALL: usize = 512;
    let size = |value: &Value| value.to_string().len();
    match value {
        Value::String(text) => *text = ends(text, (escaped_len(text) / 2).min(FIELD_BUDGET), |_, _| "too long".into()),
        Value::Array(items) if items.len() > 3 => {
            items.truncate(items.len() / 2);
            items.push("[the rest is left out: too long]".into());
        }
        _ => {
            let parts: Vec<&mut Value> = match &mut *value {
                Value::Array(items) => items.iter_mut().collect(),
                Value::Object(fields) => fields.values_mut().collect(),
                _ => Vec::new(),
            };
            match parts.into_iter().max_by_key(|part| size(part)).filter(|part| size(part) > SMALL) {
                Some(largest) => halve(largest),
                None => *value = value.to_string().into(),
            }
        }
    }
}

/// The length of `text` inside a JSON string.
pub fn escaped_len(text: &str) -> usize {
    text.bytes().map(escaped_byte_len).sum()
}

fn escaped_byte_len(byte: u8) -> usize {
    match byte {
        b'"' | b'\\' | b'\n' | b'\r' | b'\t' | 0x08 | 0x0c => 2,
        0..0x20 => 6,
        _ => 1,
    }
}

/// How many of `bytes` fit `budget` once escaped.
fn fitting(bytes: impl Iterator<Item = u8>, budget: usize) -> usize {
    let mut used = 0;
    bytes
        .take_while(|&byte| {
            used += escaped_byte_len(byte);
            used <= budget
        })
        .count()
}

/// The longest start of `text` that takes at most `budget` bytes inside a JSON string.
pub fn fitting_head(text: &str, budget: usize) -> &str {
    head(text, fitting(text.bytes(), budget))
}

/// The head and the tail that fit `budget` as JSON, cut at line ends where those are near. None if all of it fits.
pub fn split_ends(text: &str, budget: usize) -> Option<(&str, &str)> {
    const NEAR: usize = 200;
    if fitting(text.bytes(), budget) == text.len() {
        return None;
    }
    // A log's verdict is at its end.
    let start = fitting_head(text, budget * 2 / 5);
    let end = tail(text, fitting(text.bytes().rev(), budget * 3 / 5));
    let start = start.rfind('\n').filter(|at| start.len() - at < NEAR).map_or(start, |at| &start[..=at]);
    let end = end.find('\n').filter(|at| *at < NEAR).map_or(end, |at| &end[at + 1..]);
    Some((start, end))
}

/// `text`, or its two ends around a line that says what was left out. `advice` gets the offset and the length of
/// that part, in characters, and says how to get it.
pub fn ends(text: &str, budget: usize, advice: impl FnOnce(usize, usize) -> String) -> String {
    let Some((start, end)) = split_ends(text, budget) else { return text.into() };
    let omitted = text[start.len()..text.len() - end.len()].chars().count();
    format!("{start}\n[{omitted} characters left out: {}]\n{end}", advice(start.chars().count(), omitted))
}

/// A stretch of a saved text, by character offset.
#[derive(Debug, PartialEq, Serialize)]
pub struct Page<'a> {
    pub text: &'a str,
    pub offset: usize,
    /// Where the next page starts, unless this is the last.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_offset: Option<usize>,
    pub total: usize,
}

impl<'a> Page<'a> {
    pub fn of(text: &'a str, offset: usize, limit: Option<usize>, budget: usize) -> Self {
        let byte_at = |text: &str, chars: usize| text.char_indices().nth(chars).map_or(text.len(), |(at, _)| at);
        let rest = &text[byte_at(text, offset)..];
        let page = fitting_head(&rest[..limit.map_or(rest.len(), |limit| byte_at(rest, limit.max(1)))], budget);
        let next_offset = (page.len() < rest.len()).then(|| offset + page.chars().count());
        Self { text: page, offset, next_offset, total: text.chars().count() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_add_up_to_the_whole_text() {
        let text = "記憶\"\u{1}\n".repeat(500);
        let (mut joined, mut next) = (String::new(), Some(0));
        while let Some(offset) = next {
            let page = Page::of(&text, offset, None, 100);
            assert!(escaped_len(page.text) <= 100);
            joined += page.text;
            next = page.next_offset;
        }
        assert_eq!(joined, text);
    }

    #[test]
    fn any_result_fits_and_stays_json() {
        let wide: serde_json::Map<_, _> = (0..9000).map(|n| (n.to_string(), json!(n))).collect();
        for large in [json!("\u{1}".repeat(90_000)), json!(vec!["abc"; 90_000]), json!([[wide]])] {
            let (text, _) = Output::Json(json!({ "op": "x", "large": large })).into_text();
            assert!(text.len() <= MAX_RESULT_BYTES);
            assert_eq!(serde_json::from_str::<Value>(&text).unwrap()["op"], "x");
        }
    }
}
