//! Reads one streamed reply, to its end marker or to the reason why there is none.

use std::collections::HashSet;
use std::time::Duration;

use serde_json::Value;
use tokio::time::{Instant, timeout};

use crate::failure::Failure;
use crate::wire::{self, Decoder, Draft, Flow};
use crate::{ErrorKind, Event, Model, Reply, Stop, sse};

const MIB: usize = 1024 * 1024;
const EVENT_LIMIT: usize = 16 * MIB;
/// Framing takes about 300 bytes a token, so this is some 400,000 tokens.
const STREAM_LIMIT: usize = 128 * MIB;
/// How long to wait for the usage and the end marker of a reply that is already whole.
const TRAILER_TIMEOUT: Duration = Duration::from_secs(5);

pub(crate) async fn read(
    mut response: reqwest::Response,
    model: &Model,
    on_event: &mut (dyn FnMut(Event<'_>) + Send),
) -> Result<Reply, Failure> {
    let reply = Reply { provider: model.provider.clone(), model: model.name.clone(), ..Reply::default() };
    let mut reader = Reader {
        parser: sse::Parser::default(),
        decoder: wire::decoder(model.api),
        draft: Draft { reply: Reply { api: Some(model.api), ..reply }, on_event },
        received: 0,
        last_progress: Instant::now(),
    };
    loop {
        let whole = reader.decoder.is_whole(false);
        let patience = if whole { model.stall_timeout.min(TRAILER_TIMEOUT) } else { model.stall_timeout };
        // Checked here as well, since a timeout never fires while chunks are always ready.
        let chunk = match patience.checked_sub(reader.last_progress.elapsed()) {
            Some(left) => timeout(left, response.chunk()).await.ok(),
            None => None,
        };
        match chunk {
            Some(Ok(Some(chunk))) => {
                if reader.feed(&chunk)? == Flow::End {
                    // A connection returns to the pool only once its body is read to the end.
                    tokio::spawn(timeout(
                        TRAILER_TIMEOUT,
                        async move { while let Ok(Some(_)) = response.chunk().await {} },
                    ));
                    break;
                }
            }
            Some(Ok(None)) => break reader.closed()?,
            _ if whole => break,
            Some(Err(error)) => return Err(Failure::from_transport(error)),
            None => return Err(stalled(model)),
        }
    }
    reader.decoder.finish(&mut reader.draft);
    Ok(tidy(reader.draft.reply, model))
}

pub(crate) fn stalled(model: &Model) -> Failure {
    Failure::new(ErrorKind::Unavailable, format!("stalled for {} s", model.stall_timeout.as_secs_f32()))
}

fn cut_short() -> Failure {
    Failure::new(ErrorKind::Unavailable, "ended the stream before the reply was complete")
}

struct Reader<'a> {
    parser: sse::Parser,
    decoder: Box<dyn Decoder>,
    draft: Draft<'a>,
    received: usize,
    last_progress: Instant,
}

impl Reader<'_> {
    fn feed(&mut self, mut chunk: &[u8]) -> Result<Flow, Failure> {
        self.received += chunk.len();
        while let Some(data) = self.parser.next(&mut chunk) {
            match self.event(&data)? {
                Flow::End => return Ok(Flow::End),
                Flow::Progress => self.last_progress = Instant::now(),
                Flow::Idle => {}
            }
        }
        let too_large = |what: &str, limit: usize| {
            Err(Failure::new(ErrorKind::Rejected, format!("sent {what} larger than {} MiB", limit / MIB)))
        };
        if self.parser.pending() > EVENT_LIMIT {
            return too_large("an event", EVENT_LIMIT);
        }
        if self.received > STREAM_LIMIT {
            return too_large("a stream", STREAM_LIMIT);
        }
        Ok(Flow::Progress)
    }

    fn event(&mut self, data: &str) -> Result<Flow, Failure> {
        if data == "[DONE]" {
            return if self.decoder.is_whole(true) { Ok(Flow::End) } else { Err(cut_short()) };
        }
        match serde_json::from_str(data) {
            Ok(event @ Value::Object(_)) => self.decoder.event(event, &mut self.draft),
            // Skipping it could drop part of a call's arguments.
            Err(_) if data.starts_with('{') && !self.decoder.is_whole(false) => {
                Err(Failure::new(ErrorKind::Unavailable, "sent a broken event"))
            }
            _ => Ok(Flow::Idle),
        }
    }

    /// The body ended in an orderly way, but before an end marker was seen.
    fn closed(&mut self) -> Result<(), Failure> {
        let last = self.parser.finish().map(|data| self.event(&data)).transpose()?;
        if last == Some(Flow::End) || self.decoder.is_whole(false) {
            return Ok(());
        }
        let stray = self.parser.stray();
        Err(match serde_json::from_str::<Value>(&stray) {
            Ok(body) if !body["error"].is_null() => Failure::from_stream(&body["error"]),
            _ if stray.starts_with(['{', '<']) => {
                Failure::new(ErrorKind::Config, "did not answer with an event stream").quoting(stray)
            }
            _ => cut_short(),
        })
    }
}

/// Gives each call an id of its own, and makes sure that one which was cut short cannot pass for whole.
fn tidy(mut reply: Reply, model: &Model) -> Reply {
    // llama.cpp's Responses endpoint calls a reply completed when it hits the limit.
    let at_limit = reply.usage.output.zip(model.max_output_tokens).is_some_and(|(used, limit)| used >= limit.into());
    if at_limit && reply.stop == Stop::Finished {
        reply.stop = Stop::Length;
    }
    let count = reply.calls.len();
    let mut seen = HashSet::new();
    for (position, call) in reply.calls.iter_mut().enumerate() {
        if call.id.is_empty() || !seen.insert(call.id.clone()) {
            call.id = std::iter::repeat_with(fastrand::alphanumeric).take(9).collect();
        }
        if call.arguments.trim().is_empty() {
            let cut = reply.stop != Stop::Finished && position + 1 == count;
            call.arguments = if cut { "{" } else { "{}" }.into();
        }
    }
    reply
}
