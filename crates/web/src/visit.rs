//! One request's connection to the server, in the directory of the channel that its `in` names.

use std::collections::HashMap;
use std::path::PathBuf;

use kioku_client::Client;
use kioku_protocol::agent::ListAgents;
use kioku_protocol::channel::{Channel, ListChannels};
use kioku_protocol::world::Agent;
use kioku_protocol::{Code, Error, Method, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use url::form_urlencoded::Serializer;

use crate::Site;

pub struct Visit {
    client: Client,
    pub query: Fields,
    pub channels: Vec<Channel>,
    pub agents: Vec<Agent>,
    /// Without `in`, the latest one of the workspace that the page was started in.
    pub channel: Option<Channel>,
    pub workspace: PathBuf,
}

impl Visit {
    pub fn begin(site: &Site, query: Fields) -> Result<Self> {
        let mut launcher = site.options.launcher.clone();
        let mut client = launcher.connect(|_| {})?;
        let (channels, agents) = (client.call(&ListChannels { archived_too: true })?, client.call(&ListAgents {})?);
        let channel = match query.get("in") {
            Some(id) => Some(channels.iter().find(|channel| channel.id.as_str() == id).ok_or_else(|| {
                Error::new(Code::NotFound, "there is no such channel").hint("It may have been deleted.")
            })?),
            None => {
                (channels.iter().filter(|channel| !channel.archived && channel.workspace == site.options.workspace))
                    .max_by_key(|channel| channel.active_at)
            }
        };
        if let Some(channel) = channel.filter(|channel| channel.cwd != launcher.hello.directory) {
            launcher.hello.directory.clone_from(&channel.cwd);
            client = launcher.connect(|_| {})?;
        }
        let workspace = channel.map_or(&site.options.workspace, |channel| &channel.workspace).clone();
        Ok(Self { client, query, channel: channel.cloned(), channels, agents, workspace })
    }

    pub fn call<M: Method>(&mut self, method: &M) -> Result<M::Response> {
        self.client.call(method)
    }

    pub fn require_channel(&self) -> Result<Channel> {
        let missing = || Error::new(Code::NotFound, "there is no channel here yet").hint("Make one in the menu.");
        self.channel.clone().ok_or_else(missing)
    }

    /// The agents of the channel in view.
    pub fn residents(&self) -> Vec<Agent> {
        let here = self.channel.as_ref().map(|channel| &channel.id);
        self.agents.iter().filter(|agent| Some(&agent.channel_id) == here).cloned().collect()
    }

    /// A link that stays with the channel in view.
    pub fn link(&self, path: &str) -> String {
        self.link_with(path, &[])
    }

    pub fn link_with(&self, path: &str, fields: &[(&str, &str)]) -> String {
        let mut query = Serializer::new(String::new());
        query.extend_pairs(self.channel.iter().map(|channel| ("in", channel.id.as_str()))).extend_pairs(fields);
        format!("{path}?{}", query.finish())
    }

    /// A link to a page that opens with this report of what was done.
    pub fn saying(&self, path: &str, report: &str) -> String {
        self.link_with(path, &[("said", report)])
    }
}

/// A query or a form.
#[derive(Deserialize)]
#[serde(transparent)]
pub struct Fields(HashMap<String, String>);

impl Fields {
    /// None where it is missing or blank.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str).filter(|value| !value.trim().is_empty())
    }

    /// With its line ends as they were typed: a browser sends CRLF.
    pub fn text(&self, name: &str) -> Result<String> {
        let missing = || Error::new(Code::Usage, format!("the {name} is empty")).hint("Fill it in, and try again.");
        self.get(name).map(|value| value.replace("\r\n", "\n")).ok_or_else(missing)
    }

    /// A number, a boolean or an enum's name.
    pub fn value<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        let read = |value: &str| {
            (serde_json::from_str(value).or_else(|_| serde_json::from_value(value.into())))
                .map_err(|cause| Error::new(Code::Usage, format!("the {name} is wrong: {cause}")))
        };
        self.get(name).map(read).transpose()
    }

    pub fn required<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        self.value(name)?.ok_or_else(|| Error::new(Code::Usage, format!("the {name} is missing")))
    }
}
