//! A review as text and as Markdown.

use kioku_protocol::review::{Omission, Review};
use kioku_protocol::text::one_line;

/// For each reason of leaving files out on purpose. Gaps are all named.
const MAX_NAMED: usize = 20;

pub fn text(review: &Review) -> String {
    let mut text = String::new();
    for finding in &review.findings {
        text += &format!("{}\n  | {}\n", flat(&format!("{}: {}", finding.place(), finding.heading())), finding.quote);
        text.extend(finding.detail.lines().map(|line| format!("  {line}\n")));
        text.push('\n');
    }
    text.extend(remarks(review).iter().map(|remark| flat(remark) + "\n"));
    format!("{text}{}. {}", review.headline(), credit(review))
}

pub fn markdown(review: &Review) -> String {
    let mut text = format!("## {}\n\n", escaped(&review.headline()));
    for finding in &review.findings {
        text += &format!(
            "### {}\n\n{}\n\n    {}\n\n",
            escaped(&finding.heading()),
            escaped(&finding.place()),
            finding.quote
        );
        text.extend(finding.detail.split_terminator("\n\n").map(|paragraph| escaped(paragraph) + "\n\n"));
    }
    text.extend(remarks(review).iter().map(|remark| escaped(remark) + "\n\n"));
    text + &escaped(&credit(review))
}

fn remarks(review: &Review) -> Vec<String> {
    let left_out = |group: &[Omission]| {
        let reason = group[0].reason;
        let (verdict, most) = if reason.is_gap() { ("Not reviewed", group.len()) } else { ("Left out", MAX_NAMED) };
        let mut names: Vec<_> = group.iter().take(most).map(|omission| omission.path.clone()).collect();
        names.extend((group.len() > most).then(|| format!("and {} more", group.len() - most)));
        format!("{verdict} ({}): {}", reason.explanation(), names.join(", "))
    };
    let omitted = review.omitted.chunk_by(|a, b| a.reason == b.reason).map(left_out);
    let discarded = review
        .discarded
        .iter()
        .map(|finding| format!("Discarded (not a line of the change): {}: {}", finding.place(), finding.heading()));
    let stale: Vec<_> = review.files.iter().filter(|file| file.stale).map(|file| file.path.as_str()).collect();
    let stale = review.stale.then(|| format!("Stale (the working tree has another text): {}", stale.join(", ")));
    omitted.chain(discarded).chain(stale).chain(review.warnings.iter().cloned()).collect()
}

fn credit(review: &Review) -> String {
    let by = review.model.as_ref().map(|model| format!(" by {model}")).unwrap_or_default();
    format!("Review {}{by}{}.", review.id, if review.complete { "" } else { ", incomplete" })
}

fn flat(text: &str) -> String {
    one_line(text, usize::MAX)
}

/// A report is often posted, so neither a file's name nor a model's words may become a link, an image or HTML.
fn escaped(text: &str) -> String {
    let escape = |c: char| "\\`*_[]<>#|&~".contains(c).then_some('\\').into_iter().chain([c]);
    flat(text).chars().flat_map(escape).collect()
}
