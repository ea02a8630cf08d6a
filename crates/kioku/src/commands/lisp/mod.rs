//! `kioku lisp`: one evaluation, the REPL, and the upkeep of workers and routes.

mod editor;
mod history;
mod link;
mod repl;
mod report;

use std::io::IsTerminal;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgGroup, Args};
use kioku_protocol::lisp::{ChannelRoute, LispRoute, RouteAction};
use kioku_protocol::{Code, Error, Result};
use serde_json::{Value, json};

use self::link::Link;
use crate::cli::Run;
use crate::context::Context;
use crate::input;

const MAX_TIMEOUT_S: f64 = 600.0;

/// A Lisp REPL, or one evaluation, in your own worker for this workspace. Needs no model
#[derive(Args)]
#[command(group(ArgGroup::new("task").args(["code", "file", "stop", "reset", "restore", "route"])))]
#[command(group(ArgGroup::new("upkeep").args(["stop", "reset", "restore"]).conflicts_with_all(["input", "timeout"])))]
pub struct Lisp {
    /// What to evaluate. With `-` or none, piped input; with none at a terminal, a REPL starts
    #[arg(allow_negative_numbers = true)]
    code: Option<String>,
    /// Evaluate this file
    #[arg(long, short, value_name = "FILE")]
    file: Option<PathBuf>,
    /// Interrupt an evaluation after this long: 120 by default, 600 at most
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<f64>,
    /// Copy a workspace file to (input-path "FILE"); may be repeated
    #[arg(long, value_name = "FILE")]
    input: Vec<String>,
    /// End the worker. Its scratch files and saved definitions stay
    #[arg(long)]
    stop: bool,
    /// End the worker, and forget its scratch files and saved definitions
    #[arg(long)]
    reset: bool,
    /// Define the worker's saved definitions again, as after a stop or a crash
    #[arg(long)]
    restore: bool,
    /// Stop, reset or restore this agent's worker instead of your own
    #[arg(long, value_name = "HANDLE", requires = "upkeep")]
    agent: Option<String>,
    /// Show or change whether a channel's agents are offered Lisp
    #[arg(long, value_parser = route_parser(), conflicts_with_all = ["input", "timeout", "agent"])]
    route: Option<RouteAction>,
    /// The channel for --route; by default the latest one here
    #[arg(long, value_name = "NAME", requires = "route", conflicts_with_all = ["code", "file", "upkeep"])]
    channel: Option<String>,
}

#[derive(Clone, Copy)]
enum Upkeep {
    Stop,
    Reset,
    Restore,
}

impl Run for Lisp {
    fn run(self, context: &mut Context) -> Result<u8> {
        if let Some(action) = self.route {
            return context.ask(&LispRoute { channel: self.channel, action }, describe_route);
        }
        let flags = [(self.stop, Upkeep::Stop), (self.reset, Upkeep::Reset), (self.restore, Upkeep::Restore)];
        if let Some((_, upkeep)) = flags.into_iter().find(|(given, _)| *given) {
            return upkeep.run(&Link::open(context, self.agent)?, context);
        }
        let interactive = context.has_terminal() && std::io::stdout().is_terminal() && !context.console.json;
        if interactive && self.code.is_none() && self.file.is_none() {
            return repl::run(context, self.timeout, self.input);
        }
        let (code, whole) = (self.source(context)?, !context.console.json);
        let arguments = json!({ "code": code, "inputs": self.input, "timeout_s": self.timeout, "whole": whole });
        let result = Link::open(context, None)?.call(context, "lisp_eval", arguments)?;
        report::show(&mut context.console, &result);
        Ok(exit_status(&result))
    }
}

impl Lisp {
    fn source(&self, context: &mut Context) -> Result<String> {
        let text = match (&self.file, self.code.as_deref()) {
            (Some(file), _) => input::text_file(context, file)?,
            (None, None | Some("-")) => input::standard_input(context)?,
            (None, Some(code)) => code.into(),
        };
        if text.trim().is_empty() {
            return Err(Error::new(Code::Usage, "there is no code to evaluate")
                .hint("Give some, as in `kioku lisp '(+ 1 2)'`, or run `kioku lisp` at a terminal for a REPL."));
        }
        Ok(text.replace("\r\n", "\n"))
    }
}

impl Upkeep {
    fn run(self, link: &Link, context: &mut Context) -> Result<u8> {
        let (action, done) = match self {
            Self::Stop => ("stop", "The worker is stopped. Its scratch files and saved definitions stay."),
            Self::Reset => ("reset", "The worker is reset."),
            Self::Restore => {
                let arguments = json!({ "code": "(kioku.runtime:restore-definitions)", "whole": true });
                let result = link.call(context, "lisp_eval", arguments)?;
                report::show_restored(&mut context.console, &result);
                return Ok(exit_status(&result).max(report::items(&result["value"]["failed"]).next().is_some().into()));
            }
        };
        let status = link.call(context, "lisp_status", json!({ "action": action }))?;
        context.console.report(&status, |_| done.into())
    }
}

fn exit_status(result: &Value) -> u8 {
    match result["status"].as_str() {
        Some("ok") => 0,
        Some("cancelled") => Code::Cancelled.exit_status(),
        _ => 1,
    }
}

fn seconds(text: &str) -> Result<f64, String> {
    let seconds = text.parse().ok().filter(|seconds| *seconds > 0.0 && *seconds <= MAX_TIMEOUT_S);
    seconds.ok_or_else(|| format!("give a number of seconds above 0 and at most {MAX_TIMEOUT_S}"))
}

fn route_parser() -> impl TypedValueParser<Value = RouteAction> {
    PossibleValuesParser::new(["enable", "disable", "status", "both", "only", "off"])
        .try_map(|name| serde_json::from_value(name.into()))
}

fn describe_route(ChannelRoute { channel, route, chosen }: &ChannelRoute) -> String {
    let meaning = match route.as_str() {
        "both" => "shell and Lisp",
        "only" => "commands go through Lisp",
        "off" => "no Lisp",
        _ => "you are asked before the first change",
    };
    let place = channel.as_ref().map_or("New channels".into(), |name| format!("#{name}"));
    format!("{place}: {route} ({meaning}){}", if *chosen { "" } else { ", from the configuration" })
}
