//! `--host`: the same command, run by the kioku of another machine.
//!
//! The whole client runs there, so that files, settings, keys and the environment are all that machine's.

mod errand;
mod host;
mod ssh;

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use kioku_protocol::{Code, Error, Result};
use rustix::termios::{QueueSelector, tcflush};

pub use self::errand::arrive_if_asked;
use self::errand::{Errand, Process};
pub use self::host::Host;
use self::ssh::{Ending, Ssh};
use crate::context::Context;

const FIRST_DELAY: Duration = Duration::from_millis(250);
const LONGEST_DELAY: Duration = Duration::from_secs(15);
const INTERRUPTED: u8 = 130;

/// Runs this process's command line on `host`, and returns its exit status.
pub fn run(host: &Host, is_terminal_client: bool, context: &mut Context) -> Result<u8> {
    if context.is_in_client() {
        return Err(Error::new(Code::Usage, "a slash command works in this client's own world")
            .hint(format!("Run `kioku --host {host}` in another terminal.")));
    }
    let arguments = own_arguments()?;
    if is_terminal_client {
        crate::commands::tui::require_terminal(context)?;
        return stay_attached(host, arguments, context);
    }
    let with_terminal = context.has_terminal() && io::stdout().is_terminal();
    match Ssh::new(host, with_terminal)?.run(&Errand::Run { arguments, replaces: None })? {
        Ending::Exited(status) => Ok(status),
        Ending::Cancelled => Ok(INTERRUPTED),
        Ending::Unreached => Err(unreached(host)),
        Ending::Dropped(_) => {
            Err(Error::new(Code::ServerUnavailable, format!("the link to {host} dropped")).hint(format!(
                "A turn goes on there, and nothing is sent again. `kioku --host {host} status` shows how far it is."
            )))
        }
    }
}

/// The terminal client, opened again whenever the link drops.
fn stay_attached(host: &Host, arguments: Vec<String>, context: &mut Context) -> Result<u8> {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    let bookmark = format!("--bookmark={}", now.as_nanos() as u64);
    // Without the prompt, which must not be sent twice.
    let directory = context.global.directory.iter().map(|directory| format!("-C={}", directory.display()));
    let resuming: Vec<_> = directory.chain([bookmark.clone()]).collect();
    let mut errand = Errand::Run { arguments: [vec![bookmark], arguments].concat(), replaces: None };
    let (ssh, mut delay) = (Ssh::new(host, true)?, FIRST_DELAY);
    let mut former: Option<Process> = None;
    loop {
        let since = Instant::now();
        match ssh.run(&errand)? {
            Ending::Exited(status) => return Ok(status),
            Ending::Cancelled => return Ok(INTERRUPTED),
            Ending::Unreached if former.is_none() => return Err(unreached(host)),
            Ending::Unreached => {}
            Ending::Dropped(client) => {
                former = Some(client);
                kioku_tui::switch_off_for_another();
                context.console.note(&format!("The link to {host} dropped. Work goes on. Reconnecting; Ctrl-C quits."));
                if since.elapsed() > LONGEST_DELAY {
                    delay = FIRST_DELAY;
                }
            }
        }
        if ssh.is_cancelled_within(delay) {
            return Ok(INTERRUPTED);
        }
        delay = (delay * 2).min(LONGEST_DELAY);
        // Keys typed blind must not answer a question.
        tcflush(io::stdin(), QueueSelector::IFlush).ok();
        errand = Errand::Run { arguments: resuming.clone(), replaces: former };
    }
}

/// Less `--host HOST`.
fn own_arguments() -> Result<Vec<String>> {
    let arguments: Result<Vec<_>, _> = std::env::args_os().skip(1).map(|argument| argument.into_string()).collect();
    let arguments = arguments.map_err(|argument| Error::new(Code::Usage, format!("{argument:?} is not UTF-8")))?;
    let (mut rest, mut kept) = (arguments.into_iter(), Vec::new());
    while let Some(argument) = rest.next() {
        match argument.as_str() {
            "--" => kept.extend([argument].into_iter().chain(&mut rest)),
            "--host" => drop(rest.next()),
            joined if joined.starts_with("--host=") => {}
            _ => kept.push(argument),
        }
    }
    Ok(kept)
}

fn unreached(host: &Host) -> Error {
    Error::new(Code::ServerUnavailable, format!("could not reach {host} over ssh"))
        .hint(format!("ssh's own message says why. Check that `ssh {host}` logs you in."))
}
