//! The channels and agents, as the server last listed them.

use kioku_protocol::ChannelId;
use kioku_protocol::agent::ListAgents;
use kioku_protocol::channel::{Channel, ListChannels};
use kioku_protocol::world::Agent;

use crate::app::App;

#[derive(Default)]
pub struct World {
    pub channels: Vec<Channel>,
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
        self.channels.iter().find(|channel| channel.id == *id)
    }

    pub fn residents<'a>(&'a self, channel: &'a ChannelId) -> impl Iterator<Item = &'a Agent> {
        self.agents.iter().filter(move |agent| agent.channel_id == *channel)
    }
}

impl App {
    /// Lists the world again. Any number of calls meanwhile cost one more listing.
    pub fn refresh_world(&mut self) {
        if std::mem::replace(&mut self.world.listing, Listing::Outdated) != Listing::Done {
            return;
        }
        self.world.listing = Listing::Asked;
        self.try_ask(&ListChannels::default(), |app, channels| {
            app.try_ask(&ListAgents {}, |app, agents| {
                if let (Ok(channels), Ok(agents)) = (channels, agents) {
                    (app.world.channels, app.world.agents) = (channels, agents);
                }
                if std::mem::take(&mut app.world.listing) == Listing::Outdated {
                    app.refresh_world();
                }
            });
        });
    }
}
