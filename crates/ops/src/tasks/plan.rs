//! A Goal, its items and their checks as they are stated, and what a revision takes away from them.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use kioku_journal::{IntoError, task};
use kioku_protocol::task::{Check, Item, Task, TaskState};
use kioku_protocol::text::one_line;
use kioku_protocol::{Code, Error, ParticipantId, Result};
use kioku_store::Transaction;
use kioku_world::Channel;
use regex::Regex;
use schemars::JsonSchema;
use serde::Deserialize;

use super::verdict;
use crate::Call;

pub const MAX_TEXT_CHARS: usize = 300;
const MAX_COMMAND_BYTES: usize = 4096;
const MAX_ENTRIES: usize = 50;
const NOT_BEGUN: &str = "its agent has not begun";

/// Programs that print what they are given, and those that print what is already there.
const ECHOING: &[&str] = &["echo", "printf", "true", ":", "exit", "cd", "sleep"];
const REPLAYING: &[&str] = &["cat", "head", "tail", "grep", "sed", "tee"];

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CheckSpec {
    command: String,
    tests: Option<Vec<String>>,
    matches: Option<String>,
    file: Option<PathBuf>,
    paths: Option<Vec<String>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ItemSpec {
    text: String,
    /// As the goal's
    #[schemars(with = "serde_json::Map<String, serde_json::Value>")]
    check: CheckSpec,
}

/// What is left out stays as it is.
pub struct Plan {
    goal: Option<String>,
    check: Option<Check>,
    items: Option<Vec<Item>>,
}

impl Plan {
    pub fn new(
        call: &Call,
        goal: Option<String>,
        check: Option<CheckSpec>,
        items: Option<Vec<ItemSpec>>,
    ) -> Result<Self> {
        let text = |text: String| match one_line(call.actor.redactor.without_keys(text).trim(), MAX_TEXT_CHARS) {
            text if text.is_empty() => Err(invalid("a goal or an item has no text", "Say what is to be achieved.")),
            text => Ok(text),
        };
        let item = |item: ItemSpec| -> Result<Item> { Ok(Item::new(text(item.text)?, item.check.register(call)?)) };
        Ok(Self {
            goal: goal.map(text).transpose()?,
            check: check.map(|check| check.register(call)).transpose()?,
            items: items.map(|items| few("items", items)?.into_iter().map(item).collect()).transpose()?,
        })
    }

    /// What the agent takes the work to be, if it gives a Goal that `former` does not have.
    pub fn reading(&self, former: Option<&Task>) -> Option<String> {
        let is_new = |goal: &&String| former.is_none_or(|task| !task.goal.check.by_user && task.goal.text != **goal);
        let goal = self.goal.as_ref().filter(is_new).filter(|_| former.is_some() || self.check.is_some())?;
        let items = self.items.as_ref().or(former.map(|task| &task.items)).into_iter().flatten();
        Some(items.fold(format!("Goal: {goal}"), |text, item| format!("{text}\n- {}", item.text)))
    }

    pub fn begin(self) -> Result<(Item, Vec<Item>)> {
        let goal = self.goal.zip(self.check).map(|(text, check)| Item::new(text, check));
        let missing = || invalid("a new task needs `goal` and `check`", "Give both; `items` are optional.");
        Ok((goal.ok_or_else(missing)?, self.items.unwrap_or_default()))
    }

    /// A check that stays the same keeps its evidence.
    pub fn revise(self, former: Task) -> Result<Task> {
        let mut task = former.clone();
        if !former.goal.check.by_user {
            task.goal.text = self.goal.unwrap_or(task.goal.text);
            if let Some(check) = self.check.filter(|check| *check != former.goal.check) {
                task.weakened.extend((!implies(&check, &former.goal.check)).then(|| {
                    format!("Weakened or replaced the Goal's check: it was {}, and is {check}", former.goal.check)
                }));
                task.goal = Item::new(task.goal.text, check);
            }
        } else if self.check.is_some_and(|check| check.command != former.goal.check.command) {
            let message = format!("the user set the Goal's check, `{}`, so it stays", former.goal.check.command);
            return Err(Error::new(Code::Denied, message).hint("Leave `check` out. You can still give `items`."));
        }
        if let Some(items) = self.items {
            let with_evidence = |item: Item| match former.items.iter().find(|old| old.check == item.check) {
                Some(old) => Item { text: item.text, ..old.clone() },
                None => item,
            };
            task.items = items.into_iter().map(with_evidence).collect();
        }
        let lost = former.items.iter().filter(|old| !task.items.iter().any(|new| implies(&new.check, &old.check)));
        task.weakened.extend(lost.map(
            |Item { text, check, .. }| match task.items.iter().find(|new| new.text == *text) {
                Some(new) => {
                    format!("Weakened or replaced the check of \"{text}\": it was {check}, and is {}", new.check)
                }
                None => format!("Removed the check of \"{text}\": {check}"),
            },
        ));
        task.revision += u32::from(task != former);
        Ok(task)
    }
}

/// Makes `command` the Goal's check of the agent's live task here, or of a new one. Its next turn takes the task up.
pub fn set_by_user(
    transaction: &Transaction<'_>,
    agent: &ParticipantId,
    channel: &Channel,
    prompt: &str,
    command: &str,
) -> Result<Task> {
    let command = command_text(command).map_err(|error| Error { code: Code::Usage, ..error })?;
    let check = Check { command, directory: channel.directory.clone(), by_user: true, ..Check::default() };
    let goal = Item::new(one_line(prompt, MAX_TEXT_CHARS), check);
    let task = match task::current(transaction, agent)? {
        Some(task) if task.state.is_live() && task.workspace == channel.workspace => {
            task::save_checks(transaction, &Task { goal, revision: task.revision + 1, ..task })?
        }
        _ => task::create(transaction, agent, &channel.workspace, &goal, &[])?,
    };
    task::set_state(transaction, &task.id, TaskState::Waiting, Some(NOT_BEGUN))
}

/// Whether the user has set it, and no turn has taken it up since.
pub fn is_untouched(task: &Task) -> bool {
    task.reason.as_deref() == Some(NOT_BEGUN)
}

/// A check that is stated as for the `task` tool, under the same rules.
pub fn check_from(call: &Call, stated: serde_json::Value) -> Result<Check> {
    let spec = CheckSpec::deserialize(stated).map_err(|cause| invalid(cause.to_string(), "Give a `command`."))?;
    spec.register(call)
}

impl CheckSpec {
    fn register(self, call: &Call) -> Result<Check> {
        let Self { command, tests, matches, file, paths } = self;
        let command = command_text(&call.actor.redactor.without_keys(command))?;
        // Some models fill in every field, with nothing in those that they do not mean.
        let matches = matches.filter(|pattern| !pattern.is_empty());
        let file = file.filter(|file| !file.as_os_str().is_empty());
        let tests = few("tests", tests.unwrap_or_default())?;
        let tests = (matches.is_none() || !tests.is_empty()).then_some(tests);
        if let Some(pattern) = &matches
            && let regex = verdict::pattern(pattern)?
            && ["", "\u{1}"].iter().all(|text| regex.is_match(text))
        {
            return Err(invalid("`matches` fits any text, so the check could not fail", "Name what must appear."));
        }
        if file.is_some() && matches.is_none() {
            return Err(invalid("`file` needs `matches`", "Give a regular expression for its contents."));
        }
        let replays = tests.is_some() && runs_only(&command, &[ECHOING, REPLAYING].concat());
        if replays || (file.is_none() && runs_only(&command, ECHOING)) {
            let message = format!("`{}` only prints text, so it checks nothing", one_line(&command, 80));
            return Err(invalid(message, "Give a command that runs the tests, or that runs the code."));
        }
        let paths = few("paths", paths.unwrap_or_default())?;
        let mut paths = paths.iter().map(|path| source_path(call, path)).collect::<Result<Vec<_>>>()?;
        if paths.iter().any(|path| path.as_os_str().is_empty()) {
            paths.clear();
        }
        paths.sort();
        Ok(Check { command, directory: call.actor.directory.clone(), tests, matches, file, paths, by_user: false })
    }
}

fn command_text(command: &str) -> Result<String> {
    match command.trim() {
        "" => Err(invalid("the check has no command", "Give one that exits with 0 only when the work is right.")),
        command if command.len() > MAX_COMMAND_BYTES => {
            Err(invalid("a check's command has at most 4 KiB", "Put it in a script and run that."))
        }
        command => Ok(command.into()),
    }
}

/// Relative to the workspace. A glob stands for the folder above it.
fn source_path(call: &Call, path: &str) -> Result<PathBuf> {
    let is_plain = |part: &&std::ffi::OsStr| !part.to_string_lossy().contains(['*', '?', '[', '{']);
    let plain: PathBuf = Path::new(path).iter().take_while(is_plain).collect();
    let plain = if plain.as_os_str().is_empty() { ".".into() } else { plain };
    let resolved = call.actor.files().resolve(plain).map_err(IntoError::into_error)?;
    resolved.strip_prefix(&call.actor.workspace).map(PathBuf::from).map_err(|_| {
        invalid(format!("`{path}` is outside the workspace"), "`paths` are the project's own files and folders.")
    })
}

/// It catches the plain cases. For the rest, the user sees the command.
fn runs_only(command: &str, programs: &[&str]) -> bool {
    static NOT_COMMANDS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"'[^']*'|"(?:[^"\\]|\\.)*"|>&"#).expect("the pattern is valid"));
    let bare = NOT_COMMANDS.replace_all(command, " ");
    let mut run = bare.split([';', '&', '|', '\n']).filter_map(|part| part.split_whitespace().next());
    !command.contains("$(") && !command.contains('`') && run.all(|program| programs.contains(&program))
}

/// Whether `new` asks for all that `old` did.
fn implies(new: &Check, old: &Check) -> bool {
    let same_run = (&new.command, &new.directory) == (&old.command, &old.directory);
    let same_match = old.matches.is_none() || (&new.matches, &new.file) == (&old.matches, &old.file);
    let keeps_tests = (old.tests.as_ref())
        .is_none_or(|old| new.tests.as_ref().is_some_and(|new| old.iter().all(|name| new.contains(name))));
    let is_covered = |path: &PathBuf| new.paths.iter().any(|folder| path.starts_with(folder));
    let keeps_paths = new.paths.is_empty() || (!old.paths.is_empty() && old.paths.iter().all(is_covered));
    same_run && same_match && keeps_tests && keeps_paths
}

pub(super) fn few<T>(field: &str, entries: Vec<T>) -> Result<Vec<T>> {
    if entries.len() <= MAX_ENTRIES {
        return Ok(entries);
    }
    Err(Error::new(Code::LimitExceeded, format!("`{field}` has at most {MAX_ENTRIES} entries")).hint("Group them."))
}

pub(super) fn invalid(message: impl Into<String>, hint: &str) -> Error {
    Error::new(Code::InvalidArgument, message).hint(hint)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_check_implies_only_one_that_asks_no_more() {
        let check = |tests: &[&str], paths: &[&str]| Check {
            command: "t".into(),
            tests: Some(tests.iter().map(|name| name.to_string()).collect()),
            paths: paths.iter().map(PathBuf::from).collect(),
            ..Check::default()
        };
        let old = check(&["a"], &["src/a"]);
        assert!(implies(&check(&["b", "a"], &["src"]), &old) && implies(&check(&["a"], &[]), &old));
        assert!(!implies(&check(&[], &["src"]), &old) && !implies(&check(&["a"], &["src/a/b"]), &old));
        assert!(!implies(&old, &check(&["a"], &[])) && !implies(&Check { tests: None, ..old.clone() }, &old));
    }

    #[test]
    fn a_command_that_only_prints_is_told_from_one_that_works() {
        assert!(runs_only("echo 'a; b' 2>&1 && printf \"x|y\"", ECHOING));
        assert!(!runs_only("make && echo built", ECHOING) && !runs_only("echo \"$(./calc 1)\"", ECHOING));
    }
}
