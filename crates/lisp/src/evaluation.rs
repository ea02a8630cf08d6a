//! Follows one evaluation until it ends or pauses: serves its calls, gathers its output and enforces its limits.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use kioku_protocol::{Code, Error, Result};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;

use crate::message::{Ending, EndingStatus, FromWorker, ToWorker};
use crate::saved::Saved;
use crate::worker::{Cause, End, Worker};
use crate::{Failure, Host, Input, MIB, Outcome, Proposal, Status, Stream};

pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);
pub const MAX_TIMEOUT: Duration = Duration::from_secs(600);

const OUTPUT_LIMIT: usize = 8 * MIB;
const PROPOSAL_LIMIT: usize = 100;
const PROPOSED_BYTES_LIMIT: usize = 256 * MIB;
const OPEN_CALL_LIMIT: usize = 64;
/// An interrupt is repeated, since a cleanup form can loop too. A worker that ignores all of them is killed.
const INTERRUPTS: u32 = 5;
const INTERRUPT_INTERVAL: Duration = Duration::from_secs(1);
/// How long a result waits for cancelled host calls. Those that take longer finish on their own.
const CALL_GRACE: Duration = Duration::from_secs(15);

pub type OnOutput = Arc<dyn Fn(Stream, &str) + Send + Sync>;

/// What a stretch of running code needs, whether it begins an evaluation or resumes one.
pub struct Run {
    /// The caller's name for it, by which a pause is resumed.
    pub id: String,
    /// With none, every host call is refused.
    pub host: Option<Arc<dyn Host>>,
    pub timeout: Duration,
    pub cancel: CancellationToken,
    pub on_output: Option<OnOutput>,
}

impl Default for Run {
    fn default() -> Self {
        Self {
            id: String::new(),
            host: None,
            timeout: DEFAULT_TIMEOUT,
            cancel: CancellationToken::new(),
            on_output: None,
        }
    }
}

#[derive(Default)]
pub struct Eval {
    pub code: String,
    pub inputs: Vec<Input>,
    pub pause_on_error: bool,
    pub run: Run,
}

#[derive(Default)]
pub struct Resume {
    /// The [`Run::id`] of a result that was paused.
    pub paused: String,
    pub restart: String,
    /// Evaluated first. Its value goes to a restart that takes one.
    pub code: Option<String>,
    pub run: Run,
}

/// Why the host cut an evaluation short.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Interruption {
    Timeout,
    Cancelled,
    OutputLimit,
}

pub struct Evaluation<'a> {
    worker: &'a Worker,
    id: u64,
    run: &'a Run,
    saved: &'a Mutex<Saved>,
    outcome: Outcome,
    calls: JoinSet<(u64, Result<Value>)>,
    cancel_calls: CancellationToken,
    interruption: Option<Interruption>,
    interrupts_sent: u32,
    deadline: Instant,
}

impl<'a> Evaluation<'a> {
    /// `proposals` are those from before a pause.
    pub fn new(worker: &'a Worker, id: u64, run: &'a Run, saved: &'a Mutex<Saved>, proposals: Vec<Proposal>) -> Self {
        Self {
            worker,
            id,
            run,
            saved,
            outcome: Outcome { generation: worker.generation, proposals, ..Outcome::default() },
            calls: JoinSet::new(),
            cancel_calls: CancellationToken::new(),
            interruption: None,
            interrupts_sent: 0,
            deadline: Instant::now() + run.timeout,
        }
    }

    /// The outcome still holds every proposal, whatever its status.
    pub async fn follow(mut self, command: &ToWorker<'_>) -> Result<Outcome> {
        let (worker, run) = (self.worker, self.run);
        let mut messages = worker.listen();
        worker.send(command)?;
        let mut ended = std::pin::pin!(worker.ended());
        loop {
            tokio::select! {
                biased;
                () = run.cancel.cancelled(), if self.interruption.is_none() => self.interrupt(Interruption::Cancelled),
                () = sleep_until(self.deadline) => self.reach_deadline(),
                Some(Ok((call, result))) = self.calls.join_next() => self.finish_call(call, result),
                Some(message) = messages.recv() => match message {
                    FromWorker::Result(ending) if ending.id == self.id => {
                        if self.accept(*ending) {
                            break;
                        }
                    }
                    message => self.serve(message),
                },
                end = &mut ended => break self.accept_end(&end),
            }
        }
        drop(messages);
        self.settle_calls().await;
        Ok(self.outcome)
    }

