//! Deep planning. Plans are no part of the world, so only making a task of one needs admission.

use std::path::Path;

use kioku_agent::planning::{self, stored};
use kioku_config::Role;
use kioku_journal::task;
use kioku_ops::models::{self, Chosen};
use kioku_ops::{Call, Seat, Via, tasks};
use kioku_protocol::planning::{
    Budgets, CancelPlan, Consent, DeletePlan, ListPlans, MakeTask, NodeState, Plan, PlanState, ResumePlan, ShowPlan,
    StartPlan,
};
use kioku_protocol::task::{Item, Task, TaskState};
use kioku_protocol::text::{count, one_line};
use kioku_protocol::{ChannelId, Code, Error, PlanId, Result};
use kioku_world::{Channel, channel, message, participant};
use tokio_util::sync::CancellationToken;

use super::{Handle, Route, route};
use crate::feed::Feed;
use crate::session::Asked;

/// Every child is sent it.
const MAX_PROBLEM_BYTES: usize = 16 << 10;

pub(super) fn routes() -> Vec<Route> {
    vec![
        route::<StartPlan>(),
        route::<ResumePlan>(),
        route::<ListPlans>(),
        route::<ShowPlan>(),
        route::<CancelPlan>(),
        route::<DeletePlan>(),
        route::<MakeTask>(),
    ]
}

/// A plan that this server is working on.
#[derive(Clone)]
pub struct Running {
    cancel: CancellationToken,
    ended: CancellationToken,
}

/// Keeps a plan among the running ones.
struct Turn<'a>(&'a Asked, PlanId);

impl<'a> Turn<'a> {
    fn take(asked: &'a Asked, id: &PlanId) -> Result<Self> {
        let mut running = asked.server.plans.lock();
        if running.contains_key(id) {
            return Err(Error::new(Code::Busy, format!("plan {id} is running"))
                .hint(format!("Wait for it, or run `kioku plan cancel {id}`.")));
        }
        running.insert(id.clone(), Running { cancel: asked.abort.clone(), ended: CancellationToken::new() });
        Ok(Self(asked, id.clone()))
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.0.server.plans.lock().remove(&self.1).inspect(|running| running.ended.cancel());
        self.0.services().activity.send_replace(());
    }
}

impl Handle for StartPlan {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<Plan> {
        if self.problem.trim().is_empty() || self.problem.len() > MAX_PROBLEM_BYTES {
            return Err(Error::new(Code::Usage, "a problem must have some text, and at most 16 KiB")
                .hint("Say what to plan, as in `kioku plan \"split the parser\"`, and name files for the details."));
        }
        let channel = asked.services().store.read(|db| match &self.channel {
            Some(name) => channel::resolve(db, name).map(Some),
            None => channel::latest(db, &asked.directory, &asked.workspace),
        })?;
        let (directory, workspace) = match channel.as_ref().filter(|_| self.channel.is_some()) {
            Some(named) => (&named.directory, &named.workspace),
            None => (&asked.directory, &asked.workspace),
        };
        let channel_id = channel.as_ref().map(|channel| channel.id.clone());
        let call = reader(asked, directory, workspace, channel_id.as_ref())?;
        let set = &call.config.planning;
        let usual = Budgets {
            parallel: set.parallel,
            max_depth: set.max_depth,
            max_nodes: set.max_nodes,
            max_requests: set.max_requests,
            max_tokens: set.max_tokens,
            timeout_s: set.timeout_s,
        };
        let budgets = budgets(self.options.budgets, usual)?;
        let chosen = match self.options.model.as_deref() {
            Some(spec) => call.services.models.choose(&call.config, &asked.env, Some(spec)).await?,
            None => models::grant(&call, Some(Role::Plan)).await?,
        };
        let plan = planning::draft(&call, &self.problem, channel_id, chosen.spec.clone(), budgets);
        let _turn = Turn::take(asked, &plan.progress.id)?;
        run(asked, call, chosen, plan).await
    }
}

