//! Driving a plan's children until it is complete, stopped or out of budget. One loop owns all the state.

pub(super) mod ending;

use std::collections::HashMap;
use std::time::{Duration, Instant};

use futures_util::StreamExt;
use futures_util::future::BoxFuture;
use futures_util::stream::FuturesUnordered;
use kioku_llm::{ErrorKind, Item, Model, Reply, Request, Stop, Transcript, Usage};
use kioku_ops::Call;
use kioku_ops::models::{Consulted, Spent, model_error};
use kioku_protocol::event::EventKind;
use kioku_protocol::planning::{NodeState, Plan, PlanState, Stage};
use kioku_protocol::{Error, Result};
use kioku_store::Transaction;

use super::budget::{self, Left};
use super::{PURPOSE, briefs, evidence, reports, stored, tools};
use crate::advice::checks;

/// A child that has not reported after these has failed.
const MAX_REQUESTS_OF_A_CHILD: u64 = 10;

struct Run<'a> {
    call: &'a Call,
    model: Model,
    plan: Plan,
    /// Up to here the time is in `spent`.
    counted: Instant,
    /// Kept between a child's requests for what they have learnt of the provider.
    transcripts: HashMap<usize, Transcript>,
    out: HashMap<usize, Sent>,
    /// When the provider may be asked again after it declined, and how often running it has.
    not_before: Instant,
    declines: u32,
    /// Once there is one, nothing more goes out.
    failure: Option<Error>,
    /// The flag of the budget that held a child back.
    lacking: Option<&'static str>,
}

struct Sent {
    /// An estimate, which is charged until the provider says better.
    input: u64,
    most_output: u64,
    at: Instant,
}

type Answer = (usize, Transcript, Result<Reply, kioku_llm::Error>);

/// Returns the plan as it stands when it has stopped. `call` must be read-only.
pub async fn run(call: &Call, model: Model, mut plan: Plan) -> Result<Plan> {
    (plan.progress.state, plan.error) = (PlanState::Running, None);
    let time = (plan.progress.budgets.timeout_s * 1000).saturating_sub(plan.progress.spent.duration_ms);
    let (now, transcripts, out) = (Instant::now(), HashMap::new(), HashMap::new());
    let mut run = Run {
        call,
        model,
        plan,
        counted: now,
        transcripts,
        out,
        not_before: now,
        declines: 0,
        failure: None,
        lacking: None,
    };
    run.restart(|_, state| state == NodeState::Failed)?;
    run.save(|_| Ok(()))?;

    let deadline = tokio::time::Instant::now() + Duration::from_millis(time);
    for stage in [Stage::Solve, Stage::Critique, Stage::Synthesize] {
        // Without the root's report there is nothing to judge.
        if stage == Stage::Solve || run.plan.progress.nodes[0].state == NodeState::Done {
            run.drive(stage, deadline).await?;
        }
    }
    run.end();
    run.save(|_| Ok(()))?;
    call.services.store.sync().await?;
    evidence::assess(call, run.plan).await
}

impl<'a> Run<'a> {
    async fn drive(&mut self, stage: Stage, deadline: tokio::time::Instant) -> Result<()> {
        let (call, mut answers) = (self.call, FuturesUnordered::new());
        loop {
            for index in self.waiting(stage) {
                let has_room = (self.out.len() as u64) < self.plan.progress.budgets.parallel;
                if has_room && self.failure.is_none() && !call.actor.cancel.is_cancelled() {
                    answers.extend(self.send(index).await?);
                }
            }
            if answers.is_empty() {
                return Ok(());
            }
            let next = tokio::time::timeout_at(deadline, answers.next());
            match call.actor.cancel.run_until_cancelled(next).await {
                Some(Ok(Some(answer))) => self.receive(answer).await?,
                _ => {
                    self.lacking = Some("--timeout");
                    return self.abandon();
                }
            }
        }
    }

    /// Those that have begun come first, so that a budget leaves few half done.
    fn waiting(&self, stage: Stage) -> Vec<usize> {
        let nodes = &self.plan.progress.nodes;
        let is_due = |index: &usize| (nodes[*index].stage, nodes[*index].state) == (stage, NodeState::Waiting);
        let mut waiting: Vec<_> = (0..nodes.len()).filter(is_due).collect();
        waiting.sort_by_key(|index| nodes[*index].requests == 0);
        waiting
    }

