//! One-shot turns, and the human's own tool calls.

use kioku_journal::Redactor;
use kioku_ops::{Call, Origin, table, tasks};
use kioku_protocol::task::TaskState;
use kioku_protocol::turn::{CallTool, Exec, Executed, Target, TurnEnd, TurnOptions, Usage};
use kioku_protocol::world::AgentStatus;
use kioku_protocol::{Code, Error, Method, ParticipantId, Result};
use kioku_store::Connection;
use kioku_world::delivery::Audience;
use kioku_world::message::{self, Draft};
use kioku_world::{Channel, channel, participant};
use serde_json::Value;

use super::{Handle, Route, route};
use crate::feed::Feed;
use crate::session::Asked;

pub(super) fn routes() -> Vec<Route> {
    vec![route::<Exec>(), route::<CallTool>()]
}

impl Handle for Exec {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(mut self, asked: &Asked) -> Result<Executed> {
        let services = asked.services();
        if let Some(command) = &mut self.options.check {
            *command = kioku_ops::redactor(&*asked.config()?, &asked.env).without_keys(&*command).into_owned();
        }
        let pass = asked.admit(Self::NAME).await?;
        let existing = services.store.read(|db| find(db, &self.target, asked))?;
        let redactor = check(&self, asked, existing.as_ref()).await?;
        let text = redactor.without_keys(&self.text).into_owned();
        let topic = redactor.without_secrets(&text).replace(kioku_journal::MARKER, "");
        let mut feed = Feed::open(services, None)?;
        let mut checked = None;
        let (channel, agent, cause, origin) = services.world.change(|change| {
            let channel = match find(change, &self.target, asked)? {
                Some(channel) => channel,
                None => channel::create(change, new_channel(change, &self.target, &topic, asked)?)?,
            };
            let (agent, human) = (participant::ensure_agent(change, &channel)?, participant::human(change)?);
            let draft = Draft { own_lines: self.own_lines, ..Draft::new(&channel, &human, &text) };
            let draft = Draft { attachments: &self.attachments, options: Some(&self.options), ..draft };
            let message = message::post(change, draft, Audience::Channel)?;
            kioku_ops::memory::hear(change, &channel, &message, &redactor)?;
            let cause = message.id;
            if let Some(command) = &self.options.check {
                checked = Some(tasks::set_by_user(change, &agent.id, &channel, &text, command)?.id);
            }
            Ok((channel, agent, cause, services.origins.insert(cause, asked.env.clone(), asked.attended)))
        })?;
        (feed.channel, feed.cause) = (Some(channel.id.clone()), Some(cause));
        asked.follow(feed);
        drop(pass);

        asked.server.agents.settle(cause, &asked.abort).await?;
        if matches!(self.target, Target::New)
            && let Err(error) = services.lisp.release(agent.id.as_str()).await
        {
            tracing::warn!("the worker of @{} was not freed: {error}", agent.handle);
        }
        services.store.sync().await?;
        let mut end = outcome(&origin, &agent.id);
        if let (None, Err(error)) = (&end.error, services.journal.require_resolved(&channel.workspace)) {
            end = end.with_error(error);
        }
        if let Some(id) = checked.as_ref().filter(|id| end.task.as_ref().is_none_or(|task| task.id != **id)) {
            end.task = Some(services.store.read(|db| kioku_journal::task::get(db, id))?.into());
        }
        if let Some(task) = end.task.as_ref().filter(|task| task.state != TaskState::Done && end.error.is_none()) {
            let error = task.unfinished(if checked.is_some() { Code::Unverified } else { Code::NeedsHuman });
            end = end.with_error(error);
        }
        Ok(Executed { end, channel: channel.name, agent: agent.handle })
    }
}

fn find(db: &Connection, target: &Target, asked: &Asked) -> Result<Option<Channel>> {
    match target {
        Target::New => Ok(None),
        Target::Latest => channel::latest(db, &asked.directory, &asked.workspace)?.map(Some).ok_or_else(|| {
            Error::new(Code::NotFound, format!("there is no channel to continue in {}", asked.workspace.display()))
                .hint("Leave out `--continue` to start one.")
        }),
        Target::Named(name) => channel::find_for_posting(db, name),
    }
}

