//! Forgetting: one transaction, and then every file that could still hold the words.

use std::fs;
use std::path::{Path, PathBuf};

use kioku_journal::blocking;
use kioku_memory::forget::{self, Phrases, Tombstones};
use kioku_ops::{Call, memory};
use kioku_protocol::memory::{ForgetMemories, Forgotten};
use kioku_protocol::{Code, Error, Method, Result};

use crate::methods::Handle;
use crate::session::Asked;

impl Handle for ForgetMemories {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<Forgotten> {
        // In the order of a checkpoint, which must not write a copy meanwhile.
        let _alone = asked.server.checkpoints.lock().await;
        let _pass = asked.admit(Self::NAME).await?;
        let call = asked.human_call()?;
        blocking(move || carry_out(&call, &self)).await?
    }
}

fn carry_out(call: &Call, request: &ForgetMemories) -> Result<Forgotten> {
    let (services, view) = (&call.services, memory::overview(call)?);
    let mut phrases = (!request.keep_history).then(Phrases::default);
    let (mut forgotten, tombstones) = services.world.change(|change| {
        let mut seqs = Vec::new();
        for id in &request.ids {
            match kioku_memory::find_anywhere(change, &view, id) {
                // To forget it again finishes what a crash or a busy file left undone.
                Err(error) if error.code == Code::NotFound && forget::was_forgotten(change, id)? => {}
                found => seqs.push(found?.seq),
            }
        }
        change.announce(&call.seat.channel);
        Ok((forget::forget(change, &seqs, phrases.as_mut())?, Tombstones::of(change)?))
    })?;
    services.store.sync_blocking()?;

    let mut note = |path: &Path, cleaned: Result<()>| {
        forgotten.left_behind.extend(cleaned.err().map(|error| {
            Error::new(error.code, format!("{} may still hold it: {}", path.display(), error.message))
                .hint("Run the same command again with the whole ID. A damaged checkpoint or backup has to be deleted.")
        }));
    };
    note(services.store.path(), services.store.rewrite());
    if !request.keep_history {
        note(&services.home.exports_dir(), kioku_ops::replay::remove_exports(&services.home, None));
    }
    for path in copies(&services.home.data_dir) {
        note(&path, tombstones.apply_to_file(&path, phrases.as_mut()));
    }
    Ok(forgotten)
}

fn copies(data_dir: &Path) -> Vec<PathBuf> {
    let folders = ["checkpoints", "backups"].into_iter().filter_map(|name| fs::read_dir(data_dir.join(name)).ok());
    let files = folders.flatten().flatten().map(|file| file.path());
    files.filter(|path| path.extension().is_some_and(|ending| ending == "db")).collect()
}
