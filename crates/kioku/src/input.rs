//! Reading what the user names on the command line or pipes in.

use std::io::IsTerminal;
use std::path::Path;

use kioku_client::attachment::{self, bounded, decode};
use kioku_protocol::world::{Attachment, MAX_MESSAGE_BYTES};
use kioku_protocol::{Code, Error, Result};
use rustix::event::{PollFd, PollFlags, Timespec, poll};

use crate::context::Context;

pub fn text_file(context: &Context, path: &Path) -> Result<String> {
    Ok(decode(&attachment::read(&context.directory()?, path, MAX_MESSAGE_BYTES)?))
}

pub fn is_piped() -> bool {
    !std::io::stdin().is_terminal()
}

pub fn standard_input(context: &mut Context) -> Result<String> {
    if context.is_in_client() {
        return Err(Error::new(Code::Usage, "a slash command has no standard input").hint("Give the text itself."));
    }
    let stdin = std::io::stdin();
    let patience = Timespec { tv_sec: 2, tv_nsec: 0 };
    if stdin.is_terminal() || poll(&mut [PollFd::new(&stdin, PollFlags::IN)], Some(&patience)) == Ok(0) {
        context.console.note("Reading standard input until it ends. To give none, add `< /dev/null`.");
    }
    Ok(decode(&bounded(stdin, "standard input", MAX_MESSAGE_BYTES)?))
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
        let directory = context.directory()?;
        let images = self.image.iter().map(|path| attachment::image(&directory, path));
        images.chain(self.attach.iter().map(|path| attachment::file(&directory, path))).collect()
    }
}
