//! Keeps a server's idea of the workspace true. Before each question it is told what has changed, by anyone.

use std::collections::{BTreeMap, HashMap};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use kioku_sandbox::Policy;
use kioku_workspace::{Files, Hits, Query};
use serde_json::json;

use crate::connection::Connection;
use crate::{Asked, Definition, Diagnostic, wire};

const MAX_OPEN: usize = 32;
const MAX_WATCHED: usize = 100_000;
const MAX_TEXT_BYTES: u64 = 2 << 20;
/// The extensions of the files that describe a project.
const PROJECT_FILES: &str = "json,toml,yaml,yml,ini,cfg,lock,mod,sum,work";

/// The protocol's `FileChangeType`.
const CREATED: u8 = 1;
const CHANGED: u8 = 2;
const DELETED: u8 = 3;

/// Each watched file's inode, size and time of last change.
type Stock = BTreeMap<PathBuf, (u64, u64, i64, i64)>;

pub struct Documents {
    files: Files,
    stock: Arc<Stock>,
    /// The version of the workspace that the stock was taken at, if it is known.
    tree: Option<u64>,
    /// Whether the stock covers the whole workspace.
    pub complete: bool,
    /// The most recently shown last.
    open: Vec<Document>,
    /// Outlives a file's closing, so that a late report on it cannot pass for a new one.
    versions: HashMap<PathBuf, u64>,
}

pub struct Document {
    path: PathBuf,
    text: Arc<str>,
    /// Whether the server has had this text since the last change to any file.
    current: bool,
    /// The last diagnostics that were asked for, and the text that they are about.
    pub checked: Option<(Arc<str>, Vec<Diagnostic>)>,
}

#[derive(Default)]
struct Survey {
    /// With whether it is complete. `None` if there was no walk.
    stock: Option<(Stock, bool)>,
    changes: Vec<(PathBuf, u8)>,
    /// `None` for a file that can no longer be read.
    texts: Vec<(PathBuf, Option<String>)>,
}

impl Documents {
    pub fn new(policy: Policy) -> Self {
        let workspace = policy.workspace().to_owned();
        let (stock, open, versions) = Default::default();
        Self { files: Files::new(policy, workspace), stock, tree: None, complete: false, open, versions }
    }

    /// Notes the files as the server is about to find them.
    pub async fn take_stock(&mut self, definition: &Definition) {
        let (files, definition) = (self.files.clone(), definition.clone());
        self.stock = tokio::task::spawn_blocking(move || stock(&files, &definition).0).await.unwrap_or_default().into();
    }

    /// Tells the server of changes, leaving the text of the file that is `asked` about to [`Self::show`].
    ///
    /// A server hears of a change on disk in its own time, but of an open file's at once. So changed sources are opened.
    pub async fn refresh(&mut self, connection: &Connection, definition: &Definition, asked: Asked<'_>) {
        let (files, own, before) = (self.files.clone(), definition.clone(), self.stock.clone());
        let open = self.open.iter().map(|document| document.path.clone()).collect();
        let must_walk = asked.tree.is_none() || asked.tree != self.tree;
        let surveying = tokio::task::spawn_blocking(move || survey(&files, &own, must_walk.then_some(&before), open));
        let Survey { stock, changes, texts } = surveying.await.unwrap_or_default();
        if let Some((stock, complete)) = stock {
            (self.stock, self.complete, self.tree) = (stock.into(), complete, asked.tree);
        }
        if !changes.is_empty() {
            let changes: Vec<_> =
                changes.iter().map(|(path, kind)| json!({"uri": wire::uri(path), "type": kind})).collect();
            connection.notify("workspace/didChangeWatchedFiles", json!({"changes": changes}));
            self.outdate();
        }
        for (path, text) in texts.into_iter().filter(|(path, _)| path != asked.path) {
            match text {
                Some(text) if self.get(&path).is_some_and(|document| *document.text == text) => {}
                Some(text) => _ = self.show(connection, definition, &path, &text),
                None => self.close(connection, &path),
            }
        }
    }

