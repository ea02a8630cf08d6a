mod report;

use std::path::PathBuf;

use clap::{ArgGroup, Args, ValueEnum};
use kioku_protocol::review::{self, GetReview, RunReview, Scope, Severity};
use kioku_protocol::text::count;
use kioku_protocol::{Code, Error, Result};

use crate::asking::abort_on_interrupt;
use crate::cli::Run;
use crate::context::Context;

/// Have a model review a change; by default, all uncommitted changes
#[derive(Args)]
#[command(group(ArgGroup::new("scope").args(["staged", "unstaged", "turn", "base", "commit", "show"])))]
pub struct Review {
    /// Only these files and folders
    paths: Vec<PathBuf>,
    /// What the next commit would hold
    #[arg(long)]
    staged: bool,
    /// What is not staged yet
    #[arg(long)]
    unstaged: bool,
    /// What the last turn here changed
    #[arg(long)]
    turn: bool,
    /// The commits that HEAD has and BRANCH has not
    #[arg(long, value_name = "BRANCH")]
    base: Option<String>,
    /// One commit, HEAD by default
    #[arg(long, num_args = 0..=1, default_missing_value = "HEAD")]
    commit: Option<String>,
    /// Also read the files that git does not track and does not ignore
    #[arg(long, conflicts_with_all = ["staged", "turn", "base", "commit"])]
    untracked: bool,
    /// Show an earlier review again, the latest by default
    #[arg(long, value_name = "ID", conflicts_with_all = ["paths", "untracked", "model"])]
    show: Option<Option<String>>,
    /// How to print it
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Exit with 1 if a finding is at least this severe (low, medium, high or critical), or the review is incomplete
    #[arg(long, value_name = "SEVERITY", value_parser = severity)]
    fail_on: Option<Severity>,
    /// PROVIDER/MODEL, in place of the `check` role
    #[arg(long, short)]
    model: Option<String>,
    /// The channel whose model reviews if the `check` role names none
    #[arg(long, value_name = "NAME")]
    channel: Option<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Text,
    Markdown,
    Json,
}

impl Run for Review {
    fn run(self, context: &mut Context) -> Result<u8> {
        let (format, fail_on) = (self.format, self.fail_on);
        context.console.json |= format == Format::Json;
        let review = self.obtain(context)?;
        let console = &mut context.console;
        console.report(&review, if format == Format::Markdown { report::markdown } else { report::text })?;
        if let Some(caller) = console.caller.as_ref().filter(|_| !console.json && format == Format::Text) {
            caller.show_review(review.clone());
        }
        if review.failure.is_some() {
            return Ok(console.status_of(review.failure.as_ref()));
        }
        let Some(threshold) = fail_on else { return Ok(0) };
        match review.findings.iter().filter(|finding| finding.severity >= threshold).count() {
            0 if review.complete => return Ok(0),
            0 => console.note("Failed: some of the change went unreviewed."),
            severe => console.note(&format!("Failed: {} of severity {threshold} or above.", count(severe, "finding"))),
        }
        Ok(1)
    }
}

impl Review {
    fn obtain(self, context: &mut Context) -> Result<review::Review> {
        let mut client = context.connect()?;
        if let Some(id) = self.show {
            let which = id.as_ref().map(|id| format!(" `{id}`")).unwrap_or_default();
            return client.call(&GetReview { id })?.ok_or_else(|| {
                Error::new(Code::NotFound, format!("there is no review{which} here")).hint("`kioku review` makes one.")
            });
        }
        let scope = match (self.base, self.commit) {
            (Some(branch), _) => Scope::Base(branch),
            (_, Some(commit)) => Scope::Commit(commit),
            _ if self.staged => Scope::Staged,
            _ if self.unstaged => Scope::Unstaged,
            _ if self.turn => Scope::Turn,
            _ => Scope::Uncommitted,
        };
        abort_on_interrupt(context, client.requests())?;
        if !context.console.json {
            context.console.note(&format!("Reviewing {scope}…"));
        }
        let Self { untracked, paths, channel, model, .. } = self;
        client.call(&RunReview { scope, untracked, paths, channel, model })
    }
}

fn severity(name: &str) -> Result<Severity, &'static str> {
    let named = Severity::ALL.into_iter().find(|severity| severity.to_string().eq_ignore_ascii_case(name));
    named.ok_or("use low, medium, high or critical")
}
