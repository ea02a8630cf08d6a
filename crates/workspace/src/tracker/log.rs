//! The tree and its history on disk: one file of checksummed frames, appended to and now and then rewritten.
//!
//! The first frame holds the epoch and the floor. Each later one holds a sequence number and records. A rewritten file
//! has the history first and the whole tree after it, so that replaying every record always ends in the current tree.

use std::ffi::OsStr;
use std::fs::{self, File, OpenOptions};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use super::Reason;
use super::tree::{Node, Tree};
use crate::{Digest, Kind};

const FORMAT: u64 = u64::from_le_bytes(*b"kiokut01");
/// A frame begins with its length and a checksum.
const PREFIX_BYTES: u64 = 16;
const TREE_FRAME_BYTES: usize = 1 << 16;
/// The sequence number of frames that describe the tree and are no part of its history.
const NO_HISTORY: u64 = 0;
const KINDS: [Kind; 3] = [Kind::File, Kind::Symlink, Kind::Directory];

pub struct Record {
    pub path: PathBuf,
    pub before: Option<Node>,
    pub after: Option<Node>,
}

/// Records that are written together or not at all.
#[derive(Default)]
pub struct Batch(Vec<u8>);

pub struct Log {
    path: PathBuf,
    file: File,
    pub len: u64,
    /// Tells this history from one that was lost and begun again.
    pub epoch: u64,
    /// Every change with a higher sequence number is still here.
    pub floor: u64,
    pub sequence: u64,
}

impl Log {
    /// Replays the file into `tree`. `None` if there is no usable one.
    pub fn open(path: &Path, tree: &mut Tree) -> io::Result<Option<Self>> {
        let file = match OpenOptions::new().read(true).write(true).open(path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(None),
            file => file?,
        };
        let len = file.metadata()?.len();
        let mut log = Self { path: path.to_owned(), file, len, epoch: 0, floor: 0, sequence: 0 };
        let Some((FORMAT, header, mut end)) = log.frame(0)? else { return Ok(None) };
        let [epoch, floor, whole] = header.0.as_chunks().0 else { return Ok(None) };
        (log.epoch, log.floor) = (u64::from_le_bytes(*epoch), u64::from_le_bytes(*floor));
        log.sequence = log.floor;
        while let Some((sequence, batch, next)) = log.frame(end)? {
            for record in batch.records() {
                tree.set(&record.path, record.after);
            }
            (log.sequence, end) = (log.sequence.max(sequence), next);
        }
        // Only an appended frame can be torn by a crash. Damage before that leaves no tree to trust.
        if end < u64::from_le_bytes(*whole) {
            *tree = Tree::default();
            return Ok(None);
        }
        if end < len {
            log.file.set_len(end)?;
            log.len = end;
        }
        log.file.sync_data()?;
        Ok(Some(log))
    }

    /// Atomically writes a new file with `tree`, and with the history of `old` above `floor`.
    pub fn create(path: &Path, tree: &Tree, epoch: u64, floor: u64, old: Option<&Self>) -> io::Result<Self> {
        let temporary = path.with_extension("new");
        let file =
            OpenOptions::new().read(true).write(true).create(true).truncate(true).mode(0o600).open(&temporary)?;
        let mut log = Self { path: path.to_owned(), file, len: 0, epoch, floor, sequence: floor };
        log.fill(tree, old).and_then(|()| fs::rename(&temporary, path)).inspect_err(|_| {
            let _ = fs::remove_file(&temporary);
        })?;
        File::open(path.with_file_name("."))?.sync_all()?;
        Ok(log)
    }

    pub fn rewrite(&mut self, tree: &Tree, floor: u64) -> io::Result<()> {
        *self = Self::create(&self.path, tree, self.epoch, floor, Some(self))?;
        Ok(())
    }

    /// A durable batch gets the next sequence number. Any other must be one that can be lost without harm.
    pub fn append(&mut self, batch: &Batch, durable: bool) -> io::Result<()> {
        self.write(self.sequence + u64::from(durable), batch)?;
        if durable { self.file.sync_data() } else { Ok(()) }
    }

    /// Visits the history from `offset`, which is 0 or a former `len`.
    pub fn history(&self, mut offset: u64, mut visit: impl FnMut(u64, Batch) -> io::Result<()>) -> io::Result<()> {
        while offset < self.len {
            let (sequence, batch, next) = self.frame(offset)?.ok_or(io::ErrorKind::InvalidData)?;
            if offset > 0 && sequence != NO_HISTORY {
                visit(sequence, batch)?;
            }
            offset = next;
        }
        Ok(())
    }

