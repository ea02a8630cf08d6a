//! What has changed, and what a model's review found in it.

use kioku_protocol::channel::Post;
use kioku_protocol::inspect::GetDiff;
use kioku_protocol::review::{GetReview, Review, RunReview, Scope};
use kioku_protocol::text::count;
use kioku_protocol::{Code, Error, Result};
use maud::{Markup, html};

use super::channel;
use crate::parts::{diff, hidden, output, select, tag, time};
use crate::visit::{Fields, Visit};

const SCOPES: [(&str, &str); 6] = [
    ("uncommitted", "Uncommitted changes"),
    ("turn", "The last turn"),
    ("staged", "Staged changes"),
    ("unstaged", "Unstaged changes"),
    ("base", "Commits since a branch"),
    ("commit", "One commit"),
];

pub fn show(visit: &mut Visit) -> Result<Markup> {
    let uncommitted = visit.query.get("diff") == Some("uncommitted");
    let (latest, changes) = (visit.call(&GetReview::default())?, visit.call(&GetDiff { uncommitted }));
    Ok(html! {
        form.card method="post" action=(visit.link("run-review")) {
            div.row {
                (select("Have a model review", "scope", &SCOPES, "uncommitted"))
                label { span { "Branch or commit" } input name="revision" autocomplete="off"; }
            }
            div.spread {
                label.check { input type="checkbox" name="untracked"; "Also read untracked files" }
                button.primary { "Run the review" }
            }
        }
        @if let Some(review) = &latest { (findings(visit, review)) }
        h2 { "Changes" }
        p.tabs {
            a href=(visit.link("review")) aria-current=[(!uncommitted).then_some("true")] { "Last turn" }
            a href=(visit.link_with("review", &[("diff", "uncommitted")])) aria-current=[uncommitted.then_some("true")] { "Uncommitted" }
        }
        @match changes {
            Ok(changes) => { p.meta { (changes.description) } @if !changes.diff.is_empty() { (diff(&changes.diff)) } },
            Err(error) => p.problem { (error) },
        }
    })
}

fn findings(visit: &Visit, review: &Review) -> Markup {
    html! {
        h2 { (review.headline()) }
        p.meta { (time(review.at)) @if let Some(model) = &review.model { " · " (model) } }
        @if let Some(error) = &review.failure { p.problem { (error) } }
        @if !review.complete { p.warning { "Incomplete: some of the change went unreviewed." } }
        @if review.stale { p.warning { "Some files have changed since this review." } }
        @for warning in &review.warnings { p.warning { (warning) } }
        @for (number, finding) in review.findings.iter().enumerate() {
            section.card {
                div.spread { h3 { (finding.title) } span { @if finding.stale { (tag("stale")) " " } (tag(finding.severity)) } }
                p.meta { (finding.place()) }
                (output(&finding.quote))
                p.plain { (finding.detail) }
                form.row method="post" action=(visit.link("hand-over")) {
                    (hidden("review", &review.id))
                    button name="finding" value=(number) { "Hand to the agent" }
                }
            }
        }
        @if !review.omitted.is_empty() {
            details.step open[!review.complete] {
                summary { b { (count(review.omitted.len(), "file")) " left out" } }
                @for omission in &review.omitted { p { code { (omission.path) } " " (omission.reason.explanation()) } }
            }
        }
        @if !review.discarded.is_empty() {
            details.step {
                summary { b { (count(review.discarded.len(), "finding")) " discarded" } span.gist { "not a line of the change" } }
                @for finding in &review.discarded { p { code { (finding.place()) } " " (finding.heading()) } }
            }
        }
    }
}

pub fn run(visit: &mut Visit, form: &Fields) -> Result<String> {
    let scope = match &*form.text("scope")? {
        "uncommitted" => Scope::Uncommitted,
        "turn" => Scope::Turn,
        "staged" => Scope::Staged,
        "unstaged" => Scope::Unstaged,
        "base" => Scope::Base(form.text("revision")?.trim().into()),
        "commit" => Scope::Commit(form.get("revision").unwrap_or("HEAD").trim().into()),
        other => return Err(Error::new(Code::Usage, format!("`{other}` is not a scope"))),
    };
    let (untracked, channel) = (form.get("untracked").is_some(), visit.channel.as_ref().map(|it| it.id.to_string()));
    let review = visit.call(&RunReview { scope, untracked, channel, ..RunReview::default() })?;
    Ok(visit.saying("review", &format!("{}.", review.headline())))
}

pub fn hand_over(visit: &mut Visit, form: &Fields) -> Result<String> {
    let (review, number) =
        (visit.call(&GetReview { id: Some(form.text("review")?) })?, form.required::<usize>("finding")?);
    let text = review.and_then(|review| Some(review.handover(review.findings.get(number)?)));
    let text =
        text.ok_or_else(|| Error::new(Code::NotFound, "that finding is no longer kept").hint("Review again."))?;
    channel::post(visit, Post { text, ..Post::default() })
}
