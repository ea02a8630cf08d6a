use clap::Args;
use kioku_protocol::journal::ChangeState;
use kioku_protocol::text::count;
use kioku_protocol::undo::{self, PreviewUndo, UndoAction, UndoFile, UndoPlan, UndoTarget, Undone};
use kioku_protocol::{Code, Error, Result};

use crate::cli::Run;
use crate::console::table;
use crate::context::Context;

/// A longer list is cut, except for what cannot be restored.
const MAX_LISTED: usize = 200;

/// Restore the files that an operation changed; by default, those of the last turn here that changed any
#[derive(Args)]
pub struct Undo {
    /// An ID from `kioku log`, or a unique prefix
    op: Vec<String>,
    /// Restore what can be, even if some file is in conflict
    #[arg(long)]
    partial: bool,
    /// List the files and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Run for Undo {
    fn run(self, context: &mut Context) -> Result<u8> {
        let target = if self.op.is_empty() { UndoTarget::LastTurn } else { UndoTarget::Operations(self.op) };
        let mut client = context.connect()?;
        let plan = client.call(&PreviewUndo { target })?;
        if self.dry_run {
            return context.console.report(&plan, listing);
        }
        if plan.can_apply() || (self.partial && plan.files.iter().any(|file| file.action.writes())) {
            announce(context, &plan)?;
        }
        // By their IDs, in case another turn has ended since the list was made.
        let target = UndoTarget::Operations(plan.undoes.iter().map(ToString::to_string).collect());
        let undone = client.call(&undo::Undo { target, partial: self.partial })?;
        context.console.report(&undone, outcome)?;
        Ok(match &undone.error {
            Some(error) if context.console.json => error.code.exit_status(),
            Some(error) => context.console.fail(error),
            None => 0,
        })
    }
}

/// Lists the files, and asks where there is a warning.
pub fn announce(context: &mut Context, plan: &UndoPlan) -> Result<()> {
    context.console.note(&listing(plan));
    if !plan.warnings.is_empty() && context.confirm("Undo anyway?") == Some(false) {
        return Err(Error::new(Code::Cancelled, "nothing was undone"));
    }
    Ok(())
}

pub fn listing(plan: &UndoPlan) -> String {
    let (written, others): (Vec<_>, Vec<_>) = plan.files.iter().partition(|file| file.action.writes());
    let obstacles = others.into_iter().filter(|file| file.action != UndoAction::Unchanged);
    let mut text = table(written.iter().copied().take(MAX_LISTED).chain(obstacles).map(row));
    if written.len() > MAX_LISTED {
        text += &format!("and {} more; `--dry-run --json` lists them all\n", written.len() - MAX_LISTED);
    }
    text.extend(plan.warnings.iter().map(|warning| format!("warning: {warning}\n")));
    let text = if text.is_empty() { "The files are already as they were before." } else { &text };
    format!("To undo {}\n{text}", plan.description)
}

fn row(file: &UndoFile) -> [String; 2] {
    [file.action.verb().into(), file.described()]
}

pub fn outcome(Undone { operation, plan, .. }: &Undone) -> String {
    let restored = operation.changes.iter().filter(|change| change.state == ChangeState::Applied).count();
    let left = match plan.files.iter().filter(|file| file.reason.is_some()).count() {
        0 => String::new(),
        left => format!(", and could not restore {left}"),
    };
    format!("Took back the changes to {}{left}. `kioku undo {}` undoes this.", count(restored, "file"), operation.op)
}
