//! kioku's questions as permission requests.

use std::collections::HashMap;

use agent_client_protocol::v1::schema::{
    PermissionOption, PermissionOptionKind as Kind, RequestPermissionOutcome, RequestPermissionRequest,
};
use kioku_client::Requests;
use kioku_protocol::QuestionId;
use kioku_protocol::journal::{Answer, AnswerQuestion, Prompt, Question, QuestionKind};
use tokio::task::AbortHandle;

use super::updates::Updates;
use crate::abortable::Abortable;

/// A permission request has no room for free text.
const LATER: &str = "(No answer yet. The user will give it in their next message, so end your turn.)";

pub struct Permissions {
    requests: Requests,
    prompt: Abortable,
    asked: HashMap<QuestionId, AbortHandle>,
}

impl Permissions {
    pub fn new(requests: Requests, prompt: Abortable) -> Self {
        Self { requests, prompt, asked: HashMap::new() }
    }

    pub fn ask(&mut self, question: &Question, updates: &mut Updates) {
        if self.asked.contains_key(&question.id) {
            return;
        }
        let (requests, id, prompt) = (self.requests.clone(), question.id.to_string(), self.prompt.clone());
        // Another client may have answered first, and then this one does not count.
        let answer = move |answer| drop(requests.send(&AnswerQuestion { question: id, answer }));
        if question.prompt.kind == QuestionKind::Choice && question.prompt.choices.is_empty() {
            updates.say(&question.prompt.text);
            return answer(Answer::Text(LATER.into()));
        }
        let options = options(&question.prompt);
        let offered = options.iter().map(|(option, _)| option.clone()).collect();
        let request = RequestPermissionRequest::new(updates.session.clone(), updates.call_behind(question), offered);
        let sent = updates.editor.send_request(request);
        let waiting = tokio::spawn(async move {
            let chosen = match sent.block_task().await.map(|response| response.outcome) {
                Ok(RequestPermissionOutcome::Selected(it)) => {
                    options.into_iter().find(|(option, _)| option.option_id == it.option_id)
                }
                // An editor that has gone leaves the question to other clients.
                Err(error) if agent_client_protocol::is_incoming_transport_closed(&error) => return,
                _ => None,
            };
            match chosen {
                Some((_, chosen)) => answer(chosen),
                // No answer is neither yes nor no, and none will come.
                None => prompt.abort(),
            }
        });
        self.asked.insert(question.id.clone(), waiting.abort_handle());
    }

    pub fn withdraw(&mut self, question: &QuestionId) {
        self.asked.remove(question).inspect(AbortHandle::abort);
    }
}

impl Drop for Permissions {
    fn drop(&mut self) {
        self.asked.values().for_each(AbortHandle::abort);
    }
}

fn options(prompt: &Prompt) -> Vec<(PermissionOption, Answer)> {
    let option = |id: &str, name: &str, kind, answer| (PermissionOption::new(id.to_owned(), name, kind), answer);
    if prompt.kind == QuestionKind::Choice {
        let choices = prompt.choices.iter().enumerate().map(|(at, choice)| {
            option(&format!("choice-{}", at + 1), choice, Kind::AllowOnce, Answer::Text(choice.clone()))
        });
        return choices
            .chain([option("later", "Answer in words", Kind::RejectOnce, Answer::Text(LATER.into()))])
            .collect();
    }
    let mut options = vec![option("allow", "Allow", Kind::AllowOnce, Answer::Approve)];
    if let Some(prefix) = &prompt.always {
        options.push(option("always", &format!("Always allow `{prefix}` here"), Kind::AllowAlways, Answer::Always));
    }
    options.push(option("deny", "Deny", Kind::RejectOnce, Answer::Deny));
    options
}
