//! Messages on their way to the server. They go one at a time, and so in order.

use std::collections::VecDeque;

use kioku_protocol::channel::Post;
use kioku_protocol::{ChannelId, Code, OpId, mention};

use crate::app::App;
use crate::submit::Draft;

#[derive(Default)]
pub struct Outbox {
    letters: VecDeque<Letter>,
    is_sending: bool,
    /// Changes of stance or mode that the server has not confirmed. No message may overtake one.
    pub changes_under_way: usize,
}

struct Letter {
    draft: Draft,
    /// None until a first channel is open.
    channel: Option<ChannelId>,
    /// Makes it safe to send again when the connection broke before the answer.
    key: String,
}

impl Outbox {
    /// The messages that the server has not confirmed.
    pub fn texts(&self) -> impl ExactSizeIterator<Item = &str> {
        self.letters.iter().map(|letter| letter.draft.text.as_str())
    }
}

impl App {
    /// Sends it to the channel in view as a message, whatever it starts with.
    pub fn post(&mut self, draft: Draft) {
        let key = format!("terminal-{}", OpId::random());
        self.outbox.letters.push_back(Letter { draft, channel: self.channel.clone(), key });
        self.accept_offer();
        self.send_letters();
    }

    pub(crate) fn send_letters(&mut self) {
        for letter in self.outbox.letters.iter_mut().filter(|letter| letter.channel.is_none()) {
            letter.channel.clone_from(&self.channel);
        }
        let Some(Letter { draft, channel: Some(channel), key }) = self.outbox.letters.front() else { return };
        let is_held = self.outbox.changes_under_way > 0 || self.view.has_deferred();
        if is_held || std::mem::replace(&mut self.outbox.is_sending, true) {
            return;
        }
        let post = Post {
            channel: channel.to_string(),
            text: draft.text.clone(),
            own_lines: draft.is_from_file.then_some(0),
            attachments: draft.attachments.clone(),
            key: Some(key.clone()),
            after_turn: draft.after_turn,
            with_agent: !self.mentions_an_agent(&draft.text),
            ..Post::default()
        };
        self.try_ask(&post, |app, posted| {
            app.outbox.is_sending = false;
            if posted.as_ref().is_err_and(|error| error.code == Code::ServerUnavailable) {
                return;
            }
            if let (Some(letter), Err(error)) = (app.outbox.letters.pop_front(), posted) {
                app.fail(&error);
                app.composer.restore(letter.draft);
            }
            app.send_letters();
        });
    }

    fn mentions_an_agent(&self, text: &str) -> bool {
        let mut handles = mention::find(text).into_iter().map(|at| text[at].trim_start_matches('@'));
        handles.any(|handle| self.world.agents.iter().any(|agent| agent.handle.eq_ignore_ascii_case(handle)))
    }
}
