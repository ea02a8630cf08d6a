//! Copies of contents, found by their digest.
//!
//! They are appended to a few pack files, so that many small ones cost one sync. Each record describes itself, and
//! the index is rebuilt from them on opening.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::{self, File, OpenOptions};
use std::io::{self, BufReader, Read};
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use zstd::bulk::Compressor;

use crate::{Digest, Error, ErrorKind, Result};

/// Collecting rewrites one pack at a time, so this is about all the free space that it needs.
const PACK_BYTES: u64 = 16 << 20;
const MAX_BLOB_BYTES: usize = 1 << 30;
const MIN_COMPRESSED_BYTES: usize = 256;

/// Only one `Blobs` may have a folder open at a time.
pub struct Blobs(Mutex<Packs>);

impl Blobs {
    pub fn open(dir: impl Into<PathBuf>) -> Result<Self> {
        let mut packs = Packs { dir: dir.into(), ..Packs::default() };
        packs.load().map_err(|cause| packs.failed("open", cause))?;
        Ok(Self(Mutex::new(packs)))
    }

    /// The copy is on disk when this returns.
    pub fn put(&self, bytes: &[u8]) -> Result<Digest> {
        Ok(self.put_all([bytes])?[0])
    }

    /// Like `put` for each, with one sync for all.
    pub fn put_all<'a>(&self, contents: impl IntoIterator<Item = &'a [u8]>) -> Result<Vec<Digest>> {
        let mut packs = self.0.lock();
        let digests: io::Result<Vec<_>> = contents.into_iter().map(|bytes| packs.add(bytes)).collect();
        digests.and_then(|digests| packs.sync().map(|()| digests)).map_err(|cause| packs.failed("write", cause))
    }

    /// Fails with `NotFound`, or with `Corrupt` if what is stored does not have this digest.
    pub fn get(&self, digest: &Digest) -> Result<Vec<u8>> {
        self.0.lock().get(digest)
    }

    pub fn contains(&self, digest: &Digest) -> bool {
        self.0.lock().index.contains_key(&key(digest))
    }

    /// The bytes taken on disk.
    pub fn size(&self) -> u64 {
        self.0.lock().sizes.values().sum()
    }

    /// What `collect` would free.
    pub fn reclaimable(&self, live: &HashSet<Digest>) -> u64 {
        self.size().saturating_sub(live.iter().map(|digest| self.size_of(digest)).sum())
    }

    /// Deletes every copy that is not in `live`, and returns the bytes freed. The caller must keep `put` from running
    /// between building `live` and this call.
    pub fn collect(&self, live: &HashSet<Digest>) -> Result<u64> {
        let mut packs = self.0.lock();
        packs.collect(live).map_err(|cause| packs.failed("tidy", cause))
    }

    /// Like `put`, but on disk only after `sync`.
    pub(crate) fn add(&self, bytes: &[u8]) -> Result<Digest> {
        let mut packs = self.0.lock();
        packs.add(bytes).map_err(|cause| packs.failed("write", cause))
    }

    pub(crate) fn sync(&self) -> Result<()> {
        let mut packs = self.0.lock();
        packs.sync().map_err(|cause| packs.failed("write", cause))
    }

    pub(crate) fn size_of(&self, digest: &Digest) -> u64 {
        self.0.lock().index.get(&key(digest)).map_or(0, |place| place.length.into())
    }
}

/// Half a digest is enough to find a record, and `get` checks the whole.
type Key = [u8; 16];

fn key(digest: &Digest) -> Key {
    digest.0.as_chunks().0[0]
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    pack: u32,
    offset: u32,
    length: u32,
}

/// What comes before a record's data, which is compressed if it is shorter than `plain`.
struct Header {
    key: Key,
    plain: u32,
    stored: u32,
}

impl Header {
    const BYTES: usize = 28;

    fn encode(&self) -> Vec<u8> {
        let mut bytes = [&self.key[..], &self.plain.to_le_bytes(), &self.stored.to_le_bytes()].concat();
        bytes.extend_from_slice(&Digest::of(&bytes).0[..4]);
        bytes
    }

    fn decode(bytes: &[u8]) -> Option<Self> {
        let (key, rest) = bytes.split_first_chunk()?;
        let [plain, stored, check, ..] = rest.as_chunks::<4>().0 else { return None };
        let header = Self { key: *key, plain: u32::from_le_bytes(*plain), stored: u32::from_le_bytes(*stored) };
        (Digest::of(&bytes[..Self::BYTES - 4]).0[..4] == *check).then_some(header)
    }
}

