//! The editing keys, which are readline's.

use kioku_protocol::text::printable;
use termina::event::{KeyCode, KeyEvent, Modifiers};

use super::{Action, Composer, wrap};
use crate::app::App;

const NONE: Modifiers = Modifiers::NONE;
const SHIFT: Modifiers = Modifiers::SHIFT;
const CTRL: Modifiers = Modifiers::CONTROL;
const ALT: Modifiers = Modifiers::ALT;

impl App {
    pub(crate) fn composer_takes(&mut self, key: KeyEvent) -> bool {
        let key = KeyEvent { modifiers: key.modifiers & (SHIFT | CTRL | ALT | Modifiers::SUPER), ..key };
        let is_taken = self.history_search_takes(key)
            || self.completion_takes(key)
            || self.draft_takes(key)
            || self.composer.edits_with(key);
        self.update_completion();
        is_taken
    }

    /// The keys that reach beyond the text.
    fn draft_takes(&mut self, key: KeyEvent) -> bool {
        use KeyCode::{Char, Down, Enter, Tab, Up};
        let composer = &mut self.composer;
        match (key.code, key.modifiers) {
            (Enter, NONE) if !composer.draft.text[..composer.draft.cursor].ends_with('\\') => self.send_draft(false),
            (Tab, NONE) if !composer.is_empty() => self.send_draft(true),
            (Up, NONE) | (Char('p'), CTRL) => {
                if !composer.move_by_row(-1) {
                    self.recall_older();
                }
            }
            (Down, NONE) | (Char('n'), CTRL) => {
                if !composer.move_by_row(1) {
                    self.recall_newer();
                }
            }
            (Char('c'), CTRL) if !composer.is_empty() => {
                let text = composer.draft.unfolded();
                composer.clear();
                self.remember(&text);
            }
            (Char('r'), CTRL) => self.search_history(),
            (Char('g'), CTRL) => self.open_editor(),
            (Char('v'), CTRL | ALT) => self.paste_from_clipboard(),
            _ => return false,
        }
        true
    }
}

impl Composer {
    fn edits_with(&mut self, key: KeyEvent) -> bool {
        use KeyCode::{Backspace, Char, Delete, End, Enter, Home, Left, Right};
        let (draft, word) = (&self.draft, char::is_alphanumeric);
        match (key.code, key.modifiers) {
            (Char(typed), NONE | SHIFT) => {
                // Undo takes back a word at a time.
                if self.last != Action::Typing || typed == ' ' {
                    self.checkpoint();
                }
                self.draft.insert(&printable(typed.encode_utf8(&mut [0; 4])));
                (self.last, self.recall) = (Action::Typing, None);
            }
            (Enter, NONE) => self.replace_to(draft.cursor - '\\'.len_utf8(), "\n"),
            (Enter, _) | (Char('j'), CTRL) => self.replace_to(draft.cursor, "\n"),
            (Left, NONE) | (Char('b'), CTRL) => self.move_to(draft.left()),
            (Right, NONE) | (Char('f'), CTRL) => self.move_to(draft.right()),
            (Left, CTRL | ALT) | (Char('b'), ALT) => self.move_to(draft.word_left(word)),
            (Right, CTRL | ALT) | (Char('f'), ALT) => self.move_to(draft.word_right(word)),
            (Home, NONE) | (Char('a'), CTRL) => self.move_to(draft.line_start()),
            (End, NONE) | (Char('e'), CTRL) => self.move_to(draft.line_end()),
            (Backspace, NONE | SHIFT) | (Char('h'), CTRL) if draft.cursor == 0 => {
                self.checkpoint();
                self.draft.attachments.pop();
            }
            (Backspace, NONE | SHIFT) | (Char('h'), CTRL) => self.replace_to(draft.left(), ""),
            (Delete, NONE) | (Char('d'), CTRL) if !draft.is_empty() => self.replace_to(draft.right(), ""),
            (Backspace, CTRL | ALT) => self.kill_to(draft.word_left(word)),
            (Char('w'), CTRL) => self.kill_to(draft.word_left(|c| !c.is_whitespace())),
            (Char('d'), ALT) | (Delete, CTRL | ALT) => self.kill_to(draft.word_right(word)),
            (Char('u'), CTRL) => self.kill_to(draft.line_start().min(draft.left())),
            (Char('k'), CTRL) => self.kill_to(draft.line_end().max(draft.right())),
            (Char('y'), CTRL) => {
                self.checkpoint();
                self.draft.bring_back(&self.killed);
            }
            // Without the kitty protocol, Ctrl-_ and Ctrl-/ arrive as Ctrl-7.
            (Char('_' | '-' | '/' | '7'), modifiers) if modifiers.contains(CTRL) => self.undo(),
            _ => return false,
        }
        true
    }

    fn move_to(&mut self, at: usize) {
        (self.draft.cursor, self.last) = (at, Action::Other);
    }

    /// Returns whether there was such a row.
    fn move_by_row(&mut self, step: isize) -> bool {
        let text = &self.draft.text;
        let rows = wrap::rows(text, self.columns.max(1));
        let (row, column) = wrap::place(text, &rows, self.draft.cursor);
        // A recalled entry that has not been touched is stepped over whole.
        let is_passing = self.recall.is_some() && self.last == Action::Checkpoint;
        let Some(row) = row.checked_add_signed(step).filter(|&row| row < rows.len() && !is_passing) else {
            return false;
        };
        let column = if let Action::Climbing(wanted) = self.last { wanted } else { column };
        let landing = self.draft.around(wrap::byte_at(text, &rows, row, column));
        (self.draft.cursor, self.last) = (if step < 0 { landing.start } else { landing.end }, Action::Climbing(column));
        true
    }

    fn replace_to(&mut self, at: usize, text: &str) {
        self.checkpoint();
        self.draft.replace(at.min(self.draft.cursor)..at.max(self.draft.cursor), text);
    }

    /// Kills in a row join, so that one yank brings them all back.
    fn kill_to(&mut self, at: usize) {
        let cursor = self.draft.cursor;
        if at == cursor {
            return;
        }
        if self.last != Action::Killing {
            self.killed.clear();
        }
        let text = self.draft.unfold(at.min(cursor)..at.max(cursor));
        self.killed.insert_str(if at < cursor { 0 } else { self.killed.len() }, &text);
        self.replace_to(at, "");
        self.last = Action::Killing;
    }
}
