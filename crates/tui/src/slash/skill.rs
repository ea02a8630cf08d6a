//! Skills as slash commands. One whose name a command has is `/skill:NAME`, which works for any of them.

use kioku_protocol::Result;
use kioku_skills::{Reader, Skill};

use super::custom::{self, Loaded};

const PREFIX: &str = "skill:";
/// `$1` is left alone, since skills are full of shell.
const ARGUMENTS: &str = "$ARGUMENTS";

pub fn list(loaded: &Loaded, commands: &[(String, String)]) -> Vec<(String, String)> {
    let is_taken = |name: &str| {
        commands.iter().any(|(taken, _)| taken == name)
            || super::ALIASES.iter().any(|(alias, _)| *alias == name)
            || custom::find(&loaded.commands, name).is_some()
    };
    let entry = |skill: &Skill| {
        let name = format!("{}{}", if is_taken(&skill.name) { PREFIX } else { "" }, skill.name);
        (name, custom::help_line(&skill.description, skill.argument_hint.as_deref()))
    };
    offered(loaded).map(entry).collect()
}

/// The message to send, with the person's own words first so that memory can tell them apart. None if there is no such
/// skill.
pub fn expand(loaded: &Loaded, reader: Reader<'_>, name: &str, arguments: &str) -> Option<Result<String>> {
    let skill = offered(loaded).find(|skill| skill.name == name.strip_prefix(PREFIX).unwrap_or(name))?;
    let gap = if arguments.is_empty() { "" } else { "\n\n" };
    Some(skill.instructions(reader).map(|text| format!("{arguments}{gap}{}", text.replace(ARGUMENTS, arguments))))
}

fn offered(loaded: &Loaded) -> impl Iterator<Item = &Skill> {
    loaded.skills.skills.iter().filter(|skill| skill.for_user)
}
