//! Runs a started command to its end, collecting its output.

use std::future::pending;
use std::path::PathBuf;
use std::time::Duration;

use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use crate::{Capture, Child, Ended, Exit, Handle, Output};

/// Time to remove lock files between SIGTERM and SIGKILL.
const TERM_GRACE: Duration = Duration::from_millis(200);
/// Time for a helper such as `> >(tee log)` to pass on the last output, when the pipe is still open at the exit.
const PIPE_GRACE: Duration = Duration::from_millis(50);
const CHUNK: usize = 64 << 10;

#[derive(Debug, Default)]
pub struct Drive {
    pub timeout: Option<Duration>,
    pub cancel: CancellationToken,
    pub output: Capture,
    /// Takes a separate standard error. Without it, that joins `output`.
    pub errors: Option<Capture>,
}

#[derive(Debug)]
pub struct Finished {
    pub exit: Exit,
    pub timed_out: bool,
    pub cancelled: bool,
    /// No process of the command is left. False while a straggler lives on, or when an end is not confirmed.
    pub ended_confirmed: bool,
    pub output: Output,
    pub errors: Option<Output>,
    /// See [`Handle::created_guarded`].
    pub created_guarded: Vec<PathBuf>,
}

/// Returns soon after the main process exits, whoever still holds its pipes. A timeout, a cancellation or dropping
/// this future ends the whole tree. Take `child.stdin` first to feed the command.
pub async fn drive(mut child: Child, options: Drive, mut on_chunk: impl FnMut(&[u8])) -> Finished {
    let job = child.handle();
    let mut abandoned = EndOnDrop(Some(&job));
    drop(child.stdin.take());
    let errors = options.errors.as_ref().unwrap_or(&options.output);
    let mut streams = [Stream::new(child.stdout.take(), &options.output), Stream::new(child.stderr.take(), errors)];

    let (stop, drained) = {
        let mut stop = std::pin::pin!(until_stopped(&job, &options));
        tokio::select! {
            biased;
            stop = &mut stop => (stop, false),
            () = pump(&mut streams, &mut on_chunk) => (stop.await, true),
        }
    };
    if !drained && !job.is_empty() {
        let _ = timeout(PIPE_GRACE, pump(&mut streams, &mut on_chunk)).await;
    }
    for stream in streams {
        stream.finish(&mut on_chunk);
    }
    abandoned.0 = None;
    Finished {
        exit: job.exit().unwrap_or(Exit::Lost),
        timed_out: stop == Stop::TimedOut,
        cancelled: stop == Stop::Cancelled,
        ended_confirmed: job.is_empty(),
        output: options.output.finish(),
        errors: options.errors.map(Capture::finish),
        created_guarded: job.created_guarded(),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Stop {
    Exited,
    TimedOut,
    Cancelled,
}

async fn until_stopped(job: &Handle, options: &Drive) -> Stop {
    let stop = tokio::select! {
        biased;
        _ = job.wait() => return Stop::Exited,
        () = options.cancel.cancelled() => Stop::Cancelled,
        () = sleep(options.timeout.unwrap_or(Duration::MAX)) => Stop::TimedOut,
    };
    job.signal_group(libc::SIGTERM);
    if timeout(TERM_GRACE, job.wait_for_tree()).await != Ok(Ended::Confirmed) {
        job.end_tree().await;
    }
    stop
}

/// Reads until both pipes are closed.
async fn pump([output, errors]: &mut [Stream<'_>; 2], on_chunk: &mut impl FnMut(&[u8])) {
    while output.pipe.is_some() || errors.pipe.is_some() {
        tokio::select! {
            () = output.read() => output.deliver(on_chunk),
            () = errors.read() => errors.deliver(on_chunk),
        }
    }
}

struct Stream<'a> {
    pipe: Option<pipe::Receiver>,
    buffer: Vec<u8>,
    capture: &'a Capture,
}

impl<'a> Stream<'a> {
    fn new(pipe: Option<pipe::Receiver>, capture: &'a Capture) -> Self {
        Self { buffer: Vec::with_capacity(if pipe.is_some() { CHUNK } else { 0 }), pipe, capture }
    }

    async fn read(&mut self) {
        let Some(pipe) = &mut self.pipe else { return pending().await };
        if !matches!(pipe.read_buf(&mut self.buffer).await, Ok(1..)) {
            self.pipe = None;
        }
    }

    fn deliver(&mut self, on_chunk: &mut impl FnMut(&[u8])) {
        if !self.buffer.is_empty() {
            self.capture.push(&self.buffer);
            on_chunk(&self.buffer);
            self.buffer.clear();
        }
    }

    /// Takes what the pipe holds now. Later output is discarded, so that a straggler neither blocks nor gets SIGPIPE.
    fn finish(mut self, on_chunk: &mut impl FnMut(&[u8])) {
        let Some(mut pipe) = self.pipe.take() else { return };
        self.buffer.resize(rustix::io::ioctl_fionread(&pipe).unwrap_or(0) as usize, 0);
        let length = rustix::io::read(&pipe, &mut self.buffer[..]).unwrap_or(0);
        self.buffer.truncate(length);
        self.deliver(on_chunk);
        tokio::spawn(async move { tokio::io::copy(&mut pipe, &mut tokio::io::sink()).await });
    }
}

struct EndOnDrop<'a>(Option<&'a Handle>);

impl Drop for EndOnDrop<'_> {
    fn drop(&mut self) {
        if let Some(job) = self.0 {
            job.begin_ending();
        }
    }
}
