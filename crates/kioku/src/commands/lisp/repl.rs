//! The loop that reads, evaluates and prints, and the menu of restarts.

use kioku_protocol::text::one_line;
use kioku_protocol::{Code, Error, Result};
use serde::Deserialize;
use serde_json::{Value, json};

use super::editor::{Editor, Input};
use super::link::Link;
use super::{Upkeep, report};
use crate::console::table;
use crate::context::Context;

const HELP: &str = "\
:doc [NAME]   a map of the API, or one package or symbol
:restore      define your saved definitions again
:stop         end the worker; scratch files and saved definitions stay
:reset        end the worker and forget those too
:quit         leave, as Ctrl-D does; the worker keeps its state
Tab completes a name, Ctrl-R searches the history, and Ctrl-C interrupts an evaluation.";

struct Repl<'a> {
    context: &'a mut Context,
    link: Link,
    editor: Editor,
    timeout: Option<f64>,
    /// Not yet copied.
    inputs: Vec<String>,
    pause: Option<Pause>,
    leaving: bool,
}

/// The part of a `paused` result that choosing a restart needs.
#[derive(Deserialize)]
struct Pause {
    op: String,
    restarts: Vec<Restart>,
}

#[derive(Clone, Deserialize)]
struct Restart {
    name: String,
    description: String,
    #[serde(default)]
    takes_value: bool,
}

pub fn run(context: &mut Context, timeout: Option<f64>, inputs: Vec<String>) -> Result<u8> {
    let (link, editor) = (Link::open(context, None)?, Editor::open(context)?);
    let mut repl = Repl { context, link, editor, timeout, inputs, pause: None, leaving: false };
    repl.start()?;
    while !repl.leaving {
        let input = repl.editor.read(if repl.pause.is_some() { "paused> " } else { "lisp> " })?;
        if let Err(error) = repl.obey(input) {
            repl.context.console.fail(&error);
        }
    }
    repl.abort().map(|()| 0)
}

impl Repl<'_> {
    /// Starts the worker, so that Tab never waits for it, and takes up a pause that an earlier REPL left.
    fn start(&mut self) -> Result<()> {
        self.call("lisp_complete", json!({ "prefix": "kioku." }))?;
        self.context.console.note("Common Lisp. :help lists the commands, and Ctrl-D leaves.");
        if let Some(op) = self.call("lisp_status", json!({}))?.get("paused") {
            let mut part = |pointer| -> Result<Value> {
                let page = self.call("lisp_inspect", json!({ "op": op, "pointer": pointer }))?;
                Ok(serde_json::from_str(page["text"].as_str().unwrap_or_default()).unwrap_or_default())
            };
            let paused =
                json!({ "op": op, "status": "paused", "error": part("/error")?, "restarts": part("/restarts")? });
            self.conclude(paused)?;
        }
        Ok(())
    }

    fn obey(&mut self, input: Input) -> Result<()> {
        match input {
            Input::Code(code) => return self.interpret(&code),
            Input::End | Input::Interrupt { was_empty: true } if self.pause.is_some() => return self.abort(),
            Input::End => self.leaving = true,
            Input::Interrupt { .. } => {}
        }
        Ok(())
    }

    fn interpret(&mut self, code: &str) -> Result<()> {
        let (word, rest) = code.trim().split_once(char::is_whitespace).unwrap_or((code.trim(), ""));
        let chosen = |pause: &Pause| pause.restarts.get(word.parse::<usize>().ok()?.checked_sub(1)?).cloned();
        if let Some(restart) = self.pause.as_ref().and_then(chosen) {
            return self.choose(&restart, rest);
        }
        match (word, rest) {
            ("", _) => self.show_restarts(),
            (":help", "") => self.context.console.print(HELP),
            (":quit", "") => self.leaving = true,
            (":stop", "") => self.keep_up(Upkeep::Stop)?,
            (":reset", "") => self.keep_up(Upkeep::Reset)?,
            (":restore", "") => self.keep_up(Upkeep::Restore)?,
            (":doc", name) => {
                let text = self.call("lisp_describe", json!({ "symbol": name.trim() }))?;
                self.context.console.print(text.as_str().unwrap_or_default());
            }
            _ => self.evaluate(code)?,
        }
        Ok(())
    }

    fn keep_up(&mut self, upkeep: Upkeep) -> Result<()> {
        upkeep.run(&self.link, self.context)?;
        self.pause.take_if(|_| !matches!(upkeep, Upkeep::Restore));
        Ok(())
    }

    fn evaluate(&mut self, code: &str) -> Result<()> {
        let arguments = json!({
            "code": code,
            "inputs": std::mem::take(&mut self.inputs),
            "timeout_s": self.timeout,
            "pause_on_error": self.pause.is_none(),
            "whole": true,
        });
        let result = self.call("lisp_eval", arguments)?;
        self.conclude(result)
    }

    fn conclude(&mut self, mut result: Value) -> Result<()> {
        if result["error"]["type"] == "EXIT" {
            self.leaving = true;
            return Ok(());
        }
        let pause = (result["status"] == "paused").then(|| Pause::deserialize(&result)).transpose();
        let pause = pause.map_err(Error::internal)?;
        let has_choice = pause.as_ref().map(|pause| pause.restarts.len() > 1);
        self.pause = pause.or(self.pause.take());
        // The prompt says that something is paused, and the menu says what to do about it.
        if let Some(notices) = result.get_mut("notices").and_then(Value::as_array_mut) {
            let is_about_pause =
                |text: &str| text.ends_with("is still paused.") || text.starts_with("Choose a restart");
            notices.retain(|notice| !notice.as_str().is_some_and(is_about_pause));
        }
        report::show(&mut self.context.console, &result);
        match has_choice {
            Some(true) => self.show_restarts(),
            Some(false) => self.abort()?,
            None => {}
        }
        Ok(())
    }

    fn show_restarts(&mut self) {
        let Some(pause) = &self.pause else { return };
        let rows = pause.restarts.iter().zip(1..).map(|(restart, number)| {
            [format!("  {number}"), restart.name.clone(), one_line(&restart.description, 200)]
        });
        self.context
            .console
            .note(&format!("Evaluate a fix, or choose a restart by number. Ctrl-C aborts.\n{}", table(rows)));
    }

    fn choose(&mut self, restart: &Restart, code: &str) -> Result<()> {
        let code = match restart.takes_value && code.is_empty() {
            true if let Input::Code(value) = self.editor.read("value> ")? => value,
            true => return Ok(()),
            false => code.into(),
        };
        if restart.name == "abort" {
            return self.abort();
        }
        self.resume(&restart.name, &code)?.map_or(Ok(()), |result| self.conclude(result))
    }

    /// Its result would only repeat the error.
    fn abort(&mut self) -> Result<()> {
        match self.resume("abort", "") {
            Err(error) if error.code != Code::NotFound => Err(error),
            _ => Ok(()),
        }
    }

    /// None if nothing is paused.
    fn resume(&mut self, restart: &str, code: &str) -> Result<Option<Value>> {
        let Some(pause) = self.pause.take() else { return Ok(None) };
        let result =
            self.call("lisp_resume", json!({ "op": pause.op, "restart": restart, "code": code, "whole": true }));
        if result.as_ref().is_err_and(|error| error.code != Code::NotFound && restart != "abort") {
            self.pause = Some(pause);
        }
        result.map(Some)
    }

    fn call(&mut self, name: &str, arguments: Value) -> Result<Value> {
        self.link.call(self.context, name, arguments)
    }
}
