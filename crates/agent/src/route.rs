//! The question of `lisp.route = "ask"`, put once for each channel when work first changes something.

use kioku_config::Route;
use kioku_journal::Refusal;
use kioku_ops::{Call, Services};
use kioku_protocol::journal::{Answer, Prompt, QuestionKind};
use kioku_protocol::{Code, Error, Result};
use kioku_world::{Channel, channel};

const QUESTION: &str = "Should agents in this channel use Lisp?";

/// Asks, and keeps the answer with the channel. Without an answer no route is chosen.
pub async fn ask(call: &Call) -> Result<Route> {
    // It may have been chosen since this step began.
    let stored = call.services.store.read(|db| channel::get(db, &call.seat.channel.id))?.route;
    if let Some(route) = stored.and_then(|route| route.parse().ok()) {
        return Ok(route);
    }
    let prompt = Prompt {
        kind: QuestionKind::Choice,
        text: QUESTION.into(),
        detail: "both: shell and Lisp\nonly: commands go through Lisp\noff: no Lisp".into(),
        choices: [Route::Both, Route::Only, Route::Off].map(|route| route.to_string()).into(),
        always: None,
    };
    let route = loop {
        match call.gate().questions.ask(&call.actor, prompt.clone()).await {
            Ok(Answer::Approve | Answer::Always) => break Route::Both,
            Ok(Answer::Deny) => break Route::Off,
            Ok(Answer::Text(text)) => match text.trim().to_lowercase().parse() {
                Ok(Route::Ask) | Err(_) => call.notify("Answer both, only or off."),
                Ok(route) => break route,
            },
            Err(Refusal::Unavailable | Refusal::TimedOut) => {
                return Err(Error::new(
                    Code::NeedsHuman,
                    "nobody was there to say whether this channel should use Lisp",
                )
                .hint("Run it in a terminal, or set `lisp.route` to both, only or off."));
            }
            Err(_) => return Err(Error::new(Code::Cancelled, "interrupted before a Lisp route was chosen")),
        }
    };
    choose_route(&call.services, &call.seat.channel, route).map(|()| route)
}

/// Keeps the route with the channel, and answers everyone there who is still asking for one.
pub fn choose_route(services: &Services, channel: &Channel, route: Route) -> Result<()> {
    services.world.change(|change| channel::set_route(change, channel, &route.to_string()))?;
    let questions = &services.journal.questions;
    for question in questions.waiting() {
        if question.channel_id == channel.id && question.prompt.text == QUESTION {
            // It fails only if another answer came first.
            questions.answer(question.id.as_str(), Answer::Text(route.to_string())).ok();
        }
    }
    Ok(())
}
