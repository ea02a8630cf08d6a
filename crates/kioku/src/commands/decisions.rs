use clap::{Args, Subcommand};
use kioku_protocol::Result;
use kioku_protocol::decisions::{Diagnostic, GetStatus, Select, Status};

use crate::cli::{Run, subcommands};
use crate::console::{local_time, table};
use crate::context::Context;

subcommands! {
    /// Select the back end for typed decisions, or see how it does
    #[derive(Subcommand)]
    pub enum Decisions {
        Status(Show),
        Use(Use),
        Off(Off),
    }
}

/// Show the back end, its uses and its latest requests, without calling it
#[derive(Args)]
pub struct Show {}

/// Ask a back end a question with a known answer, and select it if it is right
#[derive(Args)]
pub struct Use {
    /// `model` asks the model of the `check` role
    #[arg(default_value = "typesafe", ignore_case = true, value_parser = ["typesafe", "nimble", "openai", "laya", "model"])]
    name: String,
}

/// Select no back end, so that no decision is asked for
#[derive(Args)]
pub struct Off {}

impl Run for Show {
    fn run(self, context: &mut Context) -> Result<u8> {
        context.ask(&GetStatus {}, |status| match status.recent.as_slice() {
            [] => describe(status),
            recent => {
                let heading = ["TIME", "PURPOSE", "BACK END", "OUTCOME", "TOOK"].map(Into::into);
                format!("{}\n\n{}", describe(status), table([heading].into_iter().chain(recent.iter().map(row))))
            }
        })
    }
}

impl Run for Use {
    fn run(self, context: &mut Context) -> Result<u8> {
        select(context, self.name.to_lowercase())
    }
}

impl Run for Off {
    fn run(self, context: &mut Context) -> Result<u8> {
        select(context, "off".into())
    }
}

fn select(context: &mut Context, backend: String) -> Result<u8> {
    let status = context.connect()?.call(&Select { backend: backend.clone() })?;
    if status.backend != backend {
        context.console.note("Your choice is saved, but here this repository's .kioku/config.toml overrides it.");
    }
    context.console.report(&status, describe)
}

fn describe(status: &Status) -> String {
    if status.backend == "off" {
        return "Typed decisions are off. `kioku decisions use NAME` selects a back end.".into();
    }
    let uses = |wanted: bool| {
        Vec::from_iter(status.uses.iter().filter(|(_, on)| **on == wanted).map(|(name, _)| name.as_str())).join(", ")
    };
    let routes = status.routes.iter().map(|(name, model)| format!("{name} ({model})"));
    let fallback = if status.backend == "model" { "each channel's own" } else { "" };
    let rows = [
        ("back end", status.backend.clone()),
        ("model", status.model.clone().unwrap_or(fallback.into())),
        ("address", status.address.clone().unwrap_or_default()),
        ("problem", status.problem.iter().map(|error| error.to_string().replace('\n', ". ")).collect()),
        ("used for", uses(true)),
        ("not for", uses(false)),
        ("model choice", status.model_choice.clone()),
        ("routes", Vec::from_iter(routes).join(", ")),
    ];
    table(rows.into_iter().filter(|(_, value)| !value.is_empty()).map(|(label, value)| [label.into(), value]))
}

fn row(request: &Diagnostic) -> [String; 5] {
    let Diagnostic { at, purpose, backend, questions, abstained, error, duration_ms } = request;
    let answered = || format!("answered {} of {questions}", questions - abstained);
    let outcome = error.map_or_else(answered, |code| code.to_string());
    [local_time(*at), purpose.clone(), backend.clone(), outcome, format!("{duration_ms} ms")]
}
