use std::os::unix::fs::PermissionsExt;

use super::*;
use crate::{Approval, Backend, Route, trust, untrust};

const EXAMPLE: &str = r#"# mine
model = "local/org/coder"
mode = "protected"

[providers.local]
base_url = "http://127.0.0.1:1/v1"

[lisp]
route = "only"

[sandbox]
read = ["~/notes", "/opt"]
backend = "landlock"
"#;

#[test]
fn the_xdg_folders_are_used_without_kioku_home() {
    let variables = [("HOME", "/h"), ("XDG_DATA_HOME", "/d"), ("XDG_CACHE_HOME", "relative"), ("KIOKU_HOME", "")];
    let home = Home::locate(&env(&variables)).unwrap();
    assert_eq!(home.config_file(), Path::new("/h/.config/kioku/config.toml"));
    assert_eq!(home.run_dir, Path::new("/d/kioku/run"));
    assert_eq!(home.private_dirs(), ["/d/kioku", "/h/.cache/kioku", "/h/.config/kioku"].map(PathBuf::from));
    assert_says(&Home::locate(&Env::new()).unwrap_err(), &["KIOKU_HOME"]);
}

#[test]
fn kioku_home_holds_everything_but_a_moved_cache() {
    let home = Home::locate(&env(&[("KIOKU_HOME", "here/")])).unwrap();
    assert_eq!(home.private_dirs(), [std::env::current_dir().unwrap().join("here")]);
    let home = Home::locate(&env(&[("KIOKU_HOME", "/k"), ("KIOKU_CACHE_DIR", "/c")])).unwrap();
    assert_eq!(home.private_dirs(), ["/c", "/k"].map(PathBuf::from));
}

#[test]
fn created_folders_are_private() {
    let fixture = Fixture::new();
    let home = &fixture.home;
    home.create().unwrap();
    fs::set_permissions(&home.data_dir, fs::Permissions::from_mode(0o755)).unwrap();
    home.create().unwrap();
    for dir in [&home.config_dir, &home.data_dir, &home.cache_dir, &home.run_dir] {
        assert_eq!(dir.metadata().unwrap().permissions().mode() & 0o777, 0o700, "{dir:?}");
    }
}

#[test]
fn a_file_sets_what_it_names_and_leaves_the_defaults() {
    assert_eq!(Fixture::new().load().unwrap(), Config::default());
    let fixture = Fixture::with_config(EXAMPLE);
    let config = fixture.load().unwrap();
    assert_eq!((config.mode, config.approval), (Mode::Protected, Approval::Ask));
    assert_eq!((config.lisp.route, config.lisp.max_workers), (Route::Only, 32));
    assert_eq!(config.sandbox.read, [fixture.root.join("notes"), "/opt".into()]);
    assert_eq!(config.sandbox.backend, Backend::Landlock);
}

#[test]
fn files_saved_on_windows_read_like_a_clean_one() {
    let fixture = Fixture::with_config(EXAMPLE);
    let clean = fixture.load().unwrap();
    let windows = format!("\u{feff}{}", EXAMPLE.replace('\n', "\r\n"));
    for bytes in [windows.clone().into_bytes(), windows.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        fixture.write("kioku/config.toml", bytes);
        assert_eq!(fixture.load().unwrap(), clean);
    }
}

