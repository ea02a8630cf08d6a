//! What becomes of a finished draft.

use kioku_protocol::world::Attachment;

use crate::app::App;

#[derive(Debug, Clone, Default)]
pub struct Draft {
    pub text: String,
    /// Whether the text came from a file, and so is not the person's own words.
    pub is_from_file: bool,
    pub attachments: Vec<Attachment>,
    /// Queued for after the turn, instead of steering it.
    pub after_turn: bool,
}

/// What Enter will do with a draft.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Message,
    Command,
    Shell,
    Lisp,
}

impl From<String> for Draft {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

impl App {
    pub fn submit(&mut self, draft: Draft) {
        match self.kind_of(&draft.text) {
            Kind::Message => self.post(draft),
            Kind::Command => self.run_slash(draft),
            Kind::Shell => self.in_a_channel(move |app| app.run_shell(&draft.text[1..], false)),
            Kind::Lisp => self.in_a_channel(move |app| app.evaluate(&draft.text)),
        }
    }

    /// A message that a command has made takes along what is attached.
    pub(crate) fn post_for_command(&mut self, draft: Draft) {
        let attachments = self.composer.take_attachments();
        self.post(Draft { attachments, ..draft });
    }

    /// A draft that starts with a space is always a message.
    pub fn kind_of(&self, text: &str) -> Kind {
        match text.split_at_checked(1) {
            Some(("/", line)) if crate::slash::is_command(self, line) => Kind::Command,
            Some(("!", command)) if !command.starts_with(['!', '[', '=']) => Kind::Shell,
            Some(("(", _)) if kioku_protocol::lisp_syntax::is_whole_forms(text) => Kind::Lisp,
            _ => Kind::Message,
        }
    }
}
