//! The channels and agents, as the server last listed them.

use kioku_protocol::agent::ListAgents;
use kioku_protocol::channel::{Channel, ListChannels};
use kioku_protocol::world::{Agent, AgentStatus};
use kioku_protocol::{ChannelId, Code};

use crate::app::App;

#[derive(Default)]
pub struct World {
    /// Without the archived ones.
    pub channels: Vec<Channel>,
    archived: Vec<Channel>,
    pub agents: Vec<Agent>,
    listing: Listing,
}

#[derive(Default, PartialEq)]
enum Listing {
    #[default]
    Done,
    Asked,
    /// Something has changed since it was asked for.
    Outdated,
}

impl World {
    pub fn channel(&self, id: &ChannelId) -> Option<&Channel> {
        self.all_channels().find(|channel| channel.id == *id)
    }

    pub fn all_channels(&self) -> impl Iterator<Item = &Channel> {
        self.channels.iter().chain(&self.archived)
    }

    /// The channel that every world starts with, as long as no agent has moved in.
    pub fn is_bare_lobby(&self, channel: &Channel) -> bool {
        channel.name == "lobby" && self.residents(&channel.id).next().is_none()
    }

    /// The agents that are working or waiting.
    pub fn busy(&self) -> impl Iterator<Item = &Agent> {
        self.agents.iter().filter(|agent| agent.status != AgentStatus::Idle)
    }

    pub fn is_outdated(&self) -> bool {
        self.listing != Listing::Done
    }

    pub fn residents<'a>(&'a self, channel: &'a ChannelId) -> impl Iterator<Item = &'a Agent> {
        self.agents.iter().filter(move |agent| agent.channel_id == *channel)
    }
}

impl App {
    /// The handle of the agent in view, where the channel has others that it could be taken for.
    pub(crate) fn agent_among_others(&self) -> Option<String> {
        let mut residents = self.world.residents(self.channel.as_ref()?);
        residents.next().filter(|_| residents.next().is_some()).map(|agent| format!("@{}", agent.handle))
    }

    /// Lists the world again. Any number of calls meanwhile cost one more listing.
    pub fn refresh_world(&mut self) {
        if std::mem::replace(&mut self.world.listing, Listing::Outdated) != Listing::Done {
            return;
        }
        self.world.listing = Listing::Asked;
        self.try_ask(&ListChannels { archived_too: true }, |app, channels| {
            app.try_ask(&ListAgents {}, |app, agents| {
                if std::mem::take(&mut app.world.listing) == Listing::Outdated {
                    app.refresh_world();
                }
                match channels.and_then(|channels| Ok((channels, agents?))) {
                    Ok((channels, agents)) => {
                        (app.world.archived, app.world.channels) = channels.into_iter().partition(|one| one.archived);
                        app.world.agents = agents;
                        app.list_sidebar();
                        app.follow_world();
                    }
                    Err(error) if error.code == Code::ServerUnavailable => {}
                    Err(error) => app.fail(&error),
                }
            });
        });
    }
}
