use super::*;

fn pattern(text: &str) -> Query {
    Query { pattern: Some(text.into()), ..Query::default() }
}

fn shown(fixture: &Fixture, query: Query) -> String {
    fixture.files.search(&query).unwrap().render(16_384)
}

#[test]
fn hidden_files_are_searched_but_not_ignored_or_private_ones() {
    let fixture = Fixture::new();
    for name in [".hidden", "a/kept", "a/x.log", "build/out", ".git/config", "inner-home/store", "../home/far"] {
        fixture.put(name, "needle\n");
    }
    fixture
        .put(".gitignore", "\u{feff}build/\r\n*.log\r\n")
        .put("binary", "\0needle")
        .fifo("pipe")
        .link("out", "../home");
    assert_eq!(shown(&fixture, pattern("needle")), ".hidden\n1:needle\n\na/kept\n1:needle\n");
    assert_eq!(shown(&fixture, Query { glob: Some("*.log".into()), ..Query::default() }).find("x.log"), None);
    assert_eq!(shown(&fixture, Query { path: Some("build".into()), ..pattern("needle") }), "build/out\n1:needle\n");
    assert_eq!(kind(fixture.files.search(&Query { path: Some("pipe".into()), ..pattern("x") })), ErrorKind::Invalid);
}

#[test]
fn globs_match_names_or_paths() {
    let fixture = Fixture::new();
    fixture.put("a.rs", "").put("src/b.rs", "").put("src/deep/c.rs", "").put("src/d.md", "");
    let list = |glob: &str, path: &str| {
        shown(&fixture, Query { glob: Some(glob.into()), path: Some(path.into()), ..Query::default() })
    };
    assert_eq!(list("*.rs", "."), "a.rs\nsrc/b.rs\nsrc/deep/c.rs\n");
    assert_eq!(list("src/*.{rs,md}", "."), "src/b.rs\nsrc/d.md\n");
    assert_eq!(list("src/*.rs", "src"), "src/b.rs\n");
    assert_eq!(list("deep/", "."), "src/deep/c.rs\n");
    assert_eq!(list("!*.rs", "src"), "src/d.md\n");
    assert_eq!(list("*.rs", "a.rs"), "a.rs\n");
}

#[test]
fn lines_come_with_context_from_any_encoding() {
    let fixture = Fixture::new();
    fixture.put("crlf", "a\r\nEnd\r\nb\r\nc\r\n").put("latin", b"caf\xe9 end\n").put("wide", utf16("\u{feff}end\r\n"));
    assert_eq!(
        shown(&fixture, Query { context: 1, ignore_case: true, ..pattern("end$") }),
        "crlf\n1-a\n2:End\n3-b\n\nlatin\n1:café end\n\nwide\n1:end\n"
    );
}

#[test]
fn a_long_line_is_cut_around_its_match() {
    let fixture = Fixture::new();
    fixture.put("min.js", format!("{0}needle{0}", "記".repeat(200_000)));
    let text = shown(&fixture, pattern("needle"));
    assert!(text.len() < 600 && text.contains("記needle記") && !text.contains('\u{fffd}'), "{text}");
}

#[test]
fn a_limit_keeps_the_first_hits_in_path_order() {
    let fixture = Fixture::new();
    for number in 0..200 {
        fixture.put(&format!("d{}/f{number:03}", number / 20), "x\nx\n");
    }
    let found = fixture.files.search(&Query { limit: 3, ..pattern("x") }).unwrap();
    assert!(found.render(999).starts_with("d0/f000\n1:x\n2:x\n\nd0/f001\n1:x\n[There is more."));
    for (limit, truncated) in [(399, true), (400, false)] {
        let found = fixture.files.search(&Query { limit, ..pattern("x") }).unwrap();
        assert_eq!(found.truncated, truncated);
        assert!(found.render(500).len() <= 500 && found.render(500).contains("There is more"));
    }
    let files = fixture.files.search(&Query { limit: 2, ..Query::default() }).unwrap();
    assert_eq!((files.hits, files.truncated), (Hits::Files(vec!["d0/f000".into(), "d0/f001".into()]), true));
}

#[test]
fn bad_queries_say_what_is_wrong() {
    let search = |query| Fixture::new().files.search(&query).unwrap_err().message;
    assert!(search(pattern("f(")).contains("unclosed group"));
    assert!(search(Query { glob: Some("[".into()), ..Query::default() }).contains("not a glob"));
    assert_eq!(search(Query { path: Some("gone".into()), ..Query::default() }), "gone does not exist");
}

#[test]
fn lines_that_end_in_cr_are_numbered_as_read_numbers_them() {
    let fixture = Fixture::new();
    fixture.put("mac", "one\rtwo\rthree\rtwo\r");
    assert_eq!(shown(&fixture, pattern("^two$")), "mac\n2:two\n4:two\n");
}
