//! Running a command under a hang guard, and looking at what it printed.

use std::fmt;
use std::io::{Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;

use rustix::process::{Pid, Signal};
use serde_json::Value;

use crate::wait::{Watched, poll};

/// What a finished command left.
#[derive(Debug, Clone)]
pub struct Output {
    pub stdout: String,
    pub stderr: String,
    /// As a shell reports it: 128 plus the signal, if one ended the command.
    pub code: i32,
}

impl Output {
    #[track_caller]
    pub fn success(self) -> Self {
        self.status(0)
    }

    #[track_caller]
    pub fn status(self, code: i32) -> Self {
        assert!(self.code == code, "expected exit status {code}, but got {self}");
        self
    }

    /// Standard output as one JSON value.
    #[track_caller]
    pub fn json(&self) -> Value {
        match serde_json::from_str(&self.stdout) {
            Ok(value) => value,
            Err(error) => panic!("standard output is not JSON ({error}); {self}"),
        }
    }

    /// Standard output as one JSON value a line.
    #[track_caller]
    pub fn events(&self) -> Vec<Value> {
        match self.stdout.lines().map(serde_json::from_str).collect() {
            Ok(events) => events,
            Err(error) => panic!("standard output is not JSON lines ({error}); {self}"),
        }
    }

    /// The events with this `type`.
    #[track_caller]
    pub fn events_of(&self, kind: &str) -> Vec<Value> {
        self.events().into_iter().filter(|event| event["type"] == kind).collect()
    }
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "exit status {}\n--- stdout\n{}\n--- stderr\n{}", self.code, self.stdout, self.stderr)
    }
}

#[derive(Default)]
struct Captured {
    bytes: Vec<u8>,
    closed: bool,
}

/// A command in progress. Dropping it kills the command.
pub struct Running {
    child: Child,
    stdout: Arc<Watched<Captured>>,
    stderr: Arc<Watched<Captured>>,
    /// How much of standard output `wait_for_event` has gone through.
    events_read: usize,
}

impl Running {
    /// Captures the command's output, and leaves its standard input as the caller set it.
    #[track_caller]
    pub fn start(command: &mut Command) -> Self {
        let spawned = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = spawned.unwrap_or_else(|error| panic!("could not run {:?}: {error}", command.get_program()));
        let (stdout, stderr) = (capture(child.stdout.take().unwrap()), capture(child.stderr.take().unwrap()));
        Self { child, stdout, stderr, events_read: 0 }
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    pub fn signal(&self, signal: Signal) {
        rustix::process::kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    /// Writes to a piped standard input.
    pub fn send(&mut self, input: impl AsRef<[u8]>) {
        self.child.stdin.as_mut().expect("standard input is a pipe").write_all(input.as_ref()).unwrap();
    }

    /// Writes all of a piped standard input in the background, and closes it.
    pub(crate) fn feed(mut self, input: Vec<u8>) -> Self {
        let mut stdin = self.child.stdin.take().expect("standard input is a pipe");
        // A command may exit without reading it all.
        std::thread::spawn(move || stdin.write_all(&input));
        self
    }

    /// The next JSON line that matches, skipping those before it.
    #[track_caller]
    pub fn wait_for_event(&mut self, mut matches: impl FnMut(&Value) -> bool) -> Value {
        let mut read = self.events_read;
        let event = self.wait_on(&self.stdout, "the event", |bytes| {
            while let Some(length) = bytes[read..].iter().position(|byte| *byte == b'\n') {
                let event = serde_json::from_slice(&bytes[read..read + length]).expect("each line is JSON");
                read += length + 1;
                if matches(&event) {
                    return Some(event);
                }
            }
            None
        });
        self.events_read = read;
        event
    }

    #[track_caller]
    pub fn wait_for_stdout(&self, text: &str) {
        self.wait_on(&self.stdout, text, |bytes| String::from_utf8_lossy(bytes).contains(text).then_some(()));
    }

    #[track_caller]
    pub fn wait_for_stderr(&self, text: &str) {
        self.wait_on(&self.stderr, text, |bytes| String::from_utf8_lossy(bytes).contains(text).then_some(()));
    }

    /// Closes standard input and waits for the end.
    #[track_caller]
    pub fn wait(mut self) -> Output {
        match self.finish() {
            Some(output) => output,
            None => panic!("the command hung, or left a process that holds its output\n{}", self.printed()),
        }
    }

    pub(crate) fn finish(&mut self) -> Option<Output> {
        drop(self.child.stdin.take());
        for stream in [&self.stdout, &self.stderr] {
            stream.wait_for(|captured| captured.closed.then_some(()))?;
        }
        let status = poll(|| self.child.try_wait().unwrap())?;
        let code = status.code().or(status.signal().map(|signal| 128 + signal))?;
        Some(Output { stdout: text(&self.stdout), stderr: text(&self.stderr), code })
    }

    #[track_caller]
    fn wait_on<T>(&self, stream: &Watched<Captured>, what: &str, mut probe: impl FnMut(&[u8]) -> Option<T>) -> T {
        match stream.wait_for(|captured| probe(&captured.bytes).map(Some).or(captured.closed.then_some(None))) {
            Some(Some(found)) => found,
            _ => panic!("the command never printed {what}\n{}", self.printed()),
        }
    }

    fn printed(&self) -> String {
        format!("--- stdout\n{}\n--- stderr\n{}", text(&self.stdout), text(&self.stderr))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn capture(mut pipe: impl Read + Send + 'static) -> Arc<Watched<Captured>> {
    let captured = Arc::<Watched<Captured>>::default();
    let shared = captured.clone();
    std::thread::spawn(move || {
        let mut buffer = [0; 16 * 1024];
        while let Ok(count @ 1..) = pipe.read(&mut buffer) {
            shared.update(|captured| captured.bytes.extend_from_slice(&buffer[..count]));
        }
        shared.update(|captured| captured.closed = true);
    });
    captured
}

fn text(stream: &Watched<Captured>) -> String {
    String::from_utf8_lossy(&stream.lock().bytes).into_owned()
}

/// Whether any thread of the process still runs. A zombie, which a container may never reap, does not.
pub fn is_running(pid: u32) -> bool {
    let threads = std::fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let mut stats = threads.filter_map(|thread| std::fs::read_to_string(thread.path().join("stat")).ok());
    stats.any(|stat| stat.rsplit_once(") ").is_some_and(|(_, state)| !state.starts_with(['Z', 'X'])))
}
