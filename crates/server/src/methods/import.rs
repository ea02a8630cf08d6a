//! Importing one file of another program's history.

use std::os::unix::fs::MetadataExt;

use kioku_import::History;
use kioku_journal::blocking;
use kioku_protocol::import::{Failed, Import, Imported, Skipped, SkippedIn};
use kioku_protocol::{Code, Result};
use kioku_world::imported;

use super::{Handle, Route, route};
use crate::importer::{Importer, Outcome};
use crate::session::Asked;

pub(super) fn routes() -> Vec<Route> {
    vec![route::<Import>()]
}

impl Handle for Import {
    async fn handle(self, asked: &Asked) -> Result<Imported> {
        let importer = Importer {
            services: asked.services().clone(),
            redactor: kioku_ops::redactor(&*asked.config()?, &asked.env),
            directory: asked.directory.clone(),
            stops: [asked.abort.clone(), asked.closed.clone()],
            request: self,
        };
        let one_at_a_time = asked.server.importing.clone().lock_owned().await;
        blocking(move || {
            let (mut report, _held) = (Imported::default(), one_at_a_time);
            match import(&importer, &mut report) {
                Err(error) if error.code == Code::Cancelled || error.code.is_of_the_store() => return Err(error),
                Err(error) => {
                    report
                        .failed
                        .push(Failed { file: importer.request.file.display().to_string(), reason: error.message });
                }
                Ok(()) => report.unchanged = usize::from(report.channels.is_empty() && report.deleted == 0),
            }
            if !report.channels.is_empty() {
                importer.services.store.sync_blocking()?;
            }
            Ok(report)
        })
        .await?
    }
}

fn import(importer: &Importer, report: &mut Imported) -> Result<()> {
    let (Import { file, from, dry_run }, world) = (&importer.request, &importer.services.world);
    // Taken before the reading, so that whatever is written meanwhile is found next time.
    let stamp = file.metadata().map(|file| format!("{} {}.{}", file.len(), file.mtime(), file.mtime_nsec()));
    let stamp = stamp.unwrap_or_default();
    if world.read(|db| imported::has_file(db, file, &stamp))? {
        return Ok(());
    }
    let history = History::open(file, *from)?;
    if history.skipped != Skipped::default() {
        report.skipped.push(SkippedIn { file: file.clone(), records: history.skipped });
    }
    for (number, session) in history.sessions() {
        match importer.import(&history, number, &session)? {
            Outcome::Gained(channel) => report.channels.push(channel),
            Outcome::Deleted => report.deleted += 1,
            Outcome::Unchanged => {}
        }
    }
    // A later kioku may know the records that this one does not, and a missing start may turn up.
    let is_whole = history.skipped.unknown == 0 && history.sessions().all(|(_, session)| !session.lacks_start);
    if is_whole && !dry_run {
        world.change(|change| imported::mark_file(change, file, &stamp))?;
    }
    Ok(())
}
