//! One request that another thread can abort, before or after it is sent.

use std::sync::Arc;

use kioku_client::{Client, Requests};
use kioku_protocol::event::Event;
use kioku_protocol::server::Abort;
use kioku_protocol::{Code, Error, Method, Result};
use parking_lot::Mutex;

#[derive(Clone, Default)]
pub struct Abortable(Arc<Mutex<State>>);

#[derive(Default)]
enum State {
    #[default]
    Unsent,
    Sent(Requests),
    Aborted,
}

impl Abortable {
    pub fn call<M: Method>(
        &self,
        mut client: Client,
        method: &M,
        on_event: impl FnMut(Arc<Event>),
    ) -> Result<M::Response> {
        let mut state = self.0.lock();
        if matches!(*state, State::Aborted) {
            return Err(Error::new(Code::Cancelled, "cancelled before it began"));
        }
        let sent = client.requests().send(method)?;
        *state = State::Sent(client.requests());
        drop(state);
        client.response_to::<M>(sent, on_event)
    }

    pub fn abort(&self) {
        if let State::Sent(requests) = std::mem::replace(&mut *self.0.lock(), State::Aborted) {
            // It fails only where the connection is lost, which the caller hears of.
            requests.send(&Abort {}).ok();
        }
    }

    pub fn is_aborted(&self) -> bool {
        matches!(*self.0.lock(), State::Aborted)
    }
}
