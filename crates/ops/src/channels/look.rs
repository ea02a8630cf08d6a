//! Listing, reading, searching and subscribing.

use kioku_journal::{blocking, fields};
use kioku_protocol::text::head;
use kioku_protocol::world::Message;
use kioku_protocol::{Code, Error, Result};
use kioku_world::search::Scan;
use kioku_world::{channel, participant};
use regex::{Regex, RegexBuilder};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::lisp::given;
use crate::output::{FIELD_BUDGET, Page};
use crate::{Call, Kind, Operation, Output, Via};

const USUAL_LIMIT: usize = 20;
/// Of 1,000 messages or 1 MiB each.
const MAX_STRETCHES: usize = 100;
const MAX_QUERY_BYTES: usize = 500;
/// For Lisp and clients, which get messages whole.
const WHOLE_BUDGET: usize = 16 << 20;
/// What a model sees of a hit, and how much of that comes before the match.
const EXCERPT_BYTES: usize = 600;
const LEAD_BYTES: usize = 200;

/// Looks through channels, or subscribes you to one.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Channels {
    action: Action,
    channel: Option<String>,
    query: Option<String>,
    before: Option<i64>,
    offset: Option<usize>,
    #[schemars(skip)]
    limit: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    List,
    Read,
    Search,
    Subscribe,
    Unsubscribe,
}

impl Operation for Channels {
    const NAME: &str = "channels";
    // A subscription changes only what its own caller hears.
    const KIND: Kind = Kind::Read;

    async fn run(self, call: &Call) -> Result<Output> {
        Ok(Output::Json(match self.action {
            Action::List => self.list(call)?,
            Action::Subscribe | Action::Unsubscribe => self.subscribe(call)?,
            Action::Read | Action::Search => {
                let call = call.clone();
                blocking(move || self.messages(&call)).await??
            }
        }))
    }
}

impl Channels {
    /// The caller's workspace first, and the most recently active first.
    fn list(&self, call: &Call) -> Result<Value> {
        let mut all = call.services.store.read(|db| channel::list(db, false))?;
        all.sort_by_key(|it| (it.workspace != call.actor.workspace, -it.active_at));
        let (offset, mut room) = (self.offset.unwrap_or(0), Room::new(call, self.limit.unwrap_or(usize::MAX)));
        let entries = all.iter().skip(offset).map(|it| {
            json!({
                "id": it.id, "name": it.name, "cwd": it.cwd.to_string_lossy(), "parent": it.parent,
                "residents": it.residents, "subscribers": it.subscribers,
            })
        });
        entries.take_while(|entry| room.add(entry.clone())).for_each(drop);
        let next = Some(offset + room.entries.len()).filter(|next| *next < all.len());
        Ok(fields(json!({ "channels": room.entries, "more": next.map(|next| json!({ "offset": next })) })).into())
    }

    fn subscribe(&self, call: &Call) -> Result<Value> {
        let subscribed = self.action == Action::Subscribe;
        call.services.world.change(|change| {
            let place = super::resolve(change, call, given(&self.channel))?;
            participant::subscribe(change, &call.actor.participant, &place, subscribed)?;
            Ok(json!({ "channel": place.name, "subscribed": subscribed }))
        })
    }

    /// The newest that fit, oldest first. `more` has the arguments that go on from there.
    fn messages(&self, call: &Call) -> Result<Value> {
        let (store, reference) = (&call.services.store, given(&self.channel));
        let words = if self.action == Action::Search { words(given(&self.query))? } else { Vec::new() };
        let is_everywhere = self.action == Action::Search && reference.is_none();
        let place = (!is_everywhere).then(|| store.read(|db| super::resolve(db, call, reference))).transpose()?;
        let mut scan = Scan::new(place.map(|place| place.id), self.before.filter(|before| *before > 0));
        let mut room = Room::new(call, self.limit.unwrap_or(USUAL_LIMIT));
        for _ in 0..MAX_STRETCHES {
            let matches = |text: &str| words.iter().all(|word| word.is_match(text));
            let take = |message| {
                let offset = self.offset.filter(|_| room.entries.is_empty());
                room.add(entry(call, message, words.first(), offset.unwrap_or(0)))
            };
            if !store.read(|db| scan.stretch(db, matches, take))? || call.actor.cancel.is_cancelled() {
                break;
            }
        }
        room.entries.reverse();
        let more = scan.before.map(|before| json!({ "before": before }));
        Ok(fields(json!({ "messages": room.entries, "more": more })).into())
    }
}

fn words(query: Option<&str>) -> Result<Vec<Regex>> {
    let Some(query) = query.filter(|query| query.len() <= MAX_QUERY_BYTES) else {
        return Err(Error::new(
            Code::InvalidArgument,
            format!("a search needs a `query` of 1 to {MAX_QUERY_BYTES} bytes"),
        )
        .hint("Give a few words that the message contains."));
    };
    let literal = |word| RegexBuilder::new(&regex::escape(word)).case_insensitive(true).build();
    query.split_whitespace().map(literal).collect::<Result<_, _>>().map_err(Error::internal)
}

/// A model gets part of a long text: that around `word`, or else that from `offset`. `rest` says how to read on.
pub(super) fn entry(call: &Call, message: Message, word: Option<&Regex>, offset: usize) -> Value {
    let Message { seq, from, sender, text, channel, at, .. } = message;
    let (shown, rest) = match word.and_then(|word| word.find(&text)) {
        _ if call.via != Via::Tool => (text.as_str(), None),
        Some(_) if text.len() <= EXCERPT_BYTES => (text.as_str(), None),
        Some(hit) => {
            let start = text.floor_char_boundary(hit.start().saturating_sub(LEAD_BYTES));
            (head(&text[start..], EXCERPT_BYTES), Some(0))
        }
        None => {
            let page = Page::of(&text, offset, None, FIELD_BUDGET - 512);
            (page.text, page.next_offset)
        }
    };
    let rest = rest.map(|offset| json!({ "action": "read", "channel": channel, "before": seq + 1, "offset": offset }));
    let entry = json!({ "channel": channel, "seq": seq, "from": from, "sender": sender, "at": at, "text": shown, "rest": rest });
    fields(entry).into()
}

/// The entries of one result.
struct Room {
    entries: Vec<Value>,
    limit: usize,
    bytes_left: usize,
}

impl Room {
    fn new(call: &Call, limit: usize) -> Self {
        Self { entries: Vec::new(), limit, bytes_left: if call.via == Via::Tool { FIELD_BUDGET } else { WHOLE_BUDGET } }
    }

    /// Whether it had a place. The first always has.
    fn add(&mut self, entry: Value) -> bool {
        let bytes = entry.to_string().len() + 1;
        let fits = self.entries.is_empty() || (self.entries.len() < self.limit && bytes <= self.bytes_left);
        if fits {
            self.bytes_left = self.bytes_left.saturating_sub(bytes);
            self.entries.push(entry);
        }
        fits
    }
}