#[derive(Default)]
struct Packs {
    dir: PathBuf,
    index: HashMap<Key, Place>,
    sizes: BTreeMap<u32, u64>,
    /// The pack that takes new records.
    tail: Option<Tail>,
    compressor: Option<Compressor<'static>>,
}

struct Tail {
    number: u32,
    file: File,
    /// Where the records that are not yet known to be on disk begin.
    synced: u64,
    dirty: bool,
}

impl Packs {
    fn load(&mut self) -> io::Result<()> {
        create_private_dir(&self.dir)?;
        for entry in fs::read_dir(&self.dir)? {
            let entry = entry?;
            if let Some(number) = entry.file_name().to_str().and_then(|name| name.strip_suffix(".pack")?.parse().ok()) {
                self.sizes.insert(number, entry.metadata()?.len());
            }
        }
        for (number, size) in self.sizes.clone() {
            let file = OpenOptions::new().read(true).write(true).open(self.path(number))?;
            if self.load_pack(number, &file, size)? {
                // A killed process may have left records that were never synced.
                self.tail = Some(Tail { number, file, synced: size, dirty: true });
            } else {
                // Nothing is cut off a damaged pack, and nothing more is added to it.
                file.sync_data()?;
                self.tail = None;
            }
        }
        Ok(())
    }

    /// Indexes a pack's records, and tells whether they fill it.
    fn load_pack(&mut self, pack: u32, file: &File, size: u64) -> io::Result<bool> {
        let (mut reader, mut offset, mut bytes) = (BufReader::with_capacity(1 << 15, file), 0, [0; Header::BYTES]);
        while offset + Header::BYTES as u64 <= size {
            reader.read_exact(&mut bytes)?;
            let Some(header) = Header::decode(&bytes) else { break };
            let length = Header::BYTES as u64 + u64::from(header.stored);
            if offset + length > size {
                break;
            }
            self.index.insert(header.key, Place { pack, offset: offset as u32, length: length as u32 });
            reader.seek_relative(header.stored.into())?;
            offset += length;
        }
        Ok(offset == size)
    }

    fn get(&self, digest: &Digest) -> Result<Vec<u8>> {
        let missing = || Error::new(ErrorKind::NotFound, format!("the copy {digest:.12} is no longer kept"));
        let place = *self.index.get(&key(digest)).ok_or_else(missing)?;
        let record = self.record(place).map_err(|cause| self.failed("read", cause))?;
        unpack(record)
            .filter(|bytes| Digest::of(bytes) == *digest)
            .ok_or_else(|| Error::new(ErrorKind::Corrupt, format!("the copy {digest:.12} is damaged")))
    }

    fn record(&self, place: Place) -> io::Result<Vec<u8>> {
        let mut record = vec![0; place.length as usize];
        match &self.tail {
            Some(tail) if tail.number == place.pack => tail.file.read_exact_at(&mut record, place.offset.into())?,
            _ => File::open(self.path(place.pack))?.read_exact_at(&mut record, place.offset.into())?,
        }
        Ok(record)
    }

    fn add(&mut self, bytes: &[u8]) -> io::Result<Digest> {
        if bytes.len() > MAX_BLOB_BYTES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let digest = Digest::of(bytes);
        // A copy is read back before it is relied on, which also replaces one that a power cut has torn.
        if self.index.contains_key(&key(&digest)) && self.get(&digest).is_ok() {
            return Ok(digest);
        }
        let compressed = self.compress(bytes)?;
        let data = compressed.as_deref().unwrap_or(bytes);
        let header = Header { key: key(&digest), plain: bytes.len() as u32, stored: data.len() as u32 };
        let place = self.append(&[&header.encode(), data])?;
        self.index.insert(header.key, place);
        Ok(digest)
    }

    fn compress(&mut self, bytes: &[u8]) -> io::Result<Option<Vec<u8>>> {
        if bytes.len() < MIN_COMPRESSED_BYTES {
            return Ok(None);
        }
        let compressor = match &mut self.compressor {
            Some(compressor) => compressor,
            none => none.insert(Compressor::new(1)?),
        };
        Ok(Some(compressor.compress(bytes)?).filter(|compressed| compressed.len() < bytes.len()))
    }

