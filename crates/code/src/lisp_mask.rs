//! The Common Lisp grammar reads each string as a format control and each `loop` by rules of its own, and so refuses
//! much valid code. It is given only the shape of the text: every atom as a run of `x`, and no comments.

use kioku_protocol::lisp_syntax::{block_comment_length, quoted_length};

pub fn apply(source: &mut [u8]) {
    let mut at = 0;
    while at < source.len() {
        let rest = &mut source[at..];
        at += match *rest {
            [b';', ..] => fill(rest, memchr::memchr(b'\n', rest).unwrap_or(rest.len()), b' '),
            [b'#', b'|', ..] => match block_comment_length(rest) {
                Some(length) => fill(rest, length, b' '),
                None => unclosed(rest),
            },
            [mark @ (b'"' | b'|'), ..] => match quoted_length(rest) {
                Some(length) if mark == b'"' => fill(&mut rest[1..], length - 2, b'x') + 2,
                Some(length) => fill(rest, length, b'x'),
                None => unclosed(rest),
            },
            [b'\\', _, ..] => fill(rest, 2, b'x'),
            [b'#', b'\'', ..] => fill(rest, 2, b' '),
            // A vector is data, as a quoted list is.
            [b'#', b'(', ..] => fill(rest, 1, b'\''),
            [b',', b'@' | b'.', ..] => fill(&mut rest[1..], 1, b' ') + 1,
            [b'(' | b')' | b'\'' | b'`' | b',' | b'\n', ..] => 1,
            [byte, ..] if byte.is_ascii_whitespace() => fill(rest, 1, b' '),
            _ => fill(rest, 1, b'x'),
        };
    }
}

fn fill(bytes: &mut [u8], length: usize, with: u8) -> usize {
    bytes[..length].fill(with);
    length
}

/// Leaves a byte that the grammar refuses where a string or a comment opens and never closes.
fn unclosed(rest: &mut [u8]) -> usize {
    rest.fill(b' ');
    rest[0] = b']';
    rest.len()
}
