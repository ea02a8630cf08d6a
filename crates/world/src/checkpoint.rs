//! Checkpoints: the files in their folder, and the transaction that restores one.

use std::fs::{self};
use std::path::{Path, PathBuf};

use kioku_protocol::checkpoint::Checkpoint;
use kioku_protocol::event::EventKind;
use kioku_protocol::text::one_line;
use kioku_protocol::{CheckpointId, Code, Error, Result, now};
use kioku_store::copy::{Incoming, Outgoing};
use kioku_store::{Connection, Json, OpenFlags, Sql, Store};

use crate::{Change, World, channel, name, participant, timeline};

/// What must not come back with a checkpoint. Each runs in the restoring transaction, once the tables are replaced,
/// and can consult those that were kept. Other crates filter their own in `also`.
const FILTERS: &[fn(&Change<'_>) -> Result<()>] = &[quieten_deliveries, close_delegations];

/// The work that they asked for may have been done since. They stay to be read, but wake nobody.
fn quieten_deliveries(change: &Change<'_>) -> Result<()> {
    change.run("UPDATE deliveries SET wakes = 0 WHERE wakes", []).map(drop)
}

/// No child goes on with its task, and a report of that would wake its parent.
fn close_delegations(change: &Change<'_>) -> Result<()> {
    change.run("UPDATE delegations SET open = 0 WHERE open", []).map(drop)
}

/// One file for each, named after its ID. Whoever writes or restores one must be alone in doing so.
pub struct Checkpoints {
    folder: PathBuf,
}

/// A checkpoint whose moment is fixed, and whose file is still to be written.
pub struct Begun {
    copy: Outgoing,
    checkpoint: Checkpoint,
    path: PathBuf,
}

impl Checkpoints {
    pub fn new(data_dir: &Path) -> Self {
        Self { folder: data_dir.join("checkpoints") }
    }

    /// Oldest first.
    pub fn list(&self) -> Result<Vec<Checkpoint>> {
        let entries = match fs::read_dir(&self.folder) {
            Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.map_err(|cause| Error::io(format!("read {}", self.folder.display()), cause))?,
        };
        let ids = entries.flatten().filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".db")?.to_owned()));
        let mut found: Vec<_> = ids.map(|id| self.describe(id.into())).collect();
        found.sort_by_key(|checkpoint| checkpoint.at);
        Ok(found)
    }

    /// The one that `reference` means: a name or an ID prefix.
    pub fn resolve(&self, reference: &str) -> Result<Checkpoint> {
        let (named, mut others): (Vec<_>, Vec<_>) = self.list()?.into_iter().partition(|it| is_named(it, reference));
        others.retain(|it| crate::name::may_start_an_id(reference) && it.id.as_str().starts_with(reference));
        let mut found = if named.is_empty() { others } else { named };
        let reference = one_line(reference, 80);
        if found.len() > 1 {
            return Err(Error::new(Code::Ambiguous, format!("`{reference}` could mean more than one checkpoint"))
                .hint("Give more of its ID, which `kioku checkpoint list` shows."));
        }
        found.pop().ok_or_else(|| {
            Error::new(Code::NotFound, format!("there is no checkpoint `{reference}`"))
                .hint("`kioku checkpoint list` shows them.")
        })
    }

    pub fn check_unused(&self, wanted: &str) -> Result<()> {
        name::check_channel_name(wanted).map_err(|error| Error {
            message: format!("`{}` is not a valid checkpoint name", one_line(wanted, 80)),
            ..error
        })?;
        if self.list()?.iter().any(|checkpoint| is_named(checkpoint, wanted)) {
            return Err(Error::new(Code::Conflict, format!("there is already a checkpoint named {wanted}"))
                .hint("Choose another name, or delete that one with `kioku checkpoint delete`."));
        }
        Ok(())
    }

    pub fn begin(&self, store: &Store, name: Option<String>, replaced_by: Option<CheckpointId>) -> Result<Begun> {
        let created = kioku_os::create_private_dir(&self.folder);
        created.map_err(|cause| Error::io(format!("create {}", self.folder.display()), cause))?;
        let checkpoint = Checkpoint { name, replaced_by, at: now(), ..blank(CheckpointId::random()) };
        let path = self.path(&checkpoint.id);
        Ok(Begun { copy: Outgoing::begin(store, &path)?, checkpoint, path })
    }

    /// Checks it and brings it to today's format, as a copy.
    pub fn prepare(&self, checkpoint: &Checkpoint) -> Result<Incoming> {
        let path = self.path(&checkpoint.id);
        let prepared = read_description(&path).and_then(|_| Incoming::prepare(&path));
        prepared.map_err(|error| match error.code {
            Code::Store => Error::new(Code::Store, format!("{} is damaged: {}", path.display(), error.message))
                .hint("Nothing was changed. Restore another checkpoint."),
            _ => error,
        })
    }

    pub fn delete(&self, checkpoint: &Checkpoint) -> Result<()> {
        let path = self.path(&checkpoint.id);
        fs::remove_file(&path).map_err(|cause| Error::io(format!("delete {}", path.display()), cause))
    }

    fn describe(&self, id: CheckpointId) -> Checkpoint {
        let path = self.path(&id);
        let stored = read_description(&path).unwrap_or_else(|_| Checkpoint { damaged: true, ..blank(id.clone()) });
        Checkpoint { id, bytes: size(&path), ..stored }
    }

    fn path(&self, id: &CheckpointId) -> PathBuf {
        self.folder.join(format!("{id}.db"))
    }
}