    /// Puts a child's next request on the disk and returns it unsent, unless a budget forbids it.
    async fn send(&mut self, index: usize) -> Result<Option<BoxFuture<'a, Answer>>> {
        let (call, id, stage) = (self.call, self.plan.progress.id.clone(), self.plan.progress.nodes[index].stage);
        let mut transcript = match self.transcripts.remove(&index) {
            Some(transcript) => transcript,
            None => call.services.store.read(|db| stored::conversation(db, &id, index))?.into(),
        };
        let mut news = Vec::new();
        if transcript.items().is_empty() {
            if stage != Stage::Solve {
                self.plan.claims = evidence::recheck(call, self.plan.claims.clone()).await?;
            }
            news.push(Item::user(briefs::brief(&self.plan, index)));
        }
        self.count_time();
        let mut input = budget::estimate(transcript.items()) + news.iter().map(budget::tokens).sum::<u64>();
        let has_looked = matches!(transcript.items().last(), Some(Item::ToolResult { .. }));
        if has_looked && Left::of(&self.plan.progress, stage, 0).is_pressing(&self.plan.progress, index, input) {
            let hurry = Item::user(briefs::HURRY);
            input += budget::tokens(&hurry);
            news.push(hurry);
        }
        let held: u64 = self.out.values().map(|sent| sent.most_output).sum();
        let most_output = match Left::of(&self.plan.progress, stage, held).allow(input) {
            Ok(most) if held == 0 || most == budget::MOST_OUTPUT => {
                most.min(self.model.max_output_tokens.map_or(most, u64::from))
            }
            // While others are out, what they hold may come free.
            short => {
                self.lacking = self.lacking.or(short.err().filter(|_| held == 0));
                self.transcripts.insert(index, transcript);
                return Ok(None);
            }
        };

        self.restart(|later, state| later > stage && state != NodeState::Skipped)?;
        let (node, spent) = (&mut self.plan.progress.nodes[index], &mut self.plan.progress.spent);
        (node.state, node.requests) = (NodeState::Working, node.requests + 1);
        spent.requests += 1;
        spent.tokens += input;
        spent.estimated_tokens += input;
        self.save(|transaction| stored::append(transaction, &id, index, &news))?;
        call.services.store.sync().await?;
        news.into_iter().for_each(|item| transcript.push(item));
        self.out.insert(index, Sent { input, most_output, at: Instant::now() });

