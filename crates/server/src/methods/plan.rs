//! Approving an agent's plan.

use kioku_ops::Seat;
use kioku_protocol::agent::ApprovePlan;
use kioku_protocol::world::Agent;
use kioku_protocol::{Code, Error, Result};
use kioku_world::delivery::Audience;
use kioku_world::message::{self, Draft};
use kioku_world::{participant, plan};

use super::{Handle, Route, route};
use crate::session::Asked;

pub(super) fn routes() -> Vec<Route> {
    vec![route::<ApprovePlan>()]
}

impl Handle for ApprovePlan {
    async fn handle(self, asked: &Asked) -> Result<Agent> {
        let text = match self.edited.as_deref().map(str::trim) {
            None => "I approve the plan. Implement it.".to_owned(),
            Some("") => {
                return Err(Error::new(Code::InvalidArgument, "the edited plan is empty")
                    .hint("Nothing was approved. Write the plan, or approve the agent's own."));
            }
            Some(plan) => format!("I edited the plan. Implement this version:\n\n{}", plan.replace("\r\n", "\n")),
        };
        let text = kioku_ops::redactor(&*asked.config()?, &asked.env).without_keys(text).into_owned();
        let approving = asked.commit(|change| {
            let Seat { participant: agent, channel } =
                Seat::of(change, &participant::resolve(change, &self.agent)?.id)?;
            if !agent.settings.plan {
                return Err(Error::new(Code::Conflict, format!("@{} is not in plan mode", agent.handle))
                    .hint(format!("`kioku agent set {} --stance plan` starts it.", agent.handle)));
            }
            let (id, human) = (agent.id.clone(), participant::human(change)?);
            plan::end(change, agent)?;
            let audience = Audience::Only { recipient: &id, wakes: true };
            let cause = message::post(change, Draft::new(&channel, &human, &text), audience)?.id;
            Ok((id, asked.services().origins.insert(cause, asked.env.clone(), true)))
        });
        let (id, _origin) = approving.await?;
        super::agent::describe(asked, &id)
    }
}