    fn fill(&mut self, tree: &Tree, old: Option<&Self>) -> io::Result<()> {
        self.len = self.write_header()?;
        if let Some(old) = old {
            old.history(
                0,
                |sequence, batch| if sequence > self.floor { self.write(sequence, &batch) } else { Ok(()) },
            )?;
        }
        let mut batch = Batch::default();
        for (path, node) in tree.below(Path::new("")) {
            batch.push(&path, None, Some(node));
            if batch.len() >= TREE_FRAME_BYTES {
                self.write(NO_HISTORY, &std::mem::take(&mut batch))?;
            }
        }
        self.write(NO_HISTORY, &batch)?;
        self.write_header()?;
        self.file.sync_data()
    }

    fn write_header(&self) -> io::Result<u64> {
        self.write_at(0, FORMAT, [self.epoch, self.floor, self.len].map(u64::to_le_bytes).as_flattened())
    }

    fn write(&mut self, sequence: u64, batch: &Batch) -> io::Result<()> {
        self.len = self.write_at(self.len, sequence, &batch.0)?;
        self.sequence = self.sequence.max(sequence);
        Ok(())
    }

    fn write_at(&self, offset: u64, sequence: u64, records: &[u8]) -> io::Result<u64> {
        let body = [records, &sequence.to_le_bytes()].concat();
        let frame = [&(body.len() as u64).to_le_bytes(), &Digest::of(&body).0[..8], &body].concat();
        let _after = kioku_fault::around("snapshot-log")?;
        self.file.write_all_at(&frame, offset)?;
        Ok(offset + frame.len() as u64)
    }

    /// The sequence number and records at `offset`, and the next offset. `None` at the end or at a torn frame.
    fn frame(&self, offset: u64) -> io::Result<Option<(u64, Batch, u64)>> {
        let (mut prefix, start) = ([[0; 8]; 2], offset + PREFIX_BYTES);
        let Some(room) = self.len.checked_sub(start) else { return Ok(None) };
        self.file.read_exact_at(prefix.as_flattened_mut(), offset)?;
        let length = u64::from_le_bytes(prefix[0]);
        if length > room {
            return Ok(None);
        }
        let mut body = vec![0; length as usize];
        self.file.read_exact_at(&mut body, start)?;
        let Some(&sequence) = body.last_chunk().filter(|_| Digest::of(&body).0[..8] == prefix[1]) else {
            return Ok(None);
        };
        body.truncate(body.len() - sequence.len());
        Ok(Some((u64::from_le_bytes(sequence), Batch(body), start + length)))
    }
}

impl Batch {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn push(&mut self, path: &Path, before: Option<Node>, after: Option<Node>) {
        self.0.extend_from_slice(path.as_os_str().as_bytes());
        self.0.push(0);
        self.push_node(before);
        self.push_node(after);
    }

    fn push_node(&mut self, node: Option<Node>) {
        match node {
            None => self.0.push(0),
            Some(Node::Kept { kind, mode, size, digest, stamp }) => {
                self.0.extend([1, kind as u8]);
                self.0.extend(mode.to_le_bytes());
                self.0.extend(size.to_le_bytes());
                self.0.extend(digest.0);
                self.0.extend(stamp.to_le_bytes());
            }
            Some(Node::Skipped { reason, is_dir, stamp }) => {
                self.0.extend([2, reason as u8, is_dir.into()]);
                self.0.extend(stamp.to_le_bytes());
            }
        }
    }

    pub fn records(&self) -> impl Iterator<Item = Record> {
        let mut rest = &self.0[..];
        std::iter::from_fn(move || {
            let (path, after_path) = rest.split_at(rest.iter().position(|&byte| byte == 0)?);
            rest = &after_path[1..];
            let path = OsStr::from_bytes(path).into();
            Some(Record { path, before: take_node(&mut rest)?, after: take_node(&mut rest)? })
        })
    }
}

fn take_node(bytes: &mut &[u8]) -> Option<Option<Node>> {
    Some(match take(bytes)? {
        [0] => None,
        [1] => Some(Node::Kept {
            kind: *KINDS.get(take::<1>(bytes)?[0] as usize)?,
            mode: u16::from_le_bytes(take(bytes)?),
            size: u32::from_le_bytes(take(bytes)?),
            digest: Digest(take(bytes)?),
            stamp: u64::from_le_bytes(take(bytes)?),
        }),
        _ => Some(Node::Skipped {
            reason: *Reason::ALL.get(take::<1>(bytes)?[0] as usize)?,
            is_dir: take(bytes)? == [1],
            stamp: u64::from_le_bytes(take(bytes)?),
        }),
    })
}

fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    let (first, rest) = bytes.split_first_chunk()?;
    *bytes = rest;
    Some(*first)
}