        // Retries are made here, where they are counted.
        let model = Model { max_retries: 0, max_output_tokens: Some(most_output as u32), ..self.model.clone() };
        let not_before = self.not_before;
        Ok(Some(Box::pin(async move {
            tokio::time::sleep_until(not_before.into()).await;
            let tools = if stage == Stage::Synthesize { Vec::new() } else { tools::specs() };
            let request = Request {
                system: briefs::SYSTEM,
                tools: &tools,
                transcript: &mut transcript,
                output_schema: None,
                cache_key: Some(id.as_str()),
            };
            let reply = call.services.models.client.complete(&model, request, |_| {}).await;
            (index, transcript, reply)
        })))
    }

    /// Stores a reply with all that follows from it, in one transaction.
    async fn receive(&mut self, (index, mut transcript, reply): Answer) -> Result<()> {
        let Some(sent) = self.out.remove(&index) else { return Ok(()) };
        let usage = reply.as_ref().map(|reply| reply.usage).unwrap_or_default();
        let mut news = Vec::new();
        let state = match reply {
            Ok(reply) => {
                self.declines = 0;
                let item = Item::Assistant(reply.clone());
                self.charge(index, &sent, usage, budget::tokens(&item));
                news.push(item);
                self.follow(index, &reply, transcript.items(), &mut news).await
            }
            Err(error) => self.suffer(index, &sent, error),
        };
        self.plan.progress.nodes[index].state = state;
        let (call, id, spec) = (self.call, self.plan.progress.id.clone(), self.plan.model.clone());
        let spent = Spent { purpose: PURPOSE, by: Some(&call.seat), model: &spec, usage, duration: sent.at.elapsed() };
        self.save(|transaction| {
            spent.record(transaction, &call.config)?;
            match state {
                NodeState::Done | NodeState::Failed => stored::forget(transaction, &id, index),
                _ => stored::append(transaction, &id, index, &news),
            }
        })?;
        if state == NodeState::Waiting {
            news.into_iter().for_each(|item| transcript.push(item));
            self.transcripts.insert(index, transcript);
        }
        Ok(())
    }

    /// Answers the reply's calls, or takes its report.
    async fn follow(&mut self, index: usize, reply: &Reply, before: &[Item], news: &mut Vec<Item>) -> NodeState {
        if reply.calls.is_empty() {
            let text = self.call.actor.redactor.without_secrets(&reply.text).into_owned();
            let is_whole = reply.stop == Stop::Finished;
            let report = Consulted { text, model: self.plan.model.clone(), usage: reply.usage, is_whole };
            let mend = Item::user(briefs::MEND);
            match reports::take(self.call, &mut self.plan, index, &report).await {
                Ok(()) => match self.objection(index, before, news).await {
                    Some(objection) => news.push(Item::user(objection)),
                    None => return NodeState::Done,
                },
                // The check is only advice, so the plan from before it stands.
                Err(_) if was_sent_back(before) => return NodeState::Done,
                Err(error) if before.contains(&mend) => return self.give_up(index, error.message),
                Err(_) => news.push(mend),
            }
        } else {
            news.extend(tools::answer(self.call, &reply.calls).await);
        }
        let replies = before.iter().filter(|item| matches!(item, Item::Assistant(_))).count() as u64 + 1;
        match replies < MAX_REQUESTS_OF_A_CHILD {
            true => NodeState::Waiting,
            false => self.give_up(index, format!("its child gave no report in {MAX_REQUESTS_OF_A_CHILD} replies")),
        }
    }

    /// What the decision back end has against the written plan. It is asked once, and only if the budgets leave room to
    /// write the plan again.
    async fn objection(&mut self, index: usize, before: &[Item], news: &[Item]) -> Option<String> {
        let progress = &self.plan.progress;
        let needed = budget::estimate(before) + 2 * budget::estimate(news);
        let is_due = progress.nodes[index].stage == Stage::Synthesize && !was_sent_back(before);
        if !is_due || Left::of(progress, Stage::Synthesize, 0).allow(needed).is_err() {
            return None;
        }
        checks::objection_to_deep_plan(self.call, &self.plan).await
    }

    /// Only a request that the provider is known not to have carried out goes again unasked.
    fn suffer(&mut self, index: usize, sent: &Sent, error: kioku_llm::Error) -> NodeState {
        if error.kind == ErrorKind::Unavailable && error.declined_for.is_none() {
            self.failure.get_or_insert(model_error(error));
            return NodeState::Unknown;
        }
        self.charge(index, sent, Usage { input: Some(0), output: Some(0), ..Usage::default() }, 0);
        match (error.kind, error.declined_for) {
            (ErrorKind::Overflow, _) => return self.give_up(index, error.message),
            (ErrorKind::Unavailable, Some(wait)) if self.declines < self.model.max_retries => {
                let backoff = self.model.retry_delay.saturating_mul(1 << self.declines.min(5));
                let wait = wait.max(backoff).min(Duration::from_secs(self.plan.progress.budgets.timeout_s));
                (self.not_before, self.declines) = (Instant::now() + wait, self.declines + 1);
            }
            _ => drop(self.failure.get_or_insert(model_error(error))),
        }
        NodeState::Waiting
    }

    fn give_up(&mut self, index: usize, reason: String) -> NodeState {
        self.plan.progress.nodes[index].summary = reason;
        NodeState::Failed
    }

    /// Replaces the estimate by what the provider reported.
    fn charge(&mut self, index: usize, sent: &Sent, usage: Usage, likely_output: u64) {
        let estimated = usage.input.map_or(sent.input, |_| 0) + usage.output.map_or(likely_output, |_| 0);
        let reported = [usage.input, usage.output].into_iter().flatten().map(|count| count.min(u32::MAX.into()));
        let tokens = estimated + reported.sum::<u64>();
        let spent = &mut self.plan.progress.spent;
        spent.tokens = spent.tokens - sent.input + tokens;
        spent.estimated_tokens = spent.estimated_tokens - sent.input + estimated;
        self.plan.progress.nodes[index].tokens += tokens;
    }

    /// Gives up the requests that are out.
    fn abandon(&mut self) -> Result<()> {
        let (call, model, out) = (self.call, self.plan.model.clone(), std::mem::take(&mut self.out));
        out.keys().for_each(|index| self.plan.progress.nodes[*index].state = NodeState::Unknown);
        self.save(|transaction| {
            out.values().try_for_each(|sent| {
                let (usage, duration) = (Usage::default(), sent.at.elapsed());
                Spent { purpose: PURPOSE, by: Some(&call.seat), model: &model, usage, duration }
                    .record(transaction, &call.config)
            })
        })
    }

    /// Has the chosen nodes begin afresh, as a critique must when there are new findings.
    fn restart(&mut self, is_chosen: impl Fn(Stage, NodeState) -> bool) -> Result<()> {
        let progress = &mut self.plan.progress;
        for (index, node) in progress.nodes.iter_mut().enumerate() {
            if node.requests > 0 && is_chosen(node.stage, node.state) {
                self.call.services.store.write(|transaction| stored::forget(transaction, &progress.id, index))?;
                (node.state, node.requests, node.tokens, node.summary) = (NodeState::Waiting, 0, 0, String::new());
            }
        }
        Ok(())
    }

    fn count_time(&mut self) {
        let passed = self.counted.elapsed().as_millis() as u64;
        self.counted += Duration::from_millis(passed);
        self.plan.progress.spent.duration_ms += passed;
    }

    fn save(&mut self, also: impl FnOnce(&Transaction<'_>) -> Result<()>) -> Result<()> {
        self.count_time();
        let write =
            |transaction: &Transaction<'_>| stored::save(transaction, &self.plan).and_then(|()| also(transaction));
        self.call.services.store.write(write)?;
        self.call.show(EventKind::PlanChanged { progress: Box::new(self.plan.progress.clone()) });
        Ok(())
    }
}

fn was_sent_back(conversation: &[Item]) -> bool {
    conversation.iter().any(|item| matches!(item, Item::User { text, .. } if text.starts_with(checks::SUSPICION)))
}
