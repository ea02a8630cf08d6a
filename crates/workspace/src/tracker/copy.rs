//! The second pass of a scan: copying the files that changed, as far as the limits allow.

use std::io::Read;
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use rustix::fs::{FileType, Stat, fstat};
use rustix::io::Errno;

use super::Reason;
use super::scan::{Scan, Stop, is_passing};
use super::tree::{Node, RACY, Stamp};
use crate::state::Entry;
use crate::{Digest, Kind, sys};

/// A workspace with no room even for its files below this size gets no snapshots.
const SMALL_FILE_BYTES: u32 = 256 << 10;

pub struct Wanted {
    pub path: Box<Path>,
    pub size: u32,
    pub stamp: Stamp,
    pub is_new: bool,
}

/// Includes the time of the last status change, which no program can set back.
pub fn stamp(stat: &Stat) -> Stamp {
    let times = [stat.st_mtime as i128, stat.st_mtime_nsec.into(), stat.st_ctime.into(), stat.st_ctime_nsec.into()];
    let facts = [stat.st_ino.into(), stat.st_size.into(), stat.st_mode.into(), 0];
    let bytes = [times, facts].map(|numbers| numbers.map(|number: i128| (number as u64).to_le_bytes()));
    u64::from_le_bytes(Digest::of(bytes.as_flattened().as_flattened()).0.as_chunks().0[0]).max(RACY + 1)
}

/// File times move in ticks, so a file that was read within a tick of a change can change again unnoticed.
fn is_racy(changed: (i64, i64), read_at: SystemTime) -> bool {
    let tick = if changed.1 == 0 { 2.0 } else { 0.05 };
    let now = read_at.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64();
    now < changed.0 as f64 + changed.1 as f64 / 1e9 + tick
}

impl Scan<'_> {
    pub fn copy(&mut self) -> Result<(), Stop> {
        let wanted = std::mem::take(&mut self.wanted);
        let cutoff = self.cutoff(&wanted);
        if cutoff < SMALL_FILE_BYTES && self.cache.unsaved.is_none() {
            return Err(Stop::Huge(format!("holds more than {} MiB", self.cache.options.max_tree_bytes >> 20)));
        }
        for file in wanted {
            self.check_yield()?;
            let skipped = |reason| Some(Node::Skipped { reason, is_dir: false, stamp: file.stamp });
            let grows = u64::from(file.size) > self.kept_size(&file);
            let node = if (grows && file.size > cutoff) || self.is_late() {
                self.cache.left_out = true;
                skipped(Reason::OverLimit)
            } else {
                match read(&self.cache.root.join(&file.path), self.cache.options.max_file_bytes) {
                    Ok((bytes, _, _)) if bytes.len() as u64 > self.cache.options.max_file_bytes => {
                        skipped(Reason::TooLarge)
                    }
                    Ok((bytes, stat, stamp)) => Some(self.keep(&bytes, &stat, stamp)?),
                    Err(errno) if is_passing(errno) => return Err(self.failed(errno)),
                    Err(errno) if sys::is_absent(errno) => None,
                    Err(_) => skipped(Reason::Unreadable),
                }
            };
            self.cache.set(&file.path, node);
        }
        Ok(())
    }

    /// The largest size such that all wanted files up to it fit.
    fn cutoff(&self, wanted: &[Wanted]) -> u32 {
        let mut room = self.cache.options.max_tree_bytes.saturating_sub(self.cache.tree.bytes);
        let growth = |file: &Wanted| u64::from(file.size).saturating_sub(self.kept_size(file));
        if wanted.iter().map(growth).sum::<u64>() <= room {
            return u32::MAX;
        }
        let mut sizes: Vec<(u32, u64)> = wanted.iter().map(|file| (file.size, growth(file))).collect();
        sizes.sort_unstable();
        let first_left_out =
            sizes.into_iter().find(|(_, growth)| room.checked_sub(*growth).map(|left| room = left).is_none());
        first_left_out.map_or(u32::MAX, |(size, _)| size - 1)
    }

    fn kept_size(&self, file: &Wanted) -> u64 {
        if file.is_new { 0 } else { self.cache.tree.get(&file.path).map_or(0, Node::size) }
    }

    fn keep(&self, bytes: &[u8], stat: &Stat, stamp: Stamp) -> Result<Node, Stop> {
        let (kind, mode) = match FileType::from_raw_mode(stat.st_mode) {
            FileType::Symlink => (Kind::Symlink, 0o777),
            _ => (Kind::File, (stat.st_mode & 0o7777) as _),
        };
        Ok(Node::Kept { kind, mode, size: bytes.len() as u32, digest: self.cache.blobs.add(bytes)?, stamp })
    }
}

/// A file's contents, up to one byte more than `max`, or a link's target; and its status from before the read.
fn read(path: &Path, max: u64) -> Result<(Vec<u8>, Stat, Stamp), Errno> {
    let read_at = SystemTime::now();
    let (bytes, stat) = match sys::open_file(path) {
        Ok(file) => {
            let stat = fstat(&file)?;
            if FileType::from_raw_mode(stat.st_mode) != FileType::RegularFile {
                return Err(Errno::INVAL);
            }
            let mut bytes = Vec::with_capacity(max.min(stat.st_size as u64) as usize + 1);
            file.take(max.saturating_add(1)).read_to_end(&mut bytes).map_err(|_| Errno::IO)?;
            (bytes, stat)
        }
        Err(Errno::LOOP) => match (rustix::fs::lstat(path)?, Entry::at(path)) {
            (stat, Ok(Some(Entry::Symlink(target)))) if FileType::from_raw_mode(stat.st_mode).is_symlink() => {
                (target, stat)
            }
            _ => return Err(Errno::INVAL),
        },
        Err(errno) => return Err(errno),
    };
    let racy = is_racy((stat.st_ctime as _, stat.st_ctime_nsec as _), read_at);
    Ok((bytes, stat, if racy { RACY } else { stamp(&stat) }))
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_stamp_is_trusted_only_a_tick_after_the_change() {
        let at = |millis| UNIX_EPOCH + Duration::from_millis(millis);
        assert!(is_racy((100, 5), at(100_010)) && !is_racy((100, 5), at(100_100)));
        assert!(is_racy((100, 0), at(101_900)) && !is_racy((100, 0), at(102_100)), "whole seconds are a coarse clock");
        assert!(is_racy((200, 5), at(100_000)), "a time in the future");
    }
}
