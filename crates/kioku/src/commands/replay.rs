use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use clap::{ArgGroup, Args, Subcommand, ValueEnum};
use kioku_protocol::replay::{
    DeleteRecording, Entry, Keep, ListRecordings, ReadRecording, Recording, Replayed, RunRecording, SetRecording,
};
use kioku_protocol::text::{count, one_line, size};
use kioku_protocol::{Code, Error, Result};
use kioku_replay::words;
use serde::Serialize;
use serde_json::json;

use crate::cli::{Run, subcommands};
use crate::console::{local_time, table};
use crate::context::Context;

subcommands! {
    /// Read, export and run again the recordings of model calls and tool results
    #[derive(Subcommand)]
    pub enum Replay {
        List(List),
        Show(Show),
        Export(Export),
        Run(RunAgain),
        Record(Record),
        Delete(Delete),
    }
}

#[derive(Args)]
struct Which {
    /// By default, the one that recorded last in this workspace
    channel: Option<String>,
}

#[derive(Serialize)]
struct Whole {
    #[serde(flatten)]
    recording: Recording,
    entries: Vec<Entry>,
}

impl Which {
    fn read(self, context: &mut Context) -> Result<Whole> {
        let mut client = context.connect()?;
        let mut page = client.call(&ReadRecording { channel: self.channel, after: 0 })?;
        let mut entries = Vec::new();
        while let Some(after) = page.next {
            entries.append(&mut page.entries);
            page = client.call(&ReadRecording { channel: Some(page.recording.id.to_string()), after })?;
        }
        Ok(Whole { recording: page.recording, entries })
    }
}

/// List this workspace's recordings, newest first
#[derive(Args)]
pub struct List {
    /// Those of every workspace
    #[arg(long)]
    all: bool,
}

impl Run for List {
    fn run(self, context: &mut Context) -> Result<u8> {
        let row = |recording: &Recording| {
            let Recording { channel, turns, steps, bytes, incomplete, updated_at, .. } = recording;
            let size = size(*bytes) + if *incomplete { " (incomplete)" } else { "" };
            [format!("#{channel}"), turns.to_string(), steps.to_string(), local_time(*updated_at), size]
        };
        context.ask(&ListRecordings { all: self.all }, |recordings| {
            if recordings.is_empty() {
                return "Nothing is recorded here.".into();
            }
            let heading = ["CHANNEL", "TURNS", "STEPS", "LAST", "SIZE"].map(String::from);
            table([heading].into_iter().chain(recordings.iter().map(row)))
        })
    }
}

/// Show a channel's model calls and tool results, with their timings and tokens
#[derive(Args)]
pub struct Show {
    #[command(flatten)]
    which: Which,
    /// Only this model call and its tool calls, in full
    #[arg(long, value_name = "N")]
    step: Option<u32>,
}

impl Run for Show {
    fn run(self, context: &mut Context) -> Result<u8> {
        let mut whole = self.which.read(context)?;
        let Some(step) = self.step else { return context.console.report(&whole, timeline) };
        whole.entries.retain(|entry| entry.step == Some(step));
        if whole.entries.is_empty() {
            let message = format!("there is no step {step} among the {}", whole.recording.steps);
            return Err(Error::new(Code::NotFound, message).hint("Leave out `--step` to see them all."));
        }
        context.console.report(&whole, |whole| whole.entries.iter().map(in_full).collect::<Vec<_>>().join("\n"))
    }
}

fn timeline(Whole { recording, entries }: &Whole) -> String {
    let row = |entry: &Entry| {
        let it = words::describe(entry);
        let step = entry.step.map(|step| step.to_string()).unwrap_or_default();
        [step, it.title, it.duration_ms.map(words::duration).unwrap_or_default(), it.tokens, it.gist]
    };
    let heading = ["STEP", "WHAT", "TOOK", "TOKENS", ""].map(String::from);
    let rows = table([heading].into_iter().chain(entries.iter().map(row)));
    let warning = if recording.incomplete { words::INCOMPLETE } else { "" };
    format!("#{}: {}\n\n{rows}{warning}", recording.channel, words::totals(recording, entries))
}

fn in_full(entry: &Entry) -> String {
    let it = words::describe(entry);
    let took = it.duration_ms.map(words::duration).unwrap_or_default();
    let bodies: String = it.bodies.iter().map(|(name, text)| format!("[{name}]\n{}\n", text.trim_end())).collect();
    format!("{}\n{bodies}", [it.title, took, it.tokens].join("  ").trim_end())
}

