//! Compacting a context on request.

use kioku_protocol::inspect::{Compact, Compacted};
use kioku_protocol::{Code, Error, Result};

use super::{Handle, Route, inspect, route};
use crate::session::Asked;

/// It is part of every call for the summary, whose window may be small.
const MAX_FOCUS_BYTES: usize = 2000;

pub(super) fn routes() -> Vec<Route> {
    vec![route::<Compact>()]
}

impl Handle for Compact {
    async fn handle(self, asked: &Asked) -> Result<Compacted> {
        let focus = self.focus.unwrap_or_default();
        if focus.len() > MAX_FOCUS_BYTES {
            return Err(Error::new(Code::Usage, format!("the focus is longer than {MAX_FOCUS_BYTES} bytes"))
                .hint("Say in a sentence or two what the summary should keep."));
        }
        let call = inspect::agents_call(&self.whose, asked)?;
        let _hold = asked.server.agents.hold(std::slice::from_ref(&call.seat.participant))?;
        let compacted = kioku_agent::compact(&call, &focus).await?;
        asked.services().store.sync().await.and(Ok(compacted))
    }
}
