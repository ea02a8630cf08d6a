//! `kioku.test`: running chosen tests and the project's own checks, and reading reports.

mod outcome;
mod places;
mod project;
mod runners;
mod rust;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use kioku_journal::{Command, IntoError, Receipt, Started, blocking, fields};
use kioku_protocol::{Code, Error, Result};
use kioku_reports::{Recogniser, Report, read_junit};
use kioku_sandbox::{Policy, Stderr, Stdin};
use kioku_workspace::Files;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use self::outcome::Judged;
use self::project::{Manifest, Purpose};
use self::runners::{Runner, Selection};
use crate::process::{self, Location, quote};
use crate::table::{Declared, declare};
use crate::{Call, Kind, Offered, Operation, Output, ends};

const MAX_REPORT_BYTES: u64 = 64 << 20;
const MAX_SOURCE_BYTES: u64 = 4 << 20;
const SHOWN_OUTPUT_BYTES: usize = 3000;

pub fn operations() -> Vec<Declared> {
    vec![declare::<RunTests>(), declare::<Verify>(), declare::<ReadReport>()]
}

/// Runs the tests in `file` whose names hold the text `name`. `test:run` calls it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct RunTests {
    runner: Option<Runner>,
    file: Option<PathBuf>,
    name: Option<String>,
    directory: Option<PathBuf>,
    location: Option<Location>,
    timeout_s: Option<f64>,
}

impl Operation for RunTests {
    const NAME: &str = "test_run";
    const PART_OF: &str = "exec";
    const KIND: Kind = Kind::Effect;
    const OFFERED: Offered = Offered::Never;

    async fn run(self, call: &Call) -> Result<Output> {
        let (call, project) = enter(call, self.location, self.directory.as_deref())?;
        let selection = Selection::new(&project, self.file.as_deref(), self.name)?;
        let runner = self.runner.map_or_else(|| Runner::detect(&project, &selection), Ok)?;
        let command = project.command(&call, &runner.argv(&project, &selection)?, self.timeout_s)?;
        let wants_subtest = runner == Runner::Go && selection.name.is_some_and(|name| name.contains('/'));
        execute(&call, project, command, Judged::ByTests { wants_subtest }, || Ok(())).await
    }
}

/// Runs the command that the project has for `kind`. `test:verify` calls it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Verify {
    kind: Purpose,
    from: Option<Manifest>,
    directory: Option<PathBuf>,
    location: Option<Location>,
    timeout_s: Option<f64>,
    /// Only say what would run.
    dry_run: Option<bool>,
}

impl Operation for Verify {
    const NAME: &str = "test_verify";
    const PART_OF: &str = "exec";
    const KIND: Kind = Kind::Effect;
    const OFFERED: Offered = Offered::Never;

    async fn run(self, call: &Call) -> Result<Output> {
        let (call, project) = enter(call, self.location, self.directory.as_deref())?;
        let resolved = project.resolve(self.kind, self.from)?;
        let mut command = project.command(&call, &resolved.argv, self.timeout_s)?;
        command.text += &resolved.comment();
        if self.dry_run == Some(true) {
            return Output::json(json!({ "command": command.text }));
        }
        let unchanged = || match project.resolve(self.kind, self.from) {
            Ok(now) if now == resolved => Ok(()),
            _ => Err(Error::new(Code::Conflict, format!("{} changed, so the approval is void", resolved.source))
                .hint("Nothing was run. Verify again, to ask about the command as it is now.")),
        };
        let judged = match self.kind {
            Purpose::Test => Judged::ByTests { wants_subtest: false },
            _ => Judged::ByExitCode,
        };
        execute(&call, project.clone(), command, judged, unchanged).await
    }
}

/// Reads JUnit XML, TAP or a runner's output, from `path` or from `text`. `test:read-report` calls it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ReadReport {
    path: Option<PathBuf>,
    text: Option<String>,
}

impl Operation for ReadReport {
    const NAME: &str = "test_report";
    const PART_OF: &str = "read";
    const KIND: Kind = Kind::Read;
    const OFFERED: Offered = Offered::Never;

    async fn run(self, call: &Call) -> Result<Output> {
        let text = match (self.path, self.text) {
            (Some(path), None) => call.with_files(move |files| files.read_text(path, MAX_REPORT_BYTES)).await?.0,
            (None, Some(text)) => text,
            _ => return Err(Error::new(Code::InvalidArgument, "give either `path` or `text`")),
        };
        let report = blocking(move || read_report(&text)).await?.ok_or_else(|| {
            Error::new(Code::InvalidArgument, "this is not JUnit XML, TAP or the output of a known test runner")
                .hint("Check that the tests ran and wrote their report there.")
        })?;
        let mut result = outcome::of_report(Some(&report), false).fields();
        result.insert("tests".into(), summary(&report));
        Ok(Output::Json(result.into()))
    }
}

