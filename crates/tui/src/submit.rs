//! What becomes of a finished draft.

use kioku_protocol::channel::Post;
use kioku_protocol::world::Attachment;

use crate::app::App;

#[derive(Debug, Clone, Default)]
pub struct Draft {
    pub text: String,
    pub attachments: Vec<Attachment>,
    /// Queued for after the turn, instead of steering it.
    pub after_turn: bool,
}

impl From<String> for Draft {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

impl App {
    pub fn submit(&mut self, draft: Draft) {
        if !self.run_slash(&draft.text) {
            self.post(draft);
        }
    }

    /// Sends it to the channel in view as a message, whatever it starts with.
    pub fn post(&mut self, Draft { text, attachments, after_turn }: Draft) {
        let Some(channel) = self.channel.as_ref().map(ToString::to_string) else {
            return self.composer.set_text(&text);
        };
        self.ask(&Post { channel, text, attachments, after_turn, ..Post::default() }, |_, _| {});
    }
}
