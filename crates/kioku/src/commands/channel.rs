use clap::{Args, Subcommand};
use kioku_protocol::Result;
use kioku_protocol::channel::{self, ArchiveChannel, ListChannels, MarkRead, NewChannel, RenameChannel};
use kioku_protocol::world::Message;

use crate::cli::{Run, subcommands};
use crate::console::{local_time, table};
use crate::context::Context;

const HISTORY_PAGE: u32 = 1000;

subcommands! {
    /// Make, list, read and tidy channels
    #[derive(Subcommand)]
    pub enum Channel {
        New(New),
        List(List),
        History(History),
        Read(Read),
        Rename(Rename),
        Archive(Archive),
        Delete(super::delete::DeleteChannel),
    }
}

/// Make an empty channel in this directory
#[derive(Args)]
pub struct New {
    name: String,
    /// Put it under this channel in the tree
    #[arg(long, value_name = "CHANNEL")]
    parent: Option<String>,
    /// Give it a git worktree and a branch of its own, starting from the last commit
    #[arg(long)]
    worktree: bool,
}

impl Run for New {
    fn run(self, context: &mut Context) -> Result<u8> {
        let Self { name, parent, worktree } = self;
        context.ask(&NewChannel { name: Some(name), parent, worktree, ..NewChannel::default() }, |made| {
            let branch = made.worktree.as_ref().map(|worktree| format!(" on the branch {}", worktree.branch));
            format!("Made #{}{} in {}.", made.name, branch.unwrap_or_default(), made.cwd.display())
        })
    }
}

/// List the channels as a tree
#[derive(Args)]
pub struct List {
    /// The archived ones too
    #[arg(long, short)]
    all: bool,
}

impl Run for List {
    fn run(self, context: &mut Context) -> Result<u8> {
        context.ask(&ListChannels { archived_too: self.all }, |channels| {
            table(channel::as_tree(channels).into_iter().map(|(depth, channel)| row(depth, channel)))
        })
    }
}

fn row(depth: usize, channel: &channel::Channel) -> [String; 4] {
    let residents = channel.residents.iter().map(|handle| format!("@{handle}"));
    let subscribers = channel.subscribers.iter().map(|handle| format!("(@{handle})"));
    let notes = [
        (channel.unread > 0).then(|| format!("{} unread", channel.unread)),
        (channel.mentions > 0).then(|| format!("{} for you", channel.mentions)),
        channel.worktree.as_ref().map(|worktree| format!("on {}", worktree.branch)),
        channel.archived.then(|| "archived".into()),
    ];
    [
        format!("{}#{}", "  ".repeat(depth), channel.name),
        residents.chain(subscribers).collect::<Vec<_>>().join(" "),
        notes.into_iter().flatten().collect::<Vec<_>>().join(", "),
        channel.cwd.display().to_string(),
    ]
}

/// Print a channel's messages, oldest first
#[derive(Args)]
pub struct History {
    channel: String,
    /// Only the last N
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<u32>,
}

impl Run for History {
    fn run(self, context: &mut Context) -> Result<u8> {
        let mut client = context.connect()?;
        let (after, limit) = self.limit.map_or((Some(0), HISTORY_PAGE), |limit| (None, limit));
        let mut request = channel::History { channel: self.channel, after, limit };
        let (mut messages, wanted) = (Vec::new(), self.limit.unwrap_or(u32::MAX));
        while request.limit > 0 {
            let page = client.call(&request)?;
            let Some(last) = page.last() else { break };
            request.after = Some(last.seq);
            messages.extend(page);
            request.limit = HISTORY_PAGE.min(wanted - messages.len() as u32);
        }
        context.console.report(&messages, |messages| messages.iter().map(shown).collect::<Vec<_>>().join("\n"))
    }
}

/// Indented, so that no text can pass for the heading of another message.
fn shown(message: &Message) -> String {
    let text: String = message.text.lines().map(|line| format!("  {line}\n")).collect();
    format!("{} @{} {}\n{text}", message.seq, message.from, local_time(message.at))
}

/// Mark a channel as read
#[derive(Args)]
pub struct Read {
    channel: String,
}

impl Run for Read {
    fn run(self, context: &mut Context) -> Result<u8> {
        context.ask(&MarkRead { channel: self.channel, seq: None }, |()| String::new())
    }
}

/// Give a channel another name
#[derive(Args)]
pub struct Rename {
    channel: String,
    name: String,
}

impl Run for Rename {
    fn run(self, context: &mut Context) -> Result<u8> {
        context
            .ask(&RenameChannel { channel: self.channel, name: self.name }, |now| format!("It is #{} now.", now.name))
    }
}

/// Put a channel out of the way and free its agents' Lisp workers. A message from you brings it back
#[derive(Args)]
pub struct Archive {
    channel: String,
    /// Bring it back instead
    #[arg(long)]
    undo: bool,
}

impl Run for Archive {
    fn run(self, context: &mut Context) -> Result<u8> {
        context.ask(&ArchiveChannel { channel: self.channel, archived: !self.undo }, |now| {
            format!("#{} is {}.", now.name, if now.archived { "archived" } else { "back" })
        })
    }
}
