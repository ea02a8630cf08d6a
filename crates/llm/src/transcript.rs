//! An agent's context, with its encoding kept from one request to the next.

use std::collections::HashSet;

use crate::concessions::Concessions;
use crate::exchange::Normalizer;
use crate::request::Head;
use crate::{Api, Item, Model, wire};

/// Items that only grow at their end. To change earlier ones, as compaction does, make a new transcript.
#[derive(Debug, Default)]
pub struct Transcript {
    items: Vec<Item>,
    target: Option<Target>,
    concessions: Concessions,
    settled: Settled,
    pub(crate) head: Option<Box<Head>>,
}

/// All that the encoding depends on.
#[derive(Debug, PartialEq)]
struct Target {
    provider: String,
    name: String,
    api: Api,
    base_url: String,
    vision: bool,
}

/// The exchanges that a later reply has closed, whose bytes can no longer change.
#[derive(Debug, Default)]
struct Settled {
    /// Messages, each followed by a comma.
    bytes: Vec<u8>,
    used_ids: HashSet<String>,
    /// The reply that begins the open exchange.
    open_reply: Option<usize>,
}

impl From<Vec<Item>> for Transcript {
    fn from(items: Vec<Item>) -> Self {
        Self { items, ..Self::default() }
    }
}

impl Transcript {
    pub fn push(&mut self, item: Item) {
        self.items.push(item);
    }

    pub fn items(&self) -> &[Item] {
        &self.items
    }

    /// Prepares for requests to `model`, forgetting what was encoded for and learned from another.
    pub(crate) fn aim_at(&mut self, model: &Model) {
        let target = Some(Target {
            provider: model.provider.clone(),
            name: model.name.clone(),
            api: model.api,
            base_url: model.base_url.clone(),
            vision: model.vision,
        });
        if self.target != target {
            self.target = target;
            self.set_concessions(Concessions::known_for(model));
        }
    }

    pub(crate) fn concessions(&self) -> &Concessions {
        &self.concessions
    }

    pub(crate) fn set_concessions(&mut self, concessions: Concessions) {
        self.concessions = concessions;
        self.settled = Settled::default();
    }

    /// The messages of the settled exchanges and of the open one, each message followed by a comma.
    pub(crate) fn encode(&mut self, model: &Model) -> (&[u8], Vec<u8>) {
        let Self { items, concessions, settled, .. } = self;
        loop {
            let start = settled.open_reply.map_or(0, |reply| reply + 1);
            let next_reply = (start..items.len()).find(|&index| matches!(items[index], Item::Assistant(_)));
            let normalizer = Normalizer { items, model, concessions, used_ids: &settled.used_ids };
            let exchange = normalizer.exchange(settled.open_reply, start..next_reply.unwrap_or(items.len()));
            let mut bytes = Vec::new();
            wire::write_messages(&mut bytes, &wire::messages(&exchange, model));
            if next_reply.is_none() {
                return (&settled.bytes, bytes);
            }
            let ids: Vec<_> = exchange.results.into_iter().map(|result| result.call_id).collect();
            settled.used_ids.extend(ids);
            settled.bytes.append(&mut bytes);
            settled.open_reply = next_reply;
        }
    }
}