impl Begun {
    /// `add` stores in the copy what the world keeps outside the store.
    pub fn finish(self, add: impl FnOnce(&Connection) -> Result<()>) -> Result<Checkpoint> {
        let checkpoint = self.copy.finish(|db| {
            let checkpoint = Checkpoint {
                channels: db.value("SELECT count(*) FROM channels WHERE NOT deleted", [])?,
                agents: db.value("SELECT count(*) FROM participants WHERE kind = 'agent' AND NOT deleted", [])?,
                messages: db.value("SELECT count(*) FROM messages", [])?,
                ..self.checkpoint
            };
            db.run("CREATE TABLE checkpoint AS SELECT ? AS description", [Json(&checkpoint)])?;
            add(db).and(Ok(checkpoint))
        })?;
        Ok(Checkpoint { bytes: size(&self.path), ..checkpoint })
    }
}

/// Replaces the world in one transaction, of which `also` is a part. No work may be under way.
pub fn restore(
    world: &World,
    checkpoint: &Checkpoint,
    copy: &Incoming,
    also: impl FnOnce(&Change<'_>) -> Result<()>,
) -> Result<()> {
    let attached = copy.attach(&world.store)?;
    world.change(|change| {
        attached.replace_tables(change)?;
        FILTERS.iter().try_for_each(|filter| filter(change))?;
        also(change)?;
        // Stored, so that a client that is behind or away learns of it too.
        let home = channel::get(change, &participant::human(change)?.channel)?;
        let restored = EventKind::Restored { checkpoint: checkpoint.label().into() };
        timeline::record(change, &home.source(name::HOST, None), restored)?;
        change.announce(&home);
        Ok(())
    })
}

fn read_description(path: &Path) -> Result<Checkpoint> {
    let db = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    Ok(db.value::<Json<_>>("SELECT description FROM checkpoint", [])?.0)
}

fn is_named(checkpoint: &Checkpoint, name: &str) -> bool {
    checkpoint.name.as_ref().is_some_and(|own| own.eq_ignore_ascii_case(name))
}

fn size(path: &Path) -> u64 {
    path.metadata().map_or(0, |file| file.len())
}

fn blank(id: CheckpointId) -> Checkpoint {
    Checkpoint {
        id,
        name: None,
        at: 0,
        replaced_by: None,
        channels: 0,
        agents: 0,
        messages: 0,
        bytes: 0,
        damaged: false,
    }
}
