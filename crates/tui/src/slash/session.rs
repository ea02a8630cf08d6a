//! The commands about the conversation in view.

use std::cmp::Reverse;
use std::path::Path;

use kioku_protocol::Result;
use kioku_protocol::agent::{Configure, ListAgents};
use kioku_protocol::channel::{Channel, ListChannels, NewChannel};
use kioku_protocol::world::Agent;

use super::caller::Caller;
use super::own::Own;
use crate::app::App;
use crate::picker::{Choice, Picker};
use crate::submit::Draft;

const INIT: &str = include_str!("init.md");

#[rustfmt::skip]
pub const COMMANDS: &[Own] = &[
    ("help", "List the commands and keys, or explain one command", App::help),
    ("new", "Start afresh in a new channel here, with a name if you give one", App::start_afresh),
    ("resume", "Go back to a channel of this workspace, or to the one that you name", App::resume),
    ("agents", "List the agents, and go to one's channel", |app, _| app.choose_agent()),
    ("model", "Choose this agent's model", App::choose_model),
    ("effort", "Choose how hard this agent's model thinks", App::choose_effort),
    ("init", "Have the agent write AGENTS.md for this project", init),
    ("unconfined", "Run a command outside the sandbox", |app, rest| app.run_shell(rest, true)),
    ("restart", "Go on from a paused Lisp evaluation", App::restart),
];

impl App {
    fn start_afresh(&mut self, name: &str) {
        let (typed, name) = (format!("/new {name}"), Some(name.to_owned()).filter(|name| !name.is_empty()));
        let former = self.agent().cloned();
        self.in_background(
            |caller| new_channel(caller, name, former),
            |app, made| match made {
                // The next command may come before the world is listed again.
                Ok(made) => app.ask(&ListAgents {}, |app, agents| {
                    app.world.agents = agents;
                    app.open(made.id.clone());
                    if app.world.channel(&made.id).is_none() {
                        app.world.channels.push(made);
                    }
                }),
                Err(error) => app.refuse(typed.into(), &error),
            },
        );
    }

    fn resume(&mut self, name: &str) {
        let name = name.trim_start_matches('#').to_owned();
        self.ask(&ListChannels { archived_too: true }, move |app, mut channels| {
            if let Some(named) = channels.iter().find(|channel| channel.name.eq_ignore_ascii_case(&name)) {
                return app.open(named.id.clone());
            }
            if !name.is_empty() {
                app.note(&format!("There is no channel #{name}."));
            }
            let here = app.channel_in_view().map(project);
            channels.retain(|it| here.is_none_or(|here| project(it) == here) && Some(&it.id) != app.channel.as_ref());
            channels.sort_by_key(|channel| (channel.archived, Reverse(channel.active_at)));
            if channels.is_empty() {
                return app.note("This workspace has no other channel. Ctrl-T lists those of all workspaces.");
            }
            let choices = channels.into_iter().map(|channel| {
                let residents: String = channel.residents.iter().map(|handle| format!("  @{handle}")).collect();
                let detail = format!(
                    "{}{residents}{}",
                    local_time(channel.active_at),
                    if channel.archived { "  archived" } else { "" }
                );
                Choice::new(&format!("#{}", channel.name), &detail, move |app| app.open(channel.id))
            });
            app.show(Picker::new("Resume", choices.collect()));
        });
    }

    fn choose_agent(&mut self) {
        let mut agents = self.world.agents.clone();
        if agents.is_empty() {
            return self.note("There is no agent yet. Your first message makes one.");
        }
        agents.reverse();
        agents.sort_by_key(|agent| agent.status == Default::default());
        let choices = agents.into_iter().map(|agent| {
            let parent = agent.parent.map(|parent| format!(", child of @{parent}")).unwrap_or_default();
            let detail = format!("{} in #{}{parent}", agent.status, agent.channel);
            Choice::new(&format!("@{}", agent.handle), &detail, move |app| app.open(agent.channel_id))
        });
        self.show(Picker::new("Agents", choices.collect()));
    }
}

/// Its agent is set up as `former` is, so that a fresh start gives no more freedom than the user chose.
fn new_channel(caller: Caller, name: Option<String>, former: Option<Agent>) -> Result<Channel> {
    let made = caller.clone().call(&NewChannel { name, with_agent: true, ..NewChannel::default() })?;
    if let Some((Agent { model, effort, mode, stance, .. }, agent)) = former.zip(made.residents.first().cloned()) {
        let stance = Some(stance).filter(|stance| *stance != Default::default());
        caller.call(&Configure { agent, model, effort, mode, stance, reset: Vec::new() })?;
    }
    Ok(made)
}

/// A worktree's channel belongs with those of its repository.
fn project(channel: &Channel) -> &Path {
    channel.worktree.as_ref().map_or(&channel.workspace, |worktree| &worktree.repository)
}

fn init(app: &mut App, rest: &str) {
    app.post_for_command(Draft {
        text: format!("{INIT}\n{rest}").trim().into(),
        is_from_file: true,
        ..Draft::default()
    });
}

fn local_time(at: kioku_protocol::Millis) -> String {
    let time = jiff::Timestamp::from_millisecond(at).unwrap_or_default();
    time.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%b %d %H:%M").to_string()
}