impl Handle for ResumePlan {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<Plan> {
        let is_unfinished = |state| !matches!(state, PlanState::Running | PlanState::Complete);
        let id = choose(asked, self.plan.as_deref(), "resume", is_unfinished)?.progress.id;
        let _turn = Turn::take(asked, &id)?;
        // Another client may have resumed it meanwhile.
        let mut plan = asked.services().store.read(|db| stored::find(db, id.as_str()))?;
        plan.progress.budgets = budgets(self.options.budgets, plan.progress.budgets)?;
        let unknown = plan.progress.in_state(NodeState::Unknown).count();
        if unknown > 0 && self.unknown.is_none() {
            let message = format!("plan {id} has {} of unknown outcome", count(unknown, "request"));
            return Err(Error::new(Code::NeedsHuman, message)
                .hint("Add `--resend` to ask again, which may be billed twice, or `--skip` to go on without."));
        }
        for node in &mut plan.progress.nodes {
            node.state = match (node.state, self.unknown) {
                (NodeState::Unknown, Some(Consent::Skip)) => NodeState::Skipped,
                (NodeState::Unknown | NodeState::Skipped, Some(Consent::Resend)) => NodeState::Waiting,
                (state, _) => state,
            };
        }
        let call = reader_of(asked, &plan)?;
        let spec = self.options.model.as_deref().unwrap_or(&plan.model);
        let chosen = call.services.models.choose(&call.config, &asked.env, Some(spec)).await?;
        plan.model = chosen.spec.clone();
        run(asked, call, chosen, plan).await
    }
}

impl Handle for ListPlans {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<Vec<Plan>> {
        Ok(load(asked, None)?.into_iter().map(|plan| Plan { claims: Vec::new(), ..plan }).collect())
    }
}

impl Handle for ShowPlan {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<Plan> {
        as_it_stands(asked, choose(asked, self.plan.as_deref(), "show", |_| true)?).await
    }
}

impl Handle for CancelPlan {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<Plan> {
        let id = choose(asked, self.plan.as_deref(), "cancel", |state| state == PlanState::Running)?.progress.id;
        let running = asked.server.plans.lock().get(&id).cloned();
        if let Some(running) = running {
            running.cancel.cancel();
            running.ended.cancelled().await;
        }
        as_it_stands(asked, choose(asked, Some(id.as_str()), "show", |_| true)?).await
    }
}

impl Handle for DeletePlan {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<Plan> {
        let plan = choose(asked, Some(&self.plan), "delete", |_| true)?;
        let _turn = Turn::take(asked, &plan.progress.id)?;
        asked.commit(|change| stored::delete(change, &plan.progress.id)).await?;
        Ok(plan)
    }
}

impl Handle for MakeTask {
    async fn handle(self, asked: &Asked) -> Result<Task> {
        let plan = choose(asked, self.plan.as_deref(), "make a task of", |state| state != PlanState::Running)?;
        let (id, plan) = (plan.progress.id.clone(), as_it_stands(asked, plan).await?);
        if plan.steps.is_empty() {
            return Err(Error::new(Code::Conflict, format!("plan {id} has no steps yet"))
                .hint(format!("`kioku plan resume {id}` goes on.")));
        }
        if plan.check.is_none() && self.check.is_none() {
            return Err(Error::new(Code::Usage, format!("plan {id} names no check for the whole"))
                .hint("Give one with `--check CMD`."));
        }
        let redactor = kioku_ops::redactor(&*asked.config()?, &asked.env);
        let goal = Item::new(one_line(&plan.problem, tasks::MAX_TEXT_CHARS), plan.check.clone().unwrap_or_default());
        let checked = plan.steps.iter().filter_map(|step| Some((&step.text, step.check.clone()?)));
        let items: Vec<_> =
            checked.map(|(text, check)| Item::new(one_line(text, tasks::MAX_TEXT_CHARS), check)).collect();
        let brief =
            format!("The user made plan {id} your task.\n\nThe problem:\n{}\n\n{}", plan.problem, plan.report());
        let making = asked.commit(|change| {
            let name = channel::free_name(change, &format!("plan {id}"))?;
            let channel = channel::create(change, Channel::new(name, &plan.directory, &plan.workspace))?;
            let agent = participant::ensure_agent(change, &channel)?;
            message::tell_residents(change, &channel, &brief)?;
            let made = task::create(change, &agent.id, &plan.workspace, &goal, &items)?;
            match &self.check {
                Some(check) => {
                    tasks::set_by_user(change, &agent.id, &channel, &plan.problem, &redactor.without_keys(check))
                }
                None => task::set_state(change, &made.id, TaskState::Waiting, Some("its agent has not begun")),
            }
        });
        let task = making.await?;
        tasks::announce(asked.services(), &task).and(Ok(task))
    }
}

