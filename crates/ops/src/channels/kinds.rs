//! Making a child of the kind that an agent definition names. A definition can only take authority away.

use kioku_config::spelling;
use kioku_journal::blocking;
use kioku_protocol::text::one_line;
use kioku_protocol::{Code, Error, Result};
use kioku_skills::agents::{Definition, Definitions};

use super::ChildSpec;
use crate::{Call, table};

const INHERIT: &str = "inherit";

/// Claude Code's tools, and those of ours that do the same.
const COUNTERPARTS: &[(&[&str], &[&str])] = &[
    (&["Read", "NotebookRead"], &["read"]),
    (&["Grep", "Glob", "LS"], &["search"]),
    (&["Write"], &["write"]),
    (&["Edit", "MultiEdit", "NotebookEdit"], &["edit"]),
    (&["Bash"], &["exec", "result"]),
    (&["BashOutput", "KillShell", "KillBash"], &["result"]),
    (&["WebFetch", "WebSearch"], &["fetch"]),
    (&["Task", "Agent"], &["delegate"]),
    (&["TodoWrite"], &["task"]),
    (&["Skill"], &["skill"]),
    (&["AskUserQuestion"], &["ask"]),
];

/// Read from the disk at each call.
pub fn agent_definitions(call: &Call) -> Definitions {
    crate::skills::as_caller(call, Definitions::find)
}

/// What `spec` asks for itself holds too.
pub(super) async fn apply(call: &Call, name: &str, spec: &mut ChildSpec) -> Result<()> {
    let reader = call.clone();
    let found = blocking(move || agent_definitions(&reader)).await?;
    let definition = found.get(name).ok_or_else(|| unknown(name, &found))?;
    if let (None, Some(written)) = (&spec.model, &definition.model) {
        spec.model = Some(model(call, written, definition).await?);
    }
    if let Some(tools) = tools(call, definition) {
        spec.operations.get_or_insert_with(|| tools.clone()).retain(|tool| tools.contains(tool));
    }
    let prompts = [definition.prompt.as_str(), spec.instructions.as_deref().unwrap_or_default()].join("\n\n");
    spec.instructions = Some(prompts.trim().to_owned()).filter(|text| !text.is_empty());
    spec.handle.get_or_insert_with(|| definition.name.clone());
    spec.read_only |= definition.read_only;
    Ok(())
}

fn unknown(name: &str, found: &Definitions) -> Error {
    let names: Vec<_> = found.usable.iter().map(|definition| definition.name.as_str()).collect();
    let hint = match found.warnings.iter().find(|warning| warning.path.file_stem().is_some_and(|stem| stem == name)) {
        Some(warning) => warning.to_string(),
        None if names.is_empty() => "There are none here, so leave `agent` out.".into(),
        None => spelling::hint(name, &names, "definitions"),
    };
    Error::new(Code::NotFound, format!("there is no agent definition `{}`", one_line(name, 80))).hint(hint)
}

/// A name such as `sonnet` means what the user says that it means, or the parent's model if that is one.
async fn model(call: &Call, written: &str, definition: &Definition) -> Result<String> {
    let name = call.config.agents.models.get(written).map_or(written, String::as_str);
    if name.contains('/') {
        return Ok(name.into());
    }
    let own = call.services.models.choose(&call.config, &call.origin.env, call.model.as_deref()).await?;
    let (name, own_name) = (name.to_lowercase(), own.model.name.to_lowercase());
    let is_family = ["opus", "sonnet", "haiku"].contains(&name.as_str()) && own_name.contains(&name);
    if name == INHERIT || is_family || own_name.rsplit('/').next() == Some(&name) {
        return Ok(own.spec);
    }
    if name.starts_with("claude-") {
        return Ok(format!("anthropic/{name}"));
    }
    let (path, written) = (definition.path.display(), one_line(written, 80));
    Err(Error::new(Code::Config, format!("{path} asks for the model `{written}`, and no model has that name here"))
        .hint(format!("The user can add {written:?} = \"PROVIDER/MODEL\", or \"{INHERIT}\", under [agents.models].")))
}

/// None where the definition leaves the child all of its parent's.
fn tools(call: &Call, definition: &Definition) -> Option<Vec<String>> {
    if definition.tools.is_none() && definition.disallowed_tools.is_empty() {
        return None;
    }
    let ours = table::tool_names();
    let counterparts = |name: &str| -> Vec<&str> {
        let theirs = COUNTERPARTS.iter().find(|(theirs, _)| theirs.contains(&name));
        theirs.map_or_else(|| ours.iter().copied().filter(|tool| *tool == name).collect(), |(_, ours)| ours.to_vec())
    };
    let mut tools = ours.clone();
    if let Some(listed) = &definition.tools {
        // A part of a tool, such as `Bash(git:*)`, has no counterpart: the whole would be more than was meant.
        tools.retain(|tool| listed.iter().any(|name| counterparts(name).contains(tool)));
        let missing: Vec<_> = listed.iter().map(String::as_str).filter(|name| counterparts(name).is_empty()).collect();
        if !missing.is_empty() {
            let (path, missing) = (definition.path.display(), one_line(&missing.join(", "), 400));
            call.notify(format!("{path} lists tools that kioku does not have, so the child goes without: {missing}."));
        }
    }
    for name in &definition.disallowed_tools {
        let denied = match name.split('(').next().unwrap_or_default() {
            "Write" => vec!["write", "remove"],
            "Edit" => vec!["edit", "remove"],
            name if name.starts_with("mcp__") => vec!["mcp"],
            name => counterparts(name),
        };
        tools.retain(|tool| !denied.contains(tool));
    }
    Some(tools.into_iter().map(Into::into).collect())
}
