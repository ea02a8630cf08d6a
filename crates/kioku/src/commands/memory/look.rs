//! The commands that show what is remembered.

use clap::Args;
use kioku_protocol::Result;
use kioku_protocol::memory::{
    Evidence, ExplainMemory, Explanation, ListMemories, Memory, Origin, Revision, SearchMemories, Source, State,
};
use kioku_protocol::text::one_line;

use crate::cli::Run;
use crate::console::{local_time, table};
use crate::context::Context;

const LISTED_CHARS: usize = 200;

/// List what can be recalled here, oldest first
#[derive(Args)]
pub struct List {
    /// List what waits for your approval instead
    #[arg(long)]
    pending: bool,
    /// Of every workspace and agent
    #[arg(long)]
    all: bool,
    /// Only the newest N
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<u32>,
}

impl Run for List {
    fn run(self, context: &mut Context) -> Result<u8> {
        let Self { pending, all, limit } = self;
        context.ask(&ListMemories { pending, all, limit }, |listed| match (pending, listed.is_empty()) {
            (true, true) => "Nothing waits for approval.".into(),
            // Whole, since this is what an approval saves.
            (true, false) => {
                let shown: String = listed.iter().map(|memory| describe(memory) + "\n").collect();
                shown + "`kioku memory approve ID` saves one, and `kioku memory reject ID` declines it."
            }
            (false, true) => "There are no memories here. `kioku memory add TEXT` saves one.".into(),
            (false, false) => table(listed.iter().map(row)),
        })
    }
}

/// Find the memories that best answer a question
#[derive(Args)]
pub struct Search {
    #[arg(required = true)]
    query: Vec<String>,
    /// How many
    #[arg(long, short = 'n', value_name = "K", default_value_t = 10)]
    limit: u32,
}

impl Run for Search {
    fn run(self, context: &mut Context) -> Result<u8> {
        context.ask(&SearchMemories { query: self.query.join(" "), limit: self.limit }, |found| {
            match found.is_empty() {
                true => "No memory matches.".into(),
                false => table(found.iter().map(|found| row(&found.memory))),
            }
        })
    }
}

/// Show a memory in full, with its evidence
#[derive(Args)]
pub struct Show {
    id: String,
}

impl Run for Show {
    fn run(self, context: &mut Context) -> Result<u8> {
        let explanation = context.connect()?.call(&ExplainMemory { id: self.id })?;
        context.console.report(&explanation.memory, describe)
    }
}

/// Show a memory's text, evidence and revisions, and why it was last retrieved
#[derive(Args)]
pub struct Explain {
    id: String,
}

impl Run for Explain {
    fn run(self, context: &mut Context) -> Result<u8> {
        context.ask(&ExplainMemory { id: self.id }, explain)
    }
}

fn row(memory: &Memory) -> [String; 5] {
    let Memory { id, current, scope, state, freshness, .. } = memory;
    let standing = if *state == State::Active { freshness.to_string() } else { state.to_string() };
    [id.clone(), current.kind.to_string(), scope.to_string(), standing, one_line(&current.text, LISTED_CHARS)]
}

fn describe(memory: &Memory) -> String {
    let Memory { id, current, scope, state, time, freshness, .. } = memory;
    let mut text = format!("{id}: {state} {} of the {scope}, {freshness}, from {}\n", current.kind, local_time(*time));
    text += &revision(current, "");
    text.extend(memory.update.iter().map(|update| revision(update, "Proposed in its place: ")));
    text.extend(memory.note.iter().map(|note| format!("Note: {note}\n")));
    text
}

fn revision(it: &Revision, lead: &str) -> String {
    let by = match it.origin {
        Origin::Person | Origin::Agent => format!("@{}", it.author),
        Origin::Review => "the automatic review".into(),
        Origin::Lesson => "the search for lessons".into(),
        Origin::Index => "index reasoning".into(),
    };
    let mut text = format!("{lead}Revision {}, by {by}, {}\n", it.revision, local_time(it.written_at));
    text.extend(it.text.lines().map(|line| format!("    {line}\n")));
    text.extend(it.evidence.iter().map(evidence));
    text.extend(it.files.iter().map(|file| format!("  about {}\n", file.path.display())));
    text
}

fn evidence(Evidence { quote, source }: &Evidence) -> String {
    let place = match source {
        Source::Human { channel, at, .. } => format!("you said in #{channel}, {}", local_time(*at)),
        Source::Tool { channel, tool, op, at, .. } => {
            let receipt = op.as_ref().map(|op| format!(" (`kioku show {op}`)")).unwrap_or_default();
            format!("`{tool}` returned in #{channel}, {}{receipt}", local_time(*at))
        }
        Source::Memory { id, revision } => format!("revision {revision} of memory {id} says"),
    };
    format!("  {place}: \"{}\"\n", one_line(quote, usize::MAX))
}

fn explain(it: &Explanation) -> String {
    let mut text = describe(&it.memory);
    text.extend(it.changed_files.iter().map(|path| format!("Changed since: {}\n", path.display())));
    for (label, ids) in [("Derived from", &it.sources), ("Source of", &it.derived)] {
        text.extend((!ids.is_empty()).then(|| format!("{label}: {}\n", ids.join(", "))));
    }
    let earlier = it.revisions.iter().rev().filter(|revision| revision.revision < it.memory.current.revision);
    text.extend(earlier.map(|earlier| revision(earlier, "Earlier: ")));
    let Some(found) = &it.retrieved else { return text + "No search has retrieved it." };
    let (by, at) = (&found.by, local_time(found.at));
    text += &format!("Last retrieved for @{by}, {at}, as number {} for \"{}\"\n", found.rank, found.query);
    text.extend(found.reasons.iter().map(|reason| format!("  {reason}\n")));
    text
}
