//! Finding `@handle` in a message. The server delivers by this and the composer highlights by it.

use std::ops::Range;

pub const MAX_HANDLE_LENGTH: usize = 32;

/// The byte range of each mention's handle, without its `@`. Whether anyone has that handle is the caller's business.
pub fn find(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut fence: Option<&str> = None;
    let mut may_start_code = true;
    let mut offset = 0;
    for line in text.split_inclusive('\n') {
        let content = line.trim_start();
        let indented = may_start_code && (line.starts_with("    ") || line.starts_with('\t'));
        match (fence, fence_marker(content)) {
            (Some(open), Some(marker)) if marker.starts_with(open) && content.trim_end() == marker => fence = None,
            (Some(_), _) => {}
            (None, Some(marker)) => fence = Some(marker),
            (None, None) if indented || content.starts_with('>') => {}
            (None, None) => found.extend(in_line(line).into_iter().map(|at| at.start + offset..at.end + offset)),
        }
        may_start_code = content.is_empty() || indented;
        offset += line.len();
    }
    found
}

pub fn is_handle_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '-'
}

fn fence_marker(content: &str) -> Option<&str> {
    let mark = content.chars().next().filter(|c| matches!(c, '`' | '~'))?;
    let (marker, rest) = content.split_at(run_length(content, mark));
    (marker.len() >= 3 && !rest.contains('`')).then_some(marker)
}

fn run_length(text: &str, mark: char) -> usize {
    text.len() - text.trim_start_matches(mark).len()
}

fn in_line(line: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    // Closers that the rest of the line lacks. Remembering them keeps a long line linear.
    let mut absent: Vec<&str> = Vec::new();
    let mut at = 0;
    while let Some(c) = line[at..].chars().next() {
        let rest = &line[at..];
        let (opener, closer) = match c {
            '`' => (run_length(rest, '`'), &rest[..run_length(rest, '`')]),
            '"' => (1, "\""),
            '“' => (c.len_utf8(), "”"),
            '‘' => (c.len_utf8(), "’"),
            '„' => (c.len_utf8(), "“"),
            '«' => (c.len_utf8(), "»"),
            '『' => (c.len_utf8(), "』"),
            '「' if !is_bracketed_name(rest) => (c.len_utf8(), "」"),
            _ => (c.len_utf8(), ""),
        };
        let mut length = opener;
        if !closer.is_empty() && !absent.contains(&closer) {
            match rest[opener..].find(closer) {
                Some(inside) => length += inside + closer.len(),
                None => absent.push(closer),
            }
        } else if ["://", "www.", "mailto:"].iter().any(|start| rest.starts_with(start)) {
            length = rest.find(|c: char| !c.is_ascii_graphic()).unwrap_or(rest.len());
        } else if c == '@' {
            found.extend(handle_after(line, at));
        }
        at += length;
    }
    found
}

/// Japanese puts corner brackets around a name as well as around a quotation.
fn is_bracketed_name(text: &str) -> bool {
    text.strip_prefix("「@").is_some_and(|rest| rest.trim_start_matches(is_handle_character).starts_with('」'))
}

fn handle_after(line: &str, at: usize) -> Option<Range<usize>> {
    if line[..at].ends_with(|c| joins_words(c) || c == '\\' || c == '/') {
        return None;
    }
    let rest = &line[at + 1..];
    let (word, after) = rest.split_at(rest.find(|c| !is_handle_character(c)).unwrap_or(rest.len()));
    let handle = word.trim_end_matches('-');
    let goes_on = after.starts_with(|c| joins_words(c) || c == '/')
        || after.strip_prefix('.').is_some_and(|suffix| suffix.starts_with(joins_words));
    (!goes_on && (1..=MAX_HANDLE_LENGTH).contains(&handle.len())).then(|| at + 1..at + 1 + handle.len())
}

/// CJK text has no spaces between words, so its letters are boundaries.
fn joins_words(c: char) -> bool {
    let cjk = matches!(c, '\u{1100}'..='\u{11ff}' | '\u{2e80}'..='\u{d7ff}' | '\u{f900}'..='\u{faff}' | '\u{ff00}'..);
    (c.is_alphanumeric() && !cjk) || c == '_' || c == '@'
}

#[cfg(test)]
mod tests {
    fn handles(text: &str) -> Vec<&str> {
        super::find(text).into_iter().map(|range| &text[range]).collect()
    }

    #[test]
    fn a_mention_may_touch_punctuation_and_cjk_text() {
        for text in [
            "@bob",
            "hi @bob.",
            "(@bob), then",
            "これは@bobさんへ。",
            "请@bob看",
            "「@bob」さん",
            "@bob- see",
            "a 5\" disk, @bob",
            "`a` @bob `b`",
            "```\n@ann\n```\n@bob",
            "> @ann\r\n@bob",
            "https://example.com/@ann を@bobへ",
            "list:\n    @bob",
        ] {
            assert_eq!(handles(text), ["bob"], "{text}");
        }
    }

    #[test]
    fn addresses_code_quotations_and_paths_mention_nobody() {
        for text in [
            "alice@bob.com",
            "josé@bob",
            "@bob.com",
            "@types/node",
            "\\@bob",
            "@@bob",
            "`@bob`",
            "``a ` @bob``",
            "````\n```\n@bob\n````",
            "~~~py\n@bob",
            "code:\n\n    @bob",
            "> @bob said",
            "she wrote \"ask @bob\"",
            "「@bobに聞いて」と言った",
            "https://example.com/?to=@bob",
            "medium.com/@bob",
            "‘@bob’ «@bob» „@bob“ 『@bob』",
            "@bobé",
            "@",
        ] {
            assert_eq!(handles(text), [""; 0], "{text}");
        }
    }
}
