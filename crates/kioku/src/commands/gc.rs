use clap::Args;
use kioku_protocol::Result;
use kioku_protocol::text::{count, size};
use kioku_protocol::undo::{Collect, Collected};

use crate::cli::Run;
use crate::console::table;
use crate::context::Context;

/// Free the space of old backups and saved output. Shows what would go, and deletes it only when you agree
#[derive(Args)]
pub struct Gc {
    /// Everything, after which nothing done so far can be undone
    #[arg(long)]
    all: bool,
    /// Only show what would go
    #[arg(long)]
    dry_run: bool,
}

impl Run for Gc {
    fn run(self, context: &mut Context) -> Result<u8> {
        let mut client = context.connect()?;
        let found = client.call(&Collect { all: self.all, dry_run: true })?;
        if found.bytes() == 0 {
            let hint = if self.all { "" } else { " `kioku gc --all` also takes what is recent." };
            return context.console.report(&found, |_| format!("There is nothing to free.{hint}"));
        }
        if self.dry_run {
            return context.console.report(&found, listing);
        }
        context.console.note(&listing(&found));
        if context.confirm("Delete them?") != Some(true) {
            return context.console.report(&found, |_| "Nothing was deleted. `--yes` deletes them.".into());
        }
        let freed = client.call(&Collect { all: self.all, dry_run: false })?;
        context.console.report(&freed, |freed| format!("Freed {}.", size(freed.bytes())))
    }
}

fn listing(found: &Collected) -> String {
    let backups =
        format!("backups of {}, which could no longer be undone", count(found.operations as usize, "operation"));
    let rows = [
        (found.backup_bytes, backups),
        (found.snapshot_bytes, "snapshots around commands, which could no longer be undone".into()),
        (found.output_bytes, "saved output".into()),
        (found.recording_bytes, "recordings".into()),
        (found.staged_bytes, "staged changes, which could no longer be applied".into()),
    ];
    let rows = rows.into_iter().filter(|(bytes, _)| *bytes > 0).map(|(bytes, what)| [size(bytes), what]);
    format!("This would free:\n{}", table(rows))
}
