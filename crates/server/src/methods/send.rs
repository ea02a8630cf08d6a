//! The human's messages.

use std::collections::HashMap;

use kioku_protocol::channel::{Due, ListWaiting, Post, Posted, WaitingMessage};
use kioku_protocol::{Method, Result};
use kioku_world::delivery::{self, Audience};
use kioku_world::message::{self, Draft};
use kioku_world::{channel, participant};

use super::{Handle, Route, route};
use crate::feed::Feed;
use crate::session::Asked;

pub(super) fn routes() -> Vec<Route> {
    vec![route::<Post>(), route::<ListWaiting>()]
}

impl Handle for Post {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<Posted> {
        let services = asked.services();
        let redactor = kioku_ops::redactor(&*asked.config()?, &asked.env);
        let text = redactor.without_keys(&self.text).into_owned();
        let pass = asked.admit(Self::NAME).await?;
        let feed = self.wait.then(|| Feed::open(services, None)).transpose()?;
        let posted = asked.commit(|change| {
            let (found, human) = (channel::resolve(change, &self.channel)?, participant::human(change)?);
            if self.with_agent {
                participant::ensure_agent(change, &found)?;
            }
            let draft = Draft { own_lines: self.own_lines, ..Draft::new(&found, &human, &text) };
            let draft = Draft { attachments: &self.attachments, client_key: self.key.as_deref(), ..draft };
            let message =
                message::post(change, draft, if self.after_turn { Audience::AfterTurn } else { Audience::Channel })?;
            kioku_ops::memory::hear(change, &found, &message, &redactor)?;
            let mut origin = services.origins.get(Some(message.id));
            let woken = delivery::wakeful(change, Some(message.id))?;
            if origin.is_none() && !woken.is_empty() {
                origin = Some(services.origins.insert(message.id, asked.env.clone(), true));
            }
            let woken = woken.iter().map(|agent| Ok(participant::get(change, agent)?.handle));
            let mut woken = woken.collect::<Result<Vec<_>>>()?;
            woken.sort();
            Ok((found, message, woken, origin))
        });
        let (found, message, woken, origin) = posted.await?;
        drop(pass);
        let Some(mut feed) = feed else { return Ok(Posted { message, woken, error: None }) };
        (feed.channel, feed.cause) = (Some(found.id), Some(message.id));
        asked.follow(feed);
        asked.server.agents.settle(message.id, &asked.abort).await?;
        services.store.sync().await?;
        let last_turns: HashMap<_, _> = origin.iter().flat_map(|origin| origin.turns.lock().clone()).collect();
        Ok(Posted { message, woken, error: last_turns.into_values().find_map(|end| end.error) })
    }
}

impl Handle for ListWaiting {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<Vec<WaitingMessage>> {
        let (store, mut waiting) = (&asked.services().store, Vec::new());
        for agent in store.read(|db| participant::residents(db, &channel::resolve(db, &self.channel)?.id))? {
            let messages = store.read(|db| delivery::waiting(db, &agent))?;
            // One that starts a turn is as good as taken.
            let serving = asked.server.agents.serving(&agent.id);
            let is_behind = |id| serving.as_ref().is_some_and(|serving| !serving.contains(&id));
            waiting.extend(messages.into_iter().filter(|one| one.due == Due::NextMessage || is_behind(one.id)));
        }
        waiting.sort_by_key(|message| message.id);
        waiting.dedup_by_key(|message| message.id);
        Ok(waiting)
    }
}
