//! The table of paths. A view answers only GET and changes nothing; an action answers only POST.
//!
//! Every path is one segment below the token, so that all links are relative and none holds it.

use std::sync::Arc;

use axum::extract::rejection::FormRejection;
use axum::extract::{DefaultBodyLimit, Query, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::{MethodRouter, get, post};
use axum::{Form, Json, Router, middleware};
use kioku_protocol::text::printable;
use kioku_protocol::world::MAX_MESSAGE_BYTES;
use kioku_protocol::{Code, Error, Result};
use maud::Markup;
use serde_json::json;

use crate::layout::{self, Section};
use crate::views::{approvals, channel, journal, memories, recovery, review, settings, usage};
use crate::visit::{Fields, Visit};
use crate::{Site, blocking, guard, live};

/// A form spells a byte in up to three.
const MAX_FORM_BYTES: usize = 3 * MAX_MESSAGE_BYTES + 1024;

type Route = MethodRouter<Arc<Site>>;

pub fn router(site: Arc<Site>) -> Router {
    let routes = [
        ("", view(Section::Channel, channel::show)),
        ("channel", view(Section::Channel, channel::show)),
        ("new-channel", action(channel::create)),
        ("send", action(channel::send)),
        ("mark-read", action(channel::mark_read)),
        ("interrupt", action(channel::interrupt)),
        ("approve-plan", action(channel::approve_plan)),
        ("approvals", view(Section::Approvals, approvals::show)),
        ("answer", action(approvals::answer)),
        ("revoke", action(approvals::revoke)),
        ("journal", view(Section::Journal, journal::list)),
        ("operation", view(Section::Operation, journal::show)),
        ("undo-preview", view(Section::Operation, journal::preview_undo)),
        ("undo", action(journal::undo)),
        ("recovery", view(Section::Recovery, recovery::show)),
        ("stop", action(recovery::stop)),
        ("recover", action(recovery::recover)),
        ("abandon", action(recovery::abandon)),
        ("review", view(Section::Review, review::show)),
        ("run-review", action(review::run)),
        ("hand-over", action(review::hand_over)),
        ("memories", view(Section::Memories, memories::show)),
        ("decide-memory", action(memories::decide)),
        ("usage", view(Section::Usage, usage::show)),
        ("settings", view(Section::Settings, settings::show)),
        ("use-model", action(settings::use_model)),
        ("set-authority", action(settings::set_authority)),
        ("set-agent", action(settings::set_agent)),
        ("events", get(live::events)),
        ("page.css", asset("text/css; charset=utf-8", include_str!("../assets/page.css"))),
        ("page.js", asset("text/javascript; charset=utf-8", include_str!("../assets/page.js"))),
        ("icon.svg", asset("image/svg+xml", include_str!("../assets/icon.svg"))),
    ];
    (routes.into_iter().fold(Router::new(), |router, (name, route)| router.route(&format!("/{{token}}/{name}"), route)))
        .fallback(|| async {
            (StatusCode::NOT_FOUND, "There is no such page. Open the address that `kioku web` printed.\n")
        })
        .layer(DefaultBodyLimit::max(MAX_FORM_BYTES))
        .layer(middleware::from_fn_with_state(site.clone(), guard::admit))
        .with_state(site)
}

fn view(section: Section, render: fn(&mut Visit) -> Result<Markup>) -> Route {
    get(move |State(site): State<Arc<Site>>, Query(query): Query<Fields>| async move {
        let rendered = blocking(move || {
            let mut visit = Visit::begin(&site, query)?;
            let skips_main = visit.query.get("refresh").is_some() && !section.is_live();
            let main = if skips_main { Ok(Markup::default()) } else { render(&mut visit) };
            let status = main.as_ref().map_or_else(status_of, |_| StatusCode::OK);
            Ok(html(status, layout::page(&mut visit, section, main)?))
        });
        rendered.await.unwrap_or_else(|error| html(status_of(&error), layout::failure(&error)))
    })
}

/// `act` returns the link to go to next. The script asks for JSON, so that a refused form keeps what was typed.
fn action(act: fn(&mut Visit, &Fields) -> Result<String>) -> Route {
    type Posted = Result<Form<Fields>, FormRejection>;
    post(
        move |State(site): State<Arc<Site>>, Query(query): Query<Fields>, headers: HeaderMap, form: Posted| async move {
            let outcome = blocking(move || {
                let Form(fields) = form.map_err(|refusal| match refusal.status() {
                    StatusCode::PAYLOAD_TOO_LARGE => Error::new(Code::LimitExceeded, "that is too long to send")
                        .hint("Name a large file instead of pasting it."),
                    _ => Error::new(Code::Usage, refusal.body_text()),
                })?;
                act(&mut Visit::begin(&site, query)?, &fields)
            });
            match (outcome.await, headers.get(header::ACCEPT).is_some_and(|kind| kind == "application/json")) {
                (Ok(next), true) => Json(json!({ "next": next })).into_response(),
                (Ok(next), false) => Redirect::to(&next).into_response(),
                (Err(error), true) => {
                    (status_of(&error), Json(json!({ "error": printable(&error.to_string()) }))).into_response()
                }
                (Err(error), false) => html(status_of(&error), layout::failure(&error)),
            }
        },
    )
}

fn asset(kind: &'static str, text: &'static str) -> Route {
    get(move || async move { ([(header::CONTENT_TYPE, kind)], text) })
}

/// Controls and direction overrides become visible here, whichever text they were in.
fn html(status: StatusCode, page: Markup) -> Response {
    (status, Html(printable(&page.0).into_owned())).into_response()
}

fn status_of(error: &Error) -> StatusCode {
    match error.code {
        Code::NotFound => StatusCode::NOT_FOUND,
        Code::Denied => StatusCode::FORBIDDEN,
        Code::Usage | Code::InvalidArgument | Code::Ambiguous | Code::LimitExceeded => StatusCode::BAD_REQUEST,
        Code::ServerUnavailable => StatusCode::SERVICE_UNAVAILABLE,
        Code::Internal | Code::Io | Code::Store => StatusCode::INTERNAL_SERVER_ERROR,
        _ => StatusCode::CONFLICT,
    }
}
