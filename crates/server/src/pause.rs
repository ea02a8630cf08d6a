//! Bringing all work to a step boundary.

use std::time::Duration;

use kioku_journal::query;
use kioku_ops::{Services, Work};
use kioku_protocol::text::one_line;
use kioku_protocol::{Code, Error, Result};
use kioku_world::participant;

use crate::Server;
use crate::session::Asked;

const MAX_NAMED: usize = 10;

/// While one exists no step, turn or request that changes the world is under way, and none begins.
pub struct Pause<'a>(&'a Server);

impl<'a> Pause<'a> {
    /// The caller holds `Server::checkpoints`, so there is no other.
    pub async fn begin(asked: &'a Asked, timeout_s: u32) -> Result<Self> {
        let services = asked.services();
        services.admission.close();
        let pause = Self(&asked.server);
        tokio::select! {
            biased;
            () = services.admission.until_empty() => return Ok(pause),
            _ = asked.abort.run_until_cancelled(asked.closed.cancelled()) => {
                return Err(Error::new(Code::Cancelled, "interrupted, and nothing was changed"));
            }
            () = tokio::time::sleep(Duration::from_secs(timeout_s.into())) => {}
        }
        let inside = services.admission.inside();
        if inside.is_empty() {
            return Ok(pause);
        }
        let named = inside.iter().take(MAX_NAMED).map(|work| describe(services, work));
        let mut named = named.collect::<Result<Vec<_>>>()?;
        named.extend((inside.len() > MAX_NAMED).then(|| format!("and {} more", inside.len() - MAX_NAMED)));
        let message = format!("work did not reach a step boundary within {timeout_s} s: {}", named.join("; "));
        Err(Error::new(Code::Timeout, message).hint(
            "Nothing was changed, and work goes on. Answer what waits, stop it with `kioku cancel`, or raise `--timeout`.",
        ))
    }
}

impl Drop for Pause<'_> {
    fn drop(&mut self) {
        self.0.services.admission.open();
        self.0.agents.resume_waiting();
        // Someone may wait for work that a restore has taken away.
        self.0.services.activity.send_replace(());
    }
}

fn describe(services: &Services, work: &Work) -> Result<String> {
    let (who, name, otherwise) = match work {
        Work::Step(agent) => {
            let agent = services.store.read(|db| participant::get(db, agent))?;
            let name = format!("@{}", agent.handle);
            (agent, name, "waits for its model")
        }
        Work::Request(method) => {
            (services.store.read(participant::human)?, format!("your `{method}` request"), "has not ended")
        }
    };
    if let Some(question) = services.journal.questions.waiting().into_iter().find(|it| it.agent == who.handle) {
        let text = one_line(&question.prompt.text, 80);
        return Ok(format!("{name} waits for an answer to question {} ({text})", question.id));
    }
    let condition = "state = 'RUNNING' AND participant = ? ORDER BY seq DESC";
    let running = services.store.read(|db| query::select(db, condition, [&who.id]))?;
    Ok(match running.into_iter().find(|operation| services.jobs.get(&operation.op).is_none()) {
        Some(operation) => format!("{name} runs `{}` (operation {})", one_line(&operation.summary, 80), operation.op),
        None => format!("{name} {otherwise}"),
    })
}