fn read_report(text: &str) -> Option<Report> {
    if text.trim_start_matches('\u{feff}').trim_start().starts_with('<') {
        return read_junit(text);
    }
    let mut recogniser = Recogniser::default();
    recogniser.push(text.as_bytes());
    recogniser.finish().or_else(|| read_junit(text))
}

/// A folder with a project in it, as the caller may see it.
#[derive(Clone)]
struct Project {
    directory: PathBuf,
    /// The workspace or the scratch folder. Nothing is looked for above it.
    top: PathBuf,
    files: Arc<Files>,
}

fn enter(call: &Call, location: Option<Location>, named: Option<&Path>) -> Result<(Call, Project)> {
    let mut call = call.clone();
    let (directory, top) = if location == Some(Location::Scratch) {
        let scratch = call.services.lisp.scratch_dir(&call.worker_key());
        call.actor.policy = Arc::new(Policy::clone(&call.actor.policy).with_scratch(&scratch));
        (process::scratch_folder(&scratch, named.unwrap_or(Path::new("")))?, scratch)
    } else {
        (process::directory(&call, named)?, call.actor.workspace.clone())
    };
    let files = Arc::new(Files::new(call.actor.policy.clone(), &directory));
    Ok((call, Project { directory, top, files }))
}

impl Project {
    fn has(&self, path: &str) -> bool {
        self.directory.join(path).exists()
    }

    fn read(&self, path: impl AsRef<Path>) -> Result<String> {
        Ok(self.files.read_text(path, MAX_SOURCE_BYTES).map_err(IntoError::into_error)?.0)
    }

    /// The nearest `path` here or above, as a relative path that no program takes for an option.
    fn nearest(&self, path: &str) -> Option<String> {
        let within = self.directory.strip_prefix(&self.top).map_or(0, |below| below.components().count());
        let from = |up: usize| if up == 0 { format!("./{path}") } else { "../".repeat(up) + path };
        (0..=within).map(from).find(|path| self.has(path))
    }

    fn command(&self, call: &Call, argv: &[String], timeout_s: Option<f64>) -> Result<Command> {
        let timeout = timeout_s.map(|seconds| process::duration(":timeout", seconds)).transpose()?;
        Ok(Command {
            text: argv.iter().map(|word| quote(word)).collect::<Vec<_>>().join(" "),
            argv: argv.iter().map(Into::into).collect(),
            directory: self.directory.clone(),
            env: call.command_env(),
            timeout: timeout.filter(|timeout| !timeout.is_zero()),
            stdin: Stdin::Null,
            stderr: Stderr::Merged,
            writes: Vec::new(),
            escalate: None,
        })
    }
}

fn words(line: &str) -> Vec<String> {
    line.split(' ').map(Into::into).collect()
}

async fn execute(
    call: &Call,
    project: Project,
    command: Command,
    judged: Judged,
    unchanged: impl FnOnce() -> Result<()> + Send,
) -> Result<Output> {
    let text = command.text.clone();
    let ran = match process::start_if(call, command, unchanged).await? {
        Started::Refused(receipt) => return Output::json(receipt),
        Started::Running(running) => running.finish(process::live::forward(call)).await?,
    };
    let report = ran.receipt.details.get("tests").and_then(|tests| Report::deserialize(tests).ok());
    let outcome = outcome::of_run(ran.receipt.state, report.as_ref(), judged);
    let mut result = outcome.fields();
    result.insert("command".into(), text.into());
    result.extend(fields(process::of_command(call, ran.receipt, &ran.output)));
    if let Some(report) = report {
        result.insert("tests".into(), located(project, report).await?);
    }
    result.shift_remove("output");
    if outcome != outcome::Outcome::Passed {
        let paging = |offset, _| format!("`result` with this op and offset {offset} pages them");
        result.insert("output".into(), ends(&ran.output, SHOWN_OUTPUT_BYTES, paging).into());
    }
    Ok(Output::Json(result.into()))
}

/// The summary of a plain command's failed tests, with their places as `test:run` finds them.
pub(crate) async fn failures_of(call: &Call, directory: &Path, receipt: &Receipt) -> Option<Value> {
    let report = Report::deserialize(receipt.details.get("tests")?).ok().filter(|it| !it.failures.is_empty())?;
    located(enter(call, None, Some(directory)).ok()?.1, report).await.ok()
}

async fn located(project: Project, mut report: Report) -> Result<Value> {
    blocking(move || {
        places::complete(&project, &mut report);
        summary(&report)
    })
    .await
}

fn summary(report: &Report) -> Value {
    let mut summary = fields(json!(report));
    summary.shift_remove("names");
    summary.into()
}
