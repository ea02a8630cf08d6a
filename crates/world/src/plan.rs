//! The end of plan mode, which only the human brings about.

use kioku_protocol::Result;

use crate::delivery::Audience;
use crate::{Change, Channel, Participant, participant};

const ORDERS: [&str; 3] = ["implement", "approve", "approved"];

/// What may stand around an order without changing its sense.
const FILLERS: [&str; 19] = [
    "ahead", "and", "go", "good", "great", "i", "it", "lgtm", "looks", "now", "ok", "okay", "plan", "please", "that",
    "the", "this", "yes", "your",
];

pub fn end(change: &Change<'_>, mut agent: Participant) -> Result<()> {
    agent.settings.plan = false;
    participant::save_settings(change, &agent).map(drop)
}

/// For a message of the human's. One that is queued was written before the plan was, so it approves nothing.
pub(crate) fn end_if_told(change: &Change<'_>, channel: &Channel, text: &str, audience: &Audience<'_>) -> Result<()> {
    if !is_order_to_implement(text) {
        return Ok(());
    }
    let is_told = |agent: &Participant| match audience {
        Audience::Only { recipient, .. } => **recipient == agent.id,
        other => matches!(other, Audience::Channel),
    };
    let residents = participant::residents(change, &channel.id)?.into_iter();
    residents.filter(|agent| agent.settings.plan && is_told(agent)).try_for_each(|agent| end(change, agent))
}

/// Any other word may be a condition, a question or a denial, and then the agent stays read-only.
fn is_order_to_implement(text: &str) -> bool {
    let mut words = text.split(|c: char| c.is_whitespace() || ".,;!".contains(c)).filter(|word| !word.is_empty());
    let is_among = |list: &[&str], word: &str| list.iter().any(|known| known.eq_ignore_ascii_case(word));
    words.clone().all(|word| is_among(&ORDERS, word) || is_among(&FILLERS, word))
        && words.any(|word| is_among(&ORDERS, word))
}
