//! The questions that wait in any workspace, and what "always" has allowed in this one.

use kioku_protocol::journal::{
    Answer, AnswerQuestion, ListGrants, ListQuestions, Question, QuestionKind, RevokeGrants,
};
use kioku_protocol::{Code, Error, Result};
use maud::{Markup, html};

use crate::parts::{hidden, time, whole_diff};
use crate::visit::{Fields, Visit};

pub fn show(visit: &mut Visit) -> Result<Markup> {
    let (waiting, grants) = (visit.call(&ListQuestions {})?, visit.call(&ListGrants { everywhere: false })?);
    Ok(html! {
        div #no-questions data-live { @if waiting.is_empty() { p.empty { "Nothing waits for you." } } }
        (questions(visit, &waiting, "approvals"))
        h2 { "Always allowed to leave the sandbox here" }
        ul #grants .list data-live {
            @if grants.is_empty() { li.meta { "No command." } }
            @for grant in &grants {
                li {
                    form.spread method="post" action=(visit.link("revoke")) data-stay {
                        span { code { (grant.prefix) } span.meta { " since " (time(grant.granted_at)) } }
                        button name="prefix" value=(grant.prefix) { "Revoke" }
                    }
                }
            }
        }
    })
}

/// `back` is the view that they are shown in.
pub fn questions(visit: &Visit, waiting: &[Question], back: &str) -> Markup {
    let action = visit.link_with("answer", &[("back", back)]);
    html! {
        div #questions data-live data-guarded aria-live="polite" {
            @for Question { id, agent, channel, channel_id, prompt } in waiting {
                section.card.asking id={ "question-" (id) } {
                    p.meta { "@" (agent) " in " a href={ "channel?in=" (channel_id) } { "#" (channel) } " asks" }
                    h3.plain { (prompt.text) }
                    // Never shortened: this is what the answer is about.
                    @if !prompt.detail.is_empty() { (whole_diff(&prompt.detail)) }
                    form.row method="post" action=(action) data-stay {
                        (hidden("question", id))
                        @if prompt.kind == QuestionKind::Approval {
                            button.primary name="verdict" value="approve" { "Approve" }
                            button name="verdict" value="deny" { "Deny" }
                            @if let Some(prefix) = &prompt.always {
                                button name="verdict" value="always" { "Always allow " code { (prefix) } }
                            }
                        }
                        @for choice in &prompt.choices { button name="answer" value=(choice) { (choice) } }
                    }
                    @if prompt.kind == QuestionKind::Choice {
                        form.row method="post" action=(action) data-stay {
                            (hidden("question", id))
                            input name="answer" required aria-label="Your own answer" placeholder="Your own answer";
                            button { "Answer" }
                        }
                    }
                }
            }
        }
    }
}

pub fn answer(visit: &mut Visit, form: &Fields) -> Result<String> {
    let answer = form.value("verdict")?.map_or_else(|| form.text("answer").map(Answer::Text), Ok)?;
    visit.call(&AnswerQuestion { question: form.text("question")?, answer })?;
    Ok(visit.link(if visit.query.get("back") == Some("channel") { "channel" } else { "approvals" }))
}

pub fn revoke(visit: &mut Visit, form: &Fields) -> Result<String> {
    if visit.call(&RevokeGrants { prefix: Some(form.text("prefix")?) })?.is_empty() {
        return Err(Error::new(Code::NotFound, "that command is not among the allowed ones"));
    }
    Ok(visit.link("approvals"))
}
