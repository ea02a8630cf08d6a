//! A channel: its transcript, its questions and the composer.

use kioku_protocol::agent::{ApprovePlan, Interrupt};
use kioku_protocol::channel::{Channel, Due, GetTimeline, ListWaiting, MarkRead, NewChannel, Post};
use kioku_protocol::event::EventKind;
use kioku_protocol::glance::GetGlance;
use kioku_protocol::journal::ListQuestions;
use kioku_protocol::world::{AgentStatus, Stance};
use kioku_protocol::{OpId, Result, mention};
use maud::{Markup, html};

use super::{approvals, transcript};
use crate::parts::{hidden, tag};
use crate::visit::{Fields, Visit};

const PAGE_EVENTS: u32 = 300;

pub fn show(visit: &mut Visit) -> Result<Markup> {
    let Some(channel) = visit.channel.clone() else {
        return Ok(html! {
            div.transcript { p.empty { "There is no channel here yet. Your first message makes one, with an agent." } }
            div.dock { (composer(visit)) }
        });
    };
    let before = visit.query.value("before")?;
    let events = visit.call(&GetTimeline { channel: channel.id.to_string(), before, limit: PAGE_EVENTS })?.events;
    let earlier = events.first().and_then(|event| event.event).filter(|_| events.len() >= PAGE_EVENTS as usize);
    let entries = html! {
        @if let Some(first) = earlier {
            a #earlier .more href=(visit.link_with("channel", &[("before", &first.to_string())])) { "Earlier" }
        }
        @if events.is_empty() { p.empty { "Nothing has been said here." } }
        (transcript::entries(visit, &events))
    };
    if before.is_some() {
        return Ok(html! { div.transcript { (entries) a.more href=(visit.link("channel")) { "Latest" } } });
    }
    let last_message = events.iter().rev().find_map(|event| match &event.kind {
        EventKind::Message { message } => Some(message.seq),
        _ => None,
    });
    let mut questions = visit.call(&ListQuestions {})?;
    questions.retain(|question| question.channel_id == channel.id);
    let status = status(visit, &channel)?;
    Ok(html! {
        div.transcript {
            div #entries data-live role="log" aria-label="Transcript" { (entries) }
            div #arriving {}
            (approvals::questions(visit, &questions, "channel"))
        }
        div.dock {
            div #status data-live {
                (status)
                @if let Some(seq) = last_message.filter(|_| channel.unread > 0) {
                    form #unread method="post" action=(visit.link("mark-read")) hidden { (hidden("seq", seq)) }
                }
            }
            (composer(visit))
        }
    })
}

fn status(visit: &mut Visit, channel: &Channel) -> Result<Markup> {
    let waiting = visit.call(&ListWaiting { channel: channel.id.to_string() })?;
    let glance = visit.call(&GetGlance { channel: channel.id.clone() });
    let residents = visit.residents();
    Ok(html! {
        @for message in waiting {
            p.queued {
                (match message.due {
                    Due::NextStep => "For the next step: ",
                    Due::AfterTurn => "After this turn: ",
                    Due::NextMessage => "With your next message: ",
                })
                (message.summary)
            }
        }
        @for agent in &residents {
            span { "@" (agent.handle) " " (tag(agent.status)) }
            @if agent.stance == Stance::Plan && agent.status == AgentStatus::Idle {
                form method="post" action=(visit.link("approve-plan")) data-stay {
                    button name="agent" value=(agent.id) { "Implement the plan" }
                }
            }
        }
        @if residents.iter().any(|agent| agent.status != AgentStatus::Idle) {
            form method="post" action=(visit.link("interrupt")) data-stay { button { "Interrupt" } }
        }
        @match glance {
            Ok(glance) => a.glance href=(visit.link("settings")) {
                (glance.model.as_deref().unwrap_or("no model chosen")) " · " (glance.mode)
                @if let Some(share) = glance.context_used.zip(glance.context_window).and_then(|(used, all)| (used * 100).checked_div(all)) {
                    " · " (share) "% of context"
                }
            },
            Err(error) => p.problem { (error) },
        }
    })
}

fn composer(visit: &Visit) -> Markup {
    html! {
        form #composer method="post" action=(visit.link("send")) data-stay[visit.channel.is_some()] {
            (hidden("key", OpId::random()))
            textarea name="message" rows="1" required aria-label="Message" placeholder="Message" {}
            button.primary { "Send" }
            button name="after_turn" value="true" title="A working agent takes it once its turn is over" { "Queue" }
        }
    }
}

pub fn create(visit: &mut Visit, form: &Fields) -> Result<String> {
    let name = form.get("name").map(|name| name.trim().into());
    visit.channel = Some(visit.call(&NewChannel { name, with_agent: true, ..NewChannel::default() })?);
    Ok(visit.link("channel"))
}

pub fn send(visit: &mut Visit, form: &Fields) -> Result<String> {
    let (key, after_turn) = (form.get("key").map(|key| format!("web-{key}")), form.get("after_turn").is_some());
    post(visit, Post { text: form.text("message")?, key, after_turn, ..Post::default() })
}

/// Posts to the channel in view, first making it and its agent where they are needed.
pub fn post(visit: &mut Visit, post: Post) -> Result<String> {
    if visit.channel.is_none() {
        visit.channel = Some(visit.call(&NewChannel::default())?);
    }
    let names_an_agent = mention::find(&post.text).into_iter().any(|at| {
        let handle = post.text[at].trim_start_matches('@');
        visit.agents.iter().any(|agent| agent.handle.eq_ignore_ascii_case(handle))
    });
    let channel = visit.require_channel()?.id.to_string();
    visit.call(&Post { channel, with_agent: !names_an_agent, ..post })?;
    Ok(visit.link("channel"))
}

pub fn mark_read(visit: &mut Visit, form: &Fields) -> Result<String> {
    let channel = visit.require_channel()?.id.to_string();
    visit.call(&MarkRead { channel, seq: form.value("seq")? })?;
    Ok(visit.link("channel"))
}

pub fn interrupt(visit: &mut Visit, _: &Fields) -> Result<String> {
    let agents = visit.residents().iter().map(|agent| agent.id.to_string()).collect();
    visit.call(&Interrupt { agents })?;
    Ok(visit.link("channel"))
}

pub fn approve_plan(visit: &mut Visit, form: &Fields) -> Result<String> {
    visit.call(&ApprovePlan { agent: form.text("agent")?, edited: None })?;
    Ok(visit.link("channel"))
}
