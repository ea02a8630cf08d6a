//! Questions that wait for a person. Any client may answer, and the first answer wins.

use std::path::PathBuf;

use kioku_protocol::event::{EventKind, Source};
use kioku_protocol::journal::{Answer, Prompt, Question, QuestionKind};
use kioku_protocol::{Code, Error, ParticipantId, QuestionId, Result};
use kioku_store::Store;
use parking_lot::Mutex;
use serde::Serialize;
use tokio::sync::oneshot;

use crate::{Actor, Announce, grants};

/// Why an effect was not dispatched.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Refusal {
    Declined,
    Cancelled,
    TimedOut,
    /// Nobody could be asked. It says nothing of what they would have answered.
    Unavailable,
    InvalidAnswer,
    /// Its task changed between its start and the moment to act.
    Superseded,
}

impl Refusal {
    /// What the model should make of it.
    pub fn explanation(self) -> &'static str {
        match self {
            Self::Declined => "The user declined. Do not try to get the same effect another way.",
            Self::Cancelled => "Cancelled before it began.",
            Self::TimedOut => "Nobody answered in time. That is not a refusal.",
            Self::Unavailable => {
                "This needs a person's answer and nobody can be asked in this run. That is not a refusal: \
                 go on without it, and say what is left to do."
            }
            Self::InvalidAnswer => "The answer was neither yes nor no, so nothing was done.",
            Self::Superseded => "Its task was revised, stopped or resumed meanwhile, so nothing was done.",
        }
    }
}

pub struct Questions {
    waiting: Mutex<Vec<Waiting>>,
    store: Store,
    announce: Announce,
}

struct Waiting {
    question: Question,
    asker: ParticipantId,
    workspace: PathBuf,
    answer: oneshot::Sender<Answer>,
}

/// Takes the question back however the wait ends.
struct Asked<'a> {
    questions: &'a Questions,
    source: &'a Source,
    id: QuestionId,
}

impl Drop for Asked<'_> {
    fn drop(&mut self) {
        self.questions.waiting.lock().retain(|waiting| waiting.question.id != self.id);
        (self.questions.announce)(self.source, EventKind::QuestionClosed { question: self.id.clone() });
    }
}

impl Questions {
    pub(crate) fn new(store: Store, announce: Announce) -> Self {
        Self { waiting: Mutex::default(), store, announce }
    }

    pub async fn ask(&self, actor: &Actor, mut prompt: Prompt) -> Result<Answer, Refusal> {
        if !actor.attended {
            return Err(Refusal::Unavailable);
        }
        prompt.detail = actor.redactor.without_keys(prompt.detail).into_owned();
        let Source { channel_id, channel, agent, .. } = actor.source.clone();
        let question = Question { id: QuestionId::random(), agent, channel, channel_id, prompt };
        let asked = Asked { questions: self, source: &actor.source, id: question.id.clone() };
        let (answer, mut answered) = oneshot::channel();
        let (asker, workspace) = (actor.participant.clone(), actor.workspace.clone());
        self.waiting.lock().push(Waiting { question: question.clone(), asker, workspace, answer });
        (self.announce)(&actor.source, EventKind::Question { question });
        let patience = actor.rules.question_timeout;
        tokio::select! {
            biased;
            () = actor.cancel.cancelled() => Err(Refusal::Cancelled),
            answer = &mut answered => answer.map_err(|_| Refusal::Cancelled),
            () = tokio::time::sleep(patience.unwrap_or_default()), if patience.is_some() => {
                // An answer that was accepted before the question is taken back still counts.
                drop(asked);
                answered.try_recv().map_err(|_| Refusal::TimedOut)
            }
        }
    }

    /// Asks yes or no, and returns the yes that was given.
    pub async fn confirm(&self, actor: &Actor, prompt: Prompt) -> Result<Answer, Refusal> {
        match self.ask(actor, Prompt { kind: QuestionKind::Approval, ..prompt }).await? {
            Answer::Deny => Err(Refusal::Declined),
            Answer::Text(_) => Err(Refusal::InvalidAnswer),
            yes => Ok(yes),
        }
    }

    pub fn answer(&self, prefix: &str, answer: Answer) -> Result<Question> {
        let mut waiting = self.waiting.lock();
        let matches = |waiting: &Waiting| !prefix.is_empty() && waiting.question.id.as_str().starts_with(prefix);
        let found: Vec<_> = (0..waiting.len()).filter(|&at| matches(&waiting[at])).collect();
        match found[..] {
            [at] => {
                if answer == Answer::Always {
                    self.remember(&waiting[at])?;
                }
                let Waiting { question, answer: sender, .. } = waiting.remove(at);
                sender.send(answer).ok();
                Ok(question)
            }
            [] => Err(Error::new(Code::NotFound, format!("no question `{prefix}` is waiting"))
                .hint("It may have been answered already. `kioku status` lists those that wait.")),
            _ => Err(Error::new(Code::Ambiguous, format!("`{prefix}` starts the ID of more than one question"))
                .hint("Give more of the ID.")),
        }
    }

    fn remember(&self, Waiting { question, workspace, .. }: &Waiting) -> Result<()> {
        let Some(prefix) = &question.prompt.always else {
            return Err(Error::new(Code::InvalidArgument, "this question cannot be answered with \"always\"").hint(
                "That is for one plain command that asks to leave the sandbox. The question still waits: \
                 approve it once, or deny it.",
            ));
        };
        self.store.write(|transaction| grants::add(transaction, workspace, prefix))
    }

    pub fn waiting(&self) -> Vec<Question> {
        self.waiting.lock().iter().map(|waiting| waiting.question.clone()).collect()
    }

    pub fn is_waiting(&self, participant: &ParticipantId) -> bool {
        self.waiting.lock().iter().any(|waiting| waiting.asker == *participant)
    }
}
