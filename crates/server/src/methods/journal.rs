//! Reading the journal, and answering its questions.

use kioku_journal::{blocking, query};
use kioku_protocol::Result;
use kioku_protocol::journal::{AnswerQuestion, ListQuestions, Log, Operation, OperationDetail, Question, Show};

use super::{Handle, Route, route};
use crate::session::Asked;

pub(super) fn routes() -> Vec<Route> {
    vec![route::<Log>(), route::<Show>(), route::<ListQuestions>(), route::<AnswerQuestion>()]
}

impl Handle for Log {
    const OPEN_TO_AGENTS: bool = true;

    async fn handle(self, asked: &Asked) -> Result<Vec<Operation>> {
        asked.services().store.read(|db| query::log(db, &asked.workspace, self.limit))
    }
}

impl Handle for Show {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<OperationDetail> {
        let (services, config) = (asked.services().clone(), asked.config().unwrap_or_default());
        let op = services.store.read(|db| query::resolve(db, &self.op))?;
        let (limits, redactor) = (kioku_ops::limits(&services.home, &config), kioku_ops::redactor(&config, &asked.env));
        blocking(move || services.journal.detail(&op, &limits, &redactor)).await?
    }
}

impl Handle for ListQuestions {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<Vec<Question>> {
        Ok(asked.services().journal.questions.waiting())
    }
}

impl Handle for AnswerQuestion {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<Question> {
        asked.services().journal.questions.answer(&self.question, self.answer)
    }
}
