use std::time::Duration;

use super::*;

const CRASH: &str = "(sb-ext:exit :code 3 :abort t)";

#[tokio::test]
async fn nothing_runs_or_is_written_before_first_use() {
    let lisp = Fixture::new();
    drop(lisp.pool.hold(ME));
    lisp.pool.release(ME).await.unwrap();
    assert_eq!((lisp.pool.status(), lisp.pool.definitions(ME), *lisp.pool.live_count().borrow()), (vec![], vec![], 0));
    assert_eq!(lisp.dir.path().read_dir().unwrap().count(), 0);
}

#[tokio::test]
async fn a_worker_is_confined_under_each_back_end() {
    for backend in [BackendChoice::Bubblewrap, BackendChoice::Landlock] {
        let mut lisp = Fixture::new();
        lisp.pool = new_pool(lisp.dir.path(), shared_cache(), backend);
        let secret = lisp.dir.path().join("secret");
        std::fs::write(&secret, "key").unwrap();
        lisp.eval_as("other", "(open \"theirs\" :direction :output)").await.unwrap();
        for path in [secret, lisp.pool.scratch_dir("other").join("theirs")] {
            assert!(path.exists());
            assert_has(lisp.failure(&format!("(open {path:?})")).await.message, "only the scratch folder");
        }
        let names = lisp.value(
            "(sort (map 'vector (lambda (it) (subseq it 0 (position #\\= it))) (sb-ext:posix-environ)) #'string<)",
        );
        assert_eq!(names.await, json!(["HOME", "LC_ALL", "PATH", "SBCL_HOME", "TMPDIR"]));
    }
}

#[tokio::test]
async fn a_worker_that_can_open_a_hidden_path_is_never_used() {
    let mut lisp = Fixture::new();
    let core = lisp.pool.check(&lisp.settings).await.unwrap().core;
    lisp.settings.hidden.push(core.clone());
    let error = lisp.eval_as(ME, "(tools:echo-back)").await.unwrap_err();
    assert_eq!(error.code, Code::SandboxUnavailable);
    assert_has(error.message, core.to_str().unwrap());
    assert_eq!((lisp.host.calls.lock().len(), *lisp.pool.live_count().borrow()), (0, 0));
}

#[tokio::test]
async fn a_workspace_among_the_systems_folders_is_hidden_and_the_root_is_no_obstacle() {
    let mut lisp = Fixture::new();
    let workspace = Path::new("/usr/share/common-lisp");
    assert!(workspace.join("source").exists());
    lisp.settings.hidden.extend(["/".into(), workspace.into()]);
    assert_eq!(lisp.value(&format!("(probe-file {:?})", workspace.join("source"))).await, "NIL");
}

#[tokio::test]
async fn the_cap_names_its_holders_and_evicts_nobody() {
    let mut lisp = Fixture::new();
    lisp.settings.max_workers = 2;
    let outcomes = futures_util::future::join_all(["a", "b", "c"].map(|key| lisp.eval_as(key, "(defvar *x* 1)"))).await;
    let refusal = outcomes[2].as_ref().unwrap_err();
    assert_eq!(refusal.code, Code::WorkerLimit);
    assert_has(&refusal.message, "@a, @b");
    assert_eq!(lisp.eval_as("a", "*x*").await.unwrap().value, 1);

    lisp.pool.release("b").await.unwrap();
    assert_eq!((*lisp.pool.live_count().borrow(), lisp.pool.scratch_dir("b").exists()), (1, false));
    assert_eq!(lisp.eval_as("c", "2").await.unwrap().value, 2);
}

#[tokio::test]
async fn a_crashed_worker_is_replaced_twice_and_then_waits() {
    let lisp = Fixture::new();
    for generation in 1..=3 {
        let outcome = lisp.eval(&format!("(defun kept () 1) {CRASH}")).await;
        assert_eq!(outcome.generation, generation);
        assert_has(outcome.error, "exited with status 3");
    }
    assert_has(lisp.eval_as(ME, "1").await.unwrap_err(), "kioku recover");
    lisp.pool.stop(ME).await.unwrap();
    assert_eq!(lisp.state(), WorkerState::Halted);

    assert!(lisp.pool.recover(ME).await);
    let outcome = lisp.eval("(restore-definitions) (kept)").await;
    assert_eq!((outcome.value, outcome.generation), (json!(1), 4));
    assert_has(outcome.notices, "(restore-definitions) brings back the 1 saved");
}

#[tokio::test]
async fn definitions_come_back_after_a_restart_and_nothing_else_runs() {
    let mut lisp = Fixture::new();
    let code = "(defun user () 0)
        (defun expansion (x) `(* ,*factor* ,x))
        (defparameter *factor* 3)
        (defmacro scaled (x) (expansion x))
        (progn (defstruct box content) (tools:echo-back))
        (defgeneric size (it))
        (defmethod size ((it box)) (box-content it))
        (defmethod size ((it string)) (length it))
        (defun to-json (x) (scaled x))
        (defun user () (+ (scaled (size (make-box :content 2))) (size \"a\") (to-json 10)))
        (defparameter *fetched* (tools:echo-back))
        (defun unwanted ())
        (forget-definition 'unwanted)";
    lisp.value(code).await;
    lisp.pool.stop(ME).await.unwrap();
    lisp.pool = new_pool(lisp.dir.path(), shared_cache(), BackendChoice::Auto);
    assert_eq!(lisp.pool.definitions(ME).len(), 10);

    let restored = lisp.eval("(restore-definitions)").await;
    assert_eq!((&restored.value["failed"], &restored.value["unbound"]), (&json!([]), &json!(["*fetched*"])));
    assert_eq!((restored.generation, restored.warnings), (2, vec![]));
    assert_eq!(lisp.value("(vector (user) (fboundp 'unwanted) (kioku.json:to-json 1))").await, json!([37, false, "1"]));
    assert_eq!(lisp.host.calls.lock().len(), 2);
}

#[tokio::test]
async fn stop_ends_a_running_evaluation_and_reset_forgets_everything() {
    let lisp = Fixture::new();
    let code = "(defun f ()) (close (open \"file\" :direction :output)) (call-host \"block\")";
    let (outcome, ()) = tokio::join!(lisp.eval(code), async {
        lisp.host.blocked.notified().await;
        lisp.pool.stop(ME).await.unwrap();
    });
    assert_eq!((outcome.status, lisp.state()), (Status::Cancelled, WorkerState::Stopped));
    let left = "(vector (length (saved-definitions)) (length (directory \"*.*\")))";
    assert_eq!(lisp.value(left).await, json!([1, 1]));
    lisp.pool.reset(ME).await.unwrap();
    assert_eq!(lisp.value(left).await, json!([0, 0]));
}

#[tokio::test]
async fn the_idle_timeout_spares_a_held_worker() {
    let mut lisp = Fixture::new();
    lisp.settings.idle_timeout = Some(Duration::from_millis(1));
    let hold = lisp.pool.hold(ME);
    lisp.value("(defvar *x* 1)").await;
    lisp.eval_as("other", "1").await.unwrap();
    lisp.pool.live_count().wait_for(|count| *count == 1).await.unwrap();
    assert_eq!(lisp.value("*x*").await, 1);

    drop(hold);
    lisp.pool.live_count().wait_for(|count| *count == 0).await.unwrap();
    let outcome = lisp.eval("(restore-definitions) *x*").await;
    assert_eq!(outcome.value, 1);
    assert_has(outcome.notices, "was suspended");
}
