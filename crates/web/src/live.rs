//! Server-sent events. They carry only text that is still arriving; for all else they tell the script to look again.

use std::convert::Infallible;
use std::sync::Arc;

use axum::extract::{Query, State};
use axum::response::sse::{self, Sse};
use axum::response::{IntoResponse, Response};
use kioku_client::Requests;
use kioku_protocol::event::{Event, EventKind};
use kioku_protocol::server::{Abort, Watch};
use kioku_protocol::text::printable;
use kioku_protocol::wire::Frame;
use serde_json::{Value, json};
use tokio::sync::mpsc;

use crate::visit::Fields;
use crate::{Site, blocking};

const MAX_QUEUED: usize = 256;

struct Subscription {
    news: mpsc::Receiver<Value>,
    requests: Option<Requests>,
}

impl Drop for Subscription {
    /// Any response wakes the reading thread, which then finds that nobody listens.
    fn drop(&mut self) {
        self.news.close();
        self.requests.as_ref().map(|requests| requests.send(&Abort {}));
    }
}

/// Starts no server: an open tab must not undo `kioku server stop`. Without one the stream ends, and the browser retries.
pub async fn events(State(site): State<Arc<Site>>, Query(query): Query<Fields>) -> Response {
    let (sender, news) = mpsc::channel(MAX_QUEUED);
    let watching = blocking(move || {
        let launcher = &site.options.launcher;
        let Some((mut client, _)) = launcher.endpoint.join(&launcher.hello)? else { return Ok(None) };
        client.call(&Watch::default())?;
        let (requests, mut incoming) = client.split();
        std::thread::spawn(move || {
            let mut next = Some(json!({ "type": "changed" }));
            while next.is_none_or(|news| sender.blocking_send(news).is_ok()) {
                let Ok(Frame::Event(event)) = incoming.receive() else { return };
                next = news_of(&event, query.get("in"));
            }
        });
        Ok(Some(requests))
    });
    let subscription = Subscription { news, requests: watching.await.ok().flatten() };
    let stream = futures_util::stream::unfold(subscription, |mut subscription| async move {
        let news = subscription.news.recv().await?;
        Some((Ok::<_, Infallible>(sse::Event::default().data(news.to_string())), subscription))
    });
    Sse::new(stream).into_response()
}

/// `owner` is an agent or a call. What it has streamed gives way to the stored text once it is `settled`.
fn news_of(event: &Event, channel: Option<&str>) -> Option<Value> {
    let (agent, is_in_view) = (&event.source.agent, Some(event.source.channel_id.as_str()) == channel);
    let (owner, kind, text) = match &event.kind {
        EventKind::TextDelta { text } => (agent, "reply", text),
        EventKind::ReasoningDelta { text } => (agent, "thought", text),
        EventKind::ToolOutput { call, text } | EventKind::LispOutput { call, text, .. } => (call, "output", text),
        EventKind::ToolEnd { call, .. } => return Some(json!({ "type": "settled", "owner": call })),
        EventKind::StepEnd { .. } | EventKind::Retry { .. } | EventKind::TurnEnd(_) | EventKind::Message { .. } => {
            return Some(json!({ "type": "settled", "owner": agent }));
        }
        _ => return Some(json!({ "type": "changed" })),
    };
    is_in_view.then(|| json!({ "type": kind, "owner": owner, "text": printable(text) }))
}
