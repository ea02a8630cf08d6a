//! One skill, and reading its files.

use std::path::{Component, Path, PathBuf};

use kioku_protocol::text::one_line;
use kioku_protocol::{Code, Error, Result};
use serde::Serialize;

use crate::front_matter::{self, Document};
use crate::{SKILL_FILE, bundled};

/// The specification's limits.
const MAX_NAME_CHARS: usize = 64;
pub(crate) const MAX_DESCRIPTION_CHARS: usize = 1024;

const MAX_FILES_NAMED: usize = 40;
const MAX_FOLDERS_LISTED: usize = 40;

/// How [`Skill::instructions`] begin. The name follows.
const OPENING: &str = "Follow the skill `";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    Bundled,
    Workspace,
    User,
}

#[derive(Debug, Clone, Serialize)]
pub struct Skill {
    pub name: String,
    pub description: String,
    pub scope: Scope,
    /// Its SKILL.md. A bundled skill has none.
    pub path: Option<PathBuf>,
    /// Whether a model may choose it.
    pub for_model: bool,
    /// Whether it is a slash command.
    pub for_user: bool,
    #[serde(skip)]
    pub argument_hint: Option<String>,
    /// Where it departs from the format, without being unusable.
    #[serde(skip)]
    pub(crate) remark: Option<String>,
}

/// Whose skills are read, and with what right.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub workspace: &'a Path,
    pub user_home: Option<&'a Path>,
    /// Gets a file's real path, and whether the user installed it as part of a skill of their own.
    pub may_read: &'a dyn Fn(&Path, bool) -> bool,
}

impl<'a> Reader<'a> {
    pub fn person(workspace: &'a Path, user_home: Option<&'a Path>) -> Self {
        Self { workspace, user_home, may_read: &|_, _| true }
    }

    pub(crate) fn read(&self, scope: Scope, folder: &Path, file: &Path) -> Result<String, String> {
        front_matter::read_text(&self.locate(scope, folder, file)?)
    }

    /// The real path of a file that may be read.
    pub(crate) fn locate(&self, scope: Scope, folder: &Path, file: &Path) -> Result<PathBuf, String> {
        let real = folder.join(file).canonicalize().map_err(front_matter::unreadable)?;
        self.admit(scope, folder, file, &real).and(Ok(real))
    }

    pub(crate) fn admit(&self, scope: Scope, folder: &Path, file: &Path, real: &Path) -> Result<(), String> {
        // A repository's link must not put one of the user's other files in a prompt.
        if scope == Scope::Workspace && !real.starts_with(self.workspace) {
            return Err("it links out of the workspace".into());
        }
        let is_inside = || folder.canonicalize().is_ok_and(|folder| real.starts_with(folder));
        if !(self.may_read)(real, scope == Scope::User && (file == Path::new(SKILL_FILE) || is_inside())) {
            return Err("the agent may not read it".into());
        }
        Ok(())
    }
}

impl Skill {
    /// Lenient, as the format advises: only a skill with no description or no name at all is unusable.
    pub(crate) fn parse(text: &str, folder_name: &str, scope: Scope, path: Option<PathBuf>) -> Result<Self, String> {
        let document = Document::parse(text)?;
        let description = document.field("description").ok_or("its front matter has no `description`")?;
        let (name, remark) = match document.field("name") {
            Some(name) if name == folder_name && is_name(&name) => (name, None),
            Some(name) if is_name(&name) => (name, Some("its `name` is not that of its folder")),
            _ => (folder_name.replace(' ', "-"), Some("it has no usable `name`, so its folder's is taken")),
        };
        if !is_name(&name) {
            return Err(format!("it needs a `name` of at most {MAX_NAME_CHARS} letters, digits and hyphens"));
        }
        let is_long = description.chars().count() > MAX_DESCRIPTION_CHARS;
        let cut = is_long.then(|| format!("its `description` is cut at {MAX_DESCRIPTION_CHARS} characters"));
        Ok(Self {
            name,
            description: one_line(&description, MAX_DESCRIPTION_CHARS),
            scope,
            path,
            for_model: document.flag("disable-model-invocation") != Some(true),
            for_user: document.flag("user-invocable") != Some(false),
            argument_hint: document.field("argument-hint"),
            remark: remark.map(String::from).or(cut),
        })
    }

    pub fn folder(&self) -> Option<&Path> {
        self.path.as_deref()?.parent()
    }

    /// Its body as it is now, under a heading that says where its other files are.
    pub fn instructions(&self, reader: Reader<'_>) -> Result<String> {
        let text = self.file(reader, Path::new(SKILL_FILE))?;
        let body = Document::parse(&text).map_err(|why| self.unusable(Path::new(SKILL_FILE), &why))?.body;
        let mut heading = format!("{OPENING}{}`.", self.name);
        if let Some(folder) = self.folder() {
            heading += &format!(" Its relative paths start at {}.", folder.display());
            let files = other_files(folder);
            if !files.is_empty() {
                heading += &format!(" `skill` with `file` reads its other files: {}", files.join(", "));
            }
        }
        Ok(format!("{heading}\n\n{body}"))
    }

    pub fn file(&self, reader: Reader<'_>, file: &Path) -> Result<String> {
        let Some(folder) = self.folder() else {
            return match file == Path::new(SKILL_FILE) {
                true => Ok(bundled::text(&self.name).into()),
                false => Err(self.unusable(file, "this skill has no other files")),
            };
        };
        let relative = file.strip_prefix(folder).unwrap_or(file);
        if !relative.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
            return Err(self.unusable(file, "it is not inside the skill's folder"));
        }
        reader.read(self.scope, folder, relative).map_err(|why| self.unusable(file, &why))
    }

    fn unusable(&self, file: &Path, why: &str) -> Error {
        let file = one_line(&file.to_string_lossy(), 200);
        Error::new(Code::InvalidArgument, format!("{file} of the skill `{}` was not loaded: {why}", self.name))
    }
}

/// The skill whose instructions `text` is.
pub fn loaded_name(text: &str) -> Option<&str> {
    Some(text.strip_prefix(OPENING)?.split_once('`')?.0).filter(|name| is_name(name))
}

/// What a person typed of a message. The instructions of a skill that they invoked come after it.
pub fn own_words(message: &str) -> &str {
    let mut openings = message.match_indices(OPENING).map(|(at, _)| &message[..at]);
    openings.find(|before| before.is_empty() || before.ends_with("\n\n")).unwrap_or(message)
}

/// Wider than the format's rule, and still safe as a folder's name, in a prompt and after a slash.
fn is_name(name: &str) -> bool {
    name.starts_with(char::is_alphanumeric)
        && name.chars().count() <= MAX_NAME_CHARS
        && name.chars().all(|c| c.is_alphanumeric() || "-_.:".contains(c))
}

/// The nearest first. Links to folders are not followed.
fn other_files(top: &Path) -> Vec<String> {
    let (mut folders, mut files) = (std::collections::VecDeque::from([top.to_owned()]), Vec::new());
    for _ in 0..MAX_FOLDERS_LISTED {
        let Some(folder) = folders.pop_front() else { break };
        for path in crate::catalog::entries(&folder) {
            if path.is_dir() && !path.is_symlink() {
                folders.push_back(path);
            } else if path != top.join(SKILL_FILE) {
                files.extend(path.strip_prefix(top).map(|file| one_line(&file.to_string_lossy(), 100)));
            }
        }
    }
    if files.len() > MAX_FILES_NAMED || !folders.is_empty() {
        files.truncate(MAX_FILES_NAMED);
        files.push("and more".into());
    }
    files
}