#[test]
fn a_mistake_is_reported_with_its_line_and_a_way_on() {
    let cases: &[(&str, &[&str])] = &[
        ("\nmdoel = 'a/b'", &["config.toml:2: unknown key `mdoel`", "Did you mean `model`?"]),
        ("modle = 'a/b'", &["Did you mean `model`?"]),
        ("\u{feff}\r\n[lisp]\r\nmax-workers = 1", &[":3: unknown key `lisp.max-workers`", "`max_workers`?"]),
        ("[sandbx]", &[":1:", "`sandbox`?"]),
        ("[memory]\nreveiw = true", &[":2:", "`review`?"]),
        ("[providers.openai]\n\nbaseurl = ''", &[":3:", "`base_url`?"]),
        ("[lisp]\nmodel = 'a/b'", &[":2:", "above the first [table]"]),
        ("\nmode = 'Protectd'", &[":2: `mode` cannot be \"Protectd\"", "`protected`?"]),
        ("mode = 3", &[":1: `mode`", "a word in quotes"]),
        ("[lisp]\nmax_workers = 0", &[":2: `lisp.max_workers`", "from 1 to"]),
        ("[lisp]\nheap_mb = 65537", &[":2: `lisp.heap_mb`", "from 128 to 65536"]),
        ("[lisp]\nmax_workers = '8'", &[":2:", "a whole number"]),
        ("[server]\nidle_exit_s = 9223372036854775807", &[":2:", "to 4294967295"]),
        ("[sandbox]\nwrite = ['../x']", &[":2:", "must start with / or ~/"]),
        ("[providers.x]\nbase_url = 'localhost:80'", &[":2:", "http://"]),
        ("[providers.openai]\nheaders = { a = \"b\\nc: d\" }", &[":2:", "control character"]),
        ("\n[providers.olama]\nvision = true", &[":2:", "no `base_url`", "`ollama`?"]),
        ("\n\nmodel = 'antropic/x'", &[":3: unknown provider", "`anthropic`?"]),
        ("model = 'gpt'", &[":1:", "PROVIDER/MODEL"]),
        ("\nmodel = a/b", &[":2:", "quotes"]),
        ("\nmode\u{a0}= 'protected'", &[":2:", "U+00A0"]),
        ("notices = []", &["unknown key"]),
    ];
    for (text, parts) in cases {
        assert_says(&load(text).unwrap_err(), parts);
    }
    assert_says(&load(b"\n# caf\xe9").unwrap_err(), &[":2:", "UTF-8"]);
    assert_says(&load("#".repeat(2 << 20)).unwrap_err(), &["larger than 1 MiB"]);
}

#[test]
fn a_pasted_key_is_never_repeated() {
    for line in ["api_key_env = 'sk-secret'", "api_key = 'sk-secret'", "api_key_env = sk-secret"] {
        let error = load(format!("[providers.openai]\n{line}")).unwrap_err();
        assert_says(&error, &[":2:"]);
        assert!(!error.to_string().contains("secret"), "{error}");
    }
}

#[test]
fn a_repositorys_file_applies_only_as_it_was_trusted() {
    let fixture = Fixture::with_config(EXAMPLE);
    fixture.write("repo/.kioku/config.toml", "[lisp]\nmax_workers = 2\n[providers.local]\nvision = false");
    let ignored_because = |why: &str| {
        let config = fixture.load().unwrap();
        assert_eq!(config.lisp.max_workers, 32);
        assert!(config.notices[0].contains(why), "{:?}", config.notices);
    };
    ignored_because("is not trusted");

    trust(&fixture.home, &fixture.repo()).unwrap();
    let config = fixture.load().unwrap();
    assert_eq!((config.lisp.max_workers, config.lisp.route, config.notices.len()), (2, Route::Only, 0));
    assert!(!config.resolve_model("local/a", &Env::new()).unwrap().vision);

    fixture.write("repo/.kioku/config.toml", "[lisp]\nmax_workers = 3");
    ignored_because("has changed");
    assert!(untrust(&fixture.home, &fixture.repo()).unwrap());
    assert!(!untrust(&fixture.home, &fixture.repo()).unwrap());
    ignored_because("is not trusted");
}

#[test]
fn trust_does_not_follow_the_same_text_to_another_repository() {
    let fixture = Fixture::new();
    fixture.write("other/.kioku/config.toml", "mode = 'unconfined'");
    fixture.write("repo/.kioku/config.toml", "mode = 'unconfined'");
    trust(&fixture.home, &fixture.root.join("other")).unwrap();
    assert_eq!(fixture.load().unwrap().mode, Mode::Development);
}

#[test]
fn a_broken_repository_file_stops_nothing_and_cannot_be_trusted() {
    let fixture = Fixture::new();
    assert_says(&trust(&fixture.home, &fixture.repo()).unwrap_err(), &["there is no"]);
    fixture.write("repo/.kioku/config.toml", "\nmod = 1");
    assert_says(&trust(&fixture.home, &fixture.repo()).unwrap_err(), &[".kioku/config.toml:2:"]);
    assert_eq!(fixture.load().unwrap().notices.len(), 1);
}
