//! Making a child: the participant, its channel and its first message.

use kioku_config::Config;
use kioku_journal::{Receipt, record_within};
use kioku_protocol::channel::Worktree;
use kioku_protocol::text::one_line;
use kioku_protocol::{Code, Error, MessageId, Result};
use kioku_store::Connection;
use kioku_world::delegation::{self, Delegation};
use kioku_world::delivery::Audience;
use kioku_world::participant::Settings;
use kioku_world::{Change, Channel, Participant, channel, message, participant};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::lisp::given;
use crate::{Call, Kind, Operation, Output, table, worktree};

/// Starts a child agent that knows only `task`. Its report wakes you: end your turn to wait. Only `channel_send` tells it more.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Delegate {
    task: String,
    agent: Option<String>,
    handle: Option<String>,
    worktree: Option<bool>,
    read_only: Option<bool>,
    // The rest are for Lisp, and cost the model's prompt nothing.
    #[schemars(skip)]
    model: Option<String>,
    #[schemars(skip)]
    instructions: Option<String>,
    #[schemars(skip)]
    tools: Option<Vec<String>>,
}

impl Operation for Delegate {
    const NAME: &str = "delegate";
    const KIND: Kind = Kind::Effect;

    async fn run(self, call: &Call) -> Result<Output> {
        if let Some(receipt) = super::repeated(call, Self::NAME, &self.task)? {
            return Output::json(receipt);
        }
        let mut spec = ChildSpec {
            handle: given(&self.handle).map(Into::into),
            task: self.task,
            model: given(&self.model).map(Into::into),
            instructions: given(&self.instructions).map(Into::into),
            read_only: self.read_only.unwrap_or(false),
            operations: self.tools,
            worktree: self.worktree.unwrap_or(false),
        };
        if let Some(name) = given(&self.agent) {
            super::kinds::apply(call, name, &mut spec).await?;
        }
        Output::json(start_child(call, spec).await?)
    }
}

/// Whatever this leaves open, the child has from its parent.
#[derive(Debug, Clone, Default)]
pub struct ChildSpec {
    /// A wish: one that is taken or not valid becomes one like it.
    pub handle: Option<String>,
    pub task: String,
    pub model: Option<String>,
    /// Added to its system prompt.
    pub instructions: Option<String>,
    pub read_only: bool,
    /// The only tools that it may use, directly or from Lisp.
    pub operations: Option<Vec<String>>,
    pub worktree: bool,
}

/// Starts a child of the caller's. The receipt has its `agent` ID, `handle`, `channel` and any `branch`.
pub async fn start_child(call: &Call, spec: ChildSpec) -> Result<Receipt> {
    check(call, &spec)?;
    call.gate().admit(&call.actor)?;
    let mut tree = None;
    if spec.worktree {
        // A checkout is too costly to make for a child that will be refused.
        let name = call.services.store.read(|db| check_limits(db, call).and_then(|()| free_name(db, &spec)))?;
        tree = Some(worktree::create(call, &name).await?);
    }
    let created = call.services.world.change(|change| create(change, call, &spec, tree.as_ref()));
    if let (Err(_), Some(tree)) = (&created, &tree) {
        worktree::discard(call, tree).await;
    }
    let receipt = created?;
    call.services.store.sync().await?;
    Ok(receipt)
}

fn check(call: &Call, spec: &ChildSpec) -> Result<()> {
    if spec.task.trim().is_empty() {
        return Err(Error::new(Code::InvalidArgument, "the task is empty")
            .hint("Say all that the child needs: it does not see your context."));
    }
    spec.model.as_ref().map(|model| call.config.resolve_model(model, &call.origin.env)).transpose()?;
    let is_tool = |name: &str| table::all().iter().any(|declared| declared.part_of == name);
    match spec.operations.iter().flatten().find(|name| !is_tool(name)) {
        Some(name) => Err(Error::new(Code::InvalidArgument, format!("there is no tool `{}`", one_line(name, 80)))
            .hint("List tools by the names that a model calls them by, such as `read` and `lisp_eval`.")),
        None => Ok(()),
    }
}

