//! Slash commands: the client's own, the command line's, Markdown files and skills. Also `!command` and Lisp forms.

mod caller;
mod custom;
mod direct;
mod help;
mod model;
mod own;
mod session;
mod skill;

use std::path::Path;

pub use caller::{Caller, CommandLine};
use kioku_config::spelling;
use kioku_protocol::channel::Channel;
use kioku_protocol::{Code, Error};

use self::own::Own;
use crate::app::App;
use crate::submit::Draft;

/// What other agents call the same thing.
const ALIASES: [(&str, &str); 4] = [("clear", "new"), ("exit", "quit"), ("jobs", "status"), ("ps", "status")];

/// On the first screen these make the offered channel, as a message does.
const NEED_A_CHANNEL: [&str; 5] = ["effort", "mode", "model", "plan", "unconfined"];

#[derive(Default)]
pub struct Slash {
    running: Vec<caller::Running>,
    paused: Option<direct::Pause>,
    custom: custom::Cache,
}

/// Each command's name, without its slash, and one line of help.
pub fn list(app: &App) -> Vec<(String, String)> {
    let mut list = without_skills(app);
    list.extend(skill::list(&app.custom(), &list));
    list
}

fn without_skills(app: &App) -> Vec<(String, String)> {
    let custom = app.custom();
    built_in(app).chain(custom.commands.iter().map(|command| (command.name.clone(), command.help()))).collect()
}

/// Whether what follows a slash is meant as a command, and is not a path.
pub fn is_command(app: &App, line: &str) -> bool {
    let (name, _) = first_word(line);
    let could_be_name = name.chars().all(|c| c.is_alphanumeric() || "-_:".contains(c));
    let is_path = !name.is_empty() && Path::new("/").join(name).exists();
    (could_be_name && !is_path) || list(app).iter().any(|(known, _)| known == name)
}

/// As a shell splits them, except that `#name` is a channel and not a comment. None if a quote is not closed.
pub fn split_words(text: &str) -> Option<Vec<String>> {
    Some(shlex::split(&text.replace('#', "\0"))?.iter().map(|word| word.replace('\0', "#")).collect())
}

fn first_word(line: &str) -> (&str, &str) {
    line.split_once(char::is_whitespace).map_or((line, ""), |(word, rest)| (word, rest.trim()))
}

fn own() -> impl Iterator<Item = &'static Own> {
    session::COMMANDS.iter().chain(own::OWN)
}

/// Where both have a name, the client's own command is the one that runs.
fn built_in(app: &App) -> impl Iterator<Item = (String, String)> {
    let mirrored = app.options.command_line.commands().iter().filter(|(name, _)| own().all(|own| own.0 != name));
    own().map(|&(name, help, _)| (name.into(), help.into())).chain(mirrored.cloned())
}

impl App {
    pub(crate) fn run_slash(&mut self, draft: Draft) {
        self.transcript.follow();
        let (name, rest) = first_word(&draft.text[1..]);
        let name = ALIASES.iter().find(|alias| alias.0 == name).map_or(name, |alias| alias.1);
        if let Some((_, _, run)) = own().find(|own| own.0 == name) {
            let rest = rest.to_owned();
            return match NEED_A_CHANNEL.contains(&name) {
                true => self.in_a_channel(move |app| run(app, &rest)),
                false => run(self, &rest),
            };
        }
        if self.is_mirrored(name) {
            return self.run_mirrored(name, rest);
        }
        self.slash.custom.forget();
        let loaded = self.custom();
        let expanded = custom::find(&loaded.commands, name).map(|command| command.expand(rest));
        // A skill's text marks where it begins, after the person's words.
        let is_from_file = expanded.is_some();
        let expanded = expanded.or_else(|| skill::expand(&loaded, self.reader(), name, rest));
        match expanded.unwrap_or_else(|| Err(self.unknown(name))) {
            Ok(text) => self.post_for_command(Draft { text, is_from_file, ..draft }),
            Err(error) => self.refuse(draft, &error),
        }
    }

    fn is_mirrored(&self, name: &str) -> bool {
        self.options.command_line.commands().iter().any(|(known, _)| known == name)
    }

    /// `/plan` is plan mode, so the command line's `plan` is `/plan --deep`.
    fn plan_either_way(&mut self, rest: &str) {
        match first_word(rest) {
            ("--deep", arguments) => self.run_typed(format!("/plan {rest}"), "plan", arguments),
            _ => self.plan(rest),
        }
    }

    pub(crate) fn run_mirrored(&mut self, name: &str, rest: &str) {
        self.run_typed(format!("/{name} {rest}").trim_end().to_owned(), name, rest);
    }

    fn run_typed(&mut self, typed: String, name: &str, rest: &str) {
        let command_line = self.options.command_line.clone();
        let (name, rest) = (name.to_owned(), rest.to_owned());
        self.note(&format!("› {typed}"));
        self.in_background(
            move |caller| command_line.run(&name, &rest, caller),
            |app, result| result.unwrap_or_else(|error| app.refuse(typed.into(), &error)),
        );
    }

    fn unknown(&self, name: &str) -> Error {
        let known = list(self);
        let names: Vec<_> = known.iter().map(|(name, _)| name.as_str()).collect();
        let guess = spelling::nearest(name, &names).map(|near| format!("Did you mean /{near}? "));
        Error::new(Code::Usage, format!("there is no command /{name}"))
            .hint(guess.unwrap_or_default() + "/help lists them. To send this as a message, start it with a space.")
    }

    /// Says why, and gives the draft back to be mended.
    fn refuse(&mut self, draft: Draft, error: &Error) {
        self.fail(error);
        self.composer.restore(draft);
    }

    fn channel_in_view(&self) -> Option<&Channel> {
        self.world.channel(self.channel.as_ref()?)
    }

    pub(crate) fn working_directory(&self) -> &Path {
        self.channel_in_view().map_or(&self.options.launcher.hello.directory, |channel| &channel.cwd)
    }
}
