//! The list that opens under `@`, `#` and a leading `/`.

use std::sync::Arc;

use kioku_protocol::files::{FileList, ListFiles};
use kioku_protocol::mention;
use kioku_protocol::text::{one_line, printable};
use termina::event::{KeyCode, KeyEvent, Modifiers};

use super::Unsent;
use crate::app::App;
use crate::picker::fuzzy;

const MAX_FILES_OFFERED: usize = 100;
const MAX_DETAIL_CHARS: usize = 200;

#[derive(Default)]
pub(super) struct Completion {
    /// The word at the cursor, from its sign on.
    word: Option<Word>,
    pub items: Vec<Item>,
    pub selected: usize,
    /// Enter chooses only from a list that has been on the screen, so that a line typed ahead is sent as typed.
    pub is_seen: bool,
    is_dismissed: bool,
    files: Files,
    /// The places of the best files, and the query that they are best for, which may be some keys behind.
    best: Vec<usize>,
    best_for: Option<String>,
    is_matching: bool,
    /// A choice was made before the files had caught up.
    is_awaited: bool,
}

#[derive(Clone, PartialEq)]
struct Word {
    start: usize,
    sign: char,
    query: String,
}

pub(super) struct Item {
    pub label: String,
    pub detail: String,
}

/// Listed once for each word that is completed.
#[derive(Default)]
enum Files {
    #[default]
    Unasked,
    Asked,
    Listed(Arc<FileList>),
}

impl Completion {
    fn is_behind(&self) -> bool {
        self.word.as_ref().is_some_and(|word| word.sign == '@' && self.best_for.as_ref() != Some(&word.query))
    }

    /// What to say of a list that is not whole.
    pub fn remark(&self) -> Option<&'static str> {
        match &self.files {
            Files::Asked if self.items.is_empty() => Some("listing files…"),
            Files::Listed(list) if list.truncated => Some("too many files to search them all"),
            _ => None,
        }
    }
}

impl Item {
    fn new(label: String, detail: &str) -> Self {
        Self {
            label: printable(&label).replace(['\n', '\t'], " "),
            detail: one_line(&printable(detail), MAX_DETAIL_CHARS),
        }
    }
}

impl App {
    /// Follows the word at the cursor.
    pub(super) fn update_completion(&mut self) {
        let word = word_at_cursor(&self.composer.draft).filter(|_| self.composer.recall.is_none());
        let completion = &mut self.composer.completion;
        if word == completion.word {
            return;
        }
        let place = |word: &Option<Word>| word.as_ref().map(|word| (word.start, word.sign));
        if place(&word) != place(&completion.word) {
            *completion = Completion::default();
        }
        (completion.word, completion.selected, completion.is_awaited) = (word, 0, false);
        self.list_items();
    }

    fn list_items(&mut self) {
        let completion = &self.composer.completion;
        let Some(Word { sign, query, .. }) = completion.word.clone().filter(|_| !completion.is_dismissed) else {
            return;
        };
        let named: Vec<(String, String)> = match sign {
            '/' => crate::slash::list(self),
            '#' => {
                let open = self.world.channels.iter().filter(|channel| !channel.archived);
                open.map(|channel| (channel.name.clone(), channel.residents.join(", "))).collect()
            }
            _ => {
                let mut agents: Vec<_> = self.world.agents.iter().collect();
                agents.sort_by_key(|agent| Some(&agent.channel_id) != self.channel.as_ref());
                agents
                    .iter()
                    .map(|agent| (agent.handle.clone(), format!("{} in #{}", agent.status, agent.channel)))
                    .collect()
            }
        };
        let lower = query.to_lowercase();
        let mut named: Vec<_> = named.into_iter().filter(|(name, _)| name.to_lowercase().starts_with(&lower)).collect();
        named.sort_by_key(|(name, _)| name.len() != query.len());
        let mut items: Vec<_> = named.iter().map(|(name, detail)| Item::new(format!("{sign}{name}"), detail)).collect();
        if let Files::Listed(list) = &completion.files {
            items.extend(completion.best.iter().map(|&at| Item::new(as_written(&list.paths[at]), "")));
        }
        let completion = &mut self.composer.completion;
        (completion.selected, completion.is_seen) = (completion.selected.min(items.len().saturating_sub(1)), false);
        completion.items = items;
        match &completion.files {
            Files::Unasked if sign == '@' => self.list_files(),
            Files::Listed(list) if completion.is_behind() && !completion.is_matching => {
                let list = list.clone();
                self.match_files(list, query);
            }
            _ if completion.is_awaited && !completion.is_behind() => self.accept_completion(),
            _ => {}
        }
    }

