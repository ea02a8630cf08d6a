mod watch;

use clap::{Args, Subcommand};
use kioku_protocol::planning::{
    self, Budgets, CancelPlan, Consent, DeletePlan, ListPlans, MakeTask, PlanOptions, ResumePlan, ShowPlan, StartPlan,
};
use kioku_protocol::text::one_line;
use kioku_protocol::{Code, Error, Result};

use self::watch::{present, watch};
use crate::cli::{Run, subcommands};
use crate::console::{local_time, table};
use crate::context::Context;
use crate::input;

/// Work out a plan with read-only agents, who cite the code. Nothing is implemented
#[derive(Args)]
pub struct Plan {
    #[command(subcommand)]
    action: Option<Action>,
    /// What to plan. `-` reads standard input
    problem: Vec<String>,
    /// Use this channel's directory, model and mode
    #[arg(long, value_name = "NAME")]
    channel: Option<String>,
    #[command(flatten)]
    options: Options,
}

#[derive(Args)]
struct Options {
    /// The model, in place of `roles.plan`
    #[arg(long, short, value_name = "PROVIDER/MODEL")]
    model: Option<String>,
    /// Children at work at once (3 by default)
    #[arg(long, value_name = "N")]
    parallel: Option<u64>,
    /// Levels of the tree (4 by default)
    #[arg(long, value_name = "N")]
    max_depth: Option<u64>,
    /// Children in all (32 by default)
    #[arg(long, value_name = "N")]
    max_nodes: Option<u64>,
    /// Model requests in all (80 by default)
    #[arg(long, value_name = "N")]
    max_requests: Option<u64>,
    /// Tokens in all, input and output together (120000 by default)
    #[arg(long, value_name = "N")]
    max_tokens: Option<u64>,
    /// Running time in all (600 by default)
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<u64>,
}

impl From<Options> for PlanOptions {
    fn from(Options { model, parallel, max_depth, max_nodes, max_requests, max_tokens, timeout }: Options) -> Self {
        Self {
            model,
            budgets: Budgets { parallel, max_depth, max_nodes, max_requests, max_tokens, timeout_s: timeout },
        }
    }
}

subcommands! {
    #[derive(Subcommand)]
    enum Action {
        List(List),
        Show(Show),
        Cancel(Cancel),
        Resume(Resume),
        Task(Task),
        Delete(Delete),
    }
}

impl Run for Plan {
    fn run(self, context: &mut Context) -> Result<u8> {
        let options = PlanOptions::from(self.options);
        match self.action {
            Some(action) if self.problem.is_empty() && options == PlanOptions::default() => action.run(context),
            Some(_) => Err(Error::new(Code::Usage, "a problem or a budget stands before a subcommand")
                .hint("Put quotes around a problem, and budgets after `resume`.")),
            None => {
                let problem =
                    if self.problem == ["-"] { input::standard_input(context)? } else { self.problem.join(" ") };
                let plan = watch(context, &StartPlan { problem, channel: self.channel, options })?;
                present(context, &plan)
            }
        }
    }
}

/// List this workspace's latest plans
#[derive(Args)]
struct List {}

impl Run for List {
    fn run(self, context: &mut Context) -> Result<u8> {
        let row = |planning::Plan { progress, problem, created_at, .. }: &planning::Plan| {
            [progress.id.to_string(), progress.state.to_string(), local_time(*created_at), one_line(problem, 70)]
        };
        context.ask(&ListPlans {}, |plans| match plans.is_empty() {
            true => "There are no plans here.".into(),
            false => table(plans.iter().map(row)),
        })
    }
}

/// Show a plan, with its citations compared with the files as they are now
#[derive(Args)]
struct Show {
    /// Its ID; by default the latest here
    plan: Option<String>,
}

impl Run for Show {
    fn run(self, context: &mut Context) -> Result<u8> {
        context.ask(&ShowPlan { plan: self.plan }, |plan| {
            let error = plan.error.as_ref().map(|error| format!("\n\nUnfinished: {error}")).unwrap_or_default();
            format!("{}\n\n{}{error}", plan.progress, plan.report())
        })
    }
}

/// Stop a running plan, keeping what it has found
#[derive(Args)]
struct Cancel {
    /// Its ID; by default the latest running one here
    plan: Option<String>,
}

impl Run for Cancel {
    fn run(self, context: &mut Context) -> Result<u8> {
        context.ask(&CancelPlan { plan: self.plan }, |plan| plan.progress.to_string())
    }
}

/// Go on with an unfinished plan. The budgets count what it has spent before
#[derive(Args)]
struct Resume {
    /// Its ID; by default the latest unfinished one here
    plan: Option<String>,
    /// Send the requests of unknown outcome again, which may be billed twice
    #[arg(long)]
    resend: bool,
    /// Go on without them, leaving their questions unresolved
    #[arg(long, conflicts_with = "resend")]
    skip: bool,
    #[command(flatten)]
    options: Options,
}

impl Run for Resume {
    fn run(self, context: &mut Context) -> Result<u8> {
        let unknown = self.resend.then_some(Consent::Resend).or(self.skip.then_some(Consent::Skip));
        let mut request = ResumePlan { plan: self.plan, options: self.options.into(), unknown };
        let plan = match watch(context, &request) {
            Err(error) if error.code == Code::NeedsHuman => {
                if context.confirm(&format!("The {}. Send again, and perhaps pay twice?", error.message)) != Some(true)
                {
                    return Err(error);
                }
                request.unknown = Some(Consent::Resend);
                watch(context, &request)?
            }
            other => other?,
        };
        present(context, &plan)
    }
}

/// Make a plan the task of a new agent, who waits for `kioku task resume`
#[derive(Args)]
struct Task {
    /// Its ID; by default the latest here
    plan: Option<String>,
    /// The command that must succeed in the end, in place of the plan's
    #[arg(long, value_name = "CMD")]
    check: Option<String>,
}

impl Run for Task {
    fn run(self, context: &mut Context) -> Result<u8> {
        context.ask(&MakeTask { plan: self.plan, check: self.check }, |task| {
            let (outline, start) = (task.outline(), format!("`kioku task resume {}`", task.id));
            format!("{outline}\nNothing has run. {start} has @{} begin in #{}.", task.agent, task.channel)
        })
    }
}

/// Delete a plan for good
#[derive(Args)]
struct Delete {
    /// Its ID
    plan: String,
}

impl Run for Delete {
    fn run(self, context: &mut Context) -> Result<u8> {
        context.ask(&DeletePlan { plan: self.plan }, |plan| format!("Deleted plan {}.", plan.progress.id))
    }
}
