use super::*;

fn page(fixture: &Fixture, offset: Option<usize>, limit: Option<usize>, max_bytes: usize) -> String {
    match fixture.files.read("f", offset, limit, max_bytes).unwrap() {
        Read::Text { text, .. } => text,
        other => panic!("{other:?}"),
    }
}

#[test]
fn text_reads_alike_however_it_was_saved() {
    let fixture = Fixture::new();
    let big_endian = "\u{feff}café\nb\n".encode_utf16().flat_map(u16::to_be_bytes).collect();
    for bytes in [
        "café\nb".into(),
        "café\rb\r".into(),
        utf16("\u{feff}café\rb"),
        "\u{feff}café\r\nb\r\n".into(),
        b"caf\xe9\nb\n".into(),
        utf16("\u{feff}café\r\nb"),
        big_endian,
    ] {
        let expected = Read::Text { text: "1\tcafé\n2\tb\n".into(), digest: Digest::of(&bytes) };
        assert_eq!(fixture.put("f", &bytes).files.read("f", None, None, 4096).unwrap(), expected);
    }
    assert_eq!(fixture.files.read_text("f", 100).unwrap().0, "café\nb\n");
}

#[test]
fn pages_fit_their_budget_and_join_up() {
    let fixture = Fixture::new();
    fixture.put("f", (1..=500).map(|number| format!("line {number}\n")).collect::<String>());
    assert_eq!(page(&fixture, Some(2), Some(1), 4096), "2\tline 2\n[Lines 2-2 of 500. Read on with offset=3.]\n");
    let (mut offset, mut seen) = (Some(1), 0);
    while offset.is_some() {
        let text = page(&fixture, offset, None, 1000);
        assert!(text.len() <= 1000 && text.starts_with(&format!("{}\t", seen + 1)));
        seen += text.matches('\t').count();
        offset = text.split_once("offset=").map(|(_, rest)| rest.trim_end_matches(".]\n").parse().unwrap());
    }
    assert_eq!(seen, 500);
    assert!(fixture.files.read("f", Some(501), None, 1000).unwrap_err().message.contains("has 500 lines"));
    assert_eq!(page(fixture.put("f", ""), None, None, 1000), "[The file is empty.]");
}

#[test]
fn a_long_line_is_cut_and_says_how_to_see_more() {
    let fixture = Fixture::new();
    fixture.put("f", format!("{}\nnext\n", "記".repeat(100_000)));
    let text = page(&fixture, None, None, 16_384);
    assert!(text.len() < 2100 && text.ends_with("read this line with limit=1]\n2\tnext\n"));
    assert!((16_000..=16_384).contains(&page(&fixture, None, Some(1), 16_384).len()));
}

#[test]
fn what_is_not_text_is_named() {
    let fixture = Fixture::new();
    fixture.put("picture", b"\x89PNG\r\n\x1a\n\0").put("program", b"\x7fELF\0\0").put("dir/f", "").fifo("pipe");
    fs::File::create(fixture.path("huge")).unwrap().set_len(1 << 40).unwrap();
    let read = |name| fixture.files.read(name, None, None, 4096);
    assert!(matches!(read("picture"), Ok(Read::Image { media_type: "image/png", .. })));
    assert_eq!(read("program"), Ok(Read::Binary { size: 6 }));
    assert_eq!(read("huge"), Ok(Read::Huge { size: 1 << 40 }));
    assert_eq!(kind(fixture.files.read_bytes("program", 5)), ErrorKind::TooLarge);
    assert_eq!(kind(fixture.files.plan_remove("huge")), ErrorKind::TooLarge);
    for name in ["dir", "pipe", "", "a\0b"] {
        assert_eq!(kind(read(name)), ErrorKind::Invalid, "{name}");
        assert_eq!(kind(fixture.files.plan_write(name, b"")), ErrorKind::Invalid, "{name}");
    }
}

#[test]
fn a_missing_file_suggests_near_names() {
    let fixture = Fixture::new();
    fixture.put("src/parser.rs", "").link("loop", "loop");
    for name in ["src/Parsre.rs", "scr/parser.rs"] {
        assert_eq!(fixture.files.read_bytes(name, 1).unwrap_err().hint.unwrap(), "Similar names: src/parser.rs");
    }
    assert!(fixture.files.read_bytes("loop", 1).unwrap_err().message.contains("symbolic links"));
}

#[test]
fn hidden_paths_stay_hidden_however_they_are_named() {
    let fixture = Fixture::new();
    fixture.put("../private/store", "x").put("../home/.ssh/id", "x").link("door", "../private");
    for name in ["../private/store", "door/store", "missing/../door/store", "../home/.ssh/id"] {
        assert_eq!(kind(fixture.files.read_bytes(name, 9)), ErrorKind::Denied, "{name}");
        assert_eq!(kind(fixture.files.plan_write(name, b"")), ErrorKind::Denied, "{name}");
    }
}

#[test]
fn both_ways_of_opening_refuse_a_link_on_the_way() {
    let fixture = Fixture::new();
    fixture.put("dir/f", "").link("alias", "dir").link("dir/g", "f");
    for (name, opens) in [("dir/f", true), ("alias/f", false), ("dir/g", false)] {
        assert_eq!(sys::open_file(&fixture.path(name)).is_ok(), opens);
        assert_eq!(sys::open_by_parts(&fixture.path(name), rustix::fs::OFlags::RDONLY).is_ok(), opens);
    }
}

#[test]
fn protected_mode_refuses_links_and_databases() {
    let fixture = Fixture::in_mode(Mode::Protected);
    fixture.put("dir/plain", "x").put("twin", "x").put("app.db-wal", "x").put("data", "SQLite format 3\0x");
    fixture.link("link", "dir/plain").link("alias", "dir").put("../outside", "x");
    fs::hard_link(fixture.path("twin"), fixture.path("other")).unwrap();
    for name in ["link", "alias/plain", "twin", "app.db-wal", "data", "../outside"] {
        assert_eq!(kind(fixture.files.read_bytes(name, 99)), ErrorKind::Denied, "{name}");
        assert_eq!(kind(fixture.files.plan_write(name, b"")), ErrorKind::Denied, "{name}");
        assert_eq!(kind(fixture.files.plan_remove(name)), ErrorKind::Denied, "{name}");
        assert_eq!(kind(fixture.files.open_file(name)), ErrorKind::Denied, "{name}");
    }
    assert_eq!(std::io::read_to_string(fixture.files.open_file("dir/plain").unwrap()).unwrap(), "x");
    let found = fixture.files.search(&Query { pattern: Some("x".into()), ..Query::default() }).unwrap();
    assert_eq!(found.render(999), "dir/plain\n1:x\n");
}

#[test]
fn the_root_is_the_nearest_repository_or_worktree() {
    let fixture = Fixture::new();
    fixture.put("repo/.git/HEAD", "").put("repo/a/.git/junk", "").put("repo/tree/.git", "gitdir: ../.git\n");
    fixture.put("repo/tree/b/f", "");
    assert_eq!(find_root(&fixture.path("repo/a")), fixture.path("repo"));
    assert_eq!(find_root(&fixture.path("repo/tree/b")), fixture.path("repo/tree"));
    assert_eq!(find_root(&fixture.root), fixture.root);
}

#[test]
fn a_tilde_is_the_callers_home_and_not_that_of_the_process() {
    let fixture = Fixture::new();
    assert_eq!(fixture.files.resolve("~/notes.md").unwrap(), fixture.top.join("home/notes.md"));
    assert_eq!(fixture.files.resolve("~notes.md").unwrap(), fixture.path("~notes.md"));
}
