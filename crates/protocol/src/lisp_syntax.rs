//! As much of Lisp's syntax as kioku needs outside a worker. The worker's reader has the last word.

/// The parentheses of some code, and whether more must follow.
#[derive(Default)]
pub struct Shape {
    /// The byte offsets of each opening parenthesis and of the one that closes it.
    pub pairs: Vec<(usize, usize)>,
    /// False after a stray `)`, which no further typing can mend.
    pub unfinished: bool,
    /// Outside strings and comments, where only a backquote allows one.
    has_comma: bool,
}

pub fn shape(code: &str) -> Shape {
    let (bytes, mut at) = (code.as_bytes(), 0);
    let (mut shape, mut open, mut after_quote) = (Shape::default(), Vec::new(), false);
    while let Some(&byte) = bytes.get(at) {
        let rest = &bytes[at..];
        let is_comment = byte == b';' || rest.starts_with(b"#|");
        let length = match byte {
            b';' => Some(rest.iter().position(|byte| *byte == b'\n').unwrap_or(rest.len())),
            b'#' if is_comment => block_comment_length(rest),
            b'"' | b'|' => quoted_length(rest),
            // This also covers a character such as #\( .
            b'\\' => (rest.len() > 1).then_some(2),
            _ => Some(1),
        };
        match (length, byte) {
            (None, _) => return Shape { unfinished: true, ..shape },
            (_, b',') => shape.has_comma = true,
            (_, b'(') => open.push(at),
            (_, b')') => match open.pop() {
                Some(start) => shape.pairs.push((start, at)),
                None => return shape,
            },
            _ => {}
        }
        if !is_comment && !byte.is_ascii_whitespace() {
            after_quote = matches!(byte, b'\'' | b'`');
        }
        at += length.unwrap_or(1);
    }
    Shape { unfinished: after_quote || !open.is_empty(), ..shape }
}

/// Whether `text` is one or more whole lists and nothing else, as prose that opens with a parenthesis seldom is.
pub fn is_whole_forms(text: &str) -> bool {
    let Shape { pairs, unfinished, has_comma } = shape(text);
    if unfinished || !text.starts_with('(') || (has_comma && !text.contains('`')) {
        return false;
    }
    let closers: std::collections::HashMap<_, _> = pairs.into_iter().collect();
    let mut rest = text;
    while !rest.is_empty() {
        rest = match closers.get(&(text.len() - rest.len())) {
            Some(closer) => text[closer + 1..].trim_start(),
            None if rest.starts_with(';') => rest.split_once('\n').map_or("", |(_, next)| next.trim_start()),
            None => return false,
        };
    }
    true
}

/// Where the name that ends `code` starts.
pub fn name_start(code: &str) -> usize {
    code.trim_end_matches(|c: char| !c.is_whitespace() && !"()'`,@\";".contains(c)).len()
}

/// `text` as a string that the reader gives back unchanged.
pub fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

/// Of a string or a `|symbol|`, with both its marks. None if it does not end.
pub fn quoted_length(text: &[u8]) -> Option<usize> {
    let mut at = 1;
    while *text.get(at)? != text[0] {
        at += if text[at] == b'\\' { 2 } else { 1 };
    }
    Some(at + 1)
}

/// Of a `#| … |#`, in which others may nest. None if it does not end.
pub fn block_comment_length(text: &[u8]) -> Option<usize> {
    let (mut at, mut depth) = (2, 1);
    while depth > 0 {
        (at, depth) = match text.get(at..at + 2)? {
            b"#|" => (at + 2, depth + 1),
            b"|#" => (at + 2, depth - 1),
            _ => (at + 1, depth),
        };
    }
    Some(at)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parentheses_in_strings_comments_and_characters_do_not_count() {
        let finished = [
            "",
            "(a (b))",
            r#"(a "(\"(" #\( #\" #\; #\| #\\)"#,
            "(a ; (\n)",
            "#| ( #| \" |# ( |# a",
            "'|(|",
            r"#\'",
            "(a))(",
            r"(記 #\憶)",
            "a ; it's (",
        ];
        for code in finished {
            assert!(!shape(code).unfinished, "{code}");
        }
        for code in ["(a", r"(a #\)", "(a ; )", "\"a", r#""a\""#, "#| #| |#", "|a", "'", "#' ; f", r"#\", "(a \")\""] {
            assert!(shape(code).unfinished, "{code}");
        }
    }

    #[test]
    fn prose_in_parentheses_is_not_whole_forms() {
        for code in ["(+ 1 2)", "(a)\n (b \"x, y)\") ; why\n", "(list `(,a))"] {
            assert!(is_whole_forms(code), "{code}");
        }
        for prose in ["", " (a)", "(a", "(a))", "(a) first (b) second", "(well, maybe)", "(sorry).", "(記)憶"] {
            assert!(!is_whole_forms(prose), "{prose}");
        }
    }

    #[test]
    fn pairs_are_byte_offsets() {
        assert_eq!(shape("(é \")\" (b))").pairs, [(8, 10), (0, 11)]);
    }

    #[test]
    fn a_name_keeps_its_package() {
        for (code, name) in [("(tools:ex", "tools:ex"), ("(f #'1+", "1+"), ("(f ", ""), ("記 *憶", "*憶")] {
            assert_eq!(&code[name_start(code)..], name);
        }
    }
}
