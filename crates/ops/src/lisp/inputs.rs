//! Which files an evaluation may take as inputs.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use kioku_journal::{IntoError, Redactor, blocking};
use kioku_lisp::Input;
use kioku_protocol::{Code, Error, Result};
use kioku_sandbox::Policy;
use kioku_workspace::Files;
use kioku_world::message;

use crate::Call;

/// Each is held open until it has been copied.
const MAX_INPUTS: usize = 200;

pub async fn open(call: &Call, names: Vec<String>) -> Result<Vec<Input>> {
    if names.is_empty() {
        return Ok(Vec::new());
    }
    if names.len() > MAX_INPUTS {
        return Err(Error::new(Code::LimitExceeded, format!("the limit is {MAX_INPUTS} inputs an evaluation"))
            .hint("Give them over several evaluations, or read them from Lisp."));
    }
    let attached = call.services.store.read(|db| message::attached_files(db, &call.seat.channel.id))?;
    let (files, workspace) = (call.actor.files(), call.actor.workspace.clone());
    let (redactor, spare) = (call.actor.redactor.clone(), call.services.home.data_dir.clone());
    // By attaching a file the user has allowed that one file, wherever it is.
    let anywhere = Files::new(Policy::unconfined(), "/");
    let open = move |name: String| {
        let path = files.resolve(&name).map_err(IntoError::into_error)?;
        let opened = if attached.contains(&path) {
            anywhere.open_file(&path)
        } else if path.starts_with(&workspace) {
            files.open_file(&name)
        } else {
            let message = format!("the input {name} is neither in the workspace nor attached in this channel");
            return Err(Error::new(Code::Denied, message).hint("Nothing was run. Ask the user to attach it."));
        };
        let file = without_keys(opened.map_err(IntoError::into_error)?, &redactor, &spare)
            .map_err(|cause| Error::io(format_args!("read the input {name}"), cause))?;
        Ok(Input { file, name })
    };
    blocking(move || names.into_iter().map(open).collect()).await?
}

/// The file itself, or a nameless copy in `folder` if it holds a key. One that the pool will refuse is not read.
fn without_keys(file: File, redactor: &Redactor, folder: &Path) -> io::Result<File> {
    let metadata = file.metadata()?;
    if !metadata.is_file() || metadata.len() > Input::MAX_BYTES {
        return Ok(file);
    }
    let Some(clean) = redactor.file_without_keys(&file, metadata.len())? else { return Ok(file) };
    let mut copy = tempfile::tempfile_in(folder)?;
    copy.write_all(&clean).and(Ok(copy))
}
