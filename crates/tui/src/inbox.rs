//! Waiting, without polling, for the terminal's input and for work from other threads.

use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGWINCH};
use signal_hook::iterator::Signals;

use crate::app::App;
use crate::keyboard::Keyboard;

const READ_BYTES: usize = 64 << 10;
/// How long a flood of events may keep a key waiting.
const WORK_SLICE: Duration = Duration::from_millis(8);

type Work = Box<dyn FnOnce(&mut App) + Send>;

pub struct Inbox {
    sender: Sender,
    work: mpsc::Receiver<Work>,
    bell: UnixStream,
    keyboard: Keyboard,
}

#[derive(Clone)]
pub struct Sender {
    work: mpsc::Sender<Work>,
    bell: Arc<UnixStream>,
}

impl Sender {
    /// Has `work` run on the app's thread, before the next frame.
    pub fn send(&self, work: impl FnOnce(&mut App) + Send + 'static) {
        self.work.send(Box::new(work)).ok();
        self.ring();
    }

    fn ring(&self) {
        // A full socket has rung already.
        (&*self.bell).write_all(&[0]).ok();
    }

    /// Runs what would block on a thread of its own, and then `done` with its result.
    pub fn background<T: Send + 'static>(
        &self,
        slow: impl FnOnce() -> T + Send + 'static,
        done: impl FnOnce(&mut App, T) + Send + 'static,
    ) {
        let sender = self.clone();
        std::thread::spawn(move || {
            let value = slow();
            sender.send(move |app| done(app, value));
        });
    }
}

impl Inbox {
    pub fn new() -> io::Result<Self> {
        let ((bell, ringer), (work, queued)) = (UnixStream::pair()?, mpsc::channel());
        ringer.set_nonblocking(true)?;
        let sender = Sender { work, bell: Arc::new(ringer) };
        let (mut signals, notified) =
            (Signals::new([SIGWINCH, SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM])?, sender.clone());
        std::thread::spawn(move || {
            for signal in
                signals.forever().filter(|signal| !(matches!(*signal, SIGINT | SIGQUIT) && crate::terminal::is_lent()))
            {
                notified.send(move |app| app.on_signal(signal));
            }
        });
        Ok(Self { sender, work: queued, bell, keyboard: Keyboard::default() })
    }

    pub fn sender(&self) -> Sender {
        self.sender.clone()
    }

    /// Waits until there is something, or for `patience`, and gives it to the app.
    pub fn deliver(&mut self, app: &mut App, patience: Option<Duration>) -> io::Result<()> {
        let patience = patience.and_then(|patience| Timespec::try_from(patience).ok());
        let stdin = io::stdin();
        let mut sources = [PollFd::new(&stdin, PollFlags::IN), PollFd::new(&self.bell, PollFlags::IN)];
        rustix::io::retry_on_intr(|| poll(&mut sources, patience.as_ref()))?;
        let [typed, rung] = sources.map(|source| !source.revents().is_empty());
        if typed {
            match self.keyboard.read()? {
                Some(events) => events.into_iter().for_each(|event| app.on_input(event)),
                None => app.quit(),
            }
        }
        if rung && self.bell.read(&mut [0; READ_BYTES])? > 0 {
            let since = Instant::now();
            for work in self.work.try_iter() {
                work(app);
                if since.elapsed() > WORK_SLICE {
                    self.sender.ring();
                    break;
                }
            }
        }
        Ok(())
    }
}
