//! Reading the files that a person attaches, within the limits that every client shares.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use kioku_protocol::text::size;
use kioku_protocol::world::{Attachment, Image};
use kioku_protocol::{Code, Error, Result};
pub use kioku_workspace::image_type;

pub const MAX_IMAGE_BYTES: usize = kioku_workspace::MAX_IMAGE_BYTES as usize;
/// Enough of a file's start to tell an image by.
const SIGNATURE_BYTES: u64 = 1024;

/// An image for the model to see.
pub fn image(directory: &Path, path: &Path) -> Result<Attachment> {
    let bytes = read(directory, path, MAX_IMAGE_BYTES)?;
    let Some(media_type) = image_type(&bytes) else {
        return Err(Error::new(Code::Usage, format!("{} is not a PNG, JPEG, GIF or WebP image", path.display())));
    };
    let image = Image { media_type: media_type.into(), base64: BASE64_STANDARD.encode(bytes) };
    Ok(Attachment { image: Some(image), ..file(directory, path)? })
}

/// A file by its path alone.
pub fn file(directory: &Path, path: &Path) -> Result<Attachment> {
    let path = directory.join(path).canonicalize().map_err(|cause| unreadable(path.display(), &cause))?;
    Ok(Attachment { path, image: None })
}

/// Whichever of the two the contents call for.
pub fn image_or_file(directory: &Path, path: &Path) -> Result<Attachment> {
    let attachment = file(directory, path)?;
    if !attachment.path.is_file() {
        return Err(Error::new(Code::Usage, format!("{} is not a regular file", path.display()))
            .hint("Attach a file, or name the folder in your message."));
    }
    let mut start = Vec::new();
    File::open(&attachment.path)
        .and_then(|file| file.take(SIGNATURE_BYTES).read_to_end(&mut start))
        .map_err(|cause| unreadable(path.display(), &cause))?;
    if image_type(&start).is_some() { image(directory, path) } else { Ok(attachment) }
}

pub fn read(directory: &Path, path: &Path, max_bytes: usize) -> Result<Vec<u8>> {
    let file = File::open(directory.join(path)).map_err(|cause| unreadable(path.display(), &cause))?;
    let name = path.display().to_string();
    if file.metadata().is_ok_and(|metadata| metadata.len() > max_bytes as u64) {
        return Err(too_large(&name, max_bytes));
    }
    bounded(file, &name, max_bytes)
}

pub fn bounded(source: impl Read, name: &str, max_bytes: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(max_bytes as u64 + 1).read_to_end(&mut bytes).map_err(|cause| unreadable(name, &cause))?;
    if bytes.len() > max_bytes { Err(too_large(name, max_bytes)) } else { Ok(bytes) }
}

fn too_large(name: &str, max_bytes: usize) -> Error {
    Error::new(Code::LimitExceeded, format!("{name} is larger than {}", size(max_bytes as u64)))
        .hint("Give less, or name the file in the prompt so that the agent reads what it needs.")
}

/// Text as people save it: with or without a byte order mark, in UTF-8 or UTF-16.
pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

/// For text that is stored, where a damaged character must not pass unseen.
pub fn decode_strictly(bytes: &[u8]) -> Result<String> {
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(bytes);
    if !is_damaged {
        return Ok(text.into_owned());
    }
    let line = text.lines().take_while(|line| !line.contains(char::REPLACEMENT_CHARACTER)).count() + 1;
    Err(Error::new(Code::InvalidArgument, format!("line {line}: this is not UTF-8")).hint("Save the file as UTF-8."))
}

fn unreadable(name: impl Display, cause: &io::Error) -> Error {
    Error::new(Code::Usage, format!("could not read {name}: {cause}"))
}
