//! Tasks, their checks, and the evidence that the host has collected for them.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::wire::methods;
use crate::{ChannelId, Code, Error, Millis, OpId, ParticipantId, TaskId};

methods! {
    "task.list": ListTasks => Vec<Task>;
    "task.show": ShowTask => Task;
    "task.stop": StopTask => Task;
    "task.resume": ResumeTask => Task;
}

/// Newest first. The checks of unfinished tasks are compared with the files as they are now.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ListTasks {
    /// Without one, those of the client's workspace.
    pub channel: Option<ChannelId>,
    pub limit: Option<u32>,
}

/// Here and below, `task` is an ID or a unique prefix of one. Without it, the workspace's latest that fits.
#[derive(Debug, Serialize, Deserialize)]
pub struct ShowTask {
    pub task: Option<String>,
}

/// Interrupts its agent too.
#[derive(Debug, Serialize, Deserialize)]
pub struct StopTask {
    pub task: Option<String>,
}

/// Wakes its agent too.
#[derive(Debug, Serialize, Deserialize)]
pub struct ResumeTask {
    pub task: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Task {
    pub id: TaskId,
    pub state: TaskState,
    /// Why it waits, stopped or failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Rises when the Goal, an item or a check changes.
    pub revision: u32,
    /// Rises when it is stopped, fails or is resumed.
    pub generation: u32,
    pub agent: String,
    pub agent_id: ParticipantId,
    pub channel: String,
    pub channel_id: ChannelId,
    pub workspace: PathBuf,
    pub goal: Item,
    pub items: Vec<Item>,
    /// Each check that was weakened or removed, in a sentence.
    pub weakened: Vec<String>,
    #[serde(default)]
    pub memories: Vec<Recalled>,
    pub created_at: Millis,
    pub updated_at: Millis,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TaskState {
    Working,
    /// Unfinished, and its agent's turn has ended. The next turn takes it up.
    Waiting,
    Stopped,
    Failed,
    Done,
}

/// The Goal, or one step towards it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Item {
    pub text: String,
    pub check: Check,
    pub status: CheckStatus,
    /// What the host saw, or what has changed since.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub detail: String,
    /// The check's last run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Evidence>,
}

/// The command must exit with 0, and every assertion that is given must hold.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Check {
    pub command: String,
    pub directory: PathBuf,
    /// Some test passed, none failed, and these are among those that passed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tests: Option<Vec<String>>,
    /// A regular expression for the output, or for `file` if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub matches: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<PathBuf>,
    /// What it depends on, relative to the workspace. None means all of it.
    pub paths: Vec<PathBuf>,
    /// Set with `kioku exec --check`, so the agent cannot change it.
    pub by_user: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CheckStatus {
    NotRun,
    Failed,
    Stale,
    /// It passed, and nothing that it depends on has changed since.
    Fresh,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Evidence {
    pub op: OpId,
    /// A digest of the files that the check depends on, as they were while it ran. Empty if they changed meanwhile.
    pub sources: String,
    /// How the run ended.
    pub seen: String,
    /// The files that the task's checks write, on which none of them depends.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub generated: Vec<PathBuf>,
    /// Those that changed during this run, and are taken for generated if they do so in the next.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub suspected: Vec<PathBuf>,
    pub at: Millis,
}

/// A memory that was recalled for a task, and what its agent made of it. The text is left out, to be easy to forget.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Recalled {
    pub id: String,
    pub revision: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    /// The command of the check that it was adopted with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub check: Option<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub reason: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Adopted,
    Inapplicable,
    Contradicted,
}

impl TaskState {
    /// Whether its agent may go on with it unasked.
    pub fn is_live(self) -> bool {
        matches!(self, Self::Working | Self::Waiting)
    }
}

impl Item {
    pub fn new(text: String, check: Check) -> Self {
        Self { text, check, status: CheckStatus::NotRun, detail: String::new(), evidence: None }
    }

    /// How its check stands, in a few words.
    pub fn standing(&self) -> String {
        if self.detail.is_empty() { self.status.to_string() } else { self.detail.clone() }
    }

    fn describe(&self, name: &str) -> String {
        format!("{name}: {}. Check {}", self.text.trim_end_matches('.'), self.check)
    }
}

impl Task {
    /// The items and then the Goal, which is the order in which they are checked.
    pub fn checks(&self) -> impl Iterator<Item = &Item> {
        self.items.iter().chain([&self.goal])
    }

