use std::path::PathBuf;

use clap::Args;
use kioku_protocol::text::count;
use kioku_protocol::{Code, Error, Result};
use kioku_skills::sync::{self, BEGIN, END, Goal, Outcome, State};

use super::{Places, word};
use crate::cli::Run;
use crate::console::table;
use crate::context::Context;

/// Copy the bundled skills to ~/.agents/skills for other agents, and refresh kioku's section of AGENTS.md
#[derive(Args)]
pub struct SyncSkills {
    /// Change nothing, and fail unless all is current
    #[arg(long)]
    check: bool,
    /// Delete the copies, and empty the section
    #[arg(long, conflicts_with = "check")]
    remove: bool,
    /// Refresh the section in this file too
    #[arg(long, value_name = "FILE")]
    agents_md: Vec<PathBuf>,
}

impl Run for SyncSkills {
    fn run(self, context: &mut Context) -> Result<u8> {
        let (places, directory) = (Places::of(context)?, context.directory()?);
        let mut files = vec![places.workspace.join("AGENTS.md")];
        for file in self.agents_md.iter().map(|file| directory.join(file)) {
            file.metadata().map_err(|cause| Error::io(format_args!("read {}", file.display()), cause))?;
            files.push(file);
        }
        let goal = match (self.check, self.remove) {
            (true, _) => Goal::Check,
            (_, true) => Goal::Remove,
            _ => Goal::Deploy,
        };
        let outcomes = sync::run(&places.home()?, &files, goal);
        context.console.report(&outcomes, |outcomes| match outcomes.is_empty() {
            true => "There is nothing to remove.".into(),
            false => table(outcomes.iter().map(|outcome| row(outcome, goal))),
        })?;
        let among = |states: &[State]| outcomes.iter().filter(|outcome| states.contains(&outcome.state)).count();
        let failure = match (among(&[State::Refused]), among(&[State::Missing, State::Outdated])) {
            (0, 0) => None,
            (0, behind) => Some((count(behind, "file") + " would change", "Run `kioku skills sync`.")),
            (refused, _) => {
                Some((format!("kioku left {} alone", count(refused, "file")), "Mend or move what is named above."))
            }
        };
        Ok(context.console.status_of(failure.map(|(what, hint)| Error::new(Code::Conflict, what).hint(hint)).as_ref()))
    }
}

fn row(Outcome { path, state, reason }: &Outcome, goal: Goal) -> [String; 2] {
    let is_unmarked = *state == State::Unmarked && goal == Goal::Deploy;
    let advice = is_unmarked.then(|| format!("to list the skills there, add the lines `{BEGIN}` and `{END}`"));
    let note = reason.clone().or(advice).map(|note| format!(": {note}"));
    [word(state), format!("{}{}", path.display(), note.unwrap_or_default())]
}
