//! One client's stream of events. A client that falls behind holds nobody up: it catches up from the timeline.

use std::collections::VecDeque;
use std::sync::Arc;

use kioku_ops::Services;
use kioku_protocol::event::{Event, EventKind, Source};
use kioku_protocol::{ChannelId, MessageId, Result};
use kioku_world::timeline;
use tokio::sync::broadcast::Receiver;
use tokio::sync::broadcast::error::{RecvError, TryRecvError};

const CATCH_UP_PAGE: u32 = 256;

pub struct Feed {
    services: Arc<Services>,
    live: Receiver<Arc<Event>>,
    /// The last stored event that was passed on or over.
    position: i64,
    behind: bool,
    ready: VecDeque<Arc<Event>>,
    /// With a channel, only its events and those that follow from `cause` pass.
    pub channel: Option<ChannelId>,
    pub cause: Option<MessageId>,
}

impl Feed {
    /// Starts after the stored event `after`, or else now.
    pub fn open(services: &Arc<Services>, after: Option<i64>) -> Result<Self> {
        let end = services.store.read(timeline::end)?;
        let live = services.world.watch();
        let position = after.unwrap_or(end).min(end);
        let behind = after.is_some() || services.store.read(timeline::end)? != end;
        Ok(Self {
            services: services.clone(),
            live,
            position,
            behind,
            ready: VecDeque::new(),
            channel: None,
            cause: None,
        })
    }

    /// Safe to drop while it waits.
    pub async fn next(&mut self) -> Result<Arc<Event>> {
        loop {
            if let Some(event) = self.next_stored()? {
                return Ok(event);
            }
            match self.live.recv().await {
                Ok(event) => self.offer(event),
                Err(RecvError::Lagged(_)) => self.behind = true,
                Err(RecvError::Closed) => std::future::pending().await,
            }
        }
    }

    /// All that has happened up to now.
    pub fn drain(&mut self) -> Result<Vec<Arc<Event>>> {
        let (mut events, mut waiting) = (Vec::new(), self.live.len());
        loop {
            while let Some(event) = self.next_stored()? {
                events.push(event);
            }
            match self.live.try_recv() {
                Ok(event) => self.offer(event),
                Err(TryRecvError::Lagged(_)) => self.behind = true,
                Err(_) => return Ok(events),
            }
            if waiting == 0 {
                return Ok(events);
            }
            waiting -= 1;
        }
    }

    fn next_stored(&mut self) -> Result<Option<Arc<Event>>> {
        while self.behind && self.ready.is_empty() {
            let page = self.services.store.read(|db| timeline::after(db, self.position, CATCH_UP_PAGE))?;
            self.behind = page.len() == CATCH_UP_PAGE as usize;
            page.into_iter().for_each(|event| self.offer(Arc::new(event)));
            if !self.behind {
                self.repeat_questions();
            }
        }
        Ok(self.ready.pop_front())
    }

    /// Questions are not stored, and one that is missed would wait for ever.
    fn repeat_questions(&mut self) {
        for question in self.services.journal.questions.waiting() {
            let (channel_id, channel, agent) =
                (question.channel_id.clone(), question.channel.clone(), question.agent.clone());
            let source = Source { channel_id, channel, agent, cause: None };
            self.offer(Arc::new(Event::new(source, EventKind::Question { question })));
        }
    }

    fn offer(&mut self, event: Arc<Event>) {
        match event.event {
            Some(number) if number <= self.position => return,
            Some(number) => self.position = number,
            None => {}
        }
        let in_channel = self.channel.as_ref().is_none_or(|channel| *channel == event.source.channel_id);
        let concerns_all = matches!(event.kind, EventKind::Restored { .. });
        if in_channel || concerns_all || (self.cause.is_some() && self.cause == event.source.cause) {
            self.ready.push_back(event);
        }
    }
}
