//! Putting the server's questions to the person at the terminal, and passing on their Ctrl-C.

use std::collections::VecDeque;
use std::os::unix::net::UnixStream;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;

use kioku_client::Requests;
use kioku_protocol::journal::{Answer, AnswerQuestion, Question, QuestionKind};
use kioku_protocol::server::Abort;
use kioku_protocol::text::printable;
use kioku_protocol::{Code, Error, QuestionId, Result};
use rustix::event::{PollFd, PollFlags, poll};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use crate::context::Context;

/// The first Ctrl-C asks the server to interrupt this connection's work; the second leaves without waiting for it.
pub fn abort_on_interrupt(context: &Context, requests: Requests) -> Result<()> {
    if context.is_in_client() {
        return Ok(());
    }
    let mut signals = Signals::new([SIGINT, SIGTERM]).map_err(|cause| Error::io("handle Ctrl-C", cause))?;
    std::thread::spawn(move || {
        let mut signals = signals.forever();
        signals.next();
        requests.send(&Abort {}).ok();
        signals.next();
        std::process::exit(Code::Cancelled.exit_status().into());
    });
    Ok(())
}

/// Shows one question at a time. Answers are read on a thread, since another client may answer first.
pub struct Asker {
    requests: Requests,
    has_terminal: bool,
    /// The terminal client shows questions itself.
    is_in_client: bool,
    open: Arc<Mutex<VecDeque<Question>>>,
    /// Closing the socket ends the thread.
    reader: Option<(UnixStream, JoinHandle<()>)>,
}

impl Asker {
    pub fn new(context: &Context, requests: Requests) -> Self {
        Self {
            requests,
            has_terminal: context.has_terminal(),
            is_in_client: context.is_in_client(),
            open: Arc::default(),
            reader: None,
        }
    }

    pub fn ask(&mut self, question: &Question) {
        let mut open = lock(&self.open);
        if self.is_in_client || open.iter().any(|other| other.id == question.id) {
            return;
        }
        open.push_back(question.clone());
        if !self.has_terminal {
            eprintln!("{}", printable(&format!("{}\nWaiting for {}", describe(question), ways_to_answer(question))));
            return;
        }
        if open.len() == 1 {
            prompt(question);
        }
        if self.reader.is_none()
            && let Ok((ours, stop)) = UnixStream::pair()
        {
            let (requests, open) = (self.requests.clone(), self.open.clone());
            self.reader = Some((ours, std::thread::spawn(move || read_answers(&requests, &open, &stop))));
        }
    }

    pub fn close(&self, id: &QuestionId) {
        let mut open = lock(&self.open);
        let was_shown = open.front().is_some_and(|question| question.id == *id);
        open.retain(|question| question.id != *id);
        open.front().filter(|_| was_shown && self.has_terminal).inspect(|next| prompt(next));
    }
}

/// Gives standard input back, since a REPL reads it next.
impl Drop for Asker {
    fn drop(&mut self) {
        if let Some((socket, thread)) = self.reader.take() {
            drop(socket);
            thread.join().ok();
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// None at the end of input, or once `stop` is closed.
fn next_line(stop: &UnixStream) -> Option<String> {
    let stdin = std::io::stdin();
    let mut sources = [PollFd::new(stop, PollFlags::IN), PollFd::new(&stdin, PollFlags::IN)];
    rustix::io::retry_on_intr(|| poll(&mut sources, None)).ok()?;
    let mut line = String::new();
    (sources[0].revents().is_empty() && stdin.read_line(&mut line).ok()? > 0).then_some(line)
}

fn read_answers(requests: &Requests, open: &Mutex<VecDeque<Question>>, stop: &UnixStream) {
    while let Some(line) = next_line(stop) {
        let Some(question) = lock(open).front().cloned() else { continue };
        match interpret(&question, line.trim()) {
            Some(answer) => drop(requests.send(&AnswerQuestion { question: question.id.to_string(), answer })),
            None => prompt(&question),
        }
    }
}

pub fn describe(question: &Question) -> String {
    format!("@{} asks: {}\n{}", question.agent, question.prompt.text, question.prompt.detail).trim_end().to_owned()
}

pub fn ways_to_answer(Question { id, prompt, .. }: &Question) -> String {
    let always = prompt.always.as_ref().map(|prefix| format!(" Approve with `--always` to allow `{prefix}` for good."));
    format!("`kioku approve {id}` or `kioku deny {id}`.{}", always.unwrap_or_default())
}

pub fn prompt(question: &Question) {
    let options = match (question.prompt.kind, &question.prompt.always) {
        (QuestionKind::Approval, None) => "[y]es or [n]o".into(),
        (QuestionKind::Approval, Some(prefix)) => format!("[y]es, [n]o, or [a]lways for `{prefix}` here"),
        (QuestionKind::Choice, _) => {
            let choices = question.prompt.choices.iter().enumerate();
            choices.map(|(at, choice)| format!("[{}] {choice}\n", at + 1)).collect::<String>() + "Your answer"
        }
    };
    eprint!("{}", printable(&format!("\n{}\n{options}: ", describe(question))));
}

/// None for a line that answers nothing.
pub fn interpret(question: &Question, line: &str) -> Option<Answer> {
    if question.prompt.kind == QuestionKind::Choice {
        let numbered =
            line.parse::<usize>().ok().and_then(|number| question.prompt.choices.get(number.checked_sub(1)?));
        return (!line.is_empty()).then(|| Answer::Text(numbered.map_or(line, String::as_str).into()));
    }
    match line.to_lowercase().as_str() {
        "y" | "yes" => Some(Answer::Approve),
        "n" | "no" => Some(Answer::Deny),
        "a" | "always" if question.prompt.always.is_some() => Some(Answer::Always),
        _ => None,
    }
}
