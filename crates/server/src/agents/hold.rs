//! Keeping idle agents from waking while their contexts are changed.

use kioku_protocol::{Code, Error, ParticipantId, Result};
use kioku_world::Participant;

use super::Agents;

/// Dropping it starts whatever work has come meanwhile.
pub struct Hold<'a> {
    agents: &'a Agents,
    held: Vec<ParticipantId>,
}

impl Agents {
    /// Fails if any of them is not idle.
    pub fn hold(&self, wanted: &[Participant]) -> Result<Hold<'_>> {
        let mut state = self.state.lock();
        let is_busy = |agent: &&Participant| state.working.contains_key(&agent.id) || state.held.contains(&agent.id);
        if let Some(Participant { handle, .. }) = wanted.iter().find(is_busy) {
            return Err(Error::new(Code::Busy, format!("@{handle} is at work"))
                .hint(format!("Wait for it, or stop it with Esc or `kioku agent interrupt {handle}`.")));
        }
        let held: Vec<_> = wanted.iter().map(|agent| agent.id.clone()).collect();
        state.held.extend(held.iter().cloned());
        Ok(Hold { agents: self, held })
    }
}

impl Drop for Hold<'_> {
    fn drop(&mut self) {
        let Agents { state, services, .. } = self.agents;
        state.lock().held.retain(|agent| !self.held.contains(agent));
        self.held.drain(..).for_each(|agent| services.world.wake(agent));
        services.activity.send_replace(());
    }
}
