//! Finding the skills of a workspace and its user.

use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};

use kioku_config::spelling;
use kioku_protocol::text::one_line;
use kioku_protocol::{Code, Error, Result};
use serde::Serialize;

use crate::{KnownSkills, Reader, SHARED_FOLDER, SKILL_FILE, Scope, Skill, bundled};

const FOLDERS: [&str; 2] = [SHARED_FOLDER, ".claude/skills"];
/// These bound the walk of each, whatever links it meets.
const MAX_ENTRIES: usize = 5000;
const MAX_DEPTH: usize = 4;

#[derive(Debug, Default)]
pub struct Catalog {
    /// By scope, then by name. No name occurs twice.
    pub skills: Vec<Skill>,
    pub warnings: Vec<Warning>,
}

#[derive(Debug, Serialize)]
pub struct Warning {
    pub path: PathBuf,
    pub message: String,
    /// Whether the skill is left out because of it.
    pub skipped: bool,
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verdict = if self.skipped { " was not loaded" } else { "" };
        write!(f, "{}{verdict}: {}.", self.path.display(), self.message)
    }
}

impl Catalog {
    /// Of two with one name, the workspace's hides the user's, and either hides the bundled one.
    pub fn find(reader: Reader<'_>) -> Self {
        Self::find_again(reader, &KnownSkills::default())
    }

    /// The same, for a caller that looks often.
    pub fn find_again(reader: Reader<'_>, known: &KnownSkills) -> Self {
        let (mut named, mut warnings) = (HashMap::<String, Skill>::new(), Vec::new());
        let workspace = Some(reader.workspace).filter(|workspace| reader.user_home != Some(*workspace));
        let roots = [(Scope::Workspace, workspace), (Scope::User, reader.user_home)];
        for (scope, root) in roots.into_iter().filter_map(|(scope, root)| Some((scope, root?))) {
            for top in FOLDERS.map(|folder| root.join(folder)) {
                let (mut folders, mut entries_left) = (Vec::new(), MAX_ENTRIES);
                if walk(&top, 1, &mut entries_left, &mut folders).is_none() {
                    let message = format!("only its first {MAX_ENTRIES} entries were looked at");
                    warnings.push(Warning { path: top, message, skipped: false });
                }
                warnings.extend(
                    folders.iter().filter_map(|folder| take(folder, known.read(reader, scope, folder), &mut named)),
                );
            }
        }
        for skill in bundled::skills() {
            named.entry(skill.name.clone()).or_insert(skill);
        }
        let mut skills: Vec<_> = named.into_values().collect();
        skills.sort_by(|a, b| (a.scope, &a.name).cmp(&(b.scope, &b.name)));
        Self { skills, warnings }
    }

    pub fn get(&self, name: &str) -> Result<&Skill> {
        let name = name.trim();
        let exact = self.skills.iter().find(|skill| skill.name == name);
        exact.or_else(|| self.skills.iter().find(|skill| skill.name.eq_ignore_ascii_case(name))).ok_or_else(|| {
            let error = Error::new(Code::NotFound, format!("there is no skill `{}`", one_line(name, 80)));
            let is_meant = |warning: &&Warning| warning.path.ends_with(Path::new(name).join(SKILL_FILE));
            let names: Vec<_> = self.skills.iter().map(|skill| skill.name.as_str()).collect();
            let guess = || spelling::nearest(name, &names).map(|near| format!("Did you mean `{near}`?"));
            Error { hint: self.warnings.iter().find(is_meant).map(ToString::to_string).or_else(guess), ..error }
        })
    }
}

/// Adds the skill in `folder`, unless it is unusable, hidden by another, or kioku's own copy of a bundled one.
fn take(folder: &Path, found: Result<Option<Skill>, String>, named: &mut HashMap<String, Skill>) -> Option<Warning> {
    let path = folder.join(SKILL_FILE);
    let warning = |message, skipped| Some(Warning { path: path.clone(), message, skipped });
    let skill = match found {
        Ok(skill) => skill?,
        Err(why) => return warning(why, true),
    };
    match named.get(&skill.name).and_then(|first| first.path.as_deref()) {
        Some(first) if first.canonicalize().ok() == path.canonicalize().ok() => None,
        Some(first) => warning(format!("{} has the same name, and hides it", first.display()), false),
        None => {
            let remark = skill.remark.clone();
            named.insert(skill.name.clone(), skill);
            warning(remark?, false)
        }
    }
}

/// Collects the folders that hold a SKILL.md. None if the entries ran out.
fn walk(folder: &Path, depth: usize, entries_left: &mut usize, found: &mut Vec<PathBuf>) -> Option<()> {
    for path in entries(folder) {
        *entries_left = entries_left.checked_sub(1)?;
        if path.join(SKILL_FILE).symlink_metadata().is_ok() {
            found.push(path);
        } else if depth < MAX_DEPTH {
            walk(&path, depth + 1, entries_left, found)?;
        }
    }
    Some(())
}

/// Sorted, and without hidden ones or installed packages.
pub(crate) fn entries(folder: &Path) -> Vec<PathBuf> {
    let is_wanted = |name: &[u8]| !name.starts_with(b".") && name != b"node_modules";
    let all = folder.read_dir().into_iter().flatten().flatten().take(MAX_ENTRIES + 1);
    let mut paths: Vec<_> = all.filter(|it| is_wanted(it.file_name().as_encoded_bytes())).map(|it| it.path()).collect();
    paths.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    paths
}
