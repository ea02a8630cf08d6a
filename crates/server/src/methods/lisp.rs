//! A person's calls to Lisp workers, and the routes of channels.

use kioku_config::Route as Offer;
use kioku_ops::{Call, Seat, Via};
use kioku_protocol::lisp::{CallLisp, ChannelRoute, LispRoute, RouteAction};
use kioku_protocol::{Code, Error, Result};
use kioku_world::{channel, participant};
use serde_json::Value;

use super::turn::run_while_connected;
use super::{Handle, Route, route};
use crate::feed::Feed;
use crate::session::Asked;

pub(super) fn routes() -> Vec<Route> {
    vec![route::<CallLisp>(), route::<LispRoute>()]
}

impl Handle for CallLisp {
    async fn handle(self, asked: &Asked) -> Result<Value> {
        let mut call = asked.human_call()?;
        if let Some(agent) = &self.agent {
            call = on_behalf_of(agent, call)?;
        }
        call.actor.call = self.call;
        let mut feed = Feed::open(asked.services(), None)?;
        feed.channel = Some(call.seat.channel.id.clone());
        asked.follow(feed);
        if matches!(self.name.as_str(), "lisp_eval" | "lisp_describe" | "lisp_complete") {
            kioku_ops::announce_lisp_build(&call).await;
        }
        run_while_connected(&self.name, self.arguments, &call, asked).await
    }
}

fn on_behalf_of(handle: &str, human: Call) -> Result<Call> {
    let services = &human.services;
    let seat = services.store.read(|db| Seat::of(db, &participant::resolve(db, handle)?.id))?;
    if seat.participant.is_human() {
        return Ok(human);
    }
    let config = services.config(&seat.channel.workspace)?;
    let mut call = Call::new(services, seat, &human.origin, &config, None, &human.actor.cancel);
    call.via = Via::Client;
    Ok(call)
}

impl Handle for LispRoute {
    async fn handle(self, asked: &Asked) -> Result<ChannelRoute> {
        let services = asked.services();
        let channel = services.store.read(|db| match &self.channel {
            Some(name) => channel::resolve(db, name).map(Some),
            None => channel::latest(db, &asked.directory, &asked.workspace),
        })?;
        let workspace = channel.as_ref().map_or(&asked.workspace, |channel| &channel.workspace);
        let configured = services.config(workspace)?.lisp.route;
        let mut chosen = channel.as_ref().and_then(|channel| channel.route.as_ref()?.parse().ok());
        if let Some(wanted) = wanted(self.action, chosen, configured) {
            let channel = channel.as_ref().ok_or_else(|| {
                Error::new(Code::NotFound, format!("there is no channel in {} yet", workspace.display()))
                    .hint("Name one with `--channel`, or set `lisp.route` in the configuration for all of them.")
            })?;
            kioku_agent::choose_route(services, channel, wanted)?;
            chosen = Some(wanted);
        }
        let route = chosen.unwrap_or(configured).to_string();
        Ok(ChannelRoute { channel: channel.map(|channel| channel.name), route, chosen: chosen.is_some() })
    }
}

fn wanted(action: RouteAction, chosen: Option<Offer>, configured: Offer) -> Option<Offer> {
    // Turning Lisp on must not hand out a shell that the user took away.
    let was_only = chosen.filter(|route| *route != Offer::Off).unwrap_or(configured) == Offer::Only;
    match action {
        RouteAction::Status => None,
        RouteAction::Enable if was_only => Some(Offer::Only),
        RouteAction::Enable | RouteAction::Both => Some(Offer::Both),
        RouteAction::Only => Some(Offer::Only),
        RouteAction::Disable | RouteAction::Off => Some(Offer::Off),
    }
}
