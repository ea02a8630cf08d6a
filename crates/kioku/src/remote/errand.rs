//! What one kioku asks of another through ssh, and the far end that does it.
//!
//! The command is `kioku --errand VERSION BASE64`, which no shell can misread. The far end prints one greeting line,
//! and then becomes the command. Both of these forms must stay as they are in every version.

use std::convert::Infallible;
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::process::Command;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use kioku_protocol::{Code, Error, Result};
use rustix::process::{Pid, Signal, kill_process};
use serde::{Deserialize, Serialize};

use crate::console::Console;

const FLAG: &str = "--errand";
const GREETING: &str = "kioku-errand ";
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
/// In base 64 this still fits the 128 KiB that Linux allows one argument.
const MAX_BYTES: usize = 90 << 10;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Errand {
    Run {
        arguments: Vec<String>,
        /// A terminal client whose link dropped. sshd may take hours to notice.
        replaces: Option<Process>,
    },
    /// Ctrl-C, for a command that has no terminal there.
    Interrupt(Process),
}

/// The start time tells it from a later process with the same ID.
#[derive(Serialize, Deserialize, Clone, Copy, PartialEq)]
pub struct Process {
    pid: i32,
    started: u64,
}

#[derive(Serialize, Deserialize)]
pub struct Greeting {
    pub version: String,
    pub process: Process,
    /// False if the versions are too far apart, and nothing is run.
    pub accepted: bool,
}

impl Errand {
    /// A command for any user's shell. kioku starts from a login shell, for the `PATH` and the keys of the profile,
    /// and whatever the profile prints goes to standard error.
    pub fn shell_command(&self) -> Result<String> {
        let json = serde_json::to_vec(self).map_err(Error::internal)?;
        if json.len() > MAX_BYTES {
            let message = format!("with --host, a command line holds at most {} KiB", MAX_BYTES >> 10);
            return Err(Error::new(Code::LimitExceeded, message).hint("Pipe long text to standard input."));
        }
        let kioku = format!("exec kioku {FLAG} {VERSION} {} >&3 3>&-", BASE64.encode(json));
        let choose = "case $SHELL in */bash|*/zsh|*/fish) s=$SHELL;; *) s=sh;; esac";
        Ok(format!("exec sh -c '{choose}; exec \"$s\" -lc \"{kioku}\" 3>&1 >&2'"))
    }
}

impl Greeting {
    /// Splits a line into what came before the greeting, and the greeting.
    pub fn find_in(line: &[u8]) -> Option<(&[u8], Self)> {
        let at = line.windows(GREETING.len()).position(|window| window == GREETING.as_bytes())?;
        Some((&line[..at], serde_json::from_slice(&line[at + GREETING.len()..]).ok()?))
    }
}

impl Process {
    fn find(pid: i32) -> Option<Self> {
        let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
        let started = stat.rsplit_once(") ")?.1.split(' ').nth(19)?.parse().ok()?;
        Some(Self { pid, started })
    }

    fn signal(self, signal: Signal) {
        if let Some(pid) = (Self::find(self.pid) == Some(self)).then(|| Pid::from_raw(self.pid)).flatten() {
            kill_process(pid, signal).ok();
        }
    }
}

/// Is the far end, if that is what this process was started as. Returns its exit status.
pub fn arrive_if_asked() -> Option<u8> {
    let mut words = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    words.next().filter(|first| first == FLAG)?;
    let (version, encoded) = (words.next()?, words.next()?);
    Some(arrive(&version, &encoded).unwrap_or_else(|error| Console::standard(false).fail(&error)))
}

fn arrive(their_version: &str, encoded: &str) -> Result<u8> {
    let pid = std::process::id() as i32;
    let process = Process::find(pid).unwrap_or(Process { pid, started: 0 });
    let accepted = their_version.split('.').take(2).eq(VERSION.split('.').take(2));
    let greeting = Greeting { version: VERSION.into(), process, accepted };
    let json = serde_json::to_string(&greeting).map_err(Error::internal)?;
    writeln!(std::io::stdout(), "{GREETING}{json}").map_err(|cause| Error::io("answer over ssh", cause))?;
    if !accepted {
        return Ok(Code::VersionMismatch.exit_status());
    }
    let errand = BASE64.decode(encoded).ok().and_then(|json| serde_json::from_slice(&json).ok());
    match errand.ok_or_else(|| Error::new(Code::Usage, format!("{FLAG} is for `kioku --host` alone")))? {
        Errand::Interrupt(command) => command.signal(Signal::INT),
        Errand::Run { arguments, replaces } => {
            replaces.into_iter().for_each(|client| client.signal(Signal::HUP));
            let binary = std::env::current_exe();
            let Err(cause) =
                binary.and_then(|binary| Err::<Infallible, _>(Command::new(binary).args(arguments).exec()));
            return Err(Error::io("start kioku", cause));
        }
    }
    Ok(0)
}
