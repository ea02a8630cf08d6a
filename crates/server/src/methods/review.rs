//! Reviewing a diff.

use std::sync::Arc;

use kioku_agent::review;
use kioku_ops::Seat;
use kioku_protocol::Result;
use kioku_protocol::review::{GetReview, Review, RunReview};
use kioku_world::{Channel, channel, participant};

use super::turn::while_connected;
use super::{Handle, Route, route};
use crate::session::Asked;

pub(super) fn routes() -> Vec<Route> {
    vec![route::<RunReview>(), route::<GetReview>()]
}

impl Handle for RunReview {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<Review> {
        let mut call = asked.human_call()?;
        if let Some(name) = &self.channel {
            let (channel, residents) = asked.services().store.read(|db| {
                let channel = channel::resolve(db, name)?;
                participant::residents(db, &channel.id).map(|residents| (channel, residents))
            })?;
            call.model = residents.into_iter().find(|it| !it.is_human()).and_then(|agent| agent.settings.model);
            let channel = Channel { directory: asked.directory.clone(), workspace: asked.workspace.clone(), ..channel };
            call.seat = Arc::new(Seat { channel, participant: call.seat.participant.clone() });
        }
        if self.model.is_some() {
            Arc::make_mut(&mut call.config).roles.check = None;
            call.model.clone_from(&self.model);
        }
        while_connected(review::run(&call, &self), &call, asked).await
    }
}

impl Handle for GetReview {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<Option<Review>> {
        review::get(&asked.human_call()?, self.id.as_deref()).await
    }
}
