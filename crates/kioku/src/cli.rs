//! The commands and their flags.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use kioku_protocol::{Code, Error, Result};

use crate::commands::*;
use crate::context::Context;

/// A coding agent with a live Lisp image.
#[derive(Parser)]
#[command(name = "kioku", version)]
pub struct Cli {
    #[command(flatten)]
    pub global: Global,
    #[command(flatten)]
    terminal: tui::Tui,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "For every command")]
pub struct Global {
    /// Run as if started in DIR
    #[arg(short = 'C', global = true, value_name = "DIR")]
    pub directory: Option<PathBuf>,
    /// Work on another machine, through ssh. Paths and the environment are that machine's
    #[arg(long, global = true, value_name = "HOST", value_hint = clap::ValueHint::Hostname)]
    pub host: Option<crate::remote::Host>,
    /// Print only JSON on standard output
    #[arg(long, global = true)]
    pub json: bool,
    /// Answer yes to this command's own confirmation
    #[arg(long, short, global = true)]
    pub yes: bool,
}

/// A command's arguments. Its doc comment is its help.
pub trait Run {
    /// Returns the exit status.
    fn run(self, context: &mut Context) -> Result<u8>;
}

/// Declares an enum of subcommands, each of which is a [`Run`].
macro_rules! subcommands {
    ($(#[$meta:meta])* $visibility:vis enum $name:ident { $($(#[$attribute:meta])* $variant:ident($arguments:ty),)* }) => {
        $(#[$meta])*
        $visibility enum $name {
            $($(#[$attribute])* $variant($arguments),)*
        }

        impl $crate::cli::Run for $name {
            fn run(self, context: &mut $crate::context::Context) -> kioku_protocol::Result<u8> {
                match self {
                    $(Self::$variant(arguments) => arguments.run(context),)*
                }
            }
        }
    };
}
pub(crate) use subcommands;

subcommands! {
    #[derive(Subcommand)]
    enum Command {
        Exec(exec::Exec),
        Lisp(lisp::Lisp),
        Send(send::Send),
        #[command(subcommand)]
        Channel(channel::Channel),
        #[command(subcommand)]
        Agent(agent::Agent),
        Agenda(agenda::Agenda),
        Functions(functions::Functions),
        #[command(subcommand)]
        Task(task::Task),
        Plan(plan::Plan),
        #[command(subcommand)]
        Memory(memory::Memory),
        #[command(subcommand)]
        Checkpoint(checkpoint::Checkpoint),
        Status(status::Status),
        Log(journal::Log),
        Show(journal::Show),
        Diff(diff::Diff),
        Review(review::Review),
        Context(context::ShowContext),
        Usage(usage::Usage),
        #[command(subcommand)]
        Model(model::Model),
        #[command(subcommand)]
        Decisions(decisions::Decisions),
        #[command(subcommand)]
        Replay(replay::Replay),
        Compact(compact::Compact),
        Undo(undo::Undo),
        Rewind(rewind::Rewind),
        Cancel(recovery::Cancel),
        Recover(recovery::Recover),
        Abandon(recovery::Abandon),
        Gc(gc::Gc),
        Approve(questions::Approve),
        Deny(questions::Deny),
        Answer(questions::Reply),
        #[command(subcommand)]
        Approvals(approvals::Approvals),
        Web(web::Web),
        Trust(trust::Trust),
        Skills(skills::Skills),
        Mcp(mcp::Mcp),
        Import(import::Import),
        Acp(acp::Acp),
        Doctor(doctor::Doctor),
        Completions(completions::Completions),
        Manual(manual::Manual),
        #[command(subcommand)]
        Server(server::Server),
    }
}

impl Cli {
    pub fn run(self, context: &mut Context) -> Result<u8> {
        self.terminal.check(self.command.is_some())?;
        if let Some(host) = &self.global.host {
            if matches!(self.command, Some(Command::Web(_))) {
                return Err(Error::new(Code::Usage, "`kioku web` serves only this machine's world")
                    .hint(format!("Run it on {host}, and forward its port with `ssh -L`.")));
            }
            return crate::remote::run(host, self.command.is_none(), context);
        }
        match self.command {
            Some(command) => command.run(context),
            None => self.terminal.run(context),
        }
    }
}
