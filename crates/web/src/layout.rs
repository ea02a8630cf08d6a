//! What surrounds every view: the document, the menu and the channels.
//!
//! The script keeps the children of each element with `data-live` as the server renders them.

use kioku_protocol::channel::{Channel, as_tree};
use kioku_protocol::journal::{ListQuestions, Question};
use kioku_protocol::memory::ListMemories;
use kioku_protocol::server::GetStatus;
use kioku_protocol::world::AgentStatus;
use kioku_protocol::{Error, Result};
use maud::{DOCTYPE, Markup, html};

use crate::visit::Visit;

#[derive(Clone, Copy, PartialEq)]
pub enum Section {
    Channel,
    Approvals,
    Journal,
    Operation,
    Review,
    Memories,
    Recovery,
    Usage,
    Settings,
}

impl Section {
    /// The others are costly to render, or are forms, so only their menu follows events.
    pub fn is_live(self) -> bool {
        matches!(self, Self::Channel | Self::Approvals | Self::Journal | Self::Memories | Self::Recovery)
    }

    fn path_and_title(self) -> (&'static str, &'static str) {
        match self {
            Self::Channel => ("channel", "Channel"),
            Self::Approvals => ("approvals", "Approvals"),
            Self::Journal | Self::Operation => ("journal", "Journal"),
            Self::Review => ("review", "Review"),
            Self::Memories => ("memories", "Memories"),
            Self::Recovery => ("recovery", "Recovery"),
            Self::Usage => ("usage", "Usage"),
            Self::Settings => ("settings", "Settings"),
        }
    }
}

pub fn page(visit: &mut Visit, section: Section, main: Result<Markup>) -> Result<Markup> {
    let questions = visit.call(&ListQuestions {})?;
    // Broken settings fail these two, and must not take the whole page with them.
    let pending = visit.call(&ListMemories { pending: true, ..ListMemories::default() }).map_or(0, |all| all.len());
    let unresolved = visit.call(&GetStatus {}).map_or(0, |status| status.unresolved_total);
    let menu = [
        (Section::Approvals, questions.len()),
        (Section::Journal, 0),
        (Section::Review, 0),
        (Section::Memories, pending),
        (Section::Recovery, unresolved),
        (Section::Usage, 0),
        (Section::Settings, 0),
    ];
    let title = match (&visit.channel, section) {
        (Some(channel), Section::Channel) => format!("#{}", channel.name),
        (None, Section::Channel) => "Welcome".into(),
        _ => section.path_and_title().1.into(),
    };
    let listed: Vec<_> = visit.channels.iter().filter(|channel| !channel.archived).cloned().collect();
    let in_view = visit.channel.as_ref().filter(|_| section == Section::Channel).map(|channel| &channel.id);
    let body = html! {
        a.skip href="#main" { "Skip to the content" }
        nav #menu popover aria-label="Menu" {
            a.brand href="./" { img src="icon.svg" alt="" width="24" height="24"; "kioku" }
            ul #sections data-live {
                @for (entry, waiting) in menu {
                    @let (path, name) = entry.path_and_title();
                    li id={ "to-" (path) } {
                        a href=(visit.link(path)) aria-current=[(path == section.path_and_title().0).then_some("page")] {
                            span { (name) } @if waiting > 0 { " " b.count.urgent { (waiting) } }
                        }
                    }
                }
            }
            h2 { "Channels" }
            ul #channels data-live {
                @for (depth, channel) in as_tree(&listed) {
                    li id={ "to-" (channel.id) } data-depth=(depth.min(3)) {
                        a href={ "channel?in=" (channel.id) } aria-current=[(Some(&channel.id) == in_view).then_some("page")] {
                            span { "#" (channel.name) } " " (activity(visit, channel, &questions))
                        }
                    }
                }
            }
            form.row method="post" action="new-channel" {
                input name="name" placeholder="New channel" aria-label="New channel" autocomplete="off";
                button { "Add" }
            }
        }
        div.page {
            header {
                button.opener popovertarget="menu" { "Menu" }
                div.title { h1 { (title) } p { (visit.workspace.display()) } }
                div #attention data-live {
                    @if !questions.is_empty() && section != Section::Approvals {
                        a.count.urgent href=(visit.link("approvals")) { (questions.len()) " waiting" }
                    }
                }
                p #offline role="status" hidden { "Not connected. Reload to start the server, if kioku web still runs." }
                p #alert role="alert" hidden {}
            }
            main #main tabindex="-1" data-events=(visit.link("events")) {
                @if let Some(report) = visit.query.get("said") { p.said role="status" { (report) } }
                (main.unwrap_or_else(|error| problem(&error)))
            }
        }
    };
    Ok(document(&title, body))
}

/// For when there is not even a menu to show.
pub fn failure(error: &Error) -> Markup {
    document("Failed", html! { main.alone { (problem(error)) p { a href="./" { "Go to the first page" } } } })
}

fn problem(error: &Error) -> Markup {
    html! { p.problem role="alert" { (error) } }
}

fn activity(visit: &Visit, channel: &Channel, questions: &[Question]) -> Markup {
    let works = visit.agents.iter().any(|agent| agent.channel_id == channel.id && agent.status != AgentStatus::Idle);
    html! {
        @if questions.iter().any(|question| question.channel_id == channel.id) { b.count.urgent { "asks" } }
        @else if works { i.busy role="img" aria-label="working" {} }
        @else if channel.unread > 0 { b.count.urgent[channel.mentions > 0] title="unread" { (channel.unread) } }
    }
}

fn document(title: &str, body: Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1, interactive-widget=resizes-content";
                title { (title) " · kioku" }
                link rel="icon" href="icon.svg";
                link rel="stylesheet" href="page.css";
                script type="module" src="page.js" {}
            }
            body { (body) }
        }
    }
}
