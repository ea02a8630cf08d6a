//! Turns any run of items into one that every provider accepts, so that the encoders need no checks.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;

use serde_json::Value;

use crate::concessions::Concessions;
use crate::{Api, Image, Item, Model, Reply, Stop, ToolCall};

const NO_RESULT: &str = "This call was interrupted, and no result was recorded.";
const NO_VISION: &str = "[An image is left out here, because this model cannot take it.]";

/// A reply and all that follows it up to the next one. Only the first exchange has no reply.
///
/// There is one result for each call, in the calls' order, and at least one result or user message.
pub(crate) struct Exchange<'a> {
    pub reply: Option<Said<'a>>,
    pub results: Vec<Outcome<'a>>,
    pub users: Vec<Content<'a>>,
    /// An assistant message that must part the results from the user messages.
    pub bridge: Option<&'static str>,
}

/// Has text, calls or searches.
pub(crate) struct Said<'a> {
    pub text: &'a str,
    pub calls: Vec<Call<'a>>,
    /// Empty unless this very model made them.
    pub native: &'a [Value],
}

pub(crate) struct Call<'a> {
    pub id: String,
    pub name: String,
    /// A JSON object.
    pub arguments: &'a str,
}

pub(crate) struct Outcome<'a> {
    pub call_id: String,
    pub content: Content<'a>,
    pub is_error: bool,
}

/// The text is never blank.
pub(crate) struct Content<'a> {
    pub text: Cow<'a, str>,
    pub images: Vec<&'a Image>,
}

impl<'a> Content<'a> {
    fn text(text: impl Into<Cow<'a, str>>) -> Self {
        Self { text: text.into(), images: Vec::new() }
    }

    fn append(&mut self, other: Self) {
        self.text.to_mut().extend(["\n\n", &other.text]);
        self.images.extend(other.images);
    }
}

pub(crate) struct Normalizer<'a> {
    pub items: &'a [Item],
    pub model: &'a Model,
    pub concessions: &'a Concessions,
    /// The call ids of earlier exchanges.
    pub used_ids: &'a HashSet<String>,
}

impl<'a> Normalizer<'a> {
    /// `following` are the items after `reply`, none of them a reply.
    pub fn exchange(&self, reply: Option<usize>, following: Range<usize>) -> Exchange<'a> {
        let (said, calls) = match reply.map(|index| (index, &self.items[index])) {
            Some((index, Item::Assistant(reply))) => (Some(self.said(index, reply)), reply.calls.as_slice()),
            _ => (None, [].as_slice()),
        };
        let mut answers: Vec<Option<(Content, bool)>> = calls.iter().map(|_| None).collect();
        let mut users = Vec::new();
        for index in following {
            match &self.items[index] {
                Item::User { text, images } => users.push(self.content(index, text, images)),
                Item::ToolResult { call_id, text, images, is_error } => {
                    let content = self.content(index, text, images);
                    match calls.iter().zip(&mut answers).find(|(call, answer)| call.id == *call_id && answer.is_none())
                    {
                        Some((_, answer)) => *answer = Some((content, *is_error)),
                        None => users.push(Content {
                            text: format!("[Output of an earlier tool call, not from the user]\n{}", content.text)
                                .into(),
                            images: content.images,
                        }),
                    }
                }
                Item::Assistant(_) => unreachable!("a reply begins the next exchange"),
            }
        }
        let results = said.iter().flat_map(|said| &said.calls).zip(answers).map(|(call, answer)| {
            let (content, is_error) = answer.unwrap_or((Content::text(NO_RESULT), true));
            Outcome { call_id: call.id.clone(), content, is_error }
        });
        self.arrange(Exchange { results: results.collect(), reply: said, users, bridge: None })
    }

    fn arrange(&self, mut exchange: Exchange<'a>) -> Exchange<'a> {
        if self.model.api == Api::Chat {
            // A tool message holds only text.
            let images: Vec<_> =
                exchange.results.iter_mut().flat_map(|result| result.content.images.drain(..)).collect();
            if !images.is_empty() {
                exchange.users.insert(0, Content { text: "[The images from the tool results above]".into(), images });
            }
        }
        if exchange.results.is_empty() && exchange.users.is_empty() {
            exchange.users.push(Content::text("Continue."));
        }
        if self.concessions.strict && self.model.api != Api::Anthropic && !exchange.users.is_empty() {
            let rest = exchange.users.split_off(1);
            rest.into_iter().for_each(|content| exchange.users[0].append(content));
            exchange.bridge = (!exchange.results.is_empty()).then_some("I have the results.");
        }
        exchange
    }

    fn said(&self, index: usize, reply: &'a Reply) -> Said<'a> {
        let text = if reply.text.trim().is_empty() { "" } else { &reply.text };
        let own = reply.is_from(self.model);
        let native: &[Value] = if own && index >= self.concessions.native_from { &reply.native } else { &[] };
        let has_only_searched =
            reply.stop == Stop::Paused && native.iter().any(|part| part["type"] == "server_tool_use");
        if text.is_empty() && reply.calls.is_empty() && !has_only_searched {
            return Said { text: "(no reply)", calls: Vec::new(), native: &[] };
        }
        let mut calls: Vec<Call> = Vec::new();
        for (position, call) in reply.calls.iter().enumerate() {
            let fresh = !self.used_ids.contains(&call.id) && calls.iter().all(|earlier| earlier.id != call.id);
            let id =
                if fresh && self.accepts_id(&call.id, own) { call.id.clone() } else { derived_id(index, position) };
            let arguments = if call.parse_arguments().is_ok() { &call.arguments } else { "{}" };
            calls.push(Call { id, name: legal_name(call), arguments });
        }
        Said { text, calls, native }
    }

    fn accepts_id(&self, id: &str, own: bool) -> bool {
        if self.concessions.strict {
            return id.len() == 9 && id.bytes().all(|byte| byte.is_ascii_alphanumeric());
        }
        // Some models, such as Kimi, read meaning into their own odd ids.
        !id.is_empty() && (own || (id.len() <= 40 && id.chars().all(is_name_char)))
    }

    fn content(&self, index: usize, text: &'a str, images: &'a [Image]) -> Content<'a> {
        let stand_in = if images.is_empty() { "(empty)" } else { "(image)" };
        let mut content = Content::text(if text.trim().is_empty() { stand_in } else { text });
        if index >= self.concessions.images_from {
            content.images.extend(images);
        } else {
            images.iter().for_each(|_| content.append(Content::text(NO_VISION)));
        }
        content
    }
}

/// Nine letters or digits that depend only on the call's place in the history.
fn derived_id(item: usize, position: usize) -> String {
    const ALPHABET: &[u8] = b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    let hash = blake3::hash(format!("{item}.{position}").as_bytes());
    hash.as_bytes()[..9].iter().map(|&byte| char::from(ALPHABET[usize::from(byte) % ALPHABET.len()])).collect()
}

/// A model can invent a name that its own provider then refuses to read back.
fn legal_name(call: &ToolCall) -> String {
    let name: String = call.name.chars().take(64).map(|c| if is_name_char(c) { c } else { '_' }).collect();
    if name.is_empty() { "unnamed".into() } else { name }
}

fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-')
}
