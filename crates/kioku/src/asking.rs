//! Putting the server's questions to the person at the terminal, and passing on their Ctrl-C.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use kioku_client::Requests;
use kioku_protocol::journal::{Answer, AnswerQuestion, Question, QuestionKind};
use kioku_protocol::server::Abort;
use kioku_protocol::text::printable;
use kioku_protocol::{Code, Error, QuestionId, Result};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

/// The first Ctrl-C asks the server to interrupt this connection's work; the second leaves without waiting for it.
pub fn abort_on_interrupt(requests: Requests) -> Result<()> {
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
    open: Arc<Mutex<VecDeque<Question>>>,
    reading: bool,
}

impl Asker {
    pub fn new(requests: Requests, has_terminal: bool) -> Self {
        Self { requests, has_terminal, open: Arc::default(), reading: false }
    }

    pub fn ask(&mut self, question: &Question) {
        let mut open = lock(&self.open);
        if open.iter().any(|other| other.id == question.id) {
            return;
        }
        open.push_back(question.clone());
        if !self.has_terminal {
            eprintln!(
                "{}\nWaiting for `kioku approve {1}` or `kioku deny {1}`.",
                printable(&describe(question)),
                question.id
            );
            return;
        }
        if open.len() == 1 {
            prompt(question);
        }
        if !std::mem::replace(&mut self.reading, true) {
            let (requests, open) = (self.requests.clone(), self.open.clone());
            std::thread::spawn(move || read_answers(&requests, &open));
        }
    }

    pub fn close(&self, id: &QuestionId) {
        let mut open = lock(&self.open);
        let was_shown = open.front().is_some_and(|question| question.id == *id);
        open.retain(|question| question.id != *id);
        open.front().filter(|_| was_shown && self.has_terminal).inspect(|next| prompt(next));
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn read_answers(requests: &Requests, open: &Mutex<VecDeque<Question>>) {
    for line in std::io::stdin().lines().map_while(Result::ok) {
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
