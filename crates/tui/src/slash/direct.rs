//! The user's own commands and Lisp forms. The server puts them in the timeline, so the transcript shows them unasked.

use kioku_protocol::lisp::CallLisp;
use kioku_protocol::turn::CallInChannel;
use kioku_protocol::{Code, Error, TurnId};
use ratatui::Frame;
use ratatui::layout::Rect;
use serde::Deserialize;
use serde_json::{Value, json};
use termina::event::{KeyCode, KeyEvent};

use super::first_word;
use crate::app::App;
use crate::overlay::{Handled, Overlay};
use crate::picker::{Choice, Picker};

/// A person is watching, and has Esc.
const COMMAND_TIMEOUT_S: u32 = 86_400;
const LISP_TIMEOUT_S: u32 = 600;

#[derive(Deserialize)]
pub struct Pause {
    op: String,
    restarts: Vec<Restart>,
    /// Where it was evaluated, which may no longer be in view.
    #[serde(skip)]
    channel: String,
    #[serde(skip)]
    directory: std::path::PathBuf,
}

#[derive(Deserialize)]
struct Restart {
    name: String,
    description: String,
    #[serde(default)]
    takes_value: bool,
}

impl App {
    pub(crate) fn run_shell(&mut self, command: &str, unconfined: bool) {
        let typed = format!("{}{command}", if unconfined { "/unconfined " } else { "!" });
        let Some(channel) = self.channel.as_ref().map(ToString::to_string).filter(|_| !command.trim().is_empty())
        else {
            return self
                .refuse(typed.into(), &Error::new(Code::Usage, "give a command to run in a channel, as in !ls"));
        };
        let mut arguments = json!({ "command": command.trim(), "timeout_s": COMMAND_TIMEOUT_S });
        if unconfined {
            arguments["escalate"] = "You typed /unconfined.".into();
        }
        self.call_in(channel, "exec", arguments, typed, |app, result| {
            if result["hint"].is_string() {
                app.note("If the sandbox caused this, /unconfined COMMAND runs it outside.");
            }
        });
    }

    pub(crate) fn evaluate(&mut self, code: &str) {
        let Some(channel) = self.channel.as_ref().map(ToString::to_string) else {
            return self.refuse(code.to_owned().into(), &Error::new(Code::Usage, "no channel is open"));
        };
        let arguments =
            json!({ "code": code, "timeout_s": LISP_TIMEOUT_S, "pause_on_error": self.slash.paused.is_none() });
        let (code, directory) = (code.to_owned(), self.working_directory().to_owned());
        self.call_in(channel.clone(), "lisp_eval", arguments, code.clone(), move |app, result| {
            if let Some(pause) = pause_of(&result) {
                app.slash.paused = Some(Pause { channel, directory, ..pause });
                app.offer_restarts(Some(code));
            }
        });
    }

    /// `/restart`, with a restart's name and any value that it takes, or with nothing for the menu.
    pub(super) fn restart(&mut self, line: &str) {
        let (name, code) = first_word(line);
        let Some(pause) = &self.slash.paused else { return self.note("No evaluation of yours is paused.") };
        if !pause.restarts.iter().any(|restart| restart.name == name) {
            return self.offer_restarts(None);
        }
        let Some(Pause { op, channel, directory, .. }) = self.slash.paused.take() else { return };
        let arguments = json!({ "op": op, "restart": name, "code": code });
        if name == "abort" {
            // Outside the timeline, where it would only repeat the error.
            let request =
                CallLisp { name: "lisp_resume".into(), arguments, call: TurnId::random().to_string(), agent: None };
            let abort = move |mut caller: super::Caller| {
                caller.directory = directory;
                caller.call(&request)
            };
            return self.in_background(abort, |app, result| match result {
                Ok(_) => app.note("Aborted."),
                Err(error) => app.fail(&error),
            });
        }
        self.call_in(channel.clone(), "lisp_resume", arguments, format!("/restart {line}"), move |app, result| {
            if let Some(pause) = pause_of(&result) {
                app.slash.paused = Some(Pause { channel, directory, ..pause });
                app.offer_restarts(None);
            }
        });
    }

    /// `typed` is the draft that paused, which may have been prose.
    fn offer_restarts(&mut self, typed: Option<String>) {
        let Some(pause) = &self.slash.paused else { return };
        let mut choices = vec![Choice::new("abort", "Give up this evaluation", |app| app.restart("abort"))];
        choices.extend(typed.map(|text| {
            Choice::new("send", "It was not Lisp: send it as a message", |app| {
                app.restart("abort");
                app.post(text.into());
            })
        }));
        for restart in pause.restarts.iter().filter(|restart| restart.name != "abort") {
            let (name, takes_value) = (restart.name.clone(), restart.takes_value);
            choices.push(Choice::new(&restart.name, &restart.description, move |app| match takes_value {
                true => app.composer.set_text(&format!("/restart {name} ")),
                false => app.restart(&name),
            }));
        }
        choices.push(Choice::new("wait", "Stay paused while you evaluate a fix, then /restart", |_| {}));
        self.show(Restarts(Picker::new("Lisp is paused at an error", choices)));
    }

    fn call_in(
        &mut self,
        channel: String,
        name: &str,
        arguments: Value,
        typed: String,
        then: impl FnOnce(&mut App, Value) + Send + 'static,
    ) {
        self.transcript.follow();
        let request = CallInChannel { channel, name: name.into(), arguments };
        self.in_background(
            move |caller| caller.call(&request),
            move |app, result| match result {
                Ok(result) => then(app, result),
                Err(error) => app.refuse(typed.into(), &error),
            },
        );
    }
}

fn pause_of(result: &Value) -> Option<Pause> {
    Pause::deserialize(result).ok().filter(|_| result["status"] == "paused")
}

/// Closing the menu aborts, so that no evaluation stays paused unnoticed.
struct Restarts(Picker);

impl Overlay for Restarts {
    fn height(&self, width: u16) -> u16 {
        self.0.height(width)
    }

    fn draw(&mut self, app: &App, frame: &mut Frame<'_>, area: Rect) {
        self.0.draw(app, frame, area);
    }

    fn on_key(&mut self, app: &mut App, key: KeyEvent) -> Handled {
        let handled = self.0.on_key(app, key);
        if matches!(handled, Handled::Close) && key.code != KeyCode::Enter {
            app.restart("abort");
        }
        handled
    }
}