    fn append(&mut self, parts: &[&[u8]]) -> io::Result<Place> {
        if self.tail.as_ref().is_some_and(|tail| self.sizes[&tail.number] >= PACK_BYTES) {
            self.close_tail()?;
        }
        let tail = match self.tail.take() {
            Some(tail) => tail,
            None => self.create_pack()?,
        };
        let tail = self.tail.insert(tail);
        let start = self.sizes[&tail.number];
        let written = parts.iter().try_fold(start, |at, part| {
            if at > start {
                kioku_fault::before("pack-write")?;
            }
            tail.file.write_all_at(part, at)?;
            io::Result::Ok(at + part.len() as u64)
        });
        let end = written.inspect_err(|_| drop(tail.file.set_len(start)))?;
        tail.dirty = true;
        self.sizes.insert(tail.number, end);
        Ok(Place { pack: tail.number, offset: start as u32, length: (end - start) as u32 })
    }

    fn create_pack(&mut self) -> io::Result<Tail> {
        let number = self.sizes.keys().next_back().map_or(1, |last| last + 1);
        let file = OpenOptions::new().read(true).write(true).create_new(true).mode(0o600).open(self.path(number))?;
        self.sizes.insert(number, 0);
        File::open(&self.dir)?.sync_all()?;
        Ok(Tail { number, file, synced: 0, dirty: false })
    }

    fn close_tail(&mut self) -> io::Result<()> {
        self.sync()?;
        self.tail = None;
        Ok(())
    }

    fn sync(&mut self) -> io::Result<()> {
        let Some(tail) = self.tail.as_mut().filter(|tail| tail.dirty) else { return Ok(()) };
        if let Err(cause) = kioku_fault::before("pack-sync").and_then(|()| tail.file.sync_data()) {
            // A second sync could report success for pages that the first one lost.
            self.index.retain(|_, place| place.pack != tail.number || u64::from(place.offset) < tail.synced);
            self.tail = None;
            return Err(cause);
        }
        (tail.synced, tail.dirty) = (self.sizes[&tail.number], false);
        Ok(())
    }

    fn collect(&mut self, live: &HashSet<Digest>) -> io::Result<u64> {
        let before: u64 = self.sizes.values().sum();
        let mut kept: BTreeMap<u32, Vec<(Place, Key)>> = self.sizes.keys().map(|&pack| (pack, Vec::new())).collect();
        for (key, place) in live.iter().filter_map(|digest| self.index.get_key_value(&key(digest))) {
            kept.entry(place.pack).or_default().push((*place, *key));
        }
        let used = |records: &[(Place, Key)]| records.iter().map(|(place, _)| u64::from(place.length)).sum::<u64>();
        let mut wasteful: Vec<_> = kept.into_iter().filter(|(pack, kept)| used(kept) < self.sizes[pack]).collect();
        // The emptiest go first, to make room for the rest on a full disk.
        wasteful.sort_by_cached_key(|(_, records)| used(records));
        if self.tail.as_ref().is_some_and(|tail| wasteful.iter().any(|(pack, _)| *pack == tail.number)) {
            self.close_tail()?;
        }
        for (pack, records) in wasteful {
            self.evacuate(pack, records)?;
        }
        Ok(before.saturating_sub(self.sizes.values().sum()))
    }

    fn evacuate(&mut self, pack: u32, mut records: Vec<(Place, Key)>) -> io::Result<()> {
        records.sort_unstable();
        let mut moved = Vec::with_capacity(records.len());
        for (place, key) in records {
            moved.push((key, self.append(&[&self.record(place)?])?));
        }
        self.sync()?;
        self.index.extend(moved);
        fs::remove_file(self.path(pack))?;
        self.index.retain(|_, place| place.pack != pack);
        self.sizes.remove(&pack);
        Ok(())
    }

    fn path(&self, pack: u32) -> PathBuf {
        self.dir.join(format!("{pack:08}.pack"))
    }

    fn failed(&self, verb: &str, cause: io::Error) -> Error {
        Error::io(format_args!("{verb} the copies in {}", self.dir.display()), cause)
    }
}

fn unpack(mut record: Vec<u8>) -> Option<Vec<u8>> {
    let header = Header::decode(&record)?;
    if header.stored < header.plain {
        return zstd::bulk::decompress(&record[Header::BYTES..], header.plain as usize).ok();
    }
    record.drain(..Header::BYTES);
    Some(record)
}

/// Creates a folder and its parents for this user alone, durably.
fn create_private_dir(dir: &Path) -> io::Result<()> {
    let Some(parent) = dir.parent().filter(|_| !dir.is_dir()) else { return Ok(()) };
    create_private_dir(parent)?;
    kioku_os::create_private_dir(dir)?;
    File::open(parent.join("."))?.sync_all()
}
