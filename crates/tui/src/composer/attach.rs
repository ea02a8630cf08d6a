//! Attachments: by name, by a pasted or dropped path, and from the clipboard.

use std::fs::{self};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::rc::Rc;

use kioku_client::attachment::{self, MAX_IMAGE_BYTES, image_type};
use kioku_protocol::{Code, Error, Result};

use crate::app::App;

const MAX_ATTACHMENTS: usize = 8;
const MAX_PATH_LIST_BYTES: usize = 16 << 10;
const SAVED_IMAGES: usize = 50;

/// The first that prints anything wins, so images come before text.
const CLIPBOARD_READERS: [&[&str]; 7] = [
    &["wl-paste", "--type", "image/png"],
    &["xclip", "-selection", "clipboard", "-target", "image/png", "-out"],
    &["pngpaste", "-"],
    &["wl-paste", "--no-newline", "--type", "text"],
    &["xclip", "-selection", "clipboard", "-out"],
    &["xsel", "--clipboard", "--output"],
    &["pbpaste"],
];

enum Copied {
    Image(PathBuf),
    Text(String),
}

impl App {
    /// Adds the files that `names` lists to the draft.
    pub fn attach(&mut self, names: &str) {
        if names.is_empty() {
            return self.fail(&Error::new(Code::Usage, "there is no file to attach").hint("Use `/attach PATH`."));
        }
        let paths = self.existing_files(names).unwrap_or_else(|| vec![self.spelled_path(names)]);
        self.attach_all(&paths);
    }

    /// Attaches the files if `text` is only their absolute paths, and returns whether they now stand in for it.
    pub(super) fn attach_dropped(&mut self, text: &str) -> bool {
        let paths = (text.len() <= MAX_PATH_LIST_BYTES).then(|| self.existing_files(text.trim())).flatten();
        let Some(paths) = paths.filter(|paths| paths.iter().all(|path| path.is_absolute())) else { return false };
        let draft = &self.composer.draft;
        let is_in_sentence = !draft.text.is_empty();
        self.attach_all(&paths)
            && !(is_in_sentence && self.composer.draft.attachments.iter().any(|file| file.image.is_none()))
    }

    fn attach_all(&mut self, paths: &[PathBuf]) -> bool {
        if self.composer.draft.attachments.len() + paths.len() > MAX_ATTACHMENTS {
            let message = format!("a message takes at most {MAX_ATTACHMENTS} attachments");
            self.fail(&Error::new(Code::LimitExceeded, message).hint("Send the rest in another."));
            return false;
        }
        let read = paths.iter().map(|path| attachment::image_or_file(self.directory_in_view(), path));
        let files = match read.collect::<Result<Vec<_>>>() {
            Ok(files) => files,
            Err(error) => {
                self.fail(&error);
                return false;
            }
        };
        self.composer.checkpoint();
        let attachments = &mut self.composer.draft.attachments;
        for file in files {
            attachments.retain(|earlier| earlier.path != file.path);
            attachments.push(Rc::new(file));
        }
        true
    }

    /// Terminals drop a path bare, quoted, with backslashes or as a URL, and several on one line or a line each.
    fn existing_files(&self, text: &str) -> Option<Vec<PathBuf>> {
        let lines = text.split(['\r', '\n']).filter(|line| !line.is_empty()).map(String::from).collect();
        [Some(lines), shlex::split(text)].into_iter().flatten().find_map(|words: Vec<String>| {
            let paths: Vec<_> = words.iter().map(|word| self.spelled_path(word)).collect();
            (!paths.is_empty() && paths.iter().all(|path| self.directory_in_view().join(path).is_file()))
                .then_some(paths)
        })
    }

    fn spelled_path(&self, word: &str) -> PathBuf {
        let home = self.options.launcher.hello.env.get("HOME");
        match (word.strip_prefix("file://"), word.strip_prefix("~/").zip(home)) {
            (Some(url), _) => percent_decoded(url.trim_start_matches("localhost")).into(),
            (_, Some((rest, home))) => Path::new(home).join(rest),
            _ => word.trim_matches('`').into(),
        }
    }

    fn directory_in_view(&self) -> &Path {
        let channel = self.channel.as_ref().and_then(|id| self.world.channel(id));
        channel.map_or(&self.options.launcher.hello.directory, |channel| &channel.cwd)
    }

    pub(super) fn paste_from_clipboard(&mut self) {
        let folder = self.options.state_dir.join("clipboard");
        self.sender.background(
            move || read_clipboard(&folder),
            |app, copied| match copied {
                Ok(Copied::Image(path)) => _ = app.attach_all(&[path]),
                Ok(Copied::Text(text)) => app.paste_into_composer(&text),
                Err(error) => app.fail(&error),
            },
        );
    }
}

fn percent_decoded(text: &str) -> String {
    let mut pieces = text.split('%');
    let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
    for piece in pieces {
        match piece.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte) => bytes.extend([byte].into_iter().chain(piece.bytes().skip(2))),
            None => bytes.extend(b"%".iter().chain(piece.as_bytes())),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

fn read_clipboard(folder: &Path) -> Result<Copied> {
    for words in CLIPBOARD_READERS {
        let mut command = Command::new(words[0]);
        command.args(&words[1..]).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
        let Ok(mut reader) = command.spawn() else { continue };
        // The pipe closes here, which ends a reader that has more than the limit.
        let bytes = reader.stdout.take().map(|pipe| attachment::bounded(pipe, "the clipboard", MAX_IMAGE_BYTES));
        let has_succeeded = reader.wait().is_ok_and(|status| status.success());
        let Some(bytes) = bytes.transpose()?.filter(|bytes| has_succeeded && !bytes.is_empty()) else { continue };
        if let Some(media_type) = image_type(&bytes) {
            let saved = save(folder, media_type.trim_start_matches("image/"), &bytes);
            return saved.map(Copied::Image).map_err(|cause| Error::io("save the clipboard's image", cause));
        } else if let Ok(text) = String::from_utf8(bytes) {
            return Ok(Copied::Text(text));
        }
    }
    Err(Error::new(Code::NotFound, "nothing could be read from the clipboard")
        .hint("It takes wl-paste, xclip or pngpaste on this machine. Over SSH, copy the file here and `/attach` it."))
}

/// An attachment has a path. The message holds the image itself, so old files can go.
fn save(folder: &Path, extension: &str, bytes: &[u8]) -> io::Result<PathBuf> {
    kioku_os::create_private_dir(folder)?;
    let mut earlier: Vec<_> = fs::read_dir(folder)?.flatten().collect();
    earlier.sort_by_cached_key(|entry| entry.metadata().and_then(|metadata| metadata.modified()).ok());
    earlier.iter().rev().skip(SAVED_IMAGES - 1).for_each(|entry| _ = fs::remove_file(entry.path()));
    let mut file =
        tempfile::Builder::new().prefix("clipboard-").suffix(&format!(".{extension}")).tempfile_in(folder)?;
    file.write_all(bytes)?;
    Ok(file.keep()?.1)
}
