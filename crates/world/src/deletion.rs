//! Deleting channels and agents. The complete set is worked out first, and nothing goes unless all of it was named.
//!
//! Their rows stay, marked as deleted, so that messages keep their sender and place.

use std::collections::HashSet;

use kioku_protocol::channel::Worktree;
use kioku_protocol::{Code, Error, Result};
use kioku_store::{Connection, Sql};

use crate::{Change, Channel, Participant, channel, participant};

/// Everything that goes together. Nothing that stays resides in it or descends from it.
#[derive(Debug, Default)]
pub struct Deletion {
    pub channels: Vec<Channel>,
    pub agents: Vec<Participant>,
}

impl Deletion {
    /// A channel, those that depend on it, their residents and the residents' descendants. `with` must name all but the
    /// first: agents by handle, and channels as `channel:NAME` or `#NAME`.
    pub fn of_channel(db: &Connection, reference: &str, with: &[String]) -> Result<Self> {
        let whole = Self::around(db, channel::resolve(db, reference)?)?;
        let name = &whole.channels[0].name;
        let channels = whole.channels[1..].iter().map(|channel| format!("channel:{}", channel.name));
        let needed: Vec<_> = channels.chain(whole.agents.iter().map(|agent| agent.handle.clone())).collect();
        let flags: String = needed.iter().map(|one| format!(" --with {one}")).collect();
        let refusal = |code, message: String| {
            Error::new(code, message).hint(format!(
                "Nothing was deleted. This names all that would go:\n  kioku channel delete {name}{flags}"
            ))
        };
        let named = with.iter().map(|reference| spelled_out(db, reference)).collect::<Result<Vec<_>>>()?;
        if let Some(extra) = named.iter().find(|one| !needed.contains(one) && **one != format!("channel:{name}")) {
            return Err(refusal(Code::Usage, format!("{} would not go with #{name}", shown(extra))));
        }
        let missing: Vec<_> = needed.iter().filter(|one| !named.contains(one)).map(|one| shown(one)).collect();
        if !missing.is_empty() {
            return Err(refusal(Code::Conflict, format!("deleting #{name} would also delete {}", missing.join(", "))));
        }
        Ok(whole)
    }

    /// An agent, and its descendants if `recursive` names them.
    pub fn of_agent(db: &Connection, reference: &str, recursive: bool) -> Result<Self> {
        let agent = participant::resolve(db, reference)?;
        if agent.is_human() {
            return Err(Error::new(Code::Denied, format!("@{} is you, and cannot be deleted", agent.handle)));
        }
        let mut agents = participant::descendants(db, &agent.id)?;
        if !recursive && !agents.is_empty() {
            let handles: Vec<_> = agents.iter().map(|agent| shown(&agent.handle)).collect();
            let message = format!("deleting @{} would also delete {}", agent.handle, handles.join(", "));
            return Err(Error::new(Code::Conflict, message).hint(format!(
                "Nothing was deleted. This names all that would go:\n  kioku agent delete {} --recursive",
                agent.handle
            )));
        }
        agents.insert(0, agent);
        Ok(Self { agents, ..Self::default() })
    }

    pub fn worktrees(&self) -> Vec<&Worktree> {
        self.channels.iter().filter_map(|channel| channel.worktree.as_ref()).collect()
    }

    /// Call it in the transaction that worked the set out.
    pub fn apply(&self, change: &Change<'_>) -> Result<()> {
        self.agents.iter().try_for_each(|agent| retire(change, agent))?;
        for channel in &self.channels {
            change.run("DELETE FROM subscriptions WHERE channel = ?", [&channel.id])?;
            change.run("UPDATE channels SET deleted = 1 WHERE id = ?", [&channel.id])?;
            change.announce(channel);
        }
        Ok(())
    }

    fn around(db: &Connection, root: Channel) -> Result<Self> {
        let mut seen = HashSet::from([root.id.clone()]);
        let (mut channels, mut agents, mut next) = (vec![root], Vec::new(), 0);
        while let Some(channel) = channels.get(next).cloned() {
            next += 1;
            channels
                .extend(channel::dependants(db, &channel)?.into_iter().filter(|other| seen.insert(other.id.clone())));
            for resident in participant::residents(db, &channel.id)? {
                if resident.is_human() {
                    return Err(Error::new(
                        Code::Denied,
                        format!("you reside in #{}, so it cannot be deleted", channel.name),
                    )
                    .hint(format!("Move first, with `kioku agent move {} CHANNEL`.", resident.handle)));
                }
                let descendants = participant::descendants(db, &resident.id)?;
                agents.extend([resident].into_iter().chain(descendants));
            }
        }
        let mut seen = HashSet::new();
        agents.retain(|agent| seen.insert(agent.id.clone()));
        Ok(Self { channels, agents })
    }
}

fn retire(change: &Change<'_>, agent: &Participant) -> Result<()> {
    for sql in [
        "DELETE FROM subscriptions WHERE participant = ?",
        "DELETE FROM deliveries WHERE recipient = ?",
        "DELETE FROM context WHERE agent = ?",
        "UPDATE participants SET deleted = 1 WHERE id = ?",
    ] {
        change.run(sql, [&agent.id])?;
    }
    change.announce(&channel::get(change, &agent.channel)?);
    Ok(())
}

/// The one way to write what `reference` means: a bare handle, or `channel:NAME`.
fn spelled_out(db: &Connection, reference: &str) -> Result<String> {
    match channel::bare(reference) == reference {
        true => Ok(participant::resolve(db, reference)?.handle),
        false => Ok(format!("channel:{}", channel::resolve(db, reference)?.name)),
    }
}

fn shown(spelled_out: &str) -> String {
    spelled_out.strip_prefix("channel:").map_or_else(|| format!("@{spelled_out}"), |name| format!("#{name}"))
}
