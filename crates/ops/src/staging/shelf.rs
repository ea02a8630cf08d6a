//! Where captures, candidates and results are kept: a row for each, and each file's contents once.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use kioku_journal::IntoError;
use kioku_protocol::text::{one_line, size};
use kioku_protocol::undo::Collect;
use kioku_protocol::{Code, Error, OpId, Result, now};
use kioku_store::{Connection, Json, PathColumn, Sql, Store, params};
use kioku_workspace::{Blobs, Capture, Digest};
use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Candidate, Trial};
use crate::Call;

const MAX_BYTES: u64 = 512 << 20;

pub struct Shelf {
    folder: PathBuf,
    /// Opened on first use. Held from storing contents until their row is stored, so `collect` never takes them.
    contents: Mutex<Option<Blobs>>,
}

pub(super) trait Item: Serialize + DeserializeOwned {
    /// What its references start with.
    const KIND: &str;
}

impl Item for Capture {
    const KIND: &str = "capture";
}

impl Item for Candidate {
    const KIND: &str = "candidate";
}

impl Item for Trial {
    const KIND: &str = "result";
}

pub(super) struct Stored<T> {
    pub id: String,
    /// A candidate's capture, or a result's candidate.
    pub parent: Option<String>,
    pub item: T,
}

impl Shelf {
    /// Removes the copies that a crash has left.
    pub fn open(folder: PathBuf) -> Self {
        let shelf = Self { folder, contents: Mutex::default() };
        if let Err(cause) = kioku_sandbox::remove_tree(&shelf.copies()) {
            tracing::warn!("old scratch copies were not removed: {cause}");
        }
        shelf
    }

    pub(crate) fn copies(&self) -> PathBuf {
        self.folder.join("copies")
    }

    fn with_contents<T>(&self, work: impl FnOnce(&Blobs) -> Result<T>) -> Result<T> {
        let mut contents = self.contents.lock();
        match &*contents {
            Some(open) => work(open),
            None => work(contents.insert(Blobs::open(self.folder.join("contents")).map_err(IntoError::into_error)?)),
        }
    }

    /// Nothing for no digest.
    pub(super) fn bytes(&self, digest: Option<Digest>) -> Result<Vec<u8>> {
        let Some(digest) = digest else { return Ok(Vec::new()) };
        self.with_contents(|contents| contents.get(&digest).map_err(IntoError::into_error))
    }

    /// Drops each capture that has expired with all that was made from it, and then the oldest until half of the
    /// limit is free. Returns the bytes freed.
    pub fn collect(&self, store: &Store, keep: Duration, Collect { all, dry_run }: Collect) -> Result<u64> {
        self.with_contents(|contents| {
            let families = store.read(families)?;
            let cutoff = now().saturating_sub(keep.as_millis().try_into().unwrap_or(i64::MAX));
            let expired = families.partition_point(|family| all || family.used_at <= cutoff);
            let live =
                |from: usize| families[from..].iter().flat_map(|it| it.digests.iter().copied()).collect::<HashSet<_>>();
            let rows = |families: &[Family]| families.iter().map(|family| family.row_bytes).sum::<u64>();
            let left =
                |from| contents.size().saturating_sub(contents.reclaimable(&live(from))) + rows(&families[from..]);
            let counts: Vec<_> = (expired..families.len()).collect();
            let dropped = expired + counts.partition_point(|&count| left(count) > MAX_BYTES / 2);
            let freed = rows(&families[..dropped]) + contents.reclaimable(&live(dropped));
            if !dry_run {
                store.write(|transaction| {
                    let delete = |it: &Family| transaction.run("DELETE FROM staged WHERE capture = ?", [&it.capture]);
                    families[..dropped].iter().try_for_each(|family| delete(family).map(drop))
                })?;
                contents.collect(&live(dropped)).map_err(IntoError::into_error)?;
            }
            Ok(freed)
        })
    }
}

/// A capture with its candidates and their results.
struct Family {
    capture: String,
    used_at: i64,
    row_bytes: u64,
    digests: HashSet<Digest>,
}

/// The longest unused first.
fn families(db: &Connection) -> Result<Vec<Family>> {
    let sql = "SELECT capture, max(created_at), sum(octet_length(body) + octet_length(contents)),
                      json_group_array(json(contents)) FROM staged GROUP BY capture ORDER BY 2";
    db.all(sql, [], |row| {
        let digests = row.get::<_, Json<Vec<Vec<Digest>>>>(3)?.0.into_iter().flatten().collect();
        Ok(Family { capture: row.get(0)?, used_at: row.get(1)?, row_bytes: row.get::<_, i64>(2)? as u64, digests })
    })
}

