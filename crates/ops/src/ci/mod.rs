//! `kioku.ci`: this repository's runs on GitHub Actions, through the user's `gh`.

mod gh;
mod log;
mod remote;

use kioku_journal::blocking;
use kioku_protocol::text::one_line;
use kioku_protocol::{Code, Error, Result};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use self::gh::Gh;
use crate::table::{Declared, declare};
use crate::{Call, Kind, Offered, Operation, Output};

const DEFAULT_RUNS: usize = 10;
const MAX_RUNS: usize = 50;
const MAX_FIELD_CHARS: usize = 200;
const MAX_FILTER_BYTES: usize = 255;

/// Each field of a run, under gh's name and then ours.
const FIELDS: [(&str, &str); 10] = [
    ("databaseId", "id"),
    ("workflowName", "workflow"),
    ("displayTitle", "title"),
    ("status", "status"),
    ("conclusion", "conclusion"),
    ("headBranch", "branch"),
    ("headSha", "commit"),
    ("event", "event"),
    ("createdAt", "created"),
    ("url", "url"),
];

pub fn operations() -> Vec<Declared> {
    vec![declare::<ListRuns>(), declare::<FailedLog>()]
}

/// Lists this repository's workflow runs, newest first. `ci:list-runs` calls it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ListRuns {
    branch: Option<String>,
    workflow: Option<String>,
    limit: Option<usize>,
    remote: Option<String>,
}

impl Operation for ListRuns {
    const NAME: &str = "ci_runs";
    const PART_OF: &str = "exec";
    const KIND: Kind = Kind::Effect;
    const OFFERED: Offered = Offered::Never;

    async fn run(self, call: &Call) -> Result<Output> {
        let limit = self.limit.unwrap_or(DEFAULT_RUNS);
        if !(1..=MAX_RUNS).contains(&limit) {
            return Err(Error::new(Code::InvalidArgument, format!(":limit must be from 1 to {MAX_RUNS}, not {limit}")));
        }
        let mut options =
            vec![format!("--limit={limit}"), format!("--json={}", FIELDS.map(|(name, _)| name).join(","))];
        options.extend(self.branch.map(|branch| filter("branch", &branch)).transpose()?);
        options.extend(self.workflow.map(|workflow| filter("workflow", &workflow)).transpose()?);
        let gh = Gh::of(call, self.remote.as_deref()).await?;
        let ran = gh.run("list", &options).await?;
        let runs: Vec<Value> = serde_json::from_str(&ran.output).map_err(|cause| {
            Error::new(Code::Io, format!("gh did not print a list of runs: {cause}")).hint("Update gh.")
        })?;
        Output::json(runs.iter().take(limit).map(describe).collect::<Vec<_>>())
    }
}

/// gh puts a workflow's file name into the request's path, so that must not be able to name another place.
fn filter(name: &str, value: &str) -> Result<String> {
    let is_file = name == "workflow" && [".yml", ".yaml"].iter().any(|end| value.to_lowercase().ends_with(end));
    let is_odd = |c: char| c.is_control() || (is_file && "/\\%?#".contains(c));
    if value.is_empty() || value.len() > MAX_FILTER_BYTES || value.contains(is_odd) {
        return Err(Error::new(Code::InvalidArgument, format!("{:?} cannot name a {name}", one_line(value, 80)))
            .hint("Give a branch's name, or a workflow's name or file name without its folder."));
    }
    Ok(format!("--{name}={value}"))
}

fn describe(run: &Value) -> Map<String, Value> {
    let field = |name: &str| match &run[name] {
        Value::String(text) if !text.is_empty() => Some(one_line(text, MAX_FIELD_CHARS).into()),
        Value::Number(number) => Some(Value::Number(number.clone())),
        _ => None,
    };
    FIELDS.iter().filter_map(|(theirs, ours)| Some((ours.to_string(), field(theirs)?))).collect()
}

/// Returns the end of each failed step's log in one run. `ci:failed-log` calls it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct FailedLog {
    run: u64,
    remote: Option<String>,
}

impl Operation for FailedLog {
    const NAME: &str = "ci_failed_log";
    const PART_OF: &str = "exec";
    const KIND: Kind = Kind::Effect;
    const OFFERED: Offered = Offered::Never;

    async fn run(self, call: &Call) -> Result<Output> {
        let gh = Gh::of(call, self.remote.as_deref()).await?;
        let ran = gh.run("view", &[self.run.to_string(), "--log-failed".into()]).await?;
        let (steps, total) = blocking(move || log::failed_steps(&ran.output)).await?;
        let mut result = json!({ "run": self.run, "op": ran.receipt.op, "steps": steps, "steps_total": total });
        if total == 0 {
            result["note"] = "gh found no log of a failed step. That does not say that the run passed.".into();
        }
        Ok(Output::Json(result))
    }
}
