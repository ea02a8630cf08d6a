//! Deploying the bundled skills for other agents.
//!
//! Each file is replaced in one step and is judged afresh at every run, so an interrupted run needs no record.

mod section;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use kioku_config::file;
use serde::Serialize;

pub use self::section::{BEGIN, END};
use crate::front_matter::{self, Document};
use crate::{SHARED_FOLDER, SKILL_FILE, Skill, bundled, catalog};

/// `review` and `memory` would be poor names among another agent's skills.
const PREFIX: &str = "kioku-";
const MARKER: &str = "<!-- kioku:managed";
const DRAFT: &str = ".kioku-draft";
const USERS_INSTRUCTIONS: [&str; 2] = [".agents/AGENTS.md", ".codex/AGENTS.md"];
const MAX_INSTRUCTIONS_BYTES: usize = 16 << 20;
const LINK: &str = "is a link, which kioku does not write through";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    Deploy,
    /// Says what `Deploy` would do.
    Check,
    Remove,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Current,
    /// These two come only from a check.
    Missing,
    Outdated,
    Written,
    Removed,
    /// An AGENTS.md with no markers.
    Unmarked,
    Refused,
}

#[derive(Debug, Serialize)]
pub struct Outcome {
    pub path: PathBuf,
    pub state: State,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

/// None where there is no file and none is wanted.
type Verdict = io::Result<Option<State>>;

/// A file that is refused holds up no other. `instructions` are AGENTS.md files beside the user's own.
pub fn run(user_home: &Path, instructions: &[PathBuf], goal: Goal) -> Vec<Outcome> {
    let mut outcomes = Vec::new();
    let mut note = |path: PathBuf, verdict: Verdict| match verdict {
        Ok(state) => outcomes.extend(state.map(|state| Outcome { path, state, reason: None })),
        Err(why) => outcomes.push(Outcome { path, state: State::Refused, reason: Some(why.to_string()) }),
    };
    // Two runs would share their drafts. Where the file system has no locks, one of them may fail, harmlessly.
    let _lock = File::open(user_home).ok().filter(|home| home.lock().is_ok());
    let top = user_home.join(SHARED_FOLDER);
    for (folder, text) in wanted(&top, goal) {
        let path = folder.join(SKILL_FILE);
        let verdict = sync_skill(&path, text, goal);
        note(path, verdict);
    }
    let mut files: Vec<_> = USERS_INSTRUCTIONS.iter().map(|file| user_home.join(file)).collect();
    for file in instructions {
        files.extend(Some(file.clone()).filter(|file| !files.contains(file)));
    }
    for path in files {
        let verdict = sync_instructions(&path, goal);
        note(path, verdict);
    }
    outcomes
}

pub(crate) fn is_deployed(folder_name: &str, text: &str) -> bool {
    folder_name.starts_with(PREFIX) && has_marker(text)
}

fn has_marker(text: &str) -> bool {
    Document::parse(text).is_ok_and(|document| document.body.starts_with(MARKER))
}

/// The folders that may be ours, each with the text that it should hold. Another version may have left some.
fn wanted(top: &Path, goal: Goal) -> BTreeMap<PathBuf, Option<String>> {
    let is_prefixed = |path: &PathBuf| path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(PREFIX));
    let present = catalog::entries(top).into_iter().filter(is_prefixed).map(|folder| (folder, None));
    let deployed = |skill: Skill| (top.join(format!("{PREFIX}{}", skill.name)), Some(deployed_text(&skill)));
    present.chain(bundled::skills().filter(|_| goal != Goal::Remove).map(deployed)).collect()
}

fn deployed_text(Skill { name, description, .. }: &Skill) -> String {
    let body = Document::parse(bundled::text(name)).map_or("", |document| document.body);
    format!(
        "---\nname: {PREFIX}{name}\ndescription: {description}\n---\n\
         {MARKER}: `kioku skills sync` replaces this file. Delete this line to make it yours. -->\n\n{body}\n"
    )
}

