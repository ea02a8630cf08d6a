//! Calls to a worker, with their output, notices, questions and Ctrl-C.

use std::sync::{Arc, Mutex, PoisonError};

use kioku_client::Requests;
use kioku_protocol::event::EventKind;
use kioku_protocol::lisp::CallLisp;
use kioku_protocol::server::Abort;
use kioku_protocol::{Code, Error, Result, TurnId};
use serde_json::Value;
use signal_hook::consts::SIGINT;
use signal_hook::iterator::Signals;

use crate::asking::Asker;
use crate::console::Console;
use crate::context::Context;

/// Connects anew for each call, so a REPL outlives a restart of the server.
pub struct Link {
    agent: Option<String>,
    interrupt: Arc<Mutex<Interrupt>>,
}

/// What the next Ctrl-C does.
enum Interrupt {
    Ignore,
    Abort(Requests),
    Leave,
}

impl Link {
    pub fn open(context: &Context, agent: Option<String>) -> Result<Self> {
        let interrupt = Arc::new(Mutex::new(Interrupt::Ignore));
        if context.is_in_client() {
            return Ok(Self { agent, interrupt });
        }
        let mut signals = Signals::new([SIGINT]).map_err(|cause| Error::io("handle Ctrl-C", cause))?;
        let next = interrupt.clone();
        std::thread::spawn(move || {
            for _ in signals.forever() {
                match &*next.lock().unwrap_or_else(PoisonError::into_inner) {
                    Interrupt::Ignore => {}
                    Interrupt::Abort(requests) => drop(requests.send(&Abort {})),
                    Interrupt::Leave => std::process::exit(Code::Cancelled.exit_status().into()),
                }
            }
        });
        Ok(Self { agent, interrupt })
    }

    /// Without `--json`, what the code prints is shown here, as early as can be.
    pub fn call(&self, context: &mut Context, name: &str, arguments: Value) -> Result<Value> {
        self.on_interrupt(Interrupt::Leave);
        let result = self.connect_and_call(context, name, arguments);
        self.on_interrupt(Interrupt::Ignore);
        result
    }

    fn connect_and_call(&self, context: &mut Context, name: &str, arguments: Value) -> Result<Value> {
        let mut client = context.connect()?;
        let request =
            CallLisp { name: name.into(), arguments, call: TurnId::random().to_string(), agent: self.agent.clone() };
        let mut asker = Asker::new(context, client.requests());
        let (console, mut printed) = (&mut context.console, Printed::default());
        self.on_interrupt(Interrupt::Abort(client.requests()));
        let result = client.call_watching(&request, |event| match &event.kind {
            EventKind::LispOutput { call, stderr, offset, text } if *call == request.call && !console.json => {
                printed.add(console, *stderr, *offset, text);
            }
            // An event with a cause comes from an agent's turn in the same channel.
            _ if event.source.cause.is_some() => {}
            EventKind::Notice { text } => console.note(text),
            EventKind::Question { question } => asker.ask(question),
            EventKind::QuestionClosed { question } => asker.close(question),
            _ => {}
        });
        if !console.json {
            printed.finish(console, result.as_ref().unwrap_or(&Value::Null));
        }
        result
    }

    fn on_interrupt(&self, next: Interrupt) {
        *self.interrupt.lock().unwrap_or_else(PoisonError::into_inner) = next;
    }
}

/// What has been shown so far of standard output and of standard error.
#[derive(Default)]
struct Printed([String; 2]);

impl Printed {
    /// After a lost piece, the rest waits for the result.
    fn add(&mut self, console: &mut Console, stderr: bool, offset: usize, text: &str) {
        let shown = &mut self.0[usize::from(stderr)];
        if offset == shown.len() {
            console.pass_on(text, stderr);
            shown.push_str(text);
        }
    }

    /// Shows what only the result holds, and ends the last line.
    fn finish(self, console: &mut Console, result: &Value) {
        for (shown, (field, stderr)) in self.0.iter().zip([("stdout", false), ("stderr", true)]) {
            let whole = result[field].as_str().unwrap_or(shown);
            console.pass_on(whole.strip_prefix(shown.as_str()).unwrap_or(whole), stderr);
            if !whole.is_empty() && !whole.ends_with('\n') {
                console.pass_on("\n", stderr);
            }
        }
    }
}
