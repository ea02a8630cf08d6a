//! Automatic model choice: one pick for each new task, among the user's routes.

use kioku_llm::Item;
use kioku_ops::decisions::{ModelChoice, ModelRoute, Question, Use, excerpt};
use kioku_ops::models::Chosen;
use kioku_ops::{Call, tasks};
use kioku_protocol::Result;
use kioku_protocol::channel::Due;
use kioku_world::{delivery, message, participant};
use serde_json::json;

use super::{REQUEST_BYTES, ask};
use crate::compaction::Window;
use crate::context::Context;
use crate::prompt::Prompt;
use crate::view::IMAGE_BYTES;

/// The human's messages that the turn is about to take.
#[derive(Default)]
struct Request {
    text: String,
    images: usize,
}

/// Before a turn's first step: the model to use in place of the configuration's.
pub async fn pick(call: &Call, context: &Context) -> Result<Option<String>> {
    let (store, agent, settings) = (&call.services.store, &call.actor.participant, &call.config.decisions);
    let request = waiting_request(call)?;
    let has_image = |item: &Item| match item {
        Item::User { images, .. } | Item::ToolResult { images, .. } => !images.is_empty(),
        Item::Assistant(_) => false,
    };
    let needs_vision = request.images > 0 || context.transcript.items().iter().any(has_image);
    let goes_on = tasks::current(call)?.is_some_and(|task| task.state.is_live() && !tasks::is_untouched(&task));

    let route = if goes_on || request.text.is_empty() {
        let kept = store.read(|db| participant::model_route(db, agent))?;
        let Some(route) = kept.and_then(|name| settings.picked(&name)) else { return Ok(None) };
        if request.images > 0 && !resolve(call, route).await?.model.vision {
            call.notify(format!("{} is not sent images. Choose another model if it should see them.", route.model));
        }
        route
    } else {
        let route = choose(call, context, &request, needs_vision).await;
        let used = route.filter(|_| settings.model_choice == ModelChoice::On);
        store.write(|transaction| participant::set_model_route(transaction, agent, used.map(|it| it.name.as_str())))?;
        let Some(route) = route else { return Ok(None) };
        if used.is_none() {
            call.notify(format!("Automatic choice would pick `{}` ({}). It only observes.", route.name, route.model));
            return Ok(None);
        }
        route
    };
    call.notify(format!("Using {} for this task, by automatic choice of `{}`.", route.model, route.name));
    Ok(Some(route.model.clone()))
}

async fn choose<'a>(call: &'a Call, context: &Context, request: &Request, vision: bool) -> Option<&'a ModelRoute> {
    let (prompt_bytes, fill) = (Prompt::new(call).bytes, context.fill);
    let bytes = fill.bytes + request.text.len() + request.images * IMAGE_BYTES;
    let mut able = Vec::new();
    for route in &call.config.decisions.routes {
        match resolve(call, route).await {
            Ok(chosen) => {
                let room = Window::default().room(&chosen, prompt_bytes, fill);
                let fits = room.tokens(bytes) <= room.window_tokens / 5 * 4;
                able.extend((fits && (chosen.model.vision || !vision)).then_some(route));
            }
            Err(error) => call.notify(format!("Automatic choice leaves out `{}`: {}.", route.name, error.message)),
        }
    }
    if able.is_empty() {
        return None;
    }
    let options = able.iter().map(|route| (&route.name, &route.description));
    let question = Question::choice("route", "Which of these suits the user's request best?", options);
    let state = json!({ "request": excerpt(call, &request.text, REQUEST_BYTES) });
    let decided = ask(call, Use::ModelChoice, "automatic model choice", state, &[question]).await?;
    able.into_iter().find(|route| decided.choice("route") == Some(&route.name))
}

async fn resolve(call: &Call, route: &ModelRoute) -> Result<Chosen> {
    call.services.models.choose(&call.config, &call.origin.env, Some(&route.model)).await
}

fn waiting_request(call: &Call) -> Result<Request> {
    call.services.store.read(|db| {
        let (mut request, mut waiting) = (Request::default(), delivery::waiting(db, &call.seat.participant)?);
        waiting.retain(|waiting| waiting.due != Due::NextMessage);
        for waiting in waiting.iter().rev() {
            request.text += &(message::get(db, waiting.id)?.text + "\n");
            request.images += message::attachments(db, waiting.id)?.iter().filter(|file| file.image.is_some()).count();
        }
        Ok(request)
    })
}
