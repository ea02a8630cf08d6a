//! Markdown files with front matter: skills, agent definitions, and the user's slash commands.
//!
//! What people write there is seldom valid YAML (`description: Use when: …`, `argument-hint: [a] [b]`), so each field
//! is read from its own lines, and a fault in one spoils no other.

use std::path::Path;

use kioku_config::file;

pub const MAX_FILE_BYTES: usize = 256 << 10;

#[derive(Debug)]
pub struct Document<'a> {
    front: &'a str,
    pub body: &'a str,
}

/// The text of the file at a canonical path, or what is wrong with it.
pub fn read_text(real: &Path) -> Result<String, String> {
    let bytes = file::open_canonical(real).and_then(|file| file::read_past(file, MAX_FILE_BYTES));
    decode(&bytes.map_err(unreadable)?)
}

pub fn unreadable(cause: std::io::Error) -> String {
    format!("it cannot be read: {cause}")
}

/// Lines end in LF afterwards.
pub fn decode(bytes: &[u8]) -> Result<String, String> {
    if bytes.len() > MAX_FILE_BYTES {
        return Err(format!("it is larger than {} KiB", MAX_FILE_BYTES >> 10));
    }
    let (text, malformed) = file::decode(bytes);
    if malformed || text.contains('\0') {
        return Err("it is not UTF-8 or UTF-16 text".into());
    }
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text })
}

impl<'a> Document<'a> {
    /// A text with no front matter is all body.
    pub fn parse(text: &'a str) -> Result<Self, String> {
        let (text, is_fence) = (text.trim(), |line: &str| line.trim_end() == "---");
        let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
        if !is_fence(first) {
            return Ok(Self { front: "", body: text });
        }
        let length = rest.split_inclusive('\n').take_while(|line| !is_fence(line)).map(str::len).sum();
        let body = rest[length..].strip_prefix("---").ok_or("its front matter has no closing `---`")?;
        Ok(Self { front: &rest[..length], body: body.trim() })
    }

    /// A top-level field, on one line. None if it is missing or empty.
    pub fn field(&self, key: &str) -> Option<String> {
        let (start, lines) = self.after(key)?;
        let more = lines.take_while(|line| line.is_empty() || line.starts_with(char::is_whitespace));
        let is_block = start.starts_with(['>', '|']) && without_comment(start).len() <= 3;
        let start = if is_block { "" } else { start };
        let value = single_spaced(std::iter::once(start).chain(more));
        let value = match value.chars().next()? {
            _ if is_block => value,
            quote @ ('"' | '\'') => single_spaced([unquoted(&value, quote).as_str()]),
            _ => without_comment(&value).into(),
        };
        Some(value).filter(|value| !value.is_empty())
    }

    pub fn flag(&self, key: &str) -> Option<bool> {
        match self.field(key)?.to_lowercase().as_str() {
            "true" | "yes" | "on" => Some(true),
            "false" | "no" | "off" => Some(false),
            _ => None,
        }
    }

    /// Words parted by commas or spaces, or a YAML list. None if the field is missing or blank, which `[]` is not.
    pub fn list(&self, key: &str) -> Option<Vec<String>> {
        let (start, lines) = self.after(key)?;
        let more = lines
            .take_while(|line| line.is_empty() || line.starts_with(|c: char| c.is_whitespace() || "-#]".contains(c)));
        let text = single_spaced(std::iter::once(start).chain(more).filter_map(|line| line.split('#').next()));
        let mut is_in_parentheses = false;
        let words = text.split(|c| {
            is_in_parentheses = c == '(' || is_in_parentheses && c != ')';
            !is_in_parentheses && " ,[]\"'".contains(c)
        });
        let words = words.filter(|word| !word.trim_matches(['-', '>', '|']).is_empty()).map(Into::into).collect();
        (!text.is_empty()).then_some(words)
    }

    /// What follows a top-level key on its line, and the lines after that.
    fn after(&self, key: &str) -> Option<(&'a str, std::str::Lines<'a>)> {
        let mut lines = self.front.lines();
        let start = lines.find_map(|line| {
            let (name, value) = line.split_once(':')?;
            name.trim_end().trim_matches(['"', '\'']).eq_ignore_ascii_case(key).then(|| value.trim())
        })?;
        Some((start, lines))
    }
}

fn single_spaced<'a>(lines: impl IntoIterator<Item = &'a str>) -> String {
    lines.into_iter().flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
}

/// YAML would also cut at `issue #12`, which no writer means.
fn without_comment(value: &str) -> &str {
    value.split_once(" # ").map_or(value, |(value, _)| value)
}

fn unquoted(value: &str, quote: char) -> String {
    let inner = value[1..].strip_suffix(quote);
    match inner {
        Some(plain) if !plain.contains([quote, '\\']) => plain.into(),
        _ => serde_saphyr::from_str(value).unwrap_or_else(|_| inner.unwrap_or(value).into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_is_read_however_it_is_written() {
        let list =
            |written: &str| Document::parse(&format!("---\ntools:{written}\nmodel: x\n---")).unwrap().list("tools");
        for written in [
            " Read, Bash(git add, x)",
            " Read Bash(git add, x) # no more",
            " [\"Read\", 'Bash(git add, x)']",
            " [\n  Read,\n  Bash(git add, x),\n]",
            "\n- Read # to look\n# - Write\n- Bash(git add, x)",
            " >-\n  Read,\n  Bash(git add, x)",
        ] {
            assert_eq!(list(written).unwrap(), ["Read", "Bash(git add, x)"], "{written}");
        }
        assert_eq!([list(" []"), list("")], [Some(Vec::new()), None]);
    }

    #[test]
    fn a_field_is_read_however_it_is_written() {
        for (written, meant) in [
            ("key: Use when: issue #12 is [open]", Some("Use when: issue #12 is [open]")),
            ("Key : value # a comment", Some("value")),
            ("key: \"Say \\\"hi\\\"\\n\\u8a18\" # a comment", Some("Say \"hi\" 記")),
            ("key: 'It''s'", Some("It's")),
            ("key: 'It's'", Some("It's")),
            ("key: \"Quoted\" and not", Some("\"Quoted\" and not")),
            ("key: >-\n  \"One\"\n\n  # two\nother: x", Some("\"One\" # two")),
            ("key:\n\tOne\n\ttwo", Some("One two")),
            ("broken: [\nmetadata:\n  key: inner\nkey: outer", Some("outer")),
            ("key: \"\"", None),
            ("keys: x", None),
        ] {
            let text = format!("\n--- \n{written}\n---\nBody\n---\n");
            let document = Document::parse(&text).unwrap();
            assert_eq!((document.field("key").as_deref(), document.body), (meant, "Body\n---"), "{written}");
        }
    }
}
