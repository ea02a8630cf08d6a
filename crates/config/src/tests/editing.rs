use std::os::unix::fs::{PermissionsExt, symlink};

use super::*;
use crate::set;

fn saved(fixture: &Fixture) -> String {
    fs::read_to_string(fixture.home.config_file()).unwrap()
}

#[test]
fn setting_a_key_keeps_comments_and_line_endings() {
    let fixture =
        Fixture::with_config("# top\r\nmode = 'protected' # why\r\n\r\n[lisp]\r\n# few\r\nmax_workers = 2\r\n");
    set(&fixture.home, "mode", "unconfined").unwrap();
    set(&fixture.home, "lisp.max_workers", "4").unwrap();
    assert_eq!(saved(&fixture), "# top\r\nmode = \"unconfined\" # why\r\n\r\n[lisp]\r\n# few\r\nmax_workers = 4\r\n");

    let fixture = Fixture::with_config("# only a comment");
    set(&fixture.home, "lisp.sbcl", "2").unwrap();
    assert_eq!(saved(&fixture), "# only a comment\n[lisp]\nsbcl = \"2\"\n");
}

#[test]
fn a_key_inside_an_inline_table_is_set() {
    let fixture = Fixture::with_config("[providers]\nopenai = { vision = false }\n");
    set(&fixture.home, "providers.openai.body.seed", "7").unwrap();
    assert_eq!(fixture.load().unwrap().providers["openai"].body["seed"], 7);
}

#[test]
fn an_invalid_change_saves_nothing() {
    let fixture = Fixture::with_config("mode = 'protected'\n");
    for (key, value, part) in [("lisp.rout", "off", "`route`?"), ("mode", "x", "cannot be"), ("mode.a", "1", "table")] {
        assert_says(&set(&fixture.home, key, value).unwrap_err(), &["nothing was saved", part]);
    }
    assert_eq!(saved(&fixture), "mode = 'protected'\n");
}

#[test]
fn a_linked_file_stays_linked() {
    let fixture = Fixture::new();
    fixture.home.create().unwrap();
    fixture.write("dotfiles/kioku.toml", "");
    symlink("../dotfiles/kioku.toml", fixture.home.config_file()).unwrap();
    set(&fixture.home, "model", "ollama/a").unwrap();
    assert_eq!(fs::read_to_string(fixture.root.join("dotfiles/kioku.toml")).unwrap(), "model = \"ollama/a\"\n");
}

#[test]
fn concurrent_writers_lose_no_key() {
    let fixture = Fixture::new();
    let home = &fixture.home;
    std::thread::scope(|scope| {
        for n in 0..8 {
            scope.spawn(move || set(home, &format!("providers.p{n}.base_url"), "http://a").unwrap());
        }
    });
    assert_eq!(fixture.load().unwrap().providers.len(), 8);
    assert_eq!(home.config_file().metadata().unwrap().permissions().mode() & 0o777, 0o600);
}
