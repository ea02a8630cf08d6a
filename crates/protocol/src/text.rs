//! Making untrusted text short and safe to show.

use std::borrow::Cow;

/// Replaces what a terminal would obey (controls, escapes, direction overrides) with visible stand-ins.
/// Newlines and tabs stay, and CRLF becomes LF.
pub fn printable(text: &str) -> Cow<'_, str> {
    let obeyed = |c: char| {
        (c.is_control() && c != '\n' && c != '\t') || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if !text.contains(obeyed) {
        return Cow::Borrowed(text);
    }
    let stand_in = |c: char| match c {
        _ if !obeyed(c) => c,
        '\0'..='\x1f' => char::from_u32(0x2400 + u32::from(c)).unwrap_or(char::REPLACEMENT_CHARACTER),
        _ => char::REPLACEMENT_CHARACTER,
    };
    Cow::Owned(text.replace("\r\n", "\n").chars().map(stand_in).collect())
}

/// The text on one line of at most `max_chars` characters.
pub fn one_line(text: &str, max_chars: usize) -> String {
    let mut characters = text.split_whitespace().flat_map(|word| [" ", word]).skip(1).flat_map(str::chars);
    let mut line: String = characters.by_ref().take(max_chars).collect();
    if characters.next().is_some() {
        line.pop();
        line.push('…');
    }
    line
}

/// The longest start of `text` within `max_bytes`.
pub fn head(text: &str, max_bytes: usize) -> &str {
    &text[..text.floor_char_boundary(max_bytes)]
}

/// The longest end of `text` within `max_bytes`.
pub fn tail(text: &str, max_bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(max_bytes))..]
}

/// "1 file", "2 files".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "512 B", "1.5 MiB".
pub fn size(bytes: u64) -> String {
    match (bytes.max(1).ilog2() / 10).min(4) {
        0 => format!("{bytes} B"),
        power => format!(
            "{:.1} {}iB",
            bytes as f64 / (1_u64 << (10 * power)) as f64,
            ["K", "M", "G", "T"][power as usize - 1]
        ),
    }
}

/// As a Markdown code block that nothing in `text` can close.
pub fn fenced(text: &str) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}\n{}\n{fence}", text.trim_end_matches(['\r', '\n']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_become_visible() {
        assert_eq!(printable("a\x1b[2J\r\n\tb\r\u{9b}\u{202e}"), "a␛[2J\n\tb␍\u{fffd}\u{fffd}");
    }

    #[test]
    fn shortening_keeps_whole_characters() {
        assert_eq!(one_line("  記憶\n  is memory ", 6), "記憶 is…");
        assert_eq!(one_line("a\nb", 3), "a b");
        assert_eq!((head("記憶", 4), tail("記憶", 4)), ("記", "憶"));
    }
}
