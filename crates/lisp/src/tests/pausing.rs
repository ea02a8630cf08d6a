use std::time::Duration;

use super::*;

impl Fixture {
    async fn pause(&self, code: &str) -> Outcome {
        let outcome = self.submit(Eval { pause_on_error: true, ..self.request(code) }).await.unwrap();
        assert_eq!(outcome.status, Status::Paused, "{outcome:#?}");
        outcome
    }

    async fn resume(&self, restart: &str, code: Option<&str>) -> Result<Outcome> {
        let (restart, code) = (restart.into(), code.map(Into::into));
        self.pool.resume(ME, Resume { paused: "op".into(), restart, code, run: self.run("resumed") }).await
    }
}

fn names(outcome: &Outcome) -> Vec<&str> {
    outcome.restarts.iter().map(|restart| restart.name.as_str()).collect()
}

#[tokio::test]
async fn a_loop_goes_on_from_the_failed_item_without_repeating_effects() {
    let lisp = Fixture::new();
    let code = "(defun weigh (n) (list (/ 6 (- 3 n))))
        (propose-write \"early\" \"\")
        (do-items (n '(1 2 3 4)) (prog1 (weigh n) (tools:echo-back :n n)))";
    let paused = lisp.pause(code).await;
    assert_eq!((names(&paused), &paused.proposals[..]), (vec!["retry", "skip", "abort"], &[][..]));
    assert_eq!(paused.error.unwrap().backtrace[0], "(WEIGH 3)");
    assert_eq!(lisp.state(), WorkerState::Paused);

    let fix = lisp.eval("(defun weigh (n) n)").await;
    assert_eq!((fix.status, fix.notices, fix.proposals), (Status::Ok, vec!["op is still paused.".into()], vec![]));
    let done = lisp.resume("RETRY", None).await.unwrap();
    assert_eq!((done.value, done.proposals.len()), (json!([[3], [6], 3, 4]), 1));
    assert_eq!(*lisp.host.calls.lock(), [1, 2, 3, 4].map(|n| json!({"n": n})));
    assert_eq!(lisp.resume("retry", None).await.unwrap_err().code, Code::NotFound);
}

#[tokio::test]
async fn a_wrong_restart_or_a_failed_fix_leaves_it_paused() {
    let lisp = Fixture::new();
    let paused = lisp.pause("(handler-case (do-items (n '(1)) (+ n (call-host \"missing\"))) (type-error () 0))").await;
    assert_eq!(names(&paused), ["retry", "use-value", "retry-2", "skip", "abort"]);
    assert_has(lisp.resume("nope", None).await.unwrap_err(), "retry, use-value");
    assert_has(lisp.resume("use-value", None).await.unwrap().notices, "takes a value");
    assert_has(lisp.resume("use-value", Some("(car (eval 1))")).await.unwrap().notices, "The fix failed");
    assert_eq!(lisp.cancel_when_it_prints("(terpri) (loop)").await.status, Status::Cancelled);
    assert_eq!(lisp.resume("use-value", Some("(* 2 20)")).await.unwrap().value, json!([41]));
}

#[tokio::test]
async fn a_missing_function_can_be_defined_during_the_pause() {
    let lisp = Fixture::new();
    lisp.pause("(defun outer () (1+ (later 1))) (outer)").await;
    assert_eq!(lisp.resume("continue", Some("(defun later (n) n)")).await.unwrap().value, 2);
}

#[tokio::test]
async fn the_fifth_error_unwinds() {
    let lisp = Fixture::new();
    lisp.pause("(dotimes (n 9) (cerror \"Go on.\" \"bad ~d\" n))").await;
    for _ in 0..3 {
        assert_eq!(lisp.resume("continue", None).await.unwrap().status, Status::Paused);
    }
    let last = lisp.resume("continue", None).await.unwrap();
    assert_eq!((last.status, last.error.unwrap().message.as_str()), (Status::Error, "bad 4"));
    assert_has(last.notices, "limit is 4 pauses");
}

#[tokio::test]
async fn a_handled_error_does_not_pause() {
    let lisp = Fixture::new();
    let eval = Eval { pause_on_error: true, ..lisp.request("(or (ignore-errors (error \"x\")) 1)") };
    assert_eq!(lisp.submit(eval).await.unwrap().value, 1);
}

#[tokio::test]
async fn a_pause_ends_by_abort_cancellation_or_deadline() {
    let mut lisp = Fixture::new();
    let code = "(defvar *unwound* 0) (propose-delete \"a\") (unwind-protect (error \"x\") (incf *unwound*))";
    lisp.pause(code).await;
    let aborted = lisp.resume("abort", None).await.unwrap();
    assert_eq!((aborted.status, aborted.proposals), (Status::Error, vec![]));

    lisp.pause(code).await;
    lisp.pool.abort_pause(ME).await;
    assert_has(lisp.eval("1").await.notices, "was aborted: it was cancelled");

    lisp.settings.pause_timeout = Duration::from_millis(1);
    lisp.pause(code).await;
    while !format!("{:?}", lisp.eval("1").await.notices).contains("its deadline passed") {}
    assert_eq!(lisp.value("*unwound*").await, 3);
}
