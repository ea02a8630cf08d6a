//! Excluding a channel from capture, and the background calls that wait for a person.

use kioku_agent::Learner;
use kioku_protocol::Result;
use kioku_protocol::learning::{
    BackgroundCall, CallState, Calls, DismissCall, ExcludeChannel, Excluded, ListCalls, Reason, RetryCall,
};
use kioku_protocol::text::count;
use kioku_world::channel;

use super::{Handle, Route, route};
use crate::session::Asked;

pub(super) fn routes() -> Vec<Route> {
    vec![
        route::<ExcludeChannel>(),
        route::<ListCalls>(),
        route::<RetryCall>(),
        route::<DismissCall>(),
        route::<Reason>(),
    ]
}

impl Handle for ExcludeChannel {
    async fn handle(self, asked: &Asked) -> Result<Excluded> {
        let excluding = asked.commit(|change| {
            let channel = channel::resolve(change, &self.channel)?;
            kioku_memory::learning::exclude(change, &channel.id)?;
            change.announce(&channel);
            Ok((channel.name, Learner::withdraw(change)?))
        });
        let (channel, dismissed) = excluding.await?;
        asked.server.agents.learner.hang_up(&dismissed);
        Ok(Excluded { channel, dismissed_calls: dismissed.len() })
    }
}

impl Handle for ListCalls {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<Calls> {
        let learner = &asked.server.agents.learner;
        if self.wait {
            asked.abort.run_until_cancelled(learner.until_idle()).await;
        }
        learner.calls(&asked.human_call()?)
    }
}

impl Handle for RetryCall {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<Vec<BackgroundCall>> {
        asked.server.agents.learner.retry(&asked.human_call()?, &self.id).await
    }
}

impl Handle for DismissCall {
    async fn handle(self, asked: &Asked) -> Result<BackgroundCall> {
        let dismissed = asked.server.agents.learner.dismiss(&asked.human_call()?, &self.id)?;
        asked.services().store.sync().await.and(Ok(dismissed))
    }
}

impl Handle for Reason {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<Vec<BackgroundCall>> {
        asked.server.agents.learner.reason_now(&asked.human_call()?).await
    }
}

/// For `kioku status`.
pub(super) fn notice(asked: &Asked) -> Result<Option<String>> {
    let calls = asked.server.agents.learner.calls(&asked.human_call()?)?.calls;
    let held = calls.iter().filter(|call| call.state == CallState::Held).count();
    let notice = format!("{} of unknown outcome: see `kioku memory calls`.", count(held, "held background call"));
    Ok((held > 0).then_some(notice))
}
