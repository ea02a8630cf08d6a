//! The channel in view and the draft, kept on the disk for the client that follows a dropped link.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use kioku_protocol::ChannelId;

use crate::app::App;
use crate::leaving::Farewell;

/// After this, nobody is coming back for one.
const KEPT_FOR: Duration = Duration::from_secs(7 * 24 * 3600);

pub struct Bookmark {
    file: PathBuf,
    place: Place,
}

/// The channel and the draft.
type Place = (Option<ChannelId>, String);

impl App {
    /// Gives the draft back, and returns the channel to open.
    pub(crate) fn take_up_bookmark(&mut self) -> Option<ChannelId> {
        let folder = self.options.state_dir.join("bookmarks");
        let file = folder.join(self.options.bookmark?.to_string());
        let place: Place = fs::read(&file).ok().and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default();
        prepare(&folder).ok();
        let (channel, draft) = place.clone();
        self.composer.restore(draft.into());
        self.bookmark = Some(Bookmark { file, place });
        channel
    }

    /// At every change, because a client whose link is dead may be stuck in a write when its end comes.
    pub(crate) fn move_bookmark(&mut self) {
        let Some(bookmark) = &mut self.bookmark else { return };
        let place = (self.channel.as_ref().or(bookmark.place.0.as_ref()).cloned(), self.composer.unfolded());
        if place != bookmark.place {
            bookmark.place = place;
            bookmark.save().ok();
        }
    }

    /// Only when the user quit, and not for a signal or a terminal that hung up.
    pub(crate) fn drop_bookmark(&mut self, farewell: &Farewell) {
        let has_quit = farewell.status == 0 && rustix::termios::isatty(io::stdin());
        if let Some(bookmark) = self.bookmark.take().filter(|_| has_quit) {
            fs::remove_file(bookmark.file).ok();
        }
    }
}

impl Bookmark {
    fn save(&self) -> io::Result<()> {
        let fresh = self.file.with_extension("new");
        let mut file = OpenOptions::new().write(true).create(true).truncate(true).mode(0o600).open(&fresh)?;
        file.write_all(&serde_json::to_vec(&self.place)?)?;
        fs::rename(fresh, &self.file)
    }
}

/// Makes the folder, or clears it of old bookmarks.
fn prepare(folder: &Path) -> io::Result<()> {
    let Ok(entries) = fs::read_dir(folder) else { return Ok(rustix::fs::mkdir(folder, rustix::fs::Mode::RWXU)?) };
    for entry in entries.flatten() {
        if entry.metadata()?.modified()?.elapsed().is_ok_and(|age| age > KEPT_FOR) {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}
