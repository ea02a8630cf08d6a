//! The REPL's history: a private file, which takes no entry that holds a key.

use std::fs::File;
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use kioku_protocol::Env;
use reedline::{FileBackedHistory, History, HistoryItem, HistoryItemId, HistorySessionId, Result, SearchQuery};

const MAX_ENTRIES: usize = 5000;

pub struct PrivateHistory {
    file: FileBackedHistory,
    env: Env,
    workspace: PathBuf,
}

impl PrivateHistory {
    pub fn open(path: &Path, env: Env, workspace: PathBuf) -> io::Result<Self> {
        File::options().append(true).create(true).mode(0o600).open(path)?;
        let file = FileBackedHistory::with_file(MAX_ENTRIES, path.into()).map_err(io::Error::other)?;
        Ok(Self { file, env, workspace })
    }
}

impl History for PrivateHistory {
    fn save(&mut self, item: HistoryItem) -> Result<HistoryItem> {
        if kioku_config::holds_a_key(&item.command_line, &self.env, &self.workspace) {
            Ok(item)
        } else {
            self.file.save(item)
        }
    }

    fn load(&self, id: HistoryItemId) -> Result<HistoryItem> {
        self.file.load(id)
    }

    fn count(&self, query: SearchQuery) -> Result<i64> {
        self.file.count(query)
    }

    fn search(&self, query: SearchQuery) -> Result<Vec<HistoryItem>> {
        self.file.search(query)
    }

    fn update(&mut self, id: HistoryItemId, updater: &dyn Fn(HistoryItem) -> HistoryItem) -> Result<()> {
        self.file.update(id, updater)
    }

    fn clear(&mut self) -> Result<()> {
        self.file.clear()
    }

    fn delete(&mut self, id: HistoryItemId) -> Result<()> {
        self.file.delete(id)
    }

    fn sync(&mut self) -> io::Result<()> {
        self.file.sync()
    }

    fn session(&self) -> Option<HistorySessionId> {
        self.file.session()
    }
}
