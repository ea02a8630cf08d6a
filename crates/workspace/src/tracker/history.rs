//! The saved tree and its past: what happened since a mark, and what to drop when space runs out.

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::log::{Batch, Log};
use super::scan::{Cache, Stop};
use super::tree::{Node, Tree};
use super::{Observed, Options, Skipped, unique_number};
use crate::{Blobs, Change, Digest, Error, Result, state_of};

/// The log is read whole at each start, so its history has a limit of its own.
const MAX_HISTORY_BYTES: u64 = 64 << 20;

pub struct History {
    pub cache: Cache,
    /// `None` until the first snapshot is complete.
    pub log: Option<Log>,
    path: PathBuf,
    /// The sizes of the copies and of the log after the last trim.
    trimmed: (u64, u64),
}

impl History {
    pub fn open(root: &Path, dir: &Path, options: Arc<Options>, blobs: Arc<Blobs>) -> Result<Self> {
        let (path, mut tree) = (dir.join("states"), Tree::default());
        let log = Log::open(&path, &mut tree).map_err(|cause| failed(&path, cause))?;
        let cache = Cache::new(root.to_owned(), options, blobs, tree, log.is_some());
        Ok(Self { cache, log, path, trimmed: (0, 0) })
    }

    /// Catches up with the workspace and saves what changed: the contents first, then the records that name them.
    pub fn snapshot(&mut self, yield_to: Option<&AtomicBool>) -> Result<(), Stop> {
        self.cache.refresh(yield_to)?;
        self.cache.blobs.sync()?;
        let batch = self.cache.unsaved.replace(Batch::default()).unwrap_or_default();
        let saved = match &mut self.log {
            Some(_) if batch.len() == 0 => Ok(()),
            Some(log) => log.append(&batch, std::mem::take(&mut self.cache.must_sync)),
            None => Log::create(&self.path, &self.cache.tree, unique_number(), 1, None).map(|log| self.log = Some(log)),
        };
        Ok(saved.map_err(|cause| failed(&self.path, cause))?)
    }

    /// The net changes from `offset` in the log or, where that is not known, after `sequence`.
    pub fn since(&self, sequence: u64, offset: Option<u64>) -> Result<Observed> {
        let mut net: BTreeMap<PathBuf, (Option<Node>, Option<Node>)> = BTreeMap::new();
        self.visit(offset.unwrap_or(0), |number, batch| {
            for record in batch.records().filter(|_| offset.is_some() || number > sequence) {
                net.entry(record.path).or_insert((record.before, None)).1 = record.after;
            }
        })?;
        let mut observed = Observed::default();
        // Whether a folder above the path was skipped before, and is skipped now.
        let unseen = |path: &Path| {
            let parents = path.ancestors().skip(1).filter_map(|dir| net.get(dir));
            let skipped = |node: &Option<Node>| matches!(node, Some(Node::Skipped { is_dir: true, .. }));
            parents.fold((false, false), |(was, is), (before, after)| (was || skipped(before), is || skipped(after)))
        };
        for (relative, nodes) in &net {
            let path = self.cache.root.join(relative);
            match (*nodes, unseen(relative)) {
                // What has only now come into view was not made by the command.
                (_, (true, _)) => {}
                ((before, after), _) if before == after => {}
                ((Some(Node::Skipped { reason, .. }), _) | (_, Some(Node::Skipped { reason, .. })), _) => {
                    observed.skipped.push(Skipped { path, reason });
                }
                ((before, after), (_, is_unseen)) => {
                    let before = before.and_then(Node::state);
                    // And what has gone out of view was not removed.
                    let after = if is_unseen { state_of(&path).unwrap_or(before) } else { after.and_then(Node::state) };
                    observed.changes.extend((before != after).then_some(Change { path, before, after }));
                }
            }
        }
        Ok(observed)
    }

    /// What cannot be trimmed, such as the current files, must not cause a trim at every step.
    pub fn is_over_budget(&self) -> bool {
        let log_limit = MAX_HISTORY_BYTES + 200 * self.cache.tree.len as u64;
        self.cache.blobs.size() > self.cache.options.budget_bytes.max(self.trimmed.0 / 4 * 5)
            || self.log.as_ref().is_some_and(|log| log.len > log_limit.max(self.trimmed.1 / 4 * 5))
    }

    /// Drops the oldest history until the copies fit in `bytes`, but none after the sequence number `needed`.
    pub fn trim(&mut self, bytes: u64, needed: Option<u64>) -> Result<u64> {
        let mut steps: Vec<(u64, usize, Vec<Digest>)> = Vec::new();
        self.visit(0, |sequence, batch| {
            let digests = batch.records().filter_map(|record| Some(record.before?.state()?.digest));
            steps.push((sequence, batch.len(), digests.collect()));
        })?;
        let (Some(log), Cache { blobs, tree, .. }) = (&mut self.log, &self.cache) else { return Ok(0) };
        let mut live: HashSet<_> =
            tree.below(Path::new("")).filter_map(|(_, node)| Some(node.state()?.digest)).collect();
        let mut size: u64 = live.iter().map(|digest| blobs.size_of(digest)).sum();
        let (mut floor, mut history_bytes) = (log.floor, 0);
        for (sequence, length, digests) in steps.into_iter().rev() {
            let added: HashSet<_> = digests.into_iter().filter(|digest| !live.contains(digest)).collect();
            size += added.iter().map(|digest| blobs.size_of(digest)).sum::<u64>();
            history_bytes += length as u64;
            if (size > bytes || history_bytes > MAX_HISTORY_BYTES / 2) && needed.is_none_or(|needed| sequence <= needed)
            {
                floor = sequence;
                break;
            }
            live.extend(added);
        }
        log.rewrite(tree, floor).map_err(|cause| failed(&self.path, cause))?;
        let freed = blobs.collect(&live)?;
        self.trimmed = (blobs.size(), log.len);
        Ok(freed)
    }

    fn visit(&self, offset: u64, mut each: impl FnMut(u64, Batch)) -> Result<()> {
        let Some(log) = &self.log else { return Ok(()) };
        let visited = log.history(offset, |sequence, batch| {
            each(sequence, batch);
            Ok(())
        });
        visited.map_err(|cause| failed(&self.path, cause))
    }
}

fn failed(path: &Path, cause: io::Error) -> Error {
    Error::io(format_args!("use the snapshots in {}", path.display()), cause)
}