/// Stores `item` with the contents that it names, and returns its reference. Blocks.
pub(super) fn put<T: Item>(call: &Call, parent: Option<&str>, item: &T, files: &[Vec<u8>]) -> Result<String> {
    let (store, id) = (&call.services.store, format!("{}-{}", T::KIND, OpId::random()));
    call.services.staged.with_contents(|contents| {
        let sql = "SELECT coalesce(sum(octet_length(body) + octet_length(contents)), 0) FROM staged";
        let rows: i64 = store.read(|db| db.value(sql, []))?;
        let new = files.iter().filter(|bytes| !contents.contains(&Digest::of(bytes)));
        if contents.size() + rows as u64 + new.map(|bytes| bytes.len() as u64).sum::<u64>() > MAX_BYTES {
            let message = format!("this would pass the limit of {} for staged changes", size(MAX_BYTES));
            return Err(Error::new(Code::LimitExceeded, message).hint("`kioku gc` frees the oldest."));
        }
        let capture = match parent {
            Some(parent) => {
                let sql = "SELECT capture FROM staged WHERE id = ?";
                store
                    .read(|db| db.first(sql, [parent], |row| row.get(0)))?
                    .ok_or_else(|| missing("reference", parent))?
            }
            None => id.clone(),
        };
        let digests = contents.put_all(files.iter().map(Vec::as_slice)).map_err(IntoError::into_error)?;
        let (owner, workspace) = (&call.actor.participant, PathColumn(&call.actor.workspace));
        let sql = "INSERT INTO staged (id, owner, workspace, capture, parent, body, contents, created_at)
                   VALUES (?, ?, ?, ?, ?, ?, ?, ?)";
        let values = params![id, owner, workspace, capture, parent, Json(item), Json(&digests), now()];
        store.write(|transaction| transaction.run(sql, values).map(drop))
    })?;
    Ok(id)
}

/// Another's reference is not told from one that never was.
pub(super) fn get<T: Item>(call: &Call, id: &str) -> Result<Stored<T>> {
    let sql = "SELECT parent, body, workspace FROM staged WHERE id = ? AND owner = ? AND id GLOB ? || '-*'";
    let found = call.services.store.read(|db| {
        db.first(sql, params![id, call.actor.participant, T::KIND], |row| {
            let stored = Stored { id: id.into(), parent: row.get(0)?, item: row.get::<_, Json<T>>(1)?.0 };
            Ok((stored, row.get::<_, PathColumn>(2)?.0))
        })
    })?;
    let (stored, workspace) = found.ok_or_else(|| missing(T::KIND, id))?;
    require_workspace(call, id, &workspace).and(Ok(stored))
}

fn require_workspace(call: &Call, id: &str, workspace: &Path) -> Result<()> {
    if workspace == call.actor.workspace {
        return Ok(());
    }
    Err(Error::new(Code::InvalidArgument, format!("{id} belongs to the workspace {}", workspace.display()))
        .hint("Use it there, or observe this workspace's files."))
}

fn missing(kind: &str, id: &str) -> Error {
    Error::new(Code::NotFound, format!("you have no {kind} `{}`", one_line(id, 60)))
        .hint("(stage:references) lists yours. `kioku gc` removes old ones.")
}

pub(super) fn with_capture(call: &Call, candidate: &str) -> Result<(Stored<Candidate>, Capture)> {
    let candidate = get::<Candidate>(call, candidate)?;
    let capture = get(call, candidate.parent.as_deref().unwrap_or_default())?.item;
    Ok((candidate, capture))
}

pub(super) fn latest_trial(call: &Call, candidate: &str) -> Result<Option<Stored<Trial>>> {
    let sql = "SELECT id FROM staged WHERE parent = ? ORDER BY seq DESC LIMIT 1";
    let id: Option<String> = call.services.store.read(|db| db.first(sql, [candidate], |row| row.get(0)))?;
    id.map(|id| get(call, &id)).transpose()
}

/// A reference, its parent and its label.
type Listed = (String, Option<String>, Option<String>);

/// The caller's newest references in this workspace.
pub(super) fn newest(call: &Call, limit: u32) -> Result<Vec<Listed>> {
    let sql = "SELECT id, parent, body ->> 'label' FROM staged WHERE owner = ? AND workspace = ?
               ORDER BY seq DESC LIMIT ?";
    let values = params![call.actor.participant, PathColumn(&call.actor.workspace), limit];
    call.services.store.read(|db| db.all(sql, values, |row| Ok((row.get(0)?, row.get(1)?, row.get(2)?))))
}

/// Runs `work` off the runtime's threads.
pub(super) async fn off_thread<T: Send + 'static>(
    call: &Call,
    work: impl FnOnce(&Call) -> Result<T> + Send + 'static,
) -> Result<T> {
    let call = call.clone();
    kioku_journal::blocking(move || work(&call)).await?
}
