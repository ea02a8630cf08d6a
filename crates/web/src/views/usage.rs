//! Charts of the model calls, each with its figures in a table.

use kioku_protocol::usage::{GetUsage, Group, Sum};
use kioku_protocol::{Millis, Result, now};
use maud::{Markup, html};

use crate::visit::Visit;

const DAY: Millis = 86_400_000;
const SPANS: [u32; 4] = [7, 30, 90, 365];
const FIGURES: [&str; 5] = ["Calls", "Input", "Cached", "Output", "Cost"];

pub fn show(visit: &mut Visit) -> Result<Markup> {
    let days = visit.query.value("days")?.unwrap_or(30_u32).clamp(1, 365);
    let report = visit.call(&GetUsage { days, channel: None })?;
    Ok(html! {
        p.tabs {
            @for span in SPANS {
                a href=(visit.link_with("usage", &[("days", &span.to_string())])) aria-current=[(span == days).then_some("true")] {
                    (span) " days"
                }
            }
        }
        @if report.total.calls == 0 { p.empty { "No model was called in that time." } } @else {
            div.figures {
                @for (name, figure) in FIGURES.iter().zip(&report.total.row("")[1..]) { p.card { span.meta { (name) } b { (figure) } } }
            }
            h2 { "Tokens a day, in all workspaces" }
            (daily(&report.by_day, days))
            @for (title, groups) in [("Model", &report.by_model), ("Purpose", &report.by_purpose), ("Channel", &report.by_channel), ("Day (UTC)", &report.by_day)] {
                (table(title, groups))
            }
            @if let Some(note) = report.total.footnote() {
                p.meta { (note) }
            }
        }
    })
}

fn daily(groups: &[Group], days: u32) -> Markup {
    let date = |ago: u32| {
        let instant = jiff::Timestamp::from_millisecond(now() - Millis::from(ago) * DAY).unwrap_or_default();
        instant.to_string()[..10].to_owned()
    };
    let (dates, most) = (Vec::from_iter((0..days).rev().map(date)), most(groups));
    html! {
        figure.card {
            div.spread.meta {
                span { (most) " tokens" }
                span.legend { i.cached {} "cached " i.input {} "other input " i.output {} "output" }
            }
            svg.daily viewBox={ "0 0 " (days) " 100" } preserveAspectRatio="none" role="img" aria-label="Tokens a day" {
                @for group in groups {
                    @if let Some(day) = dates.iter().position(|date| *date == group.name) {
                        g {
                            title { (group.name) ": " (tokens(&group.sum)) " tokens" }
                            @for (class, start, length) in segments(&group.sum, most) {
                                rect class=(class) x=(day as f64 + 0.1) width="0.8" y=(100.0 - start - length) height=(length) {}
                            }
                        }
                    }
                }
            }
            div.spread.meta { span { (date(days - 1)) } span { (date(0)) } }
        }
    }
}

fn table(title: &str, groups: &[Group]) -> Markup {
    let most = most(groups);
    html! {
        div.wide.card tabindex="0" {
            table.sums {
                tr { th scope="col" { (title) } @for name in FIGURES { th scope="col" { (name) } } }
                @for group in groups {
                    tr {
                        th scope="row" {
                            (group.name)
                            svg.share viewBox="0 0 100 1" preserveAspectRatio="none" aria-hidden="true" {
                                @for (class, start, length) in segments(&group.sum, most) { rect class=(class) x=(start) width=(length) height="1" {} }
                            }
                        }
                        @for figure in &group.sum.row("")[1..] { td { (figure) } }
                    }
                }
            }
        }
    }
}

fn tokens(sum: &Sum) -> u64 {
    sum.input.unwrap_or(0).saturating_add(sum.output.unwrap_or(0))
}

fn most(groups: &[Group]) -> u64 {
    groups.iter().map(|group| tokens(&group.sum)).max().unwrap_or(0)
}

/// The class, start and length of each part of a bar, on which `most` tokens are 100 long.
fn segments(sum: &Sum, most: u64) -> [(&'static str, f64, f64); 3] {
    let [input, cached, output] = [sum.input, sum.cached.min(sum.input), sum.output]
        .map(|part| part.unwrap_or(0) as f64 * 100.0 / most.max(1) as f64);
    [("cached", 0.0, cached), ("input", cached, input - cached), ("output", input, output)]
}
