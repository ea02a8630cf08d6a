//! Finds the standing instructions for an agent: `AGENTS.md`, or else `CLAUDE.md` and what it imports.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

use pulldown_cmark::{Event, Parser, Tag};

use crate::home::expand_tilde;
use crate::{Home, file};

const MAX_FILE_BYTES: usize = 64 << 10;
const MAX_TOTAL_BYTES: usize = 128 << 10;
const MAX_IMPORTS: usize = 64;
const MAX_IMPORT_DEPTH: usize = 5;

/// One file. An imported file is an instruction of its own, after the one that imports it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Instruction {
    pub path: PathBuf,
    /// For the model. Ends with the notice, if there is one.
    pub text: String,
    /// For the user: why some or all of the file was left out.
    pub notice: Option<String>,
}

/// The instructions in the user's configuration folder. They are the user's own, and may import any file.
pub fn user(home: &Home) -> Vec<Instruction> {
    let mut loader = Loader::new(home.user_home.as_deref(), &|_| true);
    loader.load_folder(&home.config_dir);
    loader.found
}

/// The instructions in each folder from `root` down to `dir`. `may_read` is asked about each file's real path.
/// `user_home` is what `~` means in an import.
pub fn along(root: &Path, dir: &Path, user_home: Option<&Path>, may_read: &dyn Fn(&Path) -> bool) -> Vec<Instruction> {
    let mut loader = Loader::new(user_home, may_read);
    let below = dir.strip_prefix(root).ok().filter(|below| !below.components().any(|c| c == Component::ParentDir));
    let mut folder = root.to_owned();
    loader.load_folder(&folder);
    for name in below.into_iter().flatten() {
        folder.push(name);
        loader.load_folder(&folder);
    }
    loader.found
}

struct Loader<'a> {
    user_home: Option<&'a Path>,
    may_read: &'a dyn Fn(&Path) -> bool,
    seen: HashSet<PathBuf>,
    bytes_left: usize,
    imports: usize,
    found: Vec<Instruction>,
}

impl<'a> Loader<'a> {
    fn new(user_home: Option<&'a Path>, may_read: &'a dyn Fn(&Path) -> bool) -> Self {
        Self { user_home, may_read, seen: HashSet::new(), bytes_left: MAX_TOTAL_BYTES, imports: 0, found: Vec::new() }
    }

    fn load_folder(&mut self, folder: &Path) {
        let (agents, claude) = (folder.join("AGENTS.md"), folder.join("CLAUDE.md"));
        // An AGENTS.md that links to the CLAUDE.md beside it is that file, imports and all.
        if agents.is_file() && agents.canonicalize().ok() != claude.canonicalize().ok() {
            self.load(&agents);
        } else if claude.is_file() {
            self.load_with_imports(&claude, 0);
        }
    }

    fn load_with_imports(&mut self, path: &Path, depth: usize) {
        let Some((real, text)) = self.load(path) else { return };
        for word in imports(&text) {
            let Some(target) = self.resolve(word, &real).filter(|target| !self.seen.contains(target)) else { continue };
            self.imports += 1;
            if self.imports > MAX_IMPORTS {
                if self.imports == MAX_IMPORTS + 1 {
                    self.leave_out(&target, &format!("only the first {MAX_IMPORTS} imports are followed"));
                }
                return;
            }
            if depth == MAX_IMPORT_DEPTH {
                self.leave_out(&target, &format!("imports nest at most {MAX_IMPORT_DEPTH} deep"));
            } else {
                self.load_with_imports(&target, depth + 1);
            }
        }
    }

    /// The real path of the file that a word names. `@alice` and `@types/node` name none.
    fn resolve(&self, word: &str, importer: &Path) -> Option<PathBuf> {
        let bare = word.trim_end_matches(['.', ',', ';', ':', '!', '?', ')', '*', '_']);
        [word, bare].into_iter().find_map(|word| {
            let path = importer.parent()?.join(expand_tilde(Path::new(word), self.user_home)?);
            path.canonicalize().ok().filter(|real| real.is_file())
        })
    }

    /// Returns the real path and the text, unless the file is left out or was loaded before.
    fn load(&mut self, path: &Path) -> Option<(PathBuf, String)> {
        let real = path.canonicalize().ok().filter(|real| self.seen.insert(real.clone()))?;
        let (text, notice) = self.read(path, &real).inspect_err(|why| self.leave_out(path, why)).ok()?;
        if !text.trim().is_empty() || notice.is_some() {
            self.push(path, &text, notice);
        }
        Some((real, text))
    }

    fn read(&mut self, path: &Path, real: &Path) -> Result<(String, Option<String>), String> {
        if !(self.may_read)(real) {
            return Err("the agent may not read it".to_owned());
        }
        if self.bytes_left == 0 {
            return Err(format!("the instructions before it fill the limit of {} KiB", MAX_TOTAL_BYTES >> 10));
        }
        let limit = self.bytes_left.min(MAX_FILE_BYTES);
        let bytes = file::open_canonical(real).and_then(|file| file::read_past(file, limit));
        let bytes = bytes.map_err(|cause| cause.to_string())?;
        let kept = bytes.len().min(limit);
        let (text, _) = file::decode(&bytes[..kept]);
        if text.contains('\0') {
            return Err("it is not text".to_owned());
        }
        self.bytes_left -= kept;
        let notice =
            (bytes.len() > kept).then(|| format!("Only the first {kept} bytes of {} were loaded.", path.display()));
        Ok((text.replace("\r\n", "\n"), notice))
    }

    fn leave_out(&mut self, path: &Path, why: &str) {
        self.push(path, "", Some(format!("{} was not loaded: {why}.", path.display())));
    }

    fn push(&mut self, path: &Path, text: &str, notice: Option<String>) {
        let text = notice.as_ref().map_or_else(|| text.to_owned(), |notice| format!("{text}\n[{notice}]"));
        self.found.push(Instruction { path: path.to_owned(), text, notice });
    }
}

/// The words that start with `@`, outside code spans and code blocks.
fn imports(markdown: &str) -> Vec<&str> {
    let mut prose = Vec::new();
    let mut start = 0;
    for (event, range) in Parser::new(markdown).into_offset_iter() {
        if matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_))) && range.start >= start {
            prose.push(&markdown[start..range.start]);
            start = range.end;
        }
    }
    prose.push(&markdown[start..]);
    let words = prose.into_iter().flat_map(str::split_whitespace);
    words.filter_map(|word| word.trim_start_matches(['(', '*', '_']).strip_prefix('@')).collect()
}
