//! The questions that wait for a person, and which of them is put to this one.

use std::collections::{HashMap, HashSet};

use kioku_protocol::QuestionId;
use kioku_protocol::journal::{Answer, AnswerQuestion, ListQuestions, Question};

use super::question_dialog::QuestionDialog;
use crate::app::App;

#[derive(Default)]
pub struct Questions {
    waiting: Vec<Question>,
    /// With the answer that was being typed.
    hidden: HashMap<QuestionId, String>,
    /// The server has yet to say that these are closed.
    answered: HashSet<QuestionId>,
    /// Counts the requests for the list, since only the last one's response is true.
    listings: u64,
}

impl Questions {
    pub fn open(&self) -> impl Iterator<Item = &Question> {
        self.waiting.iter().filter(|question| !self.answered.contains(&question.id))
    }

    pub fn hide(&mut self, id: &QuestionId, typed: String) {
        self.hidden.insert(id.clone(), typed);
    }
}

impl App {
    pub(crate) fn refresh_questions(&mut self) {
        self.control.questions.listings += 1;
        let listing = self.control.questions.listings;
        self.try_ask(&ListQuestions {}, move |app, waiting| {
            let questions = &mut app.control.questions;
            if let (Ok(waiting), true) = (waiting, listing == questions.listings) {
                let waits = |id: &QuestionId| waiting.iter().any(|question| question.id == *id);
                questions.hidden.retain(|id, _| waits(id));
                questions.answered.retain(waits);
                questions.waiting = waiting;
            }
        });
    }

    /// Shows the oldest question for the channel in view, unless that would cover another dialog.
    pub(crate) fn raise_question(&mut self) {
        let questions = &self.control.questions;
        let is_due = |question: &&Question| !questions.hidden.contains_key(&question.id) && self.is_for_view(question);
        let due = questions.open().find(is_due).cloned();
        if let Some(question) = due.filter(|_| self.overlays.is_empty()) {
            self.show(QuestionDialog::new(self, question, None));
        }
    }

    pub(super) fn show_hidden_question(&mut self) {
        let nearest = self.control.questions.open().min_by_key(|question| !self.is_for_view(question)).cloned();
        match nearest {
            Some(question) => {
                let typed = self.control.questions.hidden.remove(&question.id).unwrap_or_default();
                self.show(QuestionDialog::new(self, question, Some(typed)));
            }
            None => self.flash("no question is waiting"),
        }
    }

    /// The human's own commands ask wherever they are run.
    pub(super) fn is_for_view(&self, question: &Question) -> bool {
        question.agent == "human" || self.answers_to_view(&question.agent, &question.channel_id)
    }

    pub(super) fn answer_question(&mut self, id: QuestionId, answer: Answer) {
        self.control.questions.answered.insert(id.clone());
        self.try_ask(&AnswerQuestion { question: id.to_string(), answer }, move |app, result| {
            if let Err(error) = result {
                app.fail(&error);
                app.control.questions.answered.remove(&id);
                app.control.questions.hide(&id, String::new());
                app.refresh_questions();
            }
        });
    }
}
