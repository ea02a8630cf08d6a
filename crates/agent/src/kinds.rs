//! Telling the model which agent definitions there are, once and again only when that changes.

use kioku_ops::Call;
use kioku_protocol::text::one_line;
use kioku_workspace::Digest;

const MAX_DESCRIBED: usize = 20;
const MAX_NAMED: usize = 100;
const DESCRIPTION_CHARS: usize = 200;
const MAX_WARNINGS: usize = 3;

/// The list, unless the context has it already. The user hears of unusable files at the same moments.
pub fn news(call: &Call, told: &mut Option<Digest>) -> Option<String> {
    if !call.may_use("delegate") || call.config.agents.max_depth == 0 {
        return None;
    }
    let found = kioku_ops::agent_definitions(call);
    let mut lines = String::new();
    for (position, definition) in found.usable.iter().take(MAX_NAMED).enumerate() {
        lines.extend(["\n- ", &definition.name]);
        if position < MAX_DESCRIBED {
            lines.extend([": ", &one_line(&definition.description, DESCRIPTION_CHARS)]);
        }
    }
    let warnings: Vec<_> = found.warnings.iter().take(MAX_WARNINGS).map(ToString::to_string).collect();
    let all = lines.clone() + &warnings.concat();
    let digest = (!all.is_empty()).then(|| Digest::of(all.as_bytes()));
    if std::mem::replace(told, digest) == digest {
        return None;
    }
    warnings.into_iter().for_each(|warning| call.notify(warning));
    Some(match lines.is_empty() {
        true => "There are no kinds of child for `delegate` here.".into(),
        false => format!("Kinds of child, for the `agent` of `delegate`:{lines}"),
    })
}
