//! The journal's unified diffs as ACP's pairs of old and new text, one for each hunk.

use std::path::{Path, PathBuf};

use agent_client_protocol::v1::schema::{Diff, ToolCallContent};

const NO_FILE: &str = "/dev/null";

/// Passes over what has no hunk, such as a binary file or a change of mode.
pub fn hunks(unified: &str, locate: impl Fn(&str) -> PathBuf) -> Vec<ToolCallContent> {
    parse(unified, locate).0
}

/// None unless the hunks say all that `text` does. An approval must hide nothing.
pub fn exactly(text: &str, directory: &Path) -> Option<Vec<ToolCallContent>> {
    let (hunks, is_exact) = parse(text, |name| directory.join(name));
    (is_exact && !hunks.is_empty()).then_some(hunks)
}

fn parse(unified: &str, locate: impl Fn(&str) -> PathBuf) -> (Vec<ToolCallContent>, bool) {
    let (mut lines, mut hunks, mut is_exact) = (unified.split_inclusive('\n').peekable(), Vec::new(), true);
    let (mut before, mut after, mut awaits_hunk) = ("", "", false);
    while let Some(line) = lines.next() {
        let line = line.trim_end_matches('\n');
        if let Some(name) = line.strip_prefix("--- ") {
            is_exact &= !awaits_hunk;
            (before, awaits_hunk) = (name.strip_prefix("a/").unwrap_or(name), true);
        } else if let Some(name) = line.strip_prefix("+++ ") {
            after = name.strip_prefix("b/").unwrap_or(name);
        } else if let Some(mut left) = lengths(line).filter(|_| !after.is_empty()) {
            let mut texts = [String::new(), String::new()];
            while let Some(line) = lines.next_if(|line| left != [0, 0] && line.starts_with([' ', '-', '+'])) {
                let is_unterminated = lines.next_if(|line| line.starts_with('\\')).is_some();
                let text = if is_unterminated { line[1..].trim_end_matches('\n') } else { &line[1..] };
                for side in (0..2).filter(|side| !line.starts_with(['+', '-'][*side])) {
                    texts[side] += text;
                    left[side] = left[side].saturating_sub(1);
                }
            }
            let ([old, new], name) = (texts, if after == NO_FILE { before } else { after });
            hunks.push(Diff::new(locate(name), new).old_text((before != NO_FILE).then_some(old)).into());
            (is_exact, awaits_hunk) = (is_exact && left == [0, 0], false);
        } else {
            is_exact = false;
        }
    }
    (hunks, is_exact && !awaits_hunk)
}

/// How many old and new lines `@@ -1,3 +1 @@` announces.
fn lengths(header: &str) -> Option<[usize; 2]> {
    let (old, new) = header.strip_prefix("@@ -")?.strip_suffix(" @@")?.split_once(" +")?;
    let length = |range: &str| range.split_once(',').map_or(Some(1), |(_, length)| length.parse().ok());
    Some([length(old)?, length(new)?])
}

#[cfg(test)]
mod tests {
    use kioku_workspace::unified_diff;

    use super::*;

    #[test]
    fn a_diff_gives_back_the_texts_that_it_was_made_from() {
        let cases =
            [(Some("a\n-- b\nc"), Some("a\n++ b\n@@ -1 +1 @@\nc\n")), (None, Some("記憶")), (Some("a\r\nb\r\n"), None)];
        let unified = cases.map(|(old, new)| unified_diff(old.map(str::as_bytes), new.map(str::as_bytes), "a/f"));
        let expected = cases.map(|(old, new)| {
            ToolCallContent::from(Diff::new("/w/a/f", new.unwrap_or_default()).old_text(old.map(str::to_owned)))
        });
        assert_eq!(exactly(&unified.concat(), Path::new("/w")).unwrap(), expected);
    }

    #[test]
    fn what_hunks_cannot_say_is_not_exact() {
        let text = unified_diff(Some(b"a\n"), Some(b"b\n"), "f");
        for rest in [unified_diff(None, Some(b"\0\x01\0\0\0"), "g"), unified_diff(None, Some(b""), "g"), "rm x".into()]
        {
            assert_eq!(exactly(&(text.clone() + &rest), Path::new("/w")), None, "{rest}");
            assert_eq!(hunks(&(text.clone() + &rest), |name| name.into()).len(), 1);
        }
    }
}
