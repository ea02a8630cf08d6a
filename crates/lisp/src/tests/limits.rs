use std::time::Duration;

use super::*;

#[tokio::test]
async fn each_way_to_wedge_a_worker_gives_a_clear_result_and_keeps_the_heap() {
    let mut lisp = Fixture::new();
    lisp.settings.heap_mb = 128;
    lisp.value("(defvar *kept* 7) (defun deep (n) (1+ (deep n)))").await;
    let cases = [
        ("(deep 1)", "stack is exhausted"),
        ("(deep 2)", "stack is exhausted"),
        ("(let (all) (loop (push (make-list 1000) all)))", "heap is exhausted"),
        ("(let (all) (loop (push (make-array 100000) all)))", "heap is exhausted"),
        ("(length (setf *kept* (make-array (expt 10 10))))", "heap is exhausted"),
        ("(read)", "no standard input"),
        ("(read-line)", "no standard input"),
        ("(y-or-n-p)", "no standard input"),
        ("(break)", "no debugger"),
        ("(abort)", "aborted"),
        ("(sb-ext:exit)", "EXIT ended the evaluation"),
        ("(sb-ext:quit)", "EXIT ended the evaluation"),
        ("(loop (princ \"endless output, endless output, endless output\"))", "output limit of 8 MiB"),
        ("(let ((l (list 1))) (setf (cdr l) l) (print l))", "output limit of 8 MiB"),
        ("(let ((l (list 1))) (setf (cdr l) l) (error \"~a\" l))", "(1 1 1"),
        ("(defstruct (bad (:print-function (lambda (&rest r) (error \"unprintable\"))))) (make-bad)", "unprintable"),
    ];
    for (code, text) in cases {
        assert_has(lisp.failure(code).await.message, text);
        let after = lisp.eval("*kept*").await;
        assert_eq!((after.value, after.generation, after.stdout), (json!(7), 1, "".into()), "after {code}");
    }
}

#[tokio::test]
async fn odd_printer_and_reader_settings_do_not_reach_the_protocol() {
    let lisp = Fixture::new();
    lisp.value("(setf *print-base* 2 *print-radix* t *print-length* 1 *print-case* :downcase *print-readably* t)")
        .await;
    assert_eq!(lisp.value("(vector 10 1.5 (json-get (tools:echo-back :n 9) :n))").await, json!([10, 1.5, 9]));
    assert_eq!(lisp.failure("(error \"x\")").await.kind, "SIMPLE-ERROR");
}

#[tokio::test]
async fn a_timeout_interrupts_and_keeps_the_heap() {
    let lisp = Fixture::new();
    lisp.value("(defvar *kept* 7)").await;
    let mut eval = lisp.request("(loop (ignore-errors (handler-case (loop) (serious-condition ()))))");
    eval.run.timeout = Duration::from_millis(100);
    assert_eq!(lisp.submit(eval).await.unwrap().status, Status::Timeout);
    assert_eq!(lisp.value("*kept*").await, 7);
    let mut eval = lisp.request("1");
    eval.run.timeout = MAX_TIMEOUT + Duration::from_secs(1);
    assert_has(lisp.submit(eval).await.unwrap_err(), "at most 600 s");
}

#[tokio::test]
async fn time_does_not_run_out_while_a_person_is_asked() {
    let lisp = Fixture::new();
    // On a slow machine the time may be up before the call begins.
    while lisp.host.calls.lock().is_empty() {
        *lisp.host.asking.lock() = 3;
        let mut eval = lisp.request("(call-host \"block\")");
        eval.run.timeout = Duration::from_millis(100);
        assert_eq!(lisp.submit(eval).await.unwrap().status, Status::Timeout);
    }
    assert_eq!(*lisp.host.asking.lock(), 0);
}

#[tokio::test]
async fn cancelling_runs_cleanup_forms_and_outlasts_one_that_loops() {
    let lisp = Fixture::new();
    let outcome = lisp.cancel_when_it_prints("(unwind-protect (progn (terpri) (sleep 999)) (princ 1) (loop))").await;
    assert_eq!((outcome.status, outcome.stdout.as_str()), (Status::Cancelled, "\n1"));
    assert_eq!(lisp.eval("1").await.generation, 1);
}

#[tokio::test]
async fn only_a_worker_that_does_not_respond_is_killed() {
    let lisp = Fixture::new();
    let outcome = lisp.cancel_when_it_prints("(sb-sys:without-interrupts (terpri) (loop))").await;
    assert_eq!(outcome.status, Status::Cancelled);
    assert_has(outcome.error, "did not respond");
    assert_eq!(lisp.eval("1").await.generation, 2);
}