/// Planning goes on when its client leaves, and stops for Ctrl-C and `kioku cancel`.
async fn run(asked: &Asked, mut call: Call, chosen: Chosen, plan: Plan) -> Result<Plan> {
    // The progress belongs to no channel.
    call.actor.source.channel_id = plan.progress.id.to_string().into();
    let mut feed = Feed::open(asked.services(), None)?;
    feed.channel = Some(call.actor.source.channel_id.clone());
    asked.follow(feed);
    let (cancelled, calls) = asked.server.cancels.lock().entry(plan.workspace.clone()).or_default().clone();
    let _awaited_by_cancel = calls.token();
    let mut running = std::pin::pin!(planning::run(&call, chosen.model, plan));
    if let Some(plan) = cancelled.run_until_cancelled(&mut running).await {
        return plan;
    }
    asked.abort.cancel();
    running.await
}

/// A call that may only read and search, in the mode and with the model of the channel's agent.
fn reader(asked: &Asked, directory: &Path, workspace: &Path, channel: Option<&ChannelId>) -> Result<Call> {
    let human = asked.human_call_in(directory, workspace, None)?;
    let mut seat = Seat::clone(&human.seat);
    let residents = channel.map(|id| human.services.store.read(|db| participant::residents(db, id))).transpose()?;
    if let Some(agent) = residents.into_iter().flatten().find(|resident| !resident.is_human()) {
        (seat.channel.id, seat.participant.settings) = (agent.channel, agent.settings);
    }
    seat.participant.settings.read_only = true;
    seat.participant.settings.operations = Some(vec!["read".into(), "search".into()]);
    let mut call = Call::new(&human.services, seat, &human.origin, &human.config, None, &asked.abort);
    (call.actor.is_human, call.via) = (false, Via::Tool);
    Ok(call)
}

fn reader_of(asked: &Asked, plan: &Plan) -> Result<Call> {
    reader(asked, &plan.directory, &plan.workspace, plan.channel_id.as_ref())
}

async fn as_it_stands(asked: &Asked, plan: Plan) -> Result<Plan> {
    planning::assess(&reader_of(asked, &plan)?, plan).await
}

fn budgets(given: Budgets<Option<u64>>, usual: Budgets) -> Result<Budgets> {
    let pick = |flag: &str, given: Option<u64>, usual: u64, least: u64, most: u32| match given.unwrap_or(usual) {
        value if (least..=most.into()).contains(&value) => Ok(value),
        value => Err(Error::new(Code::Usage, format!("{flag} must be from {least} to {most}, not {value}"))),
    };
    Ok(Budgets {
        parallel: pick("--parallel", given.parallel, usual.parallel, 1, 16)?,
        max_depth: pick("--max-depth", given.max_depth, usual.max_depth, 1, 16)?,
        max_nodes: pick("--max-nodes", given.max_nodes, usual.max_nodes, 3, 256)?,
        max_requests: pick("--max-requests", given.max_requests, usual.max_requests, 3, u32::MAX)?,
        max_tokens: pick("--max-tokens", given.max_tokens, usual.max_tokens, 1, u32::MAX)?,
        timeout_s: pick("--timeout", given.timeout_s, usual.timeout_s, 1, u32::MAX)?,
    })
}

/// The plan that is named, or else the workspace's. One that a crash left running is settled here.
fn load(asked: &Asked, id: Option<&str>) -> Result<Vec<Plan>> {
    let (running, store) = (asked.server.plans.lock(), &asked.services().store);
    let mut plans = store.read(|db| match id {
        Some(id) => Ok(vec![stored::find(db, id)?]),
        None => stored::in_workspace(db, &asked.workspace),
    })?;
    for plan in &mut plans {
        if plan.progress.state == PlanState::Running && !running.contains_key(&plan.progress.id) {
            store.write(|transaction| stored::mark_interrupted(transaction, plan))?;
        }
    }
    Ok(plans)
}

fn choose(asked: &Asked, id: Option<&str>, verb: &str, fits: fn(PlanState) -> bool) -> Result<Plan> {
    let (fitting, others): (Vec<_>, Vec<_>) = load(asked, id)?.into_iter().partition(|plan| fits(plan.progress.state));
    fitting.into_iter().next().ok_or_else(|| {
        let error = match others.first().filter(|_| id.is_some()) {
            Some(Plan { progress, .. }) => {
                Error::new(Code::Conflict, format!("cannot {verb} plan {}: it is {}", progress.id, progress.state))
            }
            None => Error::new(Code::NotFound, format!("there is no plan to {verb} here")),
        };
        error.hint("`kioku plan list` shows the plans here.")
    })
}
