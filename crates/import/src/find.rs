//! Where the programs keep their histories.

use std::path::{Path, PathBuf};

use kioku_protocol::Env;
use kioku_protocol::import::{Failed, Program};

const CODEX_FOLDERS: [&str; 2] = ["sessions", "archived_sessions"];

/// Lists of prompts and titles, which lie beside the histories.
const INDEXES: [&str; 2] = ["history.jsonl", "session_index.jsonl"];

/// The folders that `program` would use in this environment, whether or not they exist.
pub fn usual_folders(program: Program, env: &Env) -> Vec<PathBuf> {
    let set = |variable: &str| env.get(variable).filter(|value| !value.is_empty());
    let in_home = |path: &str| set("HOME").map(|home| Path::new(home).join(path));
    let named = |variable| set(variable).and_then(|value| value.strip_prefix("~/").map_or(Some(value.into()), in_home));
    let under = |variable, default, folder: &str| Some(named(variable).or_else(|| in_home(default))?.join(folder));
    let folders = match program {
        Program::Codex => CODEX_FOLDERS.map(|folder| under("CODEX_HOME", ".codex", folder)),
        Program::Claude => [under("CLAUDE_CONFIG_DIR", ".claude", "projects"), None],
        Program::Pi => [under("PI_CODING_AGENT_DIR", ".pi/agent", "sessions"), named("PI_CODING_AGENT_SESSION_DIR")],
    };
    folders.into_iter().flatten().collect()
}

/// The histories in a folder and below it, in order of name, and what could not be looked into. A file is itself.
pub fn files(root: &Path) -> impl Iterator<Item = Result<PathBuf, Failed>> {
    let mut walk = ignore::WalkBuilder::new(root);
    walk.standard_filters(false).sort_by_file_name(Ord::cmp);
    walk.build().filter_map(|found| match found {
        Ok(entry) => {
            let name = entry.file_name().to_string_lossy();
            let is_history = (name.ends_with(".jsonl") || name.ends_with(".jsonl.zst")) && !INDEXES.contains(&&*name);
            ((is_history || entry.depth() == 0) && !entry.path().is_dir()).then(|| Ok(entry.into_path()))
        }
        Err(cause) => Some(Err(Failed { file: root.display().to_string(), reason: cause.to_string() })),
    })
}

/// The Codex file of the session `id`, in the same Codex home as `near`, or else in the same folder.
pub(crate) fn rollout(near: &Path, id: &str) -> Option<PathBuf> {
    let sessions = near.ancestors().find(|folder| CODEX_FOLDERS.iter().any(|name| folder.ends_with(name)));
    let folders = match sessions.and_then(Path::parent) {
        Some(home) => CODEX_FOLDERS.map(|name| home.join(name)).into(),
        None => vec![near.parent()?.to_owned()],
    };
    let ending = format!("{id}.jsonl");
    let is_it = |file: &PathBuf| file.file_name().is_some_and(|name| name.to_string_lossy().contains(&ending));
    folders.iter().flat_map(|folder| files(folder)).flatten().find(is_it)
}
