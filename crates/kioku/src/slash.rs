//! The command line as the terminal client's slash commands.

use std::sync::OnceLock;

use clap::{ArgMatches, Command, CommandFactory, FromArgMatches};
use kioku_protocol::{Code, Error, Result};
use kioku_tui::{Caller, CommandLine};

use crate::cli::Cli;
use crate::console::Console;
use crate::context::Context;

/// Those that need the process's own input and output, or do what the client does.
const LEFT_OUT: [&str; 6] = ["exec", "mcp", "acp", "web", "completions", "manual"];

#[derive(Default)]
pub struct Mirror(OnceLock<Vec<(String, String)>>);

impl CommandLine for Mirror {
    fn commands(&self) -> &[(String, String)] {
        self.0.get_or_init(|| {
            let cli = Cli::command();
            let offered = cli.get_subcommands().filter(|it| !it.is_hide_set() && !LEFT_OUT.contains(&it.get_name()));
            offered
                .map(|it| (it.get_name().into(), it.get_about().map(ToString::to_string).unwrap_or_default()))
                .collect()
        })
    }

    fn run(&self, name: &str, rest: &str, caller: Caller) -> Result<()> {
        let mut definition = Cli::command();
        if let Some(channel) = &caller.channel {
            // Clap wants a default that lives for ever. This costs a name's bytes for each command typed.
            definition = defaulting_to(definition, channel.clone().leak());
        }
        let words = ["kioku".into(), name.into()].into_iter().chain(arguments(name, rest)?);
        let matches = match definition.try_get_matches_from_mut(words) {
            Ok(matches) => matches,
            Err(wrong) if wrong.use_stderr() && wrong.to_string().starts_with("error: ") => return Err(usage(&wrong)),
            Err(help) => {
                Console::in_client(false, caller).print(&respelled(&help));
                return Ok(());
            }
        };
        if is_hidden(&definition, &matches) {
            return Err(Error::new(Code::Usage, "that is not a slash command").hint(format!("See `/help {name}`.")));
        }
        let cli = Cli::from_arg_matches(&matches).map_err(|wrong| usage(&wrong))?;
        let mut global = cli.global.clone();
        global.directory = Some(caller.directory.join(global.directory.unwrap_or_default()));
        let mut context = Context::new(Console::in_client(global.json, caller), global);
        if let Err(error) = cli.run(&mut context) {
            context.console.fail(&error);
        }
        Ok(())
    }
}

fn arguments(name: &str, rest: &str) -> Result<Vec<String>> {
    match (name, rest) {
        ("lisp", "") => Err(Error::new(Code::Usage, "the REPL needs a terminal of its own").hint(
            "Here, type a form such as (+ 1 2). `/lisp enable`, `disable` and `status` are about the agents' Lisp.",
        )),
        ("lisp", "enable" | "disable" | "status") => Ok(vec!["--route".into(), rest.into()]),
        ("lisp", _) if !rest.starts_with(['-', '\'', '"']) => Ok(vec![rest.into()]),
        _ => kioku_tui::split_words(rest).ok_or_else(|| {
            Error::new(Code::Usage, "a quote is not closed")
                .hint("Put double quotes around text that holds an apostrophe.")
        }),
    }
}

/// Makes `channel` the default of every argument of that name, unless another positional one follows it.
fn defaulting_to(command: Command, channel: &'static str) -> Command {
    let last = command.get_positionals().last().map(|argument| argument.get_id().clone());
    let command = command.mut_args(|argument| {
        let may_be_left_out = !argument.is_positional() || last.as_ref() == Some(argument.get_id());
        match argument.get_id() == "channel" && may_be_left_out {
            true => argument.required(false).default_value(channel),
            false => argument,
        }
    });
    command.mut_subcommands(|subcommand| defaulting_to(subcommand, channel))
}

fn is_hidden(command: &Command, matches: &ArgMatches) -> bool {
    let chosen = matches.subcommand().and_then(|(name, matches)| Some((command.find_subcommand(name)?, matches)));
    command.is_hide_set() || chosen.is_some_and(|(command, matches)| is_hidden(command, matches))
}

fn usage(wrong: &clap::Error) -> Error {
    let text = respelled(wrong);
    let lines = text.trim_start_matches("error: ").lines().filter(|line| !line.is_empty());
    Error::new(Code::Usage, lines.collect::<Vec<_>>().join("\n"))
}

fn respelled(text: &clap::Error) -> String {
    text.to_string().replace("Usage: kioku ", "Usage: /")
}
