//! One commit of a repository, fetched into an empty one.
//!
//! Nothing is checked out, so no hook, filter, submodule or setting of the source has any effect.

use std::process::{Command, Stdio};

use kioku_protocol::text::{one_line, size, tail};
use kioku_protocol::{Code, Env, Error, Result};
use tempfile::TempDir;

use super::{File, Source};
use crate::{SKILL_FILE, Scope, Skill, front_matter};

const MAX_SKILLS: usize = 2000;
const MAX_FILES: usize = 500;
const MAX_BYTES: u64 = 16 << 20;
const SETTINGS: [&str; 5] =
    ["core.hooksPath=/dev/null", "gc.auto=0", "maintenance.auto=false", "http.lowSpeedLimit=1", "http.lowSpeedTime=60"];
/// Set within a git hook or alias, where they would turn git to another repository.
const REDIRECTING: [&str; 4] = ["GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY"];

pub struct Repository {
    pub commit: String,
    folder: TempDir,
    env: Env,
    entries: Vec<Entry>,
}

struct Entry {
    mode: String,
    object: String,
    bytes: u64,
    path: String,
}

/// A skill that a repository holds.
pub struct Offer {
    pub skill: Skill,
    /// Empty for the top of the repository.
    pub folder: String,
}

impl Repository {
    /// Git runs as the user, with their credentials. It asks for missing ones only if `may_prompt`.
    pub fn fetch(source: &Source, env: &Env, may_prompt: bool) -> Result<Self> {
        let mut env = env.clone();
        env.retain(|name, _| !REDIRECTING.contains(&name.as_str()));
        let quiet = [("GIT_TERMINAL_PROMPT", "0"), ("SSH_ASKPASS_REQUIRE", "force"), ("SSH_ASKPASS", "false")];
        let set = quiet.into_iter().filter(|_| !may_prompt).chain([("GIT_ALLOW_PROTOCOL", "https:http:ssh:git:file")]);
        env.extend(set.map(|(name, value)| (name.into(), value.into())));
        let folder =
            TempDir::with_prefix("kioku-skill-").map_err(|cause| Error::io("make a temporary folder", cause))?;
        let mut repository = Self { commit: String::new(), folder, env, entries: Vec::new() };

        let revision = source.revision.as_deref().unwrap_or("HEAD");
        repository.git(&["init", "--quiet", "--bare", "--template="])?;
        repository.git(&["fetch", "--quiet", "--depth=1", "--no-tags", "--", &source.url, revision]).map_err(
            |error| {
                Error { message: error.message.replace(&source.url, &source.public_url()), ..error }.hint(
                    "Check the address and your access to it. `--ref` takes a branch, a tag or a whole commit ID.",
                )
            },
        )?;
        let commit = repository.git(&["rev-parse", "--verify", "FETCH_HEAD^{commit}"])?;
        repository.commit = String::from_utf8_lossy(&commit).trim().into();
        let tree = repository.git(&["ls-tree", "-r", "-l", "-z", &repository.commit])?;
        repository.entries = String::from_utf8_lossy(&tree).split('\0').filter_map(Entry::parse).collect();
        Ok(repository)
    }

    /// The skills in or below `folder`. `warn` hears of those that cannot be used.
    pub fn offers(&self, folder: &str, mut warn: impl FnMut(String)) -> Result<Vec<Offer>> {
        let is_skill = |entry: &&Entry| entry.is_file() && entry.path.rsplit('/').next() == Some(SKILL_FILE);
        let entries: Vec<_> = self.below(folder).map(|(_, entry)| entry).filter(is_skill).collect();
        if entries.len() > MAX_SKILLS {
            return Err(Error::new(Code::LimitExceeded, format!("the repository has more than {MAX_SKILLS} skills"))
                .hint("Name a folder in it with `--path`."));
        }
        let mut offers = Vec::new();
        for entry in entries {
            let folder = entry.path.rsplit_once('/').map_or("", |(folder, _)| folder);
            let text = match entry.bytes > front_matter::MAX_FILE_BYTES as u64 {
                true => Err(format!("it is larger than {}", size(front_matter::MAX_FILE_BYTES as u64))),
                false => front_matter::decode(&self.contents(entry)?),
            };
            let folder_name = folder.rsplit('/').next().unwrap_or(folder);
            match text.and_then(|text| Skill::parse(&text, folder_name, Scope::User, None)) {
                Ok(skill) => offers.push(Offer { skill, folder: folder.into() }),
                Err(why) => warn(format!("{} cannot be used: {why}.", one_line(&entry.path, 200))),
            }
        }
        Ok(offers)
    }