    /// Makes `text` the server's text of `path`, and returns its version.
    pub fn show(&mut self, connection: &Connection, definition: &Definition, path: &Path, text: &str) -> u64 {
        let known = self.open.extract_if(.., |document| document.path == path).next();
        let version = self.versions.entry(path.into()).or_default();
        if known.as_ref().is_some_and(|known| known.current && *known.text == *text) {
            self.open.extend(known);
            return *version;
        }
        *version += 1;
        let (uri, version) = (wire::uri(path), *version);
        connection.heard.send_modify(|heard| _ = heard.published.insert(path.into(), None));
        if known.is_some() {
            // The same text is sent again after another file's change, so that the server reports on it again.
            let document = json!({"uri": uri, "version": version});
            let params = json!({"textDocument": document, "contentChanges": [{"text": text}]});
            connection.notify("textDocument/didChange", params);
        } else {
            let language = definition.language_of(path);
            let document = json!({"uri": uri, "languageId": language, "version": version, "text": text});
            connection.notify("textDocument/didOpen", json!({"textDocument": document}));
        }
        if known.as_ref().is_some_and(|known| *known.text != *text) {
            self.outdate();
        }
        let checked = known.and_then(|known| known.checked);
        self.open.push(Document { path: path.into(), text: text.into(), current: true, checked });
        if self.open.len() > MAX_OPEN {
            self.close(connection, &self.open[0].path.clone());
        }
        version
    }

    pub fn get(&mut self, path: &Path) -> Option<&mut Document> {
        self.open.iter_mut().find(|document| document.path == path)
    }

    fn outdate(&mut self) {
        self.open.iter_mut().for_each(|document| document.current = false);
    }

    fn close(&mut self, connection: &Connection, path: &Path) {
        if self.open.extract_if(.., |document| document.path == path).next().is_some() {
            connection.heard.send_modify(|heard| _ = heard.published.remove(path));
            connection.notify("textDocument/didClose", json!({"textDocument": {"uri": wire::uri(path)}}));
        }
    }
}

/// Walks the workspace only if there is a stock to compare it with.
fn survey(files: &Files, definition: &Definition, before: Option<&Stock>, mut wanted: Vec<PathBuf>) -> Survey {
    let read = |path: PathBuf| {
        let text = files.read_text(&path, MAX_TEXT_BYTES).ok().map(|(text, _)| text);
        (path, text)
    };
    let Some(before) = before else {
        return Survey { texts: wanted.into_iter().map(read).collect(), ..Survey::default() };
    };
    let (stock, complete) = stock(files, definition);
    let touched = stock.iter().filter(|(path, stamp)| before.get(*path) != Some(*stamp));
    let mut changes: Vec<_> =
        touched.map(|(path, _)| (path.clone(), if before.contains_key(path) { CHANGED } else { CREATED })).collect();
    let sources = changes.iter().map(|(path, _)| path).filter(|path| definition.serves(path) && !wanted.contains(path));
    let sources: Vec<_> = sources.take(MAX_OPEN / 2).cloned().collect();
    wanted.extend(sources);
    changes.extend(before.keys().filter(|path| !stock.contains_key(*path)).map(|path| (path.clone(), DELETED)));
    Survey { stock: Some((stock, complete)), changes, texts: wanted.into_iter().map(read).collect() }
}

/// The files that concern the server and that git does not ignore, and whether these are all.
fn stock(files: &Files, definition: &Definition) -> (Stock, bool) {
    let glob = Some(format!("*.{{{},{PROJECT_FILES}}}", definition.extensions.join(",")));
    let (Ok(root), Ok(found)) =
        (files.resolve("."), files.search(&Query { glob, limit: MAX_WATCHED, ..Query::default() }))
    else {
        return Default::default();
    };
    let Hits::Files(paths) = found.hits else { return Default::default() };
    let stamped = paths.into_iter().map(|path| root.join(path)).filter_map(|path| {
        let it = path.symlink_metadata().ok()?;
        Some((path, (it.ino(), it.len(), it.ctime(), it.ctime_nsec())))
    });
    (stamped.collect(), !found.truncated)
}
