//! The rows above the composer that say what waits: messages for an agent, and questions for the user.

use kioku_protocol::ChannelId;
use kioku_protocol::channel::{Due, ListWaiting, WaitingMessage};
use kioku_protocol::text::{count, printable};
use ratatui::text::{Line, Span, Text};

use crate::app::App;

const MAX_ROWS: usize = 3;

#[derive(Default)]
pub struct Waiting {
    /// The channel that `messages` are of.
    channel: Option<ChannelId>,
    messages: Vec<WaitingMessage>,
    /// Counts the requests for the list, since only the last one's response is true.
    listings: u64,
}

impl App {
    pub(crate) fn refresh_waiting(&mut self) {
        let Some(channel) = self.channel.clone() else { return };
        self.control.waiting.listings += 1;
        let listings = self.control.waiting.listings;
        self.try_ask(&ListWaiting { channel: channel.to_string() }, move |app, messages| {
            if listings == app.control.waiting.listings {
                app.control.waiting =
                    Waiting { channel: Some(channel), messages: messages.unwrap_or_default(), listings };
            }
        });
    }

    pub(crate) fn waiting_rows(&self) -> Text<'static> {
        let Waiting { channel, messages, .. } = &self.control.waiting;
        let (theme, mut rows) = (&self.theme, Vec::new());
        if !self.overlays.is_empty() {
            return Text::default();
        }
        let messages = if *channel == self.channel { messages.as_slice() } else { &[] };
        let listed = if messages.len() > MAX_ROWS { MAX_ROWS - 1 } else { messages.len() };
        for WaitingMessage { summary, due, .. } in &messages[..listed] {
            let label = match due {
                Due::NextStep => "↳ at the next step: ",
                Due::AfterTurn => "↳ after this turn: ",
                Due::NextMessage => "↳ with your next message: ",
            };
            rows.push(Line::from(vec![Span::styled(label, theme.dim), printable(summary).into_owned().into()]));
        }
        if listed < messages.len() {
            rows.push(Line::styled(format!("↳ and {} more", messages.len() - listed), theme.dim));
        }
        if let pending @ 1.. = self.control.questions.open().count() {
            let text = Span::styled(format!("? {} waiting", count(pending, "question")), theme.warning);
            rows.push(Line::from(vec![text, Span::styled(" · ctrl-q to answer", theme.dim)]));
        }
        rows.into()
    }
}
