//! Reading what the user names on the command line or pipes in.

use std::fs::File;
use std::io::{IsTerminal, Read};
use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use kioku_protocol::world::{Attachment, Image, MAX_MESSAGE_BYTES};
use kioku_protocol::{Code, Error, Result};
use rustix::event::{PollFd, PollFlags, Timespec, poll};

use crate::context::Context;

const MAX_IMAGE_BYTES: usize = 5 << 20;

/// A text file as people save it: with or without a byte order mark, in UTF-8 or UTF-16.
pub fn text_file(context: &Context, path: &Path) -> Result<String> {
    Ok(decode(&file(context, path, MAX_MESSAGE_BYTES)?))
}

pub fn standard_input(context: &mut Context) -> Result<String> {
    let stdin = std::io::stdin();
    let patience = Timespec { tv_sec: 2, tv_nsec: 0 };
    if stdin.is_terminal() || poll(&mut [PollFd::new(&stdin, PollFlags::IN)], Some(&patience)) == Ok(0) {
        context.console.note("Reading standard input until it ends. To give none, add `< /dev/null`.");
    }
    Ok(decode(&bounded(stdin, "standard input", MAX_MESSAGE_BYTES)?))
}

pub fn image(context: &Context, path: &Path) -> Result<Attachment> {
    let bytes = file(context, path, MAX_IMAGE_BYTES)?;
    let Some(media_type) = kioku_workspace::image_type(&bytes) else {
        return Err(Error::new(Code::Usage, format!("{} is not a PNG, JPEG, GIF or WebP image", path.display())));
    };
    let image = Image { media_type: media_type.into(), base64: BASE64_STANDARD.encode(bytes) };
    Ok(Attachment { image: Some(image), ..attachment(context, path)? })
}

pub fn attachment(context: &Context, path: &Path) -> Result<Attachment> {
    let path = context.directory()?.join(path).canonicalize().map_err(|cause| unreadable(path.display(), &cause))?;
    Ok(Attachment { path, image: None })
}

fn file(context: &Context, path: &Path, max_bytes: usize) -> Result<Vec<u8>> {
    let file = File::open(context.directory()?.join(path)).map_err(|cause| unreadable(path.display(), &cause))?;
    bounded(file, &path.display().to_string(), max_bytes)
}

fn bounded(source: impl Read, name: &str, max_bytes: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(max_bytes as u64 + 1).read_to_end(&mut bytes).map_err(|cause| unreadable(name, &cause))?;
    if bytes.len() > max_bytes {
        return Err(Error::new(Code::LimitExceeded, format!("{name} is larger than {} MiB", max_bytes >> 20))
            .hint("Give less, or name the file in the prompt so that the agent reads what it needs."));
    }
    Ok(bytes)
}

fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

fn unreadable(name: impl std::fmt::Display, cause: &std::io::Error) -> Error {
    Error::new(Code::Usage, format!("could not read {name}: {cause}"))
}

#[derive(clap::Args)]
pub struct Attachments {
    /// Show the model an image; may be repeated
    #[arg(long, short, value_name = "FILE")]
    image: Vec<std::path::PathBuf>,
    /// Attach a file, which Lisp can take as an input; may be repeated
    #[arg(long, value_name = "FILE")]
    attach: Vec<std::path::PathBuf>,
}

impl Attachments {
    pub fn read(&self, context: &Context) -> Result<Vec<Attachment>> {
        let images = self.image.iter().map(|path| image(context, path));
        images.chain(self.attach.iter().map(|path| attachment(context, path))).collect()
    }
}
