//! Giving kioku a provider's key, and taking it back.

use std::io::{self, IsTerminal, Read};

use clap::Args;
use kioku_protocol::model::{Credential, GetLoginOptions, Key, LogIn, LogOut};
use kioku_protocol::{Code, Error, Result};
use oauth2::PkceCodeChallenge;
use rustix::termios::{LocalModes, OptionalActions, SpecialCodeIndex, tcgetattr, tcsetattr};

use crate::cli::Run;
use crate::context::Context;
use crate::input;

const CTRL_C: u8 = 0x03;
const CTRL_D: u8 = 0x04;
const CTRL_H: u8 = 0x08;
const CTRL_U: u8 = 0x15;
const DELETE: u8 = 0x7f;

/// Save a provider's API key, typed unseen or piped in
#[derive(Args)]
pub struct Login {
    provider: String,
    /// Get a key by logging in with a browser, on any machine (openrouter)
    #[arg(long)]
    oauth: bool,
    /// Save the key without trying it
    #[arg(long, conflicts_with = "oauth")]
    no_check: bool,
}

impl Run for Login {
    fn run(self, context: &mut Context) -> Result<u8> {
        let Self { provider, oauth, no_check } = self;
        let mut client = context.connect()?;
        let credential = match (oauth, client.call(&GetLoginOptions { provider: provider.clone() })?.oauth_page) {
            (true, Some(page)) => authorize(context, &page)?,
            (true, None) => {
                return Err(Error::new(Code::Usage, format!("{provider} has no OAuth login for other programs"))
                    .hint("Leave out `--oauth`, and give an API key."));
            }
            (false, page) => {
                if page.is_some() && context.has_terminal() {
                    context.console.note("To log in with a browser instead, add `--oauth`.");
                }
                Credential::Key { key: read_secret(context, "API key")?, check: !no_check }
            }
        };
        let saved = client.call(&LogIn { provider, credential })?;
        context.console.report(&saved, |saved| {
            let failure = saved.check_failure.as_ref().map(|why| format!("\nIt could not be tried: {}", why.message));
            let variable = saved.overridden_by.as_ref().map(|name| format!("\n{name} is set, and wins over it."));
            format!(
                "Saved the key of {}.{}{}",
                saved.provider,
                failure.unwrap_or_default(),
                variable.unwrap_or_default()
            )
        })
    }
}

/// Given no callback address, the page shows its code. So no port is opened, and the browser may be anywhere.
fn authorize(context: &mut Context, page: &str) -> Result<Credential> {
    let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
    let address = format!("{page}?code_challenge={}&code_challenge_method=S256&key_label=kioku", challenge.as_str());
    context.console.note(&format!("Open this address, and copy the code that it gives you:\n{address}"));
    Ok(Credential::Code { code: read_secret(context, "code")?, verifier: Key(verifier.secret().clone()) })
}

fn read_secret(context: &mut Context, what: &str) -> Result<Key> {
    let text = if !context.is_in_client() && io::stdin().is_terminal() {
        let typed = read_unseen(context, &format!("Paste the {what} (it is not shown): "));
        let typed = typed.map_err(|cause| Error::io("read from the terminal", cause))?;
        typed.ok_or_else(|| Error::new(Code::Cancelled, "interrupted"))?
    } else {
        input::standard_input(context)?
    };
    match text.trim() {
        "" => {
            Err(Error::new(Code::Usage, format!("no {what} was given")).hint("Paste it at a terminal, or pipe it in."))
        }
        secret => Ok(Key(secret.into())),
    }
}

/// None after Ctrl-C, which is read as a key because the signal would leave the terminal without its echo.
fn read_unseen(context: &mut Context, prompt: &str) -> io::Result<Option<String>> {
    let stdin = io::stdin();
    let usual = tcgetattr(&stdin)?;
    let mut quiet = usual.clone();
    quiet.local_modes.remove(LocalModes::ECHO | LocalModes::ICANON | LocalModes::ISIG);
    quiet.special_codes[SpecialCodeIndex::VMIN] = 1;
    tcsetattr(&stdin, OptionalActions::Now, &quiet)?;
    context.console.pass_on(prompt, true);
    let line = edited_line(stdin.lock());
    // The rest of a pasted text must not reach the shell.
    tcsetattr(&stdin, OptionalActions::Flush, &usual)?;
    context.console.pass_on("\n", true);
    line
}

fn edited_line(keys: impl io::BufRead) -> io::Result<Option<String>> {
    let mut line = Vec::new();
    for key in Read::bytes(keys) {
        match key? {
            CTRL_C => return Ok(None),
            b'\r' | b'\n' | CTRL_D => break,
            CTRL_H | DELETE => line.truncate(line.len().saturating_sub(1)),
            CTRL_U => line.clear(),
            byte => line.push(byte),
        }
    }
    Ok(Some(String::from_utf8_lossy(&line).into_owned()))
}

/// Forget a provider's saved key
#[derive(Args)]
pub struct Logout {
    provider: String,
}

impl Run for Logout {
    fn run(self, context: &mut Context) -> Result<u8> {
        context.ask(&LogOut { provider: self.provider }, |out| {
            let done = if out.removed { "Forgot the key of" } else { "There is no saved key of" };
            let variable = out.overridden_by.as_ref().map(|name| format!("\n{name} is set, and is still used."));
            format!("{done} {}.{}", out.provider, variable.unwrap_or_default())
        })
    }
}
