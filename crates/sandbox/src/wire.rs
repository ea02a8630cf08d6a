//! The messages between the server and its helpers: a length, then JSON, with descriptors alongside.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, IoSlice, IoSliceMut, Read};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;

use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer, SendAncillaryMessage, SendFlags,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;

use crate::linux::Filter;

const MAX_FDS: usize = 16;
const MAX_FRAME: usize = 64 << 20;

/// How a job's main process ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Exit {
    Code(i32),
    Signal(i32),
    /// The process that watched it was killed first.
    Lost,
}

#[derive(Serialize, Deserialize)]
pub enum ToSupervisor {
    /// Carries the runner's control socket and its standard error.
    Launch {
        id: u64,
        argv: Vec<OsString>,
    },
    /// Ends the launcher of a runner that is up, as it would only take memory.
    Release {
        id: u64,
    },
    Began(String),
    Finished(String),
}

#[derive(Serialize, Deserialize)]
pub enum ToRunner {
    /// Comes first, and may carry a Landlock ruleset. The answer is a `Result<(), String>`.
    Confine { drop_privileges: bool, filter: Option<Filter> },
    /// Carries the new keeper's socket.
    AddKeeper,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum ToKeeper {
    /// Carries the command's descriptors, from 0 up.
    Start {
        argv: Vec<OsString>,
        env: BTreeMap<String, String>,
        cwd: OsString,
    },
    Signal {
        signal: i32,
        group: bool,
    },
    EndTree,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum FromKeeper {
    /// Carries a descriptor for the process, where the kernel has them.
    Started,
    NotStarted(StartFailure),
    Exited {
        exit: Exit,
        alone: bool,
    },
    /// The last straggler has gone.
    Empty,
    /// From the runner: the keeper died, and all that it left behind has been ended.
    Swept,
}

/// The step that failed, with its `errno`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum StartFailure {
    Directory(i32),
    Program(i32),
}

pub fn send(socket: &UnixStream, message: &impl Serialize, fds: &[BorrowedFd<'_>]) -> io::Result<()> {
    let mut frame = Frame::new(message, fds)?;
    frame.send_rest(socket)
}

/// A closed socket is an `UnexpectedEof`.
pub fn receive<T: DeserializeOwned>(mut socket: &UnixStream) -> io::Result<(T, Vec<OwnedFd>)> {
    let mut header = [0; 4];
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MAX_FDS))];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    let received = rustix::io::retry_on_intr(|| {
        rustix::net::recvmsg(socket, &mut [IoSliceMut::new(&mut header)], &mut control, RecvFlags::CMSG_CLOEXEC)
    })?;
    let mut fds = Vec::new();
    for message in control.drain() {
        if let RecvAncillaryMessage::ScmRights(rights) = message {
            fds.extend(rights);
        }
    }
    socket.read_exact(&mut header[received.bytes..])?;
    let length = u32::from_le_bytes(header) as usize;
    if length > MAX_FRAME {
        return Err(io::ErrorKind::InvalidData.into());
    }
    let mut body = vec![0; length];
    socket.read_exact(&mut body)?;
    Ok((serde_json::from_slice(&body)?, fds))
}

/// Whether the peer is there and has said nothing, which is how a healthy idle helper looks.
pub fn is_quiet(socket: impl AsFd) -> bool {
    rustix::net::recv(socket, &mut [0; 1], RecvFlags::PEEK | RecvFlags::DONTWAIT) == Err(rustix::io::Errno::AGAIN)
}

/// The server's end of a socket to a runner or a keeper.
pub struct Channel(AsyncFd<UnixStream>);

impl Channel {
    /// Also returns the helper's end, which blocks.
    pub fn pair() -> io::Result<(Self, UnixStream)> {
        let (ours, theirs) = UnixStream::pair()?;
        ours.set_nonblocking(true)?;
        // SAFETY: the stream owns its descriptor, and is never taken out or replaced.
        Ok((Self(unsafe { AsyncFd::register(ours) }?), theirs))
    }

    pub async fn send(&self, message: &impl Serialize, fds: &[BorrowedFd<'_>]) -> io::Result<()> {
        let mut frame = Frame::new(message, fds)?;
        self.0.async_io(Interest::WRITABLE, |socket| frame.send_rest(socket)).await
    }

    /// Safe to cancel: a helper's messages are small enough to arrive whole.
    pub async fn receive<T: DeserializeOwned>(&self) -> io::Result<(T, Vec<OwnedFd>)> {
        self.0.async_io(Interest::READABLE, receive).await
    }

    pub fn is_quiet(&self) -> bool {
        is_quiet(self.0.get_ref())
    }
}

struct Frame<'a> {
    bytes: Vec<u8>,
    sent: usize,
    fds: &'a [BorrowedFd<'a>],
}

impl<'a> Frame<'a> {
    fn new(message: &impl Serialize, fds: &'a [BorrowedFd<'a>]) -> io::Result<Self> {
        let mut bytes = vec![0; 4];
        serde_json::to_writer(&mut bytes, message)?;
        let length = bytes.len() - 4;
        if length > MAX_FRAME || fds.len() > MAX_FDS {
            return Err(io::ErrorKind::ArgumentListTooLong.into());
        }
        bytes[..4].copy_from_slice(&(length as u32).to_le_bytes());
        Ok(Self { bytes, sent: 0, fds })
    }

    fn send_rest(&mut self, socket: &UnixStream) -> io::Result<()> {
        while self.sent < self.bytes.len() {
            let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MAX_FDS))];
            let mut control = SendAncillaryBuffer::new(&mut space);
            if self.sent == 0 && !self.fds.is_empty() {
                control.push(SendAncillaryMessage::ScmRights(self.fds));
            }
            let rest = [IoSlice::new(&self.bytes[self.sent..])];
            self.sent +=
                rustix::io::retry_on_intr(|| rustix::net::sendmsg(socket, &rest, &mut control, SendFlags::NOSIGNAL))?;
        }
        Ok(())
    }
}