    fn reach_deadline(&mut self) {
        let asking = !self.calls.is_empty() && self.run.host.as_ref().is_some_and(|host| host.awaits_person());
        if asking && self.interruption.is_none() {
            self.deadline = Instant::now() + self.run.timeout;
        } else {
            self.interrupt(Interruption::Timeout);
        }
    }

    fn interrupt(&mut self, reason: Interruption) {
        self.interruption.get_or_insert(reason);
        self.deadline = Instant::now() + INTERRUPT_INTERVAL;
        self.interrupts_sent += 1;
        if self.interrupts_sent > INTERRUPTS {
            self.worker.doom(Cause::Crash("did not respond to the interrupt and was killed".into()));
        } else {
            let _ = self.worker.send(&ToWorker::Interrupt { id: self.id });
        }
        self.cancel_calls.cancel();
    }

    fn serve(&mut self, message: FromWorker) {
        match message {
            FromWorker::Output { stream, text } => self.add_output(stream, &text),
            FromWorker::Defined(definition) => {
                let refusal = self.saved.lock().define(definition).err().map(|error| error.to_string());
                let notices = &mut self.outcome.notices;
                notices.extend(refusal.filter(|refusal| !notices.contains(refusal)));
            }
            FromWorker::Call { call, name, arguments } => {
                if let Err(error) = self.begin_call(call, name, arguments) {
                    self.worker.reply(call, Err(error));
                }
            }
            FromWorker::Propose { call, path, content } => {
                self.worker.reply(call, self.propose(Proposal { path, content }));
            }
            FromWorker::Definitions { call } => {
                self.worker.reply(call, serde_json::to_value(&self.saved.lock().definitions).map_err(Error::internal));
            }
            FromWorker::Forget { call, name } => self.worker.reply(call, Ok(self.saved.lock().forget(&name).into())),
            FromWorker::Ready { .. } | FromWorker::Answer { .. } | FromWorker::Result(_) => {
                self.worker.doom(Cause::Crash("broke the protocol (a message out of turn) and was killed".into()));
            }
        }
    }

    fn add_output(&mut self, stream: Stream, text: &str) {
        let room = OUTPUT_LIMIT - self.outcome.stdout.len() - self.outcome.stderr.len();
        let kept = &text[..text.floor_char_boundary(room)];
        match stream {
            Stream::Stdout => self.outcome.stdout.push_str(kept),
            Stream::Stderr => self.outcome.stderr.push_str(kept),
        }
        if let Some(on_output) = self.run.on_output.as_ref().filter(|_| !kept.is_empty()) {
            on_output(stream, kept);
        }
        if text.len() > room && self.interruption.is_none() {
            self.interrupt(Interruption::OutputLimit);
        }
    }

    fn begin_call(&mut self, call: u64, name: String, arguments: Value) -> Result<()> {
        let host = self.run.host.clone().filter(|_| self.interruption.is_none());
        let host = host.ok_or_else(|| Error::new(Code::Cancelled, "this evaluation may no longer call the host"))?;
        if self.calls.len() >= OPEN_CALL_LIMIT {
            return Err(Error::new(Code::LimitExceeded, format!("the limit is {OPEN_CALL_LIMIT} host calls at once"))
                .hint("Use fewer threads."));
        }
        let cancel = self.cancel_calls.child_token();
        // The inner task turns a panic into an error, and goes on even if the set is dropped.
        let task = tokio::spawn(async move { host.call(&name, arguments, cancel).await });
        self.calls.spawn(async move { (call, task.await.unwrap_or_else(|panic| Err(Error::internal(panic)))) });
        Ok(())
    }

    /// After an interrupt nobody waits for the reply, and it must not let the code take one more step.
    fn finish_call(&self, call: u64, result: Result<Value>) {
        if self.interruption.is_none() {
            self.worker.reply(call, result);
        }
    }

    async fn settle_calls(&mut self) {
        self.cancel_calls.cancel();
        let deadline = Instant::now() + CALL_GRACE;
        while let Ok(Some(Ok((call, result)))) = tokio::time::timeout_at(deadline, self.calls.join_next()).await {
            self.finish_call(call, result);
        }
        if !self.calls.is_empty() {
            self.outcome.notices.push("A host call is still ending. `kioku log` will show its outcome.".into());
        }
    }