#[tokio::test]
async fn cancelling_lets_a_host_call_wind_up_and_takes_no_further_step() {
    let lisp = Fixture::new();
    let eval = lisp.request("(ignore-errors (call-host \"block\")) (tools:echo-back)");
    let cancel = eval.run.cancel.clone();
    let (outcome, ()) = tokio::join!(lisp.submit(eval), async {
        lisp.host.blocked.notified().await;
        assert_eq!(lisp.state(), WorkerState::Busy);
        assert_has(lisp.describe("to-json").await, "Return VALUE");
        cancel.cancel();
    });
    assert_eq!(outcome.unwrap().status, Status::Cancelled);
    assert_eq!(*lisp.host.calls.lock(), ["wound up"]);
}

#[tokio::test]
async fn a_caller_that_goes_away_leaves_the_worker_usable() {
    let lisp = Fixture::new();
    tokio::select! {
        outcome = lisp.eval("(call-host \"block\")") => panic!("{outcome:?}"),
        () = lisp.host.blocked.notified() => {}
    }
    assert_eq!(lisp.eval("1").await.generation, 1);
    assert_eq!(*lisp.host.calls.lock(), ["wound up"]);
}

#[tokio::test]
async fn threads_neither_outlive_their_evaluation_nor_take_the_worker_down() {
    let lisp = Fixture::new();
    let outcome =
        lisp.eval("(defvar *thread* (sb-thread:make-thread (lambda () (loop (print 1) (sleep 0.01)))))").await;
    assert_has(outcome.notices, "1 thread still running");
    assert_eq!(lisp.value("(sb-thread:join-thread *thread* :default 5)").await, 5);
    let failed =
        lisp.eval("(sb-thread:join-thread (sb-thread:make-thread (lambda () (error \"boom\"))) :default 1)").await;
    assert_eq!((failed.value, failed.stderr.as_str()), (json!(1), "A thread ended with an error: boom\n"));
}

#[tokio::test]
async fn garbage_on_the_wire_is_a_clear_error() {
    let lisp = Fixture::new();
    for (bytes, text) in [("127 0 0 0", "over the limit of 1 MiB"), ("0 0 0 2 123 125", "missing field")] {
        let code = format!(
            "(let ((bytes (coerce '({bytes}) '(vector (unsigned-byte 8)))))
               (sb-unix:unix-write kioku.kernel::*to-host* bytes 0 (length bytes)) (sleep 999))"
        );
        let message = lisp.failure(&code).await.message;
        assert_has(&message, "broke the protocol");
        assert_has(&message, text);
    }
    assert_eq!(lisp.value("1").await, 1);
}

#[tokio::test]
async fn the_oldest_reference_expires_after_a_thousand() {
    let lisp = Fixture::new();
    let mut references = Vec::new();
    for n in 0..1001 {
        references.push(lisp.eval(&format!("(vector {n})")).await.reference.unwrap());
    }
    assert_has(lisp.pool.inspect_ref(ME, &references[0]).await.unwrap_err(), "expired");
    assert_eq!(lisp.pool.inspect_ref(ME, &references[1]).await.unwrap(), json!([1]));
}

#[tokio::test]
async fn oversized_values_messages_and_batches_are_refused_by_name() {
    let lisp = Fixture::new();
    let large = lisp.eval("(make-string 9000000 :initial-element #\\a)").await;
    assert_has(large.notices, "limit of 8 MiB");
    let code = "(tools:echo-back :old-text (make-string (expt 2 26) :initial-element #\\a :element-type 'base-char))";
    assert_has(lisp.failure(code).await.message, "limit of 64 MiB");
    let propose = |count| format!("(dotimes (n {count}) (propose-write (princ-to-string n) \"\"))");
    assert_eq!(lisp.eval(&propose(100)).await.proposals.len(), 100);
    assert_has(lisp.failure(&propose(101)).await.message, "100 proposals");
}

#[tokio::test]
async fn oversized_inputs_are_refused_before_anything_runs() {
    let lisp = Fixture::new();
    let with_inputs = |sizes: &[(&str, u64)]| {
        let input = |&(name, size): &(&str, u64)| {
            let file = tempfile::tempfile().unwrap();
            file.set_len(size).unwrap();
            Input { name: name.into(), file }
        };
        lisp.submit(Eval { inputs: sizes.iter().map(input).collect(), ..lisp.request("(tools:echo-back)") })
    };
    let most = 64 * MIB as u64;
    assert_has(with_inputs(&[("a", most + 1)]).await.unwrap_err(), "limit of 64 MiB");
    with_inputs(&[("first", 1)]).await.unwrap();
    assert_has(with_inputs(&["a", "b", "c", "d"].map(|name| (name, most))).await.unwrap_err(), "limit of 256 MiB");
    assert_eq!(lisp.host.calls.lock().len(), 1);
}