fn create(change: &Change<'_>, call: &Call, spec: &ChildSpec, tree: Option<&Worktree>) -> Result<Receipt> {
    super::refuse_if_interrupted(call)?;
    check_limits(change, call)?;
    let (parent, here) = (&call.seat.participant, channel::get(change, &call.seat.channel.id)?);
    let handle = free_name(change, spec)?;
    let mut home = Channel {
        parent: Some(here.id.clone()),
        route: here.route,
        one_shot: here.one_shot,
        ..Channel::new(&handle, &call.actor.directory, &call.actor.workspace)
    };
    if let Some(tree) = tree {
        home = home.in_worktree(tree.clone());
    }
    let home = channel::create(change, home)?;
    let child = Participant {
        parent: (!parent.is_human()).then(|| parent.id.clone()),
        settings: settings(call, spec),
        ..Participant::agent(&handle, &home)
    };
    let child = participant::create(change, child)?.id;
    let (_, cause) = super::post(change, call, &home, &spec.task, Audience::Only { recipient: &child, wakes: true })?;
    let details =
        json!({ "agent": child, "handle": handle, "channel": home.name, "branch": tree.map(|tree| &tree.branch) });
    Delegation { child, parent: parent.id.clone(), channel: here.id, cause, is_open: true }.open(change)?;
    let summary = format!("to @{handle}: {}", spec.task);
    record_within(change, &call.actor, Delegate::NAME, &summary, super::intent(&spec.task), details)
}

/// One name for both the child and its channel.
fn free_name(db: &Connection, spec: &ChildSpec) -> Result<String> {
    let first_words = || spec.task.split_whitespace().take(3).collect::<Vec<_>>().join(" ");
    participant::free_name_with_channel(db, &spec.handle.clone().unwrap_or_else(first_words))
}

fn settings(call: &Call, spec: &ChildSpec) -> Settings {
    let inherited = call.seat.participant.settings.clone();
    let mut settings = Settings {
        model: spec.model.clone().or_else(|| call.config.roles.child.clone()).or_else(|| call.model.clone()),
        instructions: spec.instructions.as_ref().map(|text| call.actor.redactor.without_keys(text).into_owned()),
        read_only: spec.read_only,
        plan: false,
        operations: spec.operations.clone(),
        ..inherited
    };
    call.authority().limit(&mut settings);
    settings
}

fn check_limits(db: &Connection, call: &Call) -> Result<()> {
    let (limits, parent) = (&call.config.agents, &call.seat.participant);
    let (mut depth, mut ancestor) = (1, parent.parent.clone());
    while let Some(id) = ancestor {
        (depth, ancestor) = (depth + 1, participant::get(db, &id)?.parent);
    }
    if depth > limits.max_depth {
        let message = format!("a child here would be at depth {depth}, and `agents.max_depth` is {}", limits.max_depth);
        return Err(Error::new(Code::LimitExceeded, message).hint("Do this task yourself."));
    }
    if delegation::owed_to(db, &parent.id)?.len() >= limits.max_children {
        let message =
            format!("too many of your children are at work: `agents.max_children` is {}", limits.max_children);
        return Err(Error::new(Code::LimitExceeded, message).hint("End your turn, and delegate when one has reported."));
    }
    check_token_budget(db, &call.config, call.origin.cause)
}

/// Fails once the children that work for `cause` have spent what the user allows them.
pub fn check_token_budget(db: &Connection, config: &Config, cause: Option<MessageId>) -> Result<()> {
    let Some(cause) = cause else { return Ok(()) };
    let flag = message::options(db, cause)?.and_then(|(_, options)| options.max_tokens);
    let limits = [(config.agents.max_tokens, "agents.max_tokens"), (flag, "--max-tokens")];
    let Some((limit, setting)) = limits.into_iter().filter_map(|(limit, setting)| Some((limit?, setting))).min() else {
        return Ok(());
    };
    let spent = delegation::spent(db, cause)?;
    if spent < limit {
        return Ok(());
    }
    Err(Error::new(Code::LimitExceeded, format!("children have spent {spent} tokens, and `{setting}` is {limit}"))
        .hint("Their work so far is kept. The count starts again with the user's next message."))
}
