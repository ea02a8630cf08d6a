use super::*;
use crate::edit::{overwrite, replace};

#[track_caller]
fn check(before: impl AsRef<[u8]>, old: &str, new: &str, after: impl AsRef<[u8]>) {
    let edited = replace(before.as_ref(), old, new, false, "f").unwrap();
    assert_eq!(edited.bytes.escape_ascii().to_string(), after.as_ref().escape_ascii().to_string());
}

#[track_caller]
fn check_write(before: impl AsRef<[u8]>, content: &str, after: impl AsRef<[u8]>) {
    let written = overwrite(before.as_ref(), content.as_bytes());
    assert_eq!(written.bytes.escape_ascii().to_string(), after.as_ref().escape_ascii().to_string());
}

fn refusal(before: impl AsRef<[u8]>, old: &str, new: &str) -> Error {
    replace(before.as_ref(), old, new, false, "f").err().unwrap()
}

#[test]
fn new_lines_take_the_ending_of_their_neighbours() {
    check("a\r\nb\r\nc\r\n", "a\nb\n", "a\nx\ny\n", "a\r\nx\r\ny\r\nc\r\n");
    check("a\nb\r\nc\nd\n", "a\nb\nc", "A\nb\nC\nC", "A\nb\r\nC\nC\nd\n");
    check("a\nb\r\nc\n", "b", "b\nx", "a\nb\r\nx\r\nc\n");
    check("a\r\nb", "b", "b\nc", "a\r\nb\r\nc");
    check("a\r\nb\r\n", "\nb", "", "a\r\n");
    check("a\nb\n", "a\r\nb", "x\r\ny", "x\ny\n");
}

#[test]
fn a_lone_cr_ends_a_line_only_in_a_file_without_lf() {
    check("a\rb\rc\r", "a\nb\n", "a\nx\ny\n", "a\rx\ry\rc\r");
    check("a\rb\r", "a\rb", "a\rx\ny", "a\rx\ry\r");
    check("1%\r2%\nb\n", "2%", "2%\nx", "1%\r2%\nx\nb\n");
    check_write("a\rb\r", "a\nx\n", "a\rx\r");
    check_write("a\rb\r", "a\r\n", "a\r\n");
    assert_eq!(replace(b"a\rb\r", "\r", "\n", true, "f").unwrap().bytes, b"a\nb\n");
}

#[test]
fn endings_change_when_that_is_the_whole_edit() {
    assert_eq!(replace(b"a\r\nb\r\n", "\r\n", "\n", true, "f").unwrap().bytes, b"a\nb\n");
}

#[test]
fn other_encodings_keep_their_bytes() {
    check(b"word\ncaf\xe9", "word", "w\u{f6}rd", b"w\xf6rd\ncaf\xe9");
    check(b"caf\xe9 \x81 one", "one", "two", b"caf\xe9 \x81 two");
    check(b"\xe8\xa8\x98 \xff one", "one", "\u{e9}", b"\xe8\xa8\x98 \xff \xc3\xa9");
    check(utf16("\u{feff}🦀 one\r\n記\r\n"), "one\n", "1\n2\n", utf16("\u{feff}🦀 1\r\n2\r\n記\r\n"));
    check(b"\xfe\xff\xd8\x00\0a\0b", "b", "c", b"\xfe\xff\xd8\x00\0a\0c");
    check(utf16("no mark\n"), "no", "a", utf16("a mark\n"));
    assert!(refusal(b"one caf\xe9", "one", "記").message.contains("cannot hold"));
    assert!(refusal(b"one\0\x01\x02", "one", "two").message.contains("binary"));
}

#[test]
fn a_mark_is_neither_lost_doubled_nor_gained() {
    check("\u{feff}a\n", "a", "b", "\u{feff}b\n");
    check("\u{feff}a\n", "\u{feff}a", "\u{feff}b", "\u{feff}b\n");
    check("a\n", "a", "\u{feff}b", "b\n");
}

