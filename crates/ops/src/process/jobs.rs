//! Commands that run in the background. A job outlives its turn, and reports to the channel where it began.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use kioku_journal::{Command, Ran, Receipt, Started};
use kioku_protocol::journal::OpState;
use kioku_protocol::text::{one_line, tail};
use kioku_protocol::{ChannelId, Code, Error, OpId, ParticipantId, Result, now, server};
use kioku_sandbox::Capture;
use kioku_world::delivery::Audience;
use kioku_world::message::{self, Draft};
use parking_lot::Mutex;
use tokio::net::unix::pipe;
use tokio_util::sync::CancellationToken;

use super::{exec, input, live, report};
use crate::{Call, Via};

/// For one participant at a time.
const MAX_JOBS: usize = 32;
const MAX_LISP_JOBS: usize = 4;

const NOTICE_TAIL_BYTES: usize = 1000;

#[derive(Default)]
pub struct Jobs {
    running: Mutex<HashMap<OpId, Arc<Job>>>,
    /// Who holds a place under the limits, and whether for Lisp. A job has one from before it starts.
    places: Arc<Mutex<Vec<(ParticipantId, bool)>>>,
}

#[derive(Default)]
pub struct Options {
    /// All of its input.
    pub input: Option<String>,
    /// Its owner will collect it, and wants no notice of its end.
    pub quiet: bool,
}

pub struct Job {
    pub listing: server::Job,
    pub owner: ParticipantId,
    pub channel: ChannelId,
    pub workspace: PathBuf,
    quiet: bool,
    pub(super) output: Capture,
    pub(super) stdin: tokio::sync::Mutex<Option<pipe::Sender>>,
    stop: CancellationToken,
    /// Fires once its outcome is stored.
    ended: CancellationToken,
    /// Calls that wait for its end, and so make a notice needless.
    collectors: AtomicUsize,
}

impl Jobs {
    pub fn get(&self, op: &OpId) -> Option<Arc<Job>> {
        self.running.lock().get(op).cloned()
    }

    /// Oldest first.
    pub fn running(&self, wanted: impl Fn(&Job) -> bool) -> Vec<Arc<Job>> {
        let mut jobs: Vec<_> = self.running.lock().values().filter(|job| wanted(job)).cloned().collect();
        jobs.sort_by_key(|job| job.listing.started_at);
        jobs
    }
}

impl Job {
    /// Ends its process tree, and waits until that is recorded.
    pub async fn stop(&self) {
        self.stop.cancel();
        self.ended.cancelled().await;
    }

    pub(super) async fn wait(&self, at_most: Duration) {
        tokio::time::timeout(at_most, self.ended.cancelled()).await.ok();
    }

    /// Runs `waiting`, whose caller will report the job's end if that comes meanwhile.
    pub(super) async fn collect(&self, waiting: impl Future) {
        self.collectors.fetch_add(1, Ordering::SeqCst);
        waiting.await;
        self.collectors.fetch_sub(1, Ordering::SeqCst);
    }
}

pub async fn start(call: &Call, command: Command, options: Options) -> Result<Receipt> {
    let place = Place::take(call)?;
    let text = one_line(&call.actor.redactor.without_secrets(&command.text), 200);
    let mut running = match exec::start(call, command).await? {
        Started::Running(running) => running,
        Started::Refused(receipt) => return Ok(receipt),
    };
    let (services, actor) = (&call.services, &call.actor);
    running.detach(&services.shutdown);
    let feeding = options.input.and_then(|text| input::send(&mut running, text));
    let op = running.op().clone();
    let (agent, channel) = (actor.handle().into(), actor.source.channel.clone());
    let job = Arc::new(Job {
        listing: server::Job { op: op.clone(), command: text, agent, channel, started_at: now() },
        owner: actor.participant.clone(),
        channel: actor.source.channel_id.clone(),
        workspace: actor.workspace.clone(),
        quiet: options.quiet,
        output: running.output(),
        stdin: running.take_stdin().into(),
        stop: running.stopper(),
        ended: CancellationToken::new(),
        collectors: AtomicUsize::new(0),
    });
    services.jobs.running.lock().insert(op.clone(), job.clone());
    services.activity.send_replace(());
    let call = call.clone();
    services.tasks.spawn(async move {
        let _worker_stays = call.services.lisp.hold(&call.worker_key());
        let told = running.finish(live::forward(&call)).await.and_then(|ran| tell(&call, &job, &ran));
        if let Err(error) = told {
            tracing::error!("the end of job {} was not recorded: {error}", job.listing.op);
        }
        drop((feeding, place));
        call.services.jobs.running.lock().remove(&job.listing.op);
        job.ended.cancel();
        call.services.activity.send_replace(());
    });
    Ok(Receipt { op, state: OpState::Running, details: serde_json::Map::new() })
}

/// Counts against its owner's limit until it is dropped.
struct Place {
    places: Arc<Mutex<Vec<(ParticipantId, bool)>>>,
    holder: (ParticipantId, bool),
}

impl Place {
    fn take(call: &Call) -> Result<Self> {
        let from_lisp = call.via == Via::Lisp;
        let limit = if from_lisp { MAX_LISP_JOBS } else { MAX_JOBS };
        let holder = (call.actor.participant.clone(), from_lisp);
        let mut places = call.services.jobs.places.lock();
        if places.iter().filter(|other| **other == holder).count() >= limit {
            let list = if from_lisp { "(list-jobs)" } else { "`result`" };
            return Err(Error::new(Code::LimitExceeded, format!("the limit of {limit} jobs at once is reached"))
                .hint(format!("Collect or stop one first. {list} lists them.")));
        }
        places.push(holder.clone());
        Ok(Self { places: call.services.jobs.places.clone(), holder })
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        let mut places = self.places.lock();
        if let Some(at) = places.iter().position(|other| *other == self.holder) {
            places.swap_remove(at);
        }
    }
}

fn tell(call: &Call, job: &Job, ran: &Ran) -> Result<()> {
    if job.quiet || call.actor.is_replay || job.collectors.load(Ordering::SeqCst) > 0 {
        return Ok(());
    }
    let server::Job { op, command, .. } = &job.listing;
    let mut text = format!("Job {op} (`{command}`) ended: {}, {}.", ran.receipt.state, report::ending(&ran.receipt));
    if !ran.output.trim().is_empty() {
        text += &format!(" Its output ends:\n{}", tail(ran.output.trim_end(), NOTICE_TAIL_BYTES));
    }
    // Nobody is there to read a further turn of a one-shot run, and a stop must not start one.
    let wakes = !job.stop.is_cancelled() && !call.seat.channel.one_shot;
    call.services.world.change(|change| {
        let draft = Draft::notice(&call.seat.channel, &text).caused_by(call.origin.cause);
        message::post(change, draft, Audience::Only { recipient: &job.owner, wakes }).map(drop)
    })
}
