//! The skills that have been read already, so that a turn looks at each file but opens only those that have changed.

use std::collections::HashMap;
use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use parking_lot::Mutex;

use crate::{Reader, SKILL_FILE, Scope, Skill, front_matter, sync};

/// Then all are forgotten, and with them those of workspaces that are gone.
const MAX_KNOWN: usize = 20_000;

/// None for kioku's own copy of a bundled skill. The error says why a file is unusable.
type Found = Result<Option<Skill>, String>;

#[derive(Default)]
pub struct KnownSkills(Mutex<HashMap<(Scope, PathBuf), Known>>);

struct Known {
    stamp: Stamp,
    real: PathBuf,
    found: Found,
}

/// The device, the inode, the size and the time of the last change.
#[derive(PartialEq)]
struct Stamp(u64, u64, u64, SystemTime);

impl KnownSkills {
    /// The skill in `folder`. The reader's right to it is checked each time.
    pub(crate) fn read(&self, reader: Reader<'_>, scope: Scope, folder: &Path) -> Found {
        let (key, file) = ((scope, folder.join(SKILL_FILE)), Path::new(SKILL_FILE));
        let stamp = key.1.metadata().ok().and_then(|metadata| Stamp::of(&metadata));
        if let Some(known) = self.0.lock().get(&key)
            && stamp.as_ref() == Some(&known.stamp)
            && reader.admit(scope, folder, file, &known.real).is_ok()
        {
            return known.found.clone();
        }
        let real = reader.locate(scope, folder, file)?;
        let (text, name) = (front_matter::read_text(&real)?, folder.file_name().unwrap_or_default().to_string_lossy());
        let found = match sync::is_deployed(&name, &text) {
            true => Ok(None),
            false => Skill::parse(&text, &name, scope, Some(key.1.clone())).map(Some),
        };
        if let Some(stamp) = stamp {
            let mut all = self.0.lock();
            if all.len() >= MAX_KNOWN {
                all.clear();
            }
            all.insert(key, Known { stamp, real, found: found.clone() });
        }
        found
    }
}

impl Stamp {
    /// None while the file's clock may not have moved on, so that another change could leave the same stamp.
    fn of(metadata: &Metadata) -> Option<Self> {
        let changed = UNIX_EPOCH + Duration::new(metadata.ctime().try_into().ok()?, metadata.ctime_nsec() as u32);
        let tick = Duration::from_millis(if metadata.ctime_nsec() == 0 { 2000 } else { 50 });
        (changed.elapsed().ok()? > tick).then(|| Self(metadata.dev(), metadata.ino(), metadata.len(), changed))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_known_skill_is_still_subject_to_edits_and_to_the_readers_right() {
        let home = tempfile::tempdir().unwrap();
        let (folder, known) = (home.path().join("notes"), KnownSkills::default());
        std::fs::create_dir(&folder).unwrap();
        let write = |text: &str| std::fs::write(folder.join(SKILL_FILE), format!("---\ndescription: {text}\n---"));
        let person = Reader::person(home.path(), None);
        let read = |reader| known.read(reader, Scope::User, &folder).map(|skill| skill.unwrap().description);

        write("one").unwrap();
        while known.0.lock().is_empty() {
            assert_eq!(read(person).unwrap(), "one");
            std::thread::sleep(Duration::from_millis(20));
        }
        assert_eq!(read(Reader { may_read: &|_, _| false, ..person }).unwrap_err(), "the agent may not read it");
        assert_eq!(read(person).unwrap(), "one");
        write("two").unwrap();
        assert_eq!(read(person).unwrap(), "two");
    }
}
