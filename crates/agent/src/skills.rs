//! Telling the model which skills there are, once and again only when that changes.

use std::path::PathBuf;

use kioku_config::Route;
use kioku_ops::Call;
use kioku_workspace::Digest;

const MAX_WARNINGS: usize = 3;

/// What one turn found. Its later steps do not look again.
pub struct SkillList {
    found_for: (PathBuf, Route),
    text: String,
    warnings: Vec<String>,
    digest: Digest,
}

impl SkillList {
    /// The list, unless the context has it already. The user hears of unusable skills at the same moments.
    pub fn news<'a>(known: &'a mut Option<Self>, call: &Call, told: &mut Option<Digest>) -> Option<&'a str> {
        if !call.may_use("skill") {
            return None;
        }
        known.take_if(|list| list.found_for.0 != call.actor.workspace || list.found_for.1 != call.route);
        let list = known.get_or_insert_with(|| Self::find(call));
        if told.replace(list.digest) == Some(list.digest) {
            return None;
        }
        list.warnings.drain(..).for_each(|warning| call.notify(warning));
        Some(list.text.as_str()).filter(|text| !text.is_empty())
    }

    fn find(call: &Call) -> Self {
        let catalog = kioku_ops::skills::catalog(call);
        // A lean prompt has no room for kioku's own skills, which `skill` still finds.
        let is_listed = !call.is_lean() || catalog.skills.iter().any(|skill| skill.path.is_some());
        let text = if is_listed { catalog.listing(call.config.skills.list_bytes as usize) } else { String::new() };
        let mut skipped = catalog.warnings.iter().filter(|warning| warning.skipped);
        let mut warnings: Vec<_> = skipped.by_ref().take(MAX_WARNINGS).map(ToString::to_string).collect();
        warnings.extend(skipped.next().map(|_| "More skills were not loaded. `kioku skills list` names them.".into()));
        let digest = Digest::of([text.as_str(), &warnings.concat()].concat().as_bytes());
        Self { found_for: (call.actor.workspace.clone(), call.route), text, warnings, digest }
    }
}