/// Write a recording as one HTML file that needs nothing else
#[derive(Args)]
pub struct Export {
    #[command(flatten)]
    which: Which,
    /// By default, a file in kioku's data folder
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Run for Export {
    fn run(self, context: &mut Context) -> Result<u8> {
        let Whole { recording, entries } = self.which.read(context)?;
        let path = match self.output {
            Some(named) => outside_git(context.directory()?.join(named))?,
            None => context.home()?.export_file(&recording.id),
        };
        kioku_config::file::write_private(&path, kioku_replay::page(&recording, &entries).as_bytes())?;
        context.console.report(&json!({ "path": path.to_string_lossy() }), |_| path.display().to_string())
    }
}

fn outside_git(path: PathBuf) -> Result<PathBuf> {
    let path = path.canonicalize().unwrap_or(path);
    let folder = path.ancestors().skip(1).find(|folder| folder.is_dir()).unwrap_or(Path::new("/"));
    let mut git = Command::new("git");
    git.args(["-c", "core.fsmonitor=false", "check-ignore", "-q", "--"])
        .arg(path.strip_prefix(folder).unwrap_or(&path));
    // 0 is an ignored file, and 128 one outside any repository.
    let status = git.current_dir(folder).stdin(Stdio::null()).stderr(Stdio::null()).status();
    if status.is_ok_and(|status| status.code() == Some(1)) {
        return Err(Error::new(Code::Usage, format!("git would pick up {}", path.display()))
            .hint("Name a file that git ignores or one outside the repository, or leave out `--output`."));
    }
    Ok(path)
}

/// Run the recorded replies in a scratch copy, with no model, and show the first result that differs
#[derive(Args)]
pub struct RunAgain {
    #[command(flatten)]
    which: Which,
    /// Start at this turn, from the files that it began with
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    from_turn: u32,
}

impl Run for RunAgain {
    fn run(self, context: &mut Context) -> Result<u8> {
        let replayed =
            context.connect()?.call(&RunRecording { channel: self.which.channel, from_turn: self.from_turn })?;
        context.console.report(&replayed, verdict).and(Ok(replayed.difference.is_some().into()))
    }
}

fn verdict(Replayed { channel, matched, skipped, notices, difference }: &Replayed) -> String {
    let mut lines = notices.clone();
    lines.extend(skipped.iter().map(|it| format!("Step {}, {}: skipped, as {}.", it.step, it.tool, it.reason)));
    lines.push(format!("#{channel}: {} matched, {} skipped.", count(*matched, "tool call"), skipped.len()));
    lines.extend(difference.iter().map(|it| {
        let arguments = one_line(&words::outline(&it.arguments), 160);
        format!("Step {} (turn {}) differs: {} {arguments}\n{}", it.step, it.turn, it.tool, it.diff)
    }));
    lines.join("\n")
}

/// Choose what is recorded in a channel and its children, or by default
#[derive(Args)]
#[command(group = ArgGroup::new("place").args(["channel", "default"]).required(true))]
pub struct Record {
    mode: Choice,
    channel: Option<String>,
    /// For the channels that have no choice of their own
    #[arg(long)]
    default: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Choice {
    On,
    /// Names, times and tokens, without any text
    Metadata,
    Off,
    /// Follow the parent channel or the default again
    Inherit,
}

impl Run for Record {
    fn run(self, context: &mut Context) -> Result<u8> {
        let keep = match self.mode {
            Choice::On => Some(Keep::On),
            Choice::Metadata => Some(Keep::Metadata),
            Choice::Off => Some(Keep::Off),
            Choice::Inherit => None,
        };
        let place = self.channel.as_ref().map_or("by default".into(), |channel| format!("in {channel}"));
        let keep = context.connect()?.call(&SetRecording { channel: self.channel, keep })?;
        context.console.report(&json!({ "record": keep }), |_| format!("Recording {place}: {keep}."))
    }
}

/// Delete a channel's recording. The channel stays, and its next turn starts a new one
#[derive(Args)]
pub struct Delete {
    channel: String,
}

impl Run for Delete {
    fn run(self, context: &mut Context) -> Result<u8> {
        context.ask(&DeleteRecording { channel: self.channel }, |gone| {
            format!("Deleted the recording of #{} ({}).", gone.channel, size(gone.bytes))
        })
    }
}
