//! Where the user writes.

mod attach;
mod complete;
mod editor;
mod history;
mod keys;
mod text;
mod view;
mod wrap;

use std::collections::VecDeque;
use std::rc::Rc;

use kioku_protocol::text::{one_line, printable};
use kioku_protocol::world::{Attachment, MAX_MESSAGE_BYTES};
use kioku_protocol::{Code, Error};

use self::complete::Completion;
use self::history::Recall;
pub use self::text::Unsent;
use crate::app::App;
use crate::submit::{Draft, Kind};

const MAX_UNDO_STEPS: usize = 200;
const MAX_QUERY_CHARS: usize = 200;

#[derive(Default)]
pub struct Composer {
    draft: Unsent,
    earlier: VecDeque<Unsent>,
    last: Action,
    killed: String,
    recall: Option<Recall>,
    completion: Completion,
    /// The width of the text and its first visible row, as last drawn.
    columns: usize,
    first_row: usize,
}

/// What the last key did, where the next may continue it.
#[derive(Clone, Copy, Default, PartialEq)]
enum Action {
    #[default]
    Other,
    Checkpoint,
    Typing,
    Killing,
    /// Going up or down, as near to this column as each row allows.
    Climbing(usize),
}

impl Composer {
    pub fn is_empty(&self) -> bool {
        self.draft.is_empty()
    }

    pub fn set_text(&mut self, text: &str) {
        self.checkpoint();
        self.draft.set_text(text);
        self.completion = Completion::default();
    }

    pub fn insert(&mut self, text: &str) {
        self.checkpoint();
        self.draft.insert(&printable(text));
    }

    /// Undo brings it back.
    pub fn clear(&mut self) {
        self.set_text("");
        self.draft.attachments.clear();
    }

    /// The draft as it would be sent.
    pub fn unfolded(&self) -> String {
        self.draft.unfolded()
    }

    /// Hands over the whole draft, and starts afresh.
    pub fn take(&mut self) -> Unsent {
        let fresh = Self { killed: std::mem::take(&mut self.killed), columns: self.columns, ..Self::default() };
        std::mem::replace(self, fresh).draft
    }

    pub fn take_attachments(&mut self) -> Vec<Attachment> {
        self.draft.attachments.drain(..).map(Rc::unwrap_or_clone).collect()
    }

    pub fn put(&mut self, draft: Unsent) {
        self.take();
        self.draft = draft;
    }

    /// Gives back a draft that was not sent after all, ahead of whatever has been typed since.
    pub fn restore(&mut self, Draft { text, attachments, .. }: Draft) {
        self.checkpoint();
        let draft = &mut self.draft;
        let from_end = draft.text.len() - draft.cursor;
        if !draft.text.is_empty() && !text.is_empty() {
            draft.replace(0..0, "\n");
        }
        draft.cursor = 0;
        draft.bring_back(&text);
        draft.cursor = draft.text.len() - from_end;
        draft.attachments.splice(..0, attachments.into_iter().map(Rc::new));
        self.completion = Completion::default();
    }

    /// Comes before each change that undo can take back.
    fn checkpoint(&mut self) {
        self.recall = None;
        if self.earlier.back() != Some(&self.draft) {
            self.earlier.push_back(self.draft.clone());
        }
        if self.earlier.len() > MAX_UNDO_STEPS {
            self.earlier.pop_front();
        }
        self.last = Action::Checkpoint;
    }

    fn undo(&mut self) {
        let changed = std::iter::from_fn(|| self.earlier.pop_back()).find(|draft| *draft != self.draft);
        if let Some(draft) = changed {
            self.draft = draft;
        }
        (self.last, self.recall) = (Action::Other, None);
    }
}

impl App {
    pub(crate) fn paste_into_composer(&mut self, text: &str) {
        if let Some(search) = self.composer.recall.as_mut().filter(|recall| recall.query.is_some()) {
            return search.edit_query(&mut self.composer.draft, |query| *query += &one_line(text, MAX_QUERY_CHARS));
        }
        if text.len() + self.composer.draft.unfolded().len() > MAX_MESSAGE_BYTES {
            let message = format!("that paste would make the message larger than {} MiB", MAX_MESSAGE_BYTES >> 20);
            return self.fail(&Error::new(Code::LimitExceeded, message).hint("Save it as a file, and `/attach` that."));
        }
        if self.draft_kind() != Kind::Message || !self.attach_dropped(text) {
            self.composer.checkpoint();
            self.composer.draft.paste(text);
        }
        self.composer.completion = Completion::default();
    }

    fn draft_kind(&self) -> Kind {
        self.kind_of(&self.composer.draft.unfolded())
    }

    fn send_draft(&mut self, after_turn: bool) {
        let (text, is_message) = (self.composer.draft.unfolded(), self.draft_kind() == Kind::Message);
        if text.trim().is_empty() && self.composer.draft.attachments.is_empty() {
            return;
        }
        // They wait for a message, so that `/attach` can be used twice.
        self.composer.draft.attachments = self.composer.take().attachments;
        let attachments = if is_message { self.composer.take_attachments() } else { Vec::new() };
        self.remember(&text);
        self.submit(Draft { text, is_from_file: false, attachments, after_turn });
    }
}
