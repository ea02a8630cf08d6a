//! Making, listing and loading sessions, and their modes.

use std::path::{Path, PathBuf};

use agent_client_protocol::v1::schema::{
    ListSessionsRequest, ListSessionsResponse, LoadSessionRequest, LoadSessionResponse, McpServer, NewSessionRequest,
    NewSessionResponse, SessionId, SessionInfo, SessionMode, SessionModeState, SetSessionModeRequest,
    SetSessionModeResponse,
};
use kioku_client::Client;
use kioku_protocol::agent::{Configure, ListAgents};
use kioku_protocol::channel::{GetTimeline, ListChannels, NewChannel};
use kioku_protocol::task::ListTasks;
use kioku_protocol::text::one_line;
use kioku_protocol::world::{Agent, Stance};
use kioku_protocol::{Code, Error, Result};

use super::updates::Updates;
use super::{Bridge, Editor};
use crate::connect;

const TIMELINE_PAGE: u32 = 500;

const MODES: [(Stance, &str, &str); 3] = [
    (Stance::Normal, "Normal", "Works as configured"),
    (Stance::AskBeforeEdits, "Ask before edits", "Shows you each edit first"),
    (Stance::Plan, "Plan", "Only reads, and proposes a plan"),
];

impl Bridge {
    pub(super) fn create(&self, request: NewSessionRequest) -> Result<NewSessionResponse> {
        note_unused(&request.mcp_servers);
        let mut client = self.connect_in(directory(&request.cwd)?)?;
        let channel = client.call(&NewChannel { with_agent: true, ..NewChannel::default() })?;
        Ok(NewSessionResponse::new(channel.id.to_string()).modes(modes(Stance::Normal)))
    }

    pub(super) fn list(&self, request: ListSessionsRequest) -> Result<ListSessionsResponse> {
        let wanted = request.cwd.as_deref().map(directory).transpose()?;
        let mut client = connect(&self.launcher)?;
        let (mut channels, agents) = (client.call(&ListChannels::default())?, client.call(&ListAgents {})?);
        channels.retain(|channel| {
            wanted.as_ref().is_none_or(|wanted| *wanted == channel.cwd)
                && agents.iter().any(|agent| agent.channel_id == channel.id && !agent.guest && agent.parent.is_none())
        });
        channels.sort_by_key(|channel| -channel.active_at);
        let sessions = channels.into_iter().map(|channel| {
            let updated = jiff::Timestamp::from_millisecond(channel.active_at).ok().map(|at| at.to_string());
            SessionInfo::new(channel.id.to_string(), channel.cwd).title(channel.name).updated_at(updated)
        });
        Ok(ListSessionsResponse::new(sessions.collect()))
    }

    /// The channel keeps its own directory, whatever the request names.
    pub(super) fn load(&self, request: LoadSessionRequest, editor: Editor) -> Result<LoadSessionResponse> {
        note_unused(&request.mcp_servers);
        let mut client = connect(&self.launcher)?;
        let agent = agent_of(&mut client, &request.session_id)?;
        let (mut pages, mut before) = (Vec::new(), None);
        loop {
            let page = GetTimeline { channel: agent.channel_id.to_string(), before, limit: TIMELINE_PAGE };
            let events = client.call(&page)?.events;
            before = events.first().and_then(|event| event.event);
            if before.is_none() {
                break;
            }
            pages.push(events);
        }
        let tasks = client.call(&ListTasks { channel: Some(agent.channel_id.clone()), limit: Some(1) })?;
        let response = LoadSessionResponse::new().modes(modes(agent.stance));
        let mut updates = Updates::new(editor, request.session_id, agent, client);
        pages.iter().rev().flatten().for_each(|event| updates.show(event));
        tasks.iter().for_each(|task| updates.plan(task));
        Ok(response)
    }

    pub(super) fn set_mode(&self, request: SetSessionModeRequest) -> Result<SetSessionModeResponse> {
        let wanted = &*request.mode_id.0;
        let Some((stance, ..)) = MODES.into_iter().find(|(stance, ..)| stance.to_string() == wanted) else {
            let known = MODES.map(|(stance, ..)| stance.to_string()).join(", ");
            return Err(Error::new(Code::Usage, format!("there is no mode `{}`", one_line(wanted, 40)))
                .hint(format!("The modes are: {known}.")));
        };
        let mut client = connect(&self.launcher)?;
        let agent = agent_of(&mut client, &request.session_id)?.id.to_string();
        client.call(&Configure { agent, stance: Some(stance), ..Configure::default() })?;
        Ok(SetSessionModeResponse::new())
    }

    fn connect_in(&self, directory: PathBuf) -> Result<Client> {
        let mut launcher = self.launcher.clone();
        launcher.hello.directory = directory;
        connect(&launcher)
    }
}

/// The first agent of the session's channel.
pub fn agent_of(client: &mut Client, session: &SessionId) -> Result<Agent> {
    let mut agents = client.call(&ListAgents {})?.into_iter();
    agents.find(|agent| agent.channel_id.as_str() == &*session.0 && !agent.guest).ok_or_else(|| {
        Error::new(Code::NotFound, format!("there is no conversation `{}`", one_line(&session.0, 40)))
            .hint("Its channel or its agent may have been deleted. Start a new one.")
    })
}

fn modes(current: Stance) -> SessionModeState {
    let mode = |(stance, name, meaning): (Stance, &str, &str)| {
        SessionMode::new(stance.to_string(), name).description(meaning.to_owned())
    };
    SessionModeState::new(current.to_string(), MODES.map(mode).into())
}

fn directory(named: &Path) -> Result<PathBuf> {
    named.canonicalize().ok().filter(|path| named.is_absolute() && path.is_dir()).ok_or_else(|| {
        Error::new(Code::Usage, format!("cannot work in {}", named.display()))
            .hint("`cwd` must be the absolute path of a directory.")
    })
}

fn note_unused(servers: &[McpServer]) {
    if !servers.is_empty() {
        eprintln!("kioku does not start the editor's MCP servers. Add those that it needs with `kioku mcp add`.");
    }
}
