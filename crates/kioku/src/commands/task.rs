use clap::{Args, Subcommand};
use kioku_protocol::Result;
use kioku_protocol::task::{self, CheckStatus, ListTasks, ResumeTask, ShowTask, StopTask};
use kioku_protocol::text::one_line;

use crate::cli::{Run, subcommands};
use crate::console::table;
use crate::context::Context;

subcommands! {
    /// See the agents' tasks and what is verified, or stop and resume one
    #[derive(Subcommand)]
    pub enum Task {
        List(List),
        Show(Show),
        Stop(Stop),
        Resume(Resume),
    }
}

/// List this workspace's tasks, newest first
#[derive(Args)]
pub struct List {
    /// How many (50 by default)
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<u32>,
}

impl Run for List {
    fn run(self, context: &mut Context) -> Result<u8> {
        let tasks = context.connect()?.call(&ListTasks { channel: None, limit: self.limit })?;
        context.console.report(&tasks, |tasks| match tasks.is_empty() {
            true => "There are no tasks here.".into(),
            false => table(tasks.iter().map(row)),
        })
    }
}

/// Show a task's checks and their evidence
#[derive(Args)]
pub struct Show {
    /// Its ID; by default the latest here
    task: Option<String>,
}

impl Run for Show {
    fn run(self, context: &mut Context) -> Result<u8> {
        let task = context.connect()?.call(&ShowTask { task: self.task })?;
        context.console.report(&task, |task| {
            let runs = task.named_checks().filter_map(|(name, item)| Some((name, &item.evidence.as_ref()?.op)));
            let runs: String = runs.map(|(name, op)| format!("\nLast run of {name}: kioku show {op}")).collect();
            format!("{}\nBy @{} in #{}, revision {}{runs}", task.report(), task.agent, task.channel, task.revision)
        })
    }
}

/// Stop a task and interrupt its agent. It goes on only when resumed
#[derive(Args)]
pub struct Stop {
    /// Its ID; by default the latest unfinished one here
    task: Option<String>,
}

impl Run for Stop {
    fn run(self, context: &mut Context) -> Result<u8> {
        let task = context.connect()?.call(&StopTask { task: self.task })?;
        context.console.report(&task, |task| format!("Stopped task {} of @{}.", task.id, task.agent))
    }
}

/// Have its agent go on with a stopped, failed or waiting task
#[derive(Args)]
pub struct Resume {
    /// Its ID; by default the latest such task here
    task: Option<String>,
}

impl Run for Resume {
    fn run(self, context: &mut Context) -> Result<u8> {
        let task = context.connect()?.call(&ResumeTask { task: self.task })?;
        context
            .console
            .report(&task, |task| format!("@{} goes on with task {} in #{}.", task.agent, task.id, task.channel))
    }
}

fn row(task: &task::Task) -> [String; 5] {
    let fresh = task.checks().filter(|item| item.status == CheckStatus::Fresh).count();
    let verified = format!("{fresh}/{} verified", task.checks().count());
    [task.id.to_string(), task.state.to_string(), format!("@{}", task.agent), verified, one_line(&task.goal.text, 80)]
}