    /// The plain files of a skill. `warn` hears of all else, which is left out.
    pub fn files(&self, offer: &Offer, mut warn: impl FnMut(String)) -> Result<Vec<File>> {
        let entries: Vec<_> = self.below(&offer.folder).collect();
        if entries.len() > MAX_FILES || entries.iter().map(|(_, entry)| entry.bytes).sum::<u64>() > MAX_BYTES {
            let message = format!("`{}` has more than {MAX_FILES} files or {}", offer.skill.name, size(MAX_BYTES));
            return Err(Error::new(Code::LimitExceeded, message).hint("If you trust it, copy its folder yourself."));
        }
        let mut files = Vec::new();
        for (path, entry) in entries {
            if entry.is_file() && is_plain_path(path) {
                files.push(File {
                    path: path.into(),
                    executable: entry.mode == "100755",
                    bytes: self.contents(entry)?,
                });
            } else {
                warn(format!("{} is left out: it is a link, a submodule or a reserved name.", one_line(path, 200)));
            }
        }
        Ok(files)
    }

    /// Each with its path from `folder`.
    fn below<'a>(&'a self, folder: &str) -> impl Iterator<Item = (&'a str, &'a Entry)> + use<'a> {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        self.entries.iter().filter_map(move |entry| Some((entry.path.strip_prefix(prefix.as_str())?, entry)))
    }

    fn contents(&self, entry: &Entry) -> Result<Vec<u8>> {
        self.git(&["cat-file", "blob", &entry.object])
    }

    fn git(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        let mut git = Command::new("git");
        git.args(SETTINGS.iter().flat_map(|setting| ["-c", setting])).args(arguments).stdin(Stdio::null());
        git.current_dir(&self.folder).env_clear().envs(&self.env).env("GIT_DIR", self.folder.path());
        let output = git.output().map_err(|cause| Error::io("run git", cause).hint("Install git."))?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let complaint = String::from_utf8_lossy(&output.stderr);
        Err(Error::new(Code::Io, format!("`git {}` failed: {}", arguments[0], tail(complaint.trim(), 2000))))
    }
}

impl Entry {
    fn parse(line: &str) -> Option<Self> {
        let (facts, path) = line.split_once('\t')?;
        let [mode, _, object, bytes] = facts.split_whitespace().collect::<Vec<_>>()[..] else { return None };
        Some(Self { mode: mode.into(), object: object.into(), bytes: bytes.parse().unwrap_or(0), path: path.into() })
    }

    fn is_file(&self) -> bool {
        self.mode.starts_with("100")
    }
}

/// A tree can be made to hold any names, also those that git itself would not check out.
fn is_plain_path(path: &str) -> bool {
    let is_reserved =
        |part: &str| ["", ".", "..", ".git", super::PIN_FILE].iter().any(|it| part.eq_ignore_ascii_case(it));
    !path.contains(char::is_control) && !path.split('/').any(is_reserved)
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_path_leaves_the_skill_or_makes_it_a_repository() {
        assert!(["SKILL.md", "scripts/a b.sh", ".gitignore"].into_iter().all(super::is_plain_path));
        assert!(!["../a", "/a", "a/.GIT/config", "a\nb", ".kioku-source.json"].into_iter().any(super::is_plain_path));
    }
}
