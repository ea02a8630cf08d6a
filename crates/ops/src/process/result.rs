//! The `result` operation: jobs, and the saved output of anything.

use std::time::Duration;

use kioku_journal::{Outcome, query};
use kioku_protocol::journal::OpState;
use kioku_protocol::{Code, Error, OpId, Result};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;

use super::jobs::Job;
use super::{exec, report};
use crate::output::{FIELD_BUDGET, Page};
use crate::{Call, Kind, Operation, Output, Via, originals};

/// A job that takes no input for this long is not reading it.
const FEED_TIMEOUT: Duration = Duration::from_secs(10);

/// Without `op`, lists your jobs. With it, collects, feeds or stops that job, or pages its saved output.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetResult {
    op: Option<String>,
    wait_s: Option<f64>,
    /// For its stdin; empty closes it.
    input: Option<String>,
    stop: Option<bool>,
    section: Option<String>,
    /// In characters.
    offset: Option<usize>,
    limit: Option<usize>,
}

impl Operation for GetResult {
    const NAME: &str = "result";
    const KIND: Kind = Kind::Effect;

    async fn run(self, call: &Call) -> Result<Output> {
        let services = &call.services;
        let Some(prefix) = self.op.as_deref().filter(|op| !op.is_empty()) else {
            let own = services.jobs.running(|job| job.owner == call.actor.participant);
            return Output::json(json!({ "jobs": own.iter().map(|job| &job.listing).collect::<Vec<_>>() }));
        };
        if let Some(text) = services.store.read(|db| originals::text(db, &call.actor.participant, prefix))? {
            return Ok(Output::Json(self.page(call, prefix, OpState::Succeeded, &text)));
        }
        let op = services.store.read(|db| query::resolve_own(db, &call.actor.participant, prefix))?;
        if let Some(image) = crate::mcp::saved_image(call, &op, self.section.as_deref())? {
            return Ok(image);
        }
        match services.jobs.get(&op) {
            Some(job) => self.control(call, &job).await?,
            None if self.input.as_ref().is_some_and(|input| !input.is_empty()) => {
                return Err(Error::new(Code::Conflict, format!("{op} is not a running job, so it takes no input")));
            }
            None => {}
        }
        self.report(call, &op).map(Output::Json)
    }
}

impl GetResult {
    async fn control(&self, call: &Call, job: &Job) -> Result<()> {
        let wait = exec::duration("wait_s", self.wait_s.unwrap_or(0.0))?;
        if self.stop == Some(true) {
            job.collect(job.stop()).await;
            return Ok(());
        }
        let mut fed = Ok(());
        let feed_and_wait = async {
            if let Some(input) = &self.input {
                fed = feed(call, job, input).await;
            }
            if fed.is_ok() {
                call.actor.cancel.run_until_cancelled(job.wait(wait)).await;
            }
        };
        job.collect(feed_and_wait).await;
        fed
    }

    fn report(&self, call: &Call, op: &OpId) -> Result<Value> {
        // Looked up first: a job leaves the list only after its outcome is stored.
        let job = call.services.jobs.get(op);
        let (receipt, sections) =
            call.services.store.read(|db| Ok((query::receipt(db, op)?, query::sections(db, op)?)))?;
        let usual = if sections.iter().any(|section| section == "output") { None } else { sections.first() };
        let section = self.section.as_ref().filter(|name| !name.is_empty()).or(usual).map_or("output", String::as_str);
        let text = match job.filter(|_| receipt.state == OpState::Running) {
            Some(job) => call.actor.redactor.without_secrets(job.output.snapshot().text()).into_owned(),
            None => match call.services.store.read(|db| query::output(db, op, section))? {
                Some(text) => text,
                None if matches!(section, "output" | "stderr") => String::new(),
                None => {
                    return Err(Error::new(Code::NotFound, format!("{op} has no section `{section}`"))
                        .hint(format!("It has: {}.", sections.join(", "))));
                }
            },
        };
        if self.offset.is_none() && self.limit.is_none() {
            return Ok(report::of_command(call, receipt, &text));
        }
        Ok(self.page(call, op.as_str(), receipt.state, &text))
    }

    fn page(&self, call: &Call, op: &str, state: OpState, text: &str) -> Value {
        let budget = if call.via == Via::Tool { FIELD_BUDGET } else { usize::MAX };
        let page = Page::of(text, self.offset.unwrap_or(0), self.limit, budget);
        kioku_journal::fields(json!({
            "op": op, "state": state, "output": page.text, "next_offset": page.next_offset, "total": page.total,
        }))
        .into()
    }
}

/// Input makes a job act, so it passes the gate like any effect.
async fn feed(call: &Call, job: &Job, input: &str) -> Result<()> {
    exec::refuse_marker(input)?;
    let summary = format!("input for {}", job.listing.command);
    // The job answers for what it makes of it.
    let intent = kioku_journal::without_own_effect(json!({ "job": job.listing.op, "bytes": input.len() }));
    let open = call.gate().begin_effect(&call.actor, "input", &summary, intent).await?;
    let mut stdin = job.stdin.lock().await;
    let problem = match stdin.as_mut() {
        _ if input.is_empty() => stdin.take().and(None),
        None => Some("its input is closed".to_owned()),
        Some(pipe) => match tokio::time::timeout(FEED_TIMEOUT, pipe.write_all(input.as_bytes())).await {
            Ok(written) => written.err().map(|cause| cause.to_string()),
            Err(_) => Some("it stopped reading, and may have got a part".into()),
        },
    };
    let error = problem.map(|problem| Error::new(Code::Io, format!("could not feed the job: {problem}")));
    let state = if error.is_some() { OpState::Failed } else { OpState::Succeeded };
    open.finish(Outcome::new(state, json!({ "error": error })))?;
    error.map_or(Ok(()), Err)
}
