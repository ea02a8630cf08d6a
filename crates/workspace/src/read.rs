//! Reading a file for a model: numbered, bounded, and never a dump of something that is not text.

use std::fs::{File, Metadata};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};

use crate::state::{Entry, read_up_to, unreadable};
use crate::text::{Format, clip, has_cr_endings};
use crate::{Digest, Error, ErrorKind, Files, Result};

/// The largest file that the tools read or change.
pub(crate) const MAX_FILE_BYTES: u64 = 64 << 20;
/// In base64 this is the 5 MB that the strictest provider takes.
pub const MAX_IMAGE_BYTES: u64 = 3_750_000;
const MAX_LINE_BYTES: usize = 2000;
/// Room for the closing remark, and for the number and the remark of a line that is cut.
const REMARK_BYTES: usize = 200;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Read {
    /// Numbered lines, closed by a remark on how to get the rest. The digest is of the whole file.
    Text {
        text: String,
        digest: Digest,
    },
    Image {
        media_type: &'static str,
        bytes: Vec<u8>,
        digest: Digest,
    },
    Binary {
        size: u64,
    },
    Huge {
        size: u64,
    },
}

impl Files {
    /// Reads `limit` lines from line `offset` (the first is 1), as at most `max_bytes` of text.
    pub fn read(
        &self,
        path: impl AsRef<Path>,
        offset: Option<usize>,
        limit: Option<usize>,
        max_bytes: usize,
    ) -> Result<Read> {
        let (path, file, metadata) = self.open(path.as_ref())?;
        if metadata.len() > MAX_FILE_BYTES {
            return Ok(Read::Huge { size: metadata.len() });
        }
        let bytes = self.contents(&path, &file, &metadata, MAX_FILE_BYTES)?;
        let (size, digest) = (bytes.len() as u64, Digest::of(&bytes));
        Ok(match (image_type(&bytes), Format::of(&bytes)) {
            (Some(_), _) if size > MAX_IMAGE_BYTES => Read::Huge { size },
            (Some(media_type), _) => Read::Image { media_type, bytes, digest },
            (None, None) => Read::Binary { size },
            (None, Some(format)) => {
                let (first, limit) = (offset.unwrap_or(1).max(1), limit.unwrap_or(usize::MAX).max(1));
                let mut text = format.decode(&bytes);
                if has_cr_endings(text.as_bytes()) {
                    text = text.replace('\r', "\n");
                }
                Read::Text { text: number_lines(&text, first, limit, max_bytes)?, digest }
            }
        })
    }

    /// The exact contents of a file of at most `max` bytes.
    pub fn read_bytes(&self, path: impl AsRef<Path>, max: u64) -> Result<Vec<u8>> {
        let (path, file, metadata) = self.open(path.as_ref())?;
        self.contents(&path, &file, &metadata, max)
    }

    /// A whole text file, decoded and without its byte order mark, with the digest of its bytes.
    pub fn read_text(&self, path: impl AsRef<Path>, max: u64) -> Result<(String, Digest)> {
        let bytes = self.read_bytes(&path, max)?;
        let format = Format::of(&bytes).ok_or_else(|| not_text(&path.as_ref().to_string_lossy()))?;
        Ok((format.decode(&bytes), Digest::of(&bytes)))
    }

    /// A regular file that may be read, for a caller that streams it.
    pub fn open_file(&self, path: impl AsRef<Path>) -> Result<File> {
        let (path, file, _) = self.open(path.as_ref())?;
        self.admit_file(&path, &file)?;
        Ok(file)
    }

    /// `admit_contents` for a file that has not been read.
    pub(crate) fn admit_file(&self, path: &Path, file: &File) -> Result<()> {
        if !self.is_protected() {
            return Ok(());
        }
        let mut head = [0; 16];
        let length = file.read_at(&mut head, 0).map_err(|cause| unreadable(path, cause))?;
        self.admit_contents(path, file.metadata().map_err(|cause| unreadable(path, cause))?.nlink(), &head[..length])
    }

    fn open(&self, path: &Path) -> Result<(PathBuf, File, Metadata)> {
        let path = self.admit(&self.absolute(path)?, true)?;
        match Entry::at(&path)? {
            Some(Entry::File(file, metadata)) => Ok((path, file, metadata)),
            Some(Entry::Directory(_)) => {
                Err(self.not_a_file(&path).hint("List it with `search`, giving it as `path` and no `pattern`."))
            }
            Some(Entry::Symlink(_)) | None => Err(self.not_found(&path)),
        }
    }

    fn contents(&self, path: &Path, file: &File, metadata: &Metadata, max: u64) -> Result<Vec<u8>> {
        let bytes = read_up_to(file, metadata.len(), max, path)?;
        self.admit_contents(path, metadata.nlink(), &bytes)?;
        Ok(bytes)
    }

    pub(crate) fn not_a_file(&self, path: &Path) -> Error {
        Error::new(ErrorKind::Invalid, format!("{} is a directory, not a file", self.display(path)))
    }
}

pub(crate) fn not_text(display: &str) -> Error {
    Error::new(ErrorKind::Invalid, format!("{display} is a binary file")).hint("Work on it with a command instead.")
}

/// The media type of an image that models can see.
pub fn image_type(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        [0x89, b'P', b'N', b'G', b'\r', b'\n', 0x1a, b'\n', ..] => Some("image/png"),
        [0xff, 0xd8, 0xff, ..] => Some("image/jpeg"),
        [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] if bytes.contains(&0) => Some("image/gif"),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some("image/webp"),
        _ => None,
    }
}

fn number_lines(text: &str, first: usize, limit: usize, max_bytes: usize) -> Result<String> {
    let total = text.lines().count();
    if total == 0 {
        return Ok("[The file is empty.]".to_owned());
    }
    if first > total {
        let message = format!("offset {first} is past the end: the file has {total} lines");
        return Err(Error::new(ErrorKind::Invalid, message));
    }
    let budget = max_bytes.saturating_sub(REMARK_BYTES);
    let width = if limit == 1 { budget } else { MAX_LINE_BYTES.min(budget) };
    let (mut page, mut last) = (String::new(), first);
    for (line, number) in text.lines().skip(first - 1).take(limit).zip(first..) {
        let numbered = number_line(number, line, width, limit == 1);
        if number > first && page.len() + numbered.len() > budget {
            break;
        }
        page.push_str(&numbered);
        last = number;
    }
    if last < total {
        page.push_str(&format!("[Lines {first}-{last} of {total}. Read on with offset={}.]\n", last + 1));
    }
    Ok(page)
}

fn number_line(number: usize, line: &str, width: usize, alone: bool) -> String {
    let shown = clip(line, width);
    let how = if alone { "use a command such as `cut -c`" } else { "read this line with limit=1" };
    match line.len() - shown.len() {
        0 => format!("{number}\t{shown}\n"),
        rest => format!("{number}\t{shown}… [{rest} more bytes: {how}]\n"),
    }
}
