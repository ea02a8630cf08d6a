//! Recording what agents do, and running a recording again.

mod copy;
mod recorder;
mod run;

use std::time::Duration;

use kioku_config::Home;
use kioku_protocol::undo::Collect;
use kioku_protocol::{ChannelId, Error, Result, now};
use kioku_replay::stored;
pub use recorder::Recorder;
pub(crate) use run::Fence;
pub use run::run;

use crate::Services;

/// For `kioku gc`. Returns the size of the recordings that go.
pub fn collect(services: &Services, keep: Duration, Collect { all, dry_run }: Collect) -> Result<u64> {
    let since = if all { i64::MAX } else { now().saturating_sub(keep.as_millis() as i64) };
    let old = services.store.read(|db| stored::unused_since(db, since))?;
    for recording in old.iter().filter(|_| !dry_run) {
        services.store.write(|transaction| stored::delete(transaction, &recording.id))?;
    }
    Ok(old.iter().map(|recording| recording.bytes).sum())
}

/// Removes the pages that were exported into kioku's own folder: that of one channel, or all.
pub fn remove_exports(home: &Home, channel: Option<&ChannelId>) -> Result<()> {
    let path = channel.map_or_else(|| home.exports_dir(), |channel| home.export_file(channel));
    match if channel.is_some() { std::fs::remove_file(&path) } else { std::fs::remove_dir_all(&path) } {
        Err(cause) if cause.kind() != std::io::ErrorKind::NotFound => {
            Err(Error::io(format_args!("remove {}", path.display()), cause))
        }
        _ => Ok(()),
    }
}