    pub fn checks_mut(&mut self) -> impl Iterator<Item = &mut Item> {
        self.items.iter_mut().chain([&mut self.goal])
    }

    pub fn named_checks(&self) -> impl Iterator<Item = (String, &Item)> {
        (1..=self.items.len()).map(|number| format!("item {number}")).chain(["Goal".into()]).zip(self.checks())
    }

    pub fn is_verified(&self) -> bool {
        self.checks().all(|item| item.status == CheckStatus::Fresh)
    }

    /// The check that a memory was adopted with, by its name, if the task still has it.
    pub fn check_of(&self, recalled: &Recalled) -> Option<(String, &Item)> {
        self.named_checks().find(|(_, item)| recalled.check.as_ref() == Some(&item.check.command))
    }

    /// The memories that keep it from being done. An adoption goes with its check.
    pub fn unanswered(&self) -> impl Iterator<Item = &Recalled> {
        self.memories.iter().filter(|recalled| match recalled.verdict {
            Some(Verdict::Adopted) => self.check_of(recalled).is_none(),
            verdict => verdict.is_none(),
        })
    }

    /// What became of one of its memories, for a person.
    pub fn account_of(&self, recalled: &Recalled) -> String {
        let (id, reason) = (&recalled.id, recalled.reason.trim_end_matches('.'));
        match (recalled.verdict, self.check_of(recalled)) {
            (Some(Verdict::Adopted), Some((name, item))) => {
                let standing = if item.status == CheckStatus::Fresh { "verified" } else { "not verified" };
                format!("Adopted memory {id}. Check `{}` ({name}): {standing}", item.check.command)
            }
            (Some(Verdict::Inapplicable), _) => format!("Memory {id} does not apply: {reason}"),
            (Some(Verdict::Contradicted), _) => format!(
                "Memory {id} is contradicted, says @{}: {reason}. Read it with `kioku memory show {id}`, and edit or \
                 forget it if it is wrong.",
                self.agent
            ),
            _ => format!("No verdict on memory {id}"),
        }
    }

    /// What is to be done, and how each part is checked.
    pub fn outline(&self) -> String {
        let lines: String = self.named_checks().map(|(name, item)| format!("\n- {}", item.describe(&name))).collect();
        format!("Task {}:{lines}", self.id)
    }

    /// What was verified and what was not, for a person. It holds a model's words, so escape it for a terminal.
    pub fn report(&self) -> String {
        let mut lines = vec![format!("Task {}: {}", self.id, self.state_and_reason())];
        for (name, item) in self.named_checks() {
            let verdict = if item.status == CheckStatus::Fresh { "Verified" } else { "Not verified" };
            lines.push(format!("- {verdict}, {}: {}", item.describe(&name), item.standing()));
        }
        lines.extend(self.weakened.iter().map(|change| format!("- {change}")));
        lines.extend(self.memories.iter().map(|recalled| format!("- {}", self.account_of(recalled))));
        lines.join("\n")
    }

    /// The error of work that ends with this task not done.
    pub fn unfinished(&self, code: Code) -> Error {
        Error::new(code, format!("task {} is not done: {}", self.id, self.state_and_reason()))
            .hint(format!("`kioku task show {0}` has the evidence, and `kioku task resume {0}` goes on.", self.id))
    }

    fn state_and_reason(&self) -> String {
        self.reason.as_ref().map_or_else(|| self.state.to_string(), |reason| format!("{} ({reason})", self.state))
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut terms = Vec::from_iter(self.by_user.then(|| "set by the user".to_owned()));
        terms.extend(self.tests.as_ref().map(|names| match names.as_slice() {
            [] => "tests pass".into(),
            names => format!("tests pass: {}", names.join(", ")),
        }));
        let subject = self.file.as_ref().map_or("output".into(), |file| file.to_string_lossy());
        terms.extend(self.matches.as_ref().map(|pattern| format!("{subject} matches /{pattern}/")));
        if !self.paths.is_empty() {
            terms.push(format!(
                "on {}",
                Vec::from_iter(self.paths.iter().map(|path| path.to_string_lossy())).join(", ")
            ));
        }
        write!(f, "`{}` ({})", self.command, terms.join("; "))
    }
}

impl fmt::Display for TaskState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for CheckStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::NotRun => "not run",
            Self::Failed => "failed",
            Self::Stale => "stale",
            Self::Fresh => "fresh",
        })
    }
}