#[test]
fn a_loose_match_changes_only_the_lines_that_differ() {
    let before = "“far”  \nsay(‘hi’) \t\nold\n— end \n";
    check(before, "say('hi')\nold\n", "say('hi')\nnew\n", "“far”  \nsay(‘hi’) \t\nnew\n— end \n");
    check("x = “a”; y", "\"a\"", "b", "x = b; y");
    check("'a' ‘a’", "'a'", "b", "b ‘a’");
}

#[test]
fn several_matches_are_listed_or_all_replaced() {
    let error = refusal("x = 1\ny\nx = 2\n", "x =", "z =");
    assert_eq!(error.message, "old_text matches 2 places in f, so nothing was changed:\n1\tx = 1\n3\tx = 2");
    assert_eq!(refusal("aaa", "aa", "b").kind, ErrorKind::Ambiguous);
    let edited = replace(b"x\r\nx\n", "x", "y\nz", true, "f").unwrap();
    assert_eq!((edited.bytes, edited.note.unwrap()), (b"y\r\nz\r\ny\nz\n".to_vec(), "Replaced 2 matches.".into()));
}

#[test]
fn no_match_shows_the_nearest_text() {
    let error = refusal("use a;\n\nfn total() {\n\treturn sum + 1;\n}\n", "fn total() {\n    return sum + 2;", "");
    assert_eq!(error.kind, ErrorKind::NoMatch);
    assert!(error.message.ends_with("nearest text is:\n3\tfn total() {\n4\t\treturn sum + 1;"), "{error}");

    let text = "def test_strip_one():\n  sql = 'select *, more from a table'\ndef test_strange():\n  sql = ''\n";
    let error = refusal(text, "def test_strip_one():\nsql = ", "");
    assert!(error.message.contains("nearest text is:\n1\t"), "{error}");
}

#[test]
fn empty_old_text_fills_only_an_empty_file() {
    check("", "", "a\n", "a\n");
    assert_eq!(refusal("a", "", "b").kind, ErrorKind::Invalid);
    assert_eq!(refusal("a", "a", "a").kind, ErrorKind::Invalid);
}

#[test]
fn a_whole_file_write_follows_the_old_format() {
    check_write("\u{feff}a\r\nb\r\n", "a\nc\nd\n", "\u{feff}a\r\nc\r\nd\r\n");
    check_write("a\nb\r\nc\n", "a\nb\nx\n", "a\nb\r\nx\n");
    check_write(utf16("\u{feff}a\r\n"), "記\n", utf16("\u{feff}記\r\n"));
    check_write(b"caf\xe9\n", "caf\u{e9}s\n", b"caf\xe9s\n");
    check_write(b"caf\xe9\n", "記\n", "記\n");
    check_write(b"\xc3\xa9\xff\nb\n", "\u{e9}\u{fffd}\nc\n", b"\xc3\xa9\xff\nc\n");
    check_write("a\n", "a\r\n", "a\r\n");
    check_write("a\r\n", "", "");
    check_write(b"\0\x01\r\n", "a\n", "a\n");
}

#[test]
fn random_edits_equal_a_plain_replacement_and_keep_all_other_bytes() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut piece = || -> String {
        (0..rng.usize(..8)).map(|_| rng.choice(["a", "b", "記", " ", "\n", "\r\n", "🦀"]).unwrap()).collect()
    };
    let plain = |text: &str| text.replace("\r\n", "\n");
    for round in 0..2000 {
        let (head, old, new, tail) = (piece(), format!("{}#{}", piece(), piece()), piece(), piece());
        let encode = |text: &str| if round % 2 == 0 { text.as_bytes().to_vec() } else { utf16(text) };
        let head = format!("\u{feff}{head}");
        let before = encode(&format!("{head}{old}{tail}"));
        let after = replace(&before, &plain(&old), &plain(&new), false, "f").unwrap().bytes;
        assert!(after.starts_with(&encode(&head)) && after.ends_with(&encode(&tail)), "round {round}");
        assert_eq!(plain(&text::decode(&after)), plain(&format!("{}{new}{tail}", &head[3..])), "round {round}");
    }
}