    /// A later proposal for a path replaces the earlier one.
    fn propose(&mut self, new: Proposal) -> Result<Value> {
        let proposals = &mut self.outcome.proposals;
        let others = || proposals.iter().filter(|old| old.path != new.path);
        let size = |it: &Proposal| it.path.len() + it.content.as_ref().map_or(0, String::len);
        if others().count() >= PROPOSAL_LIMIT || others().chain([&new]).map(size).sum::<usize>() > PROPOSED_BYTES_LIMIT
        {
            let message = format!("the limit is {PROPOSAL_LIMIT} proposals an evaluation, and 256 MiB in all.");
            return Err(Error::new(Code::LimitExceeded, message).hint("Spread the changes over several evaluations."));
        }
        proposals.retain(|old| old.path != new.path);
        proposals.push(new);
        Ok(Value::Null)
    }

    /// False if the evaluation is not over after all.
    fn accept(&mut self, ending: Ending) -> bool {
        let outcome = &mut self.outcome;
        outcome.warnings.extend(ending.warnings.into_iter().take(16));
        outcome.notices.extend(ending.notices.into_iter().take(16));
        match (ending.status, self.interruption) {
            // It paused just before the interrupt arrived, which will now unwind it.
            (EndingStatus::Paused, Some(_)) => return false,
            (EndingStatus::Ok, None) => match serde_json::from_str(&ending.value.unwrap_or_default()) {
                Ok(value) => (outcome.status, outcome.value, outcome.reference) = (Status::Ok, value, ending.reference),
                Err(cause) => outcome.error = Some(failure("PROTOCOL", format!("The value is unreadable: {cause}."))),
            },
            (EndingStatus::Paused, None) => {
                (outcome.status, outcome.error, outcome.restarts) = (Status::Paused, ending.error, ending.restarts);
            }
            (_, None) => outcome.error = ending.error,
            (_, Some(reason)) => {
                let Failure { line, backtrace, .. } = ending.error.unwrap_or_default();
                let failure = self.interrupted(reason, "The worker's state is kept.");
                self.outcome.error = Some(Failure { line, backtrace, ..failure });
            }
        }
        true
    }

    fn accept_end(&mut self, end: &End) {
        let loss = format!("The worker {}, and its heap is lost.", end.cause);
        self.outcome.error = Some(match (self.interruption, &end.cause) {
            (Some(reason), _) => self.interrupted(reason, &loss),
            (None, Cause::Request(_)) => self.interrupted(Interruption::Cancelled, &loss),
            (None, Cause::Crash(_)) => failure("WORKER-CRASHED", loss),
        });
    }

    fn interrupted(&mut self, reason: Interruption, state: &str) -> Failure {
        let (status, kind, what) = match reason {
            Interruption::Timeout => (Status::Timeout, "TIMEOUT", format!("Timed out after {:?}.", self.run.timeout)),
            Interruption::Cancelled => (Status::Cancelled, "CANCELLED", "Cancelled.".into()),
            Interruption::OutputLimit => {
                (Status::Error, "OUTPUT-LIMIT", "Stopped at the output limit of 8 MiB.".into())
            }
        };
        self.outcome.status = status;
        failure(kind, format!("{what} {state}"))
    }
}

fn failure(kind: &str, message: String) -> Failure {
    Failure { kind: kind.into(), message, ..Failure::default() }
}

/// Has `worker` compile and run something, and then stops it.
pub async fn self_test(worker: &Worker) -> Result<(), String> {
    let (id, run, saved) = (worker.next_id(), Run::default(), Mutex::default());
    let code = "(loop for n to 8 sum n)";
    let command = ToWorker::Eval { id, code, inputs: BTreeMap::new(), pause_on_error: false };
    let outcome = Evaluation::new(worker, id, &run, &saved, Vec::new()).follow(&command).await;
    worker.stop(Cause::Request("was stopped")).await;
    match outcome.map_err(|error| error.message)? {
        outcome if outcome.value == 36 => Ok(()),
        outcome => Err(format!("its self-test gave {}", serde_json::json!(outcome))),
    }
}
