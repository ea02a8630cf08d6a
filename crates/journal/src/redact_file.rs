//! Taking kioku's keys out of a file, which may be large and need not be text.

use std::io::{self, Read, Seek};

use regex::bytes::{NoExpand, Regex};

use crate::{MARKER, Redactor};

const CHUNK_BYTES: u64 = 256 << 10;

impl Redactor {
    /// The contents with the marker for each key, or None if the file has none. Only one that has is read whole. At
    /// most `size` bytes are looked at.
    pub fn file_without_keys(&self, mut file: impl Read + Seek, size: u64) -> io::Result<Option<Vec<u8>>> {
        let Some(longest) = self.keys.first() else { return Ok(None) };
        let keys: Vec<_> = self.keys.iter().map(|key| regex::escape(key)).collect();
        let any_key = Regex::new(&keys.join("|")).map_err(io::Error::other)?;
        let (mut unread, mut bytes) = (file.by_ref().take(size), Vec::new());
        while !any_key.is_match(&bytes) {
            // A key may go on in the next chunk.
            bytes.drain(..bytes.len().saturating_sub(longest.len()));
            if unread.by_ref().take(CHUNK_BYTES).read_to_end(&mut bytes)? == 0 {
                return Ok(None);
            }
        }
        bytes.clear();
        file.rewind()?;
        file.take(size).read_to_end(&mut bytes)?;
        Ok(Some(any_key.replace_all(&bytes, NoExpand(MARKER.as_bytes())).into_owned()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_goes_wherever_a_chunk_ends_and_other_bytes_stay() {
        let key = "held.key+1";
        let clean = |bytes: &[u8]| {
            Redactor::new([key.into()]).file_without_keys(io::Cursor::new(bytes), bytes.len() as u64).unwrap()
        };
        for overhang in 0..=key.len() {
            let around = |text: &str| [&vec![0xff; CHUNK_BYTES as usize - overhang], text.as_bytes(), b"\0"].concat();
            assert!(clean(&around(key)) == Some(around(MARKER)), "{overhang}");
            assert!(clean(&around("held-key+1")).is_none());
        }
    }
}
