//! The client behind a piece of work. Held in memory only, since its environment holds keys.

use std::collections::HashMap;
use std::sync::Arc;

use kioku_protocol::turn::TurnEnd;
use kioku_protocol::{Env, MessageId, ParticipantId};
use parking_lot::Mutex;

#[derive(Default)]
pub struct Origin {
    /// The human's message that set the work off.
    pub cause: Option<MessageId>,
    pub env: Arc<Env>,
    /// Whether a question may wait for a person.
    pub attended: bool,
    /// How each turn that worked for it ended, in order.
    pub turns: Mutex<Vec<(ParticipantId, TurnEnd)>>,
}

#[derive(Default)]
pub struct Origins(Mutex<Known>);

#[derive(Default)]
struct Known {
    by_cause: HashMap<MessageId, Arc<Origin>>,
    /// For work whose own client's environment went with the last server.
    latest_env: Option<Arc<Env>>,
}

impl Origins {
    pub fn client_arrived(&self, env: Arc<Env>) {
        self.0.lock().latest_env = Some(env);
    }

    pub fn insert(&self, cause: MessageId, env: Arc<Env>, attended: bool) -> Arc<Origin> {
        let origin = Origin { cause: Some(cause), env, attended, ..Origin::default() };
        let origin = Arc::new(origin);
        self.0.lock().by_cause.insert(cause, origin.clone());
        origin
    }

    /// The origin that the cause came with, if this server saw it.
    pub fn get(&self, cause: Option<MessageId>) -> Option<Arc<Origin>> {
        self.0.lock().by_cause.get(&cause?).cloned()
    }

    /// A stand-in with the latest client's environment. None until a client has connected.
    pub fn borrowed(&self, cause: Option<MessageId>) -> Option<Arc<Origin>> {
        Some(Arc::new(Origin { cause, env: self.0.lock().latest_env.clone()?, attended: true, ..Origin::default() }))
    }

    /// Drops the origins that nothing holds, unless `needed` says that work for them is still to come.
    pub fn forget_unused(&self, needed: impl Fn(MessageId) -> bool) {
        self.0.lock().by_cause.retain(|cause, origin| Arc::strong_count(origin) > 1 || needed(*cause));
    }
}
