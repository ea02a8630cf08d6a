//! The command line. It wires the other crates together.

mod asking;
mod cli;
mod commands;
mod console;
mod context;
mod input;
mod progress;
mod remote;
mod slash;

use std::process::ExitCode;

use clap::Parser;
use clap::error::ErrorKind;
use kioku_protocol::{Code, Error};

use crate::cli::Cli;
use crate::console::Console;
use crate::context::Context;

fn main() -> ExitCode {
    kioku_sandbox::map_code_in_pieces();
    kioku_sandbox::run_helper_if_asked();
    if let Some(status) = remote::arrive_if_asked() {
        return ExitCode::from(status);
    }
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(wrong) => return wrong_usage(&wrong),
    };
    let mut context = Context::new(Console::standard(cli.global.json), cli.global.clone());
    let status = cli.run(&mut context).unwrap_or_else(|error| context.console.fail(&error));
    ExitCode::from(status)
}

/// With `--json`, even a wrong command line gets its error as JSON.
fn wrong_usage(wrong: &clap::Error) -> ExitCode {
    let wants_json = std::env::args_os().take_while(|argument| argument != "--").any(|argument| argument == "--json");
    if !wants_json || matches!(wrong.kind(), ErrorKind::DisplayHelp | ErrorKind::DisplayVersion) {
        wrong.exit();
    }
    let text = wrong.to_string();
    let (message, advice) = text.trim_start_matches("error: ").split_once("\n\n").unwrap_or((&text, ""));
    ExitCode::from(Console::standard(true).fail(&Error::new(Code::Usage, message).hint(advice.trim())))
}