fn sync_skill(path: &Path, wanted: Option<String>, goal: Goal) -> Verdict {
    let folder = path.parent().unwrap_or(path);
    // The file, its folder, `skills` and `.agents`.
    let link = path.ancestors().take(4).find(|part| part.is_symlink());
    let present = match link {
        Some(link) => Err(io::Error::other(format!("{} {LINK}", link.display()))),
        None => read(path, front_matter::MAX_FILE_BYTES),
    };
    let is_ours = |bytes: &[u8]| front_matter::decode(bytes).is_ok_and(|text| has_marker(&text));
    let Some(wanted) = wanted else {
        return match present {
            Ok(Some(bytes)) if is_ours(&bytes) && goal == Goal::Check => Ok(Some(State::Outdated)),
            Ok(Some(bytes)) if is_ours(&bytes) => {
                fs::remove_file(path).map(|()| tidy(folder)).and(Ok(Some(State::Removed)))
            }
            Ok(None) if goal != Goal::Check => {
                tidy(folder);
                Ok(None)
            }
            _ => Ok(None),
        };
    };
    Ok(Some(match present? {
        Some(bytes) if bytes == wanted.as_bytes() => State::Current,
        Some(bytes) if !is_ours(&bytes) => return Err(io::Error::other("it has no marker of kioku's, so it is yours")),
        Some(_) if goal == Goal::Check => State::Outdated,
        None if goal == Goal::Check => State::Missing,
        _ => fs::create_dir_all(folder).and_then(|()| replace(path, wanted.as_bytes())).and(Ok(State::Written))?,
    }))
}

/// The folder stays if anything of the user's is in it.
fn tidy(folder: &Path) {
    fs::remove_file(folder.join(DRAFT)).ok();
    fs::remove_dir(folder).ok();
}

fn sync_instructions(path: &Path, goal: Goal) -> Verdict {
    let Some(present) = read(path, MAX_INSTRUCTIONS_BYTES)? else { return Ok(None) };
    let lines = if goal == Goal::Remove { Vec::new() } else { section_lines() };
    Ok(Some(match section::refreshed(&present, &lines).map_err(io::Error::other)? {
        None => State::Unmarked,
        Some(wanted) if wanted == present => State::Current,
        Some(_) if path.is_symlink() => return Err(io::Error::other(format!("it {LINK}"))),
        Some(_) if goal == Goal::Check => State::Outdated,
        Some(wanted) => replace(path, &wanted).and(Ok(State::Written))?,
    }))
}

/// ASCII, so that it suits a file in any encoding.
fn section_lines() -> Vec<String> {
    let heading =
        format!("kioku's skills are in `~/{SHARED_FOLDER}`. When one fits the work, first read its {SKILL_FILE}:");
    let skills = bundled::skills().map(|skill| format!("- `{PREFIX}{}`: {}", skill.name, skill.description));
    [heading, String::new()].into_iter().chain(skills).collect()
}

fn read(path: &Path, limit: usize) -> io::Result<Option<Vec<u8>>> {
    match file::open(path).and_then(|file| file::read_past(file, limit)) {
        Ok(bytes) if bytes.len() > limit => Err(io::Error::other(format!("it is larger than {} KiB", limit >> 10))),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        read => read.map(Some),
    }
}

/// The draft has a fixed name, so that the next run clears away one that a crash left.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let draft_path = path.with_file_name(DRAFT);
    fs::remove_file(&draft_path).ok();
    let write = || {
        let mut draft = File::create_new(&draft_path)?;
        if let Ok(old) = path.metadata() {
            draft.set_permissions(old.permissions())?;
        }
        draft.write_all(bytes)?;
        draft.sync_all()?;
        let _point = kioku_fault::around("skill_sync")?;
        fs::rename(&draft_path, path)
    };
    write().inspect_err(|_| drop(fs::remove_file(&draft_path)))
}