fn new_channel(db: &Connection, target: &Target, prompt: &str, asked: &Asked) -> Result<Channel> {
    let name = match target {
        Target::Named(name) => channel::bare(name).into(),
        // A name outlives the words that it was made from, should they be forgotten.
        _ if !kioku_memory::request::wishes(prompt).is_empty() => channel::free_name(db, "remember")?,
        _ => channel::free_name(db, &prompt.split_whitespace().take(4).collect::<Vec<_>>().join(" "))?,
    };
    Ok(Channel { one_shot: matches!(target, Target::New), ..Channel::new(name, &asked.directory, &asked.workspace) })
}

/// Finds what is wrong before anything is stored, and returns what takes the keys out of the text.
async fn check(exec: &Exec, asked: &Asked, channel: Option<&Channel>) -> Result<Redactor> {
    let (services, agents) = (asked.services(), &asked.server.agents);
    let config = services.config(channel.map_or(&asked.workspace, |channel| &channel.workspace))?;
    exec.options.output_schema.as_ref().map(kioku_agent::check_schema).transpose()?;
    let residents = channel.map(|channel| services.store.read(|db| participant::residents(db, &channel.id)));
    let residents = residents.transpose()?.unwrap_or_default();
    if let Some(busy) = residents.iter().find(|resident| agents.status(&resident.id) != AgentStatus::Idle)
        && exec.options != TurnOptions::default()
    {
        return Err(Error::new(
            Code::Busy,
            format!("@{} is in the middle of a turn, whose settings cannot change", busy.handle),
        )
        .hint("Wait for it to end, or leave out `--model`, `--mode` and the like to join that turn."));
    }
    let own_model =
        residents.iter().find(|resident| resident.is_agent()).and_then(|agent| agent.settings.model.as_deref());
    asked.services().models.choose(&config, &asked.env, exec.options.model.as_deref().or(own_model)).await?;
    Ok(kioku_ops::redactor(&config, &asked.env))
}

/// The last word of the channel's agent, with the cost of all the turns that the message caused.
fn outcome(origin: &Origin, agent: &ParticipantId) -> TurnEnd {
    let turns = origin.turns.lock();
    let Some((_, last)) = turns.iter().rfind(|(by, _)| by == agent).or(turns.last()) else {
        return TurnEnd::stopped_by(Error::new(Code::Cancelled, "stopped before the turn began"));
    };
    let mut usage = Usage::default();
    turns.iter().for_each(|(_, end)| usage += end.usage);
    let task = turns.iter().rev().filter(|(by, _)| by == agent).find_map(|(_, end)| end.task.clone());
    TurnEnd { usage, task, steps: turns.iter().map(|(_, end)| end.steps).sum(), ..last.clone() }
}

impl Handle for CallTool {
    async fn handle(self, asked: &Asked) -> Result<Value> {
        let mut call = asked.human_call()?;
        call.actor.repeat_key = self.call_id.map(|id| format!("{}:{id}", call.worker_key()));
        run_while_connected(&self.name, self.arguments, &call, asked).await
    }
}

/// Runs an operation, and cancels it if the client goes or `kioku cancel` is run.
pub(super) async fn run_while_connected(name: &str, arguments: Value, call: &Call, asked: &Asked) -> Result<Value> {
    Ok(while_connected(table::run(name, arguments, call), call, asked).await?.into_value())
}

/// Awaits the work of `call`, and cancels that if the client leaves or someone runs `kioku cancel`.
pub(super) async fn while_connected<T>(work: impl Future<Output = T>, call: &Call, asked: &Asked) -> T {
    let mut running = std::pin::pin!(work);
    let (cancelled, calls) = asked.server.cancels.lock().entry(call.actor.workspace.clone()).or_default().clone();
    let _awaited_by_cancel = calls.token();
    tokio::select! {
        output = &mut running => output,
        _ = cancelled.run_until_cancelled(asked.closed.cancelled()) => {
            asked.abort.cancel();
            running.await
        }
    }
}