    fn list_files(&mut self) {
        let channel = self.channel.clone();
        self.composer.completion.files = Files::Asked;
        self.try_ask(&ListFiles { channel: channel.as_ref().map(ToString::to_string) }, move |app, listed| {
            if app.channel != channel || !matches!(app.composer.completion.files, Files::Asked) {
                return;
            }
            let list = listed.unwrap_or_else(|error| {
                app.fail(&error);
                FileList { paths: Vec::new(), truncated: false }
            });
            app.composer.completion.files = Files::Listed(list.into());
            app.list_items();
        });
    }

    /// On another thread, so that the size of the workspace never delays a key's echo.
    fn match_files(&mut self, list: Arc<FileList>, query: String) {
        self.composer.completion.is_matching = true;
        let matching = move || (fuzzy(&query, list.paths.iter().map(String::as_str)), list, query);
        self.sender.background(matching, |app, (mut best, list, query)| {
            let completion = &mut app.composer.completion;
            if matches!(&completion.files, Files::Listed(current) if Arc::ptr_eq(current, &list)) {
                best.truncate(MAX_FILES_OFFERED);
                (completion.best, completion.best_for, completion.is_matching) = (best, Some(query), false);
                app.list_items();
            }
        });
    }

    pub(super) fn completion_takes(&mut self, key: KeyEvent) -> bool {
        let completion = &mut self.composer.completion;
        let Some(word) = completion.word.as_ref().filter(|_| !completion.is_dismissed) else { return false };
        let count = completion.items.len();
        match (key.code, key.modifiers) {
            // Tab must not send a draft whose last word merely failed to complete.
            (KeyCode::Tab, Modifiers::NONE) if count == 0 && word.sign == '@' => self.accept_completion(),
            _ if count == 0 => return false,
            (KeyCode::Up, Modifiers::NONE) | (KeyCode::Char('p'), Modifiers::CONTROL) => {
                (completion.selected, completion.is_seen) = ((completion.selected + count - 1) % count, true);
            }
            (KeyCode::Down, Modifiers::NONE) | (KeyCode::Char('n'), Modifiers::CONTROL) => {
                (completion.selected, completion.is_seen) = ((completion.selected + 1) % count, true);
            }
            (KeyCode::Escape, _) => {
                *completion = Completion { word: completion.word.take(), is_dismissed: true, ..Completion::default() };
            }
            (KeyCode::Tab, Modifiers::NONE) => self.accept_completion(),
            (KeyCode::Enter, Modifiers::NONE) if completion.is_seen => {
                let is_command = word.sign == '/';
                let typed = format!("{}{}", word.sign, word.query);
                if completion.items[completion.selected].label.eq_ignore_ascii_case(&typed) {
                    return false;
                }
                self.accept_completion();
                return !is_command;
            }
            _ => return false,
        }
        true
    }

    fn accept_completion(&mut self) {
        let completion = &mut self.composer.completion;
        let item = completion.items.get(completion.selected);
        completion.is_awaited = completion.is_behind() && item.is_none_or(|item| !item.label.starts_with('@'));
        let (Some(word), Some(item), false) = (&completion.word, item, completion.is_awaited) else { return };
        let (start, text) = (word.start, format!("{} ", item.label));
        self.composer.checkpoint();
        let draft = &mut self.composer.draft;
        let end = draft.cursor + usize::from(draft.text[draft.cursor..].starts_with(' '));
        draft.replace(start..end, &text);
        self.composer.completion = Completion::default();
    }
}

fn word_at_cursor(draft: &Unsent) -> Option<Word> {
    let before = &draft.text[..draft.cursor];
    let token = before.rsplit(char::is_whitespace).next()?;
    let (at, sign) = match before.starts_with('/') && token.len() == before.len() {
        true => (0, '/'),
        false => token.char_indices().find(|&(_, c)| c == '@' || c == '#')?,
    };
    // As in an address, or in Lisp's `,@`.
    let is_attached = token[..at].ends_with(|c: char| c.is_ascii() && !"([{".contains(c));
    let word = Word { start: before.len() - token.len() + at, sign, query: token[at + 1..].into() };
    (!is_attached).then_some(word)
}

/// A path as it goes into a message, where it must not read as a mention, a command or two words.
fn as_written(path: &str) -> String {
    let is_plain = mention::find(path).is_empty() && !path.starts_with(['!', '(']) && !path.contains(' ');
    if is_plain { path.into() } else { format!("`{path}`") }
}
