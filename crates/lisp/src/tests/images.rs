use std::fs;
use std::os::unix::fs::FileExt;

use super::*;

impl Fixture {
    fn with_own_cache() -> Self {
        let mut lisp = Self::new();
        lisp.pool = new_pool(lisp.dir.path(), lisp.dir.path().join("cache"), BackendChoice::Auto);
        lisp.settings.library_dirs = vec![lisp.dir.path().join("libraries")];
        lisp
    }

    fn cores(&self) -> Vec<PathBuf> {
        let entries = self.dir.path().join("cache/images").read_dir().unwrap();
        entries.map(|entry| entry.unwrap().path().join("kioku.core")).filter(|core| core.exists()).collect()
    }
}

#[tokio::test]
async fn the_sources_compile_without_warnings_and_the_libraries_load() {
    let lisp = Fixture::new();
    let check = lisp.pool.check(&lisp.settings).await.unwrap();
    assert_eq!((check.notices, check.libraries), (vec![], vec!["cl-ppcre".to_owned(), "alexandria".into()]));
    assert_eq!(lisp.value("(alexandria:lastcar (ppcre:split \",\" \"a,b\"))").await, "b");
}

#[tokio::test]
async fn first_uses_share_one_build_and_a_damaged_core_is_rebuilt() {
    let lisp = Fixture::with_own_cache();
    let inode = "(sb-posix:stat-ino (sb-posix:stat sb-ext:*core-pathname*))";
    let first = futures_util::future::join_all(["a", "b", "c"].map(|key| lisp.eval_as(key, inode))).await;
    let [core] = &lisp.cores()[..] else { panic!("{:?}", lisp.cores()) };
    for outcome in first.into_iter().map(Result::unwrap) {
        assert_eq!(
            (outcome.value, outcome.notices),
            (json!(std::os::unix::fs::MetadataExt::ino(&core.metadata().unwrap())), vec![])
        );
    }
    for key in ["a", "b", "c"] {
        lisp.pool.release(key).await.unwrap();
    }

    fs::File::options().write(true).open(core).unwrap().write_all_at(b"damage", 20_000_000).unwrap();
    let outcome = lisp.eval("(find-package :cl-ppcre)").await;
    assert_eq!((outcome.value, lisp.cores().len()), (json!("NIL"), 2));
    assert_has(outcome.notices, "was damaged and has been rebuilt");
    // With no cl-ppcre a pattern goes to the host, and this one has no engine.
    assert_has(lisp.failure("(regex-match \"a\" \"a\")").await.message, "no such operation");
}

#[tokio::test]
async fn a_failed_build_publishes_nothing() {
    let lisp = Fixture::with_own_cache();
    let library = lisp.dir.path().join("libraries/alexandria");
    fs::create_dir_all(&library).unwrap();
    fs::write(library.join("alexandria.asd"), "(error \"a broken library\")").unwrap();
    let error = lisp.eval_as(ME, "1").await.unwrap_err();
    assert_has(error.message, "a broken library");
    assert_eq!((lisp.cores(), *lisp.pool.live_count().borrow()), (vec![], 0));
}

#[tokio::test]
async fn a_missing_or_wrong_sbcl_says_what_to_install() {
    let mut lisp = Fixture::with_own_cache();
    for (program, text) in
        [("no-such-sbcl", "was not found"), ("true", "did not answer as SBCL"), ("false", "did not run")]
    {
        lisp.settings.sbcl = program.into();
        let error = lisp.eval_as(ME, "1").await.unwrap_err();
        assert_eq!(error.code, Code::LispUnavailable);
        assert_has(error.message, text);
        assert_has(error.hint, "apt install sbcl");
    }
}
