//! Telling the model where it is and what the project's instructions say, once and again only when that changes.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use kioku_config::instructions::{self, Instruction};
use kioku_ops::Call;
use kioku_protocol::turn::Mode;
use kioku_workspace::Digest;
use serde::{Deserialize, Serialize};

use crate::envelope;

/// What the context already says.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Told {
    surroundings: String,
    instructions: BTreeMap<String, Digest>,
}

/// The folders whose instruction files this turn has looked at.
#[derive(Default)]
pub struct Briefing {
    looked_in: HashSet<PathBuf>,
}

impl Briefing {
    /// The notices to append, if there is news, and what the model will then know.
    pub fn news(&mut self, call: &Call, told: &Told, visited: Vec<PathBuf>) -> Option<(String, Told)> {
        let mut now = Told { surroundings: surroundings(call), instructions: told.instructions.clone() };
        let mut notices = Vec::new();
        if now.surroundings != told.surroundings {
            notices.push(envelope::notice(&now.surroundings));
        }
        for Instruction { path, text, notice } in self.unread(call, visited) {
            let (path, digest) = (path.display().to_string(), Digest::of(text.as_bytes()));
            if now.instructions.insert(path.clone(), digest) == Some(digest) {
                continue;
            }
            notice.inspect(|notice| call.notify(notice));
            if !text.trim().is_empty() {
                notices.push(envelope::notice(&format!(
                    "Follow the user's instructions in {path}:\n\n{}",
                    text.trim_end()
                )));
            }
        }
        (!notices.is_empty()).then(|| (notices.join("\n"), now))
    }

    fn unread(&mut self, call: &Call, visited: Vec<PathBuf>) -> Vec<Instruction> {
        let (actor, home) = (&call.actor, &call.services.home);
        let mut found = if self.looked_in.is_empty() { instructions::user(home) } else { Vec::new() };
        let may_read = |path: &std::path::Path| actor.policy.may_read(path).is_ok();
        for folder in std::iter::once(actor.directory.clone()).chain(visited) {
            if folder.starts_with(&actor.workspace) && self.looked_in.insert(folder.clone()) {
                found.extend(instructions::along(&actor.workspace, &folder, home.user_home.as_deref(), &may_read));
            }
        }
        found
    }
}

fn surroundings(call: &Call) -> String {
    let actor = &call.actor;
    let authority = match call.mode {
        _ if actor.policy.is_read_only() => "You are read-only: you cannot change the workspace.",
        Mode::Development => "Commands may write to the workspace, temp and tool caches, and use the network.",
        Mode::Protected => "Protected mode: commands have no network and may need approval.",
        Mode::Unconfined => "Commands run with no sandbox.",
    };
    let today = jiff::Timestamp::now().strftime("%Y-%m-%d");
    format!(
        "You are @{} in channel #{}, directory {}, on {}. Today is {today} (UTC). {authority}",
        actor.handle(),
        actor.source.channel,
        actor.directory.display(),
        std::env::consts::OS,
    )
}
