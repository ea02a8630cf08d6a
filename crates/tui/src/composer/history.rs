//! What was typed before, in a file that all terminals share, and the two ways back through it.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use kioku_client::attachment::decode;
use termina::event::{KeyCode, KeyEvent, Modifiers};

use super::Unsent;
use crate::app::App;

const FILE: &str = "history.jsonl";
const MAX_ENTRY_BYTES: usize = 64 << 10;
/// A file that outgrows this loses its older half.
const MAX_FILE_BYTES: u64 = 2 << 20;

/// A walk through the history, by the arrow keys or by a search.
pub(super) struct Recall {
    /// Newest first.
    entries: Vec<String>,
    shown: Option<usize>,
    /// What was being written when it began.
    before: Unsent,
    pub query: Option<String>,
    pub has_failed: bool,
}

impl Recall {
    /// Shows the next entry in `order` that holds the query.
    fn seek(&mut self, mut order: impl Iterator<Item = usize>, draft: &mut Unsent) {
        let query = self.query.as_deref().unwrap_or_default().to_lowercase();
        let found = order.find(|&at| self.entries[at].to_lowercase().contains(&query));
        self.has_failed = found.is_none();
        if let Some(at) = found {
            self.shown = found;
            draft.set_text(&self.entries[at]);
        }
    }

    fn older(&mut self, draft: &mut Unsent) {
        self.seek(self.shown.map_or(0, |at| at + 1)..self.entries.len(), draft);
    }

    fn newer(&mut self, draft: &mut Unsent) {
        self.seek((0..self.shown.unwrap_or(0)).rev(), draft);
    }

    pub fn edit_query(&mut self, draft: &mut Unsent, edit: impl FnOnce(&mut String)) {
        edit(self.query.get_or_insert_default());
        self.seek(0..self.entries.len(), draft);
    }
}

impl App {
    pub(super) fn remember(&mut self, text: &str) {
        if !text.trim().is_empty()
            && text.len() <= MAX_ENTRY_BYTES
            && !kioku_config::holds_a_key(text, &self.options.launcher.hello.env, &self.options.workspace)
            && let Err(cause) = append(&self.options.state_dir, text)
        {
            self.fail(&kioku_protocol::Error::io("save the history of what you type", cause));
        }
    }

    fn begin_recall(&mut self, query: Option<String>) -> Recall {
        self.composer.checkpoint();
        let (entries, before) = (load(&self.options.state_dir), self.composer.draft.clone());
        Recall { entries, shown: None, before, query, has_failed: false }
    }

    pub(super) fn recall_older(&mut self) {
        let mut recall = self.composer.recall.take().unwrap_or_else(|| self.begin_recall(None));
        recall.older(&mut self.composer.draft);
        self.composer.recall = recall.shown.is_some().then_some(recall);
    }

    pub(super) fn recall_newer(&mut self) {
        let Some(mut recall) = self.composer.recall.take() else { return };
        recall.newer(&mut self.composer.draft);
        match recall.has_failed {
            true => self.composer.draft = recall.before,
            false => self.composer.recall = Some(recall),
        }
    }

    pub(super) fn search_history(&mut self) {
        self.composer.recall = Some(self.begin_recall(Some(String::new())));
    }

    /// Any key that the search has no use for ends it, and then acts on what was found.
    pub(super) fn history_search_takes(&mut self, key: KeyEvent) -> bool {
        let Some(mut search) = self.composer.recall.take_if(|recall| recall.query.is_some()) else { return false };
        let draft = &mut self.composer.draft;
        match (key.code, key.modifiers - Modifiers::SHIFT) {
            (KeyCode::Char('r' | 'p'), Modifiers::CONTROL) | (KeyCode::Up, Modifiers::NONE) => search.older(draft),
            (KeyCode::Char('n'), Modifiers::CONTROL) | (KeyCode::Down, Modifiers::NONE) => search.newer(draft),
            (KeyCode::Char(typed), Modifiers::NONE) => search.edit_query(draft, |query| query.push(typed)),
            (KeyCode::Backspace, _) => search.edit_query(draft, |query| _ = query.pop()),
            (KeyCode::Escape, _) | (KeyCode::Char('c' | 'g'), Modifiers::CONTROL) => {
                *draft = search.before;
                return true;
            }
            (code, _) => return matches!(code, KeyCode::Enter | KeyCode::Tab),
        }
        self.composer.recall = Some(search);
        true
    }
}

/// Newest first, each text once. A damaged line costs only itself.
fn load(folder: &Path) -> Vec<String> {
    let (text, mut seen) = (decode(&fs::read(folder.join(FILE)).unwrap_or_default()), HashSet::new());
    text.lines().rev().filter(|line| seen.insert(*line)).filter_map(|line| serde_json::from_str(line).ok()).collect()
}

fn append(folder: &Path, text: &str) -> io::Result<()> {
    kioku_os::create_private_dir(folder)?;
    // The folder is what is locked, since trimming replaces the file.
    let lock = File::open(folder)?;
    lock.lock()?;
    let path = folder.join(FILE);
    let mut file = File::options().create(true).append(true).mode(0o600).open(&path)?;
    // The newline comes first, so that a line which a crash cut short cannot spoil this one.
    file.write_all(format!("\n{}", serde_json::to_string(text)?).as_bytes())?;
    if file.metadata()?.len() > MAX_FILE_BYTES {
        let all = fs::read(&path)?;
        let newer = &all[all.len().saturating_sub(MAX_FILE_BYTES as usize / 2)..];
        let mut trimmed = tempfile::NamedTempFile::new_in(folder)?;
        trimmed.write_all(&newer[newer.iter().position(|&byte| byte == b'\n').unwrap_or(0)..])?;
        trimmed.persist(&path)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn writers_at_once_keep_the_file_bounded_and_lose_none_of_the_newest() {
        let folder = tempfile::tempdir().unwrap();
        let (folder, filler) = (folder.path(), "x".repeat(20_000));
        (0..100).for_each(|number| append(folder, &format!("old {number} {filler}")).unwrap());
        std::thread::scope(|scope| {
            for writer in 0..4 {
                let filler = &filler;
                scope.spawn(move || {
                    (0..10).for_each(|n| append(folder, &format!("new {writer} {n} {filler}")).unwrap())
                });
            }
        });
        assert!(fs::metadata(folder.join(FILE)).unwrap().len() <= MAX_FILE_BYTES);
        assert_eq!(load(folder).iter().take_while(|entry| entry.starts_with("new")).count(), 40);
    }

    #[test]
    fn a_file_that_was_edited_or_cut_short_still_reads() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join(FILE), "\u{feff}\"one\"\r\n\r\n\"two\"\r\n\"thr").unwrap();
        append(folder.path(), "four\nlines").unwrap();
        assert_eq!(load(folder.path()), ["four\nlines", "two", "one"]);
    }
}
