//! Finding a child's quotes in the files, and telling whether they are still there.

use std::collections::HashMap;

use kioku_ops::Call;
use kioku_protocol::Result;
use kioku_protocol::planning::{Citation, CitationState, Claim, ClaimKind, NodeState, Plan, Stage, Standing};
use kioku_protocol::text::{head, one_line};
use kioku_workspace::{Digest, Files};
use serde::Deserialize;

const MAX_FILE_BYTES: u64 = 4 << 20;
const MAX_QUOTED_LINES: usize = 30;
const EXCERPT_BYTES: usize = 600;

#[derive(Deserialize)]
pub struct Quote {
    path: String,
    /// Only chooses among several places with the same text.
    line: Option<usize>,
    #[serde(default)]
    quote: String,
}

pub async fn cite(call: &Call, quote: Quote) -> Result<Citation> {
    let redactor = call.actor.redactor.clone();
    call.with_files(move |files| {
        let Quote { path, line, quote } = quote;
        let (text, line) = (text_of(files, &path), line.unwrap_or(1));
        let lines: Vec<_> = text.lines().collect();
        let wanted: Vec<_> = quote.trim().lines().map(without_number).take(MAX_QUOTED_LINES).collect();
        let holds_quote = |window: &[&str]| window.iter().zip(&wanted).all(|(line, part)| line.contains(part));
        let found = nearest(&lines, wanted.len(), line, holds_quote);
        let (line, excerpt, digest, state) = match found.filter(|_| wanted.iter().any(|part| !part.is_empty())) {
            Some((line, window)) => (line, window.join("\n"), Some(digest(window)), CitationState::Fresh),
            None => (line, String::new(), None, CitationState::Unfounded),
        };
        let excerpt = head(&redactor.without_secrets(excerpt), EXCERPT_BYTES).to_owned();
        Ok(Citation { path: one_line(&path, 4096), line, lines: wanted.len(), excerpt, digest, state })
    })
    .await
}

/// The plan as it stands now: its digests compared with the files, and each unanswered part among its claims.
pub async fn assess(call: &Call, mut plan: Plan) -> Result<Plan> {
    plan.claims = recheck(call, plan.claims).await?;
    for (index, node) in plan.progress.nodes.iter().enumerate().filter(|(_, node)| node.stage == Stage::Solve) {
        let reason = match node.state {
            NodeState::Done => continue,
            NodeState::Waiting | NodeState::Working => "not answered yet",
            NodeState::Unknown | NodeState::Skipped => "the reply to its request was lost",
            NodeState::Failed => &node.summary,
        };
        plan.claims.push(Claim { reason: Some(reason.into()), ..claim(index, ClaimKind::Question, &node.question) });
    }
    Ok(plan)
}

pub async fn recheck(call: &Call, mut claims: Vec<Claim>) -> Result<Vec<Claim>> {
    call.with_files(move |files| {
        let mut texts = HashMap::new();
        for claim in &mut claims {
            for citation in &mut claim.citations {
                let Some(expected) = &citation.digest else { continue };
                let text = texts.entry(citation.path.clone()).or_insert_with(|| text_of(files, &citation.path));
                let lines: Vec<_> = text.lines().collect();
                match nearest(&lines, citation.lines, citation.line, |window| digest(window) == *expected) {
                    Some((line, _)) => (citation.line, citation.state) = (line, CitationState::Fresh),
                    None => citation.state = CitationState::Stale,
                }
            }
            (claim.standing, claim.reason) = standing(claim);
        }
        Ok(claims)
    })
    .await
}

pub fn claim(node: usize, kind: ClaimKind, text: &str) -> Claim {
    Claim {
        node,
        text: one_line(text, super::MAX_TEXT_CHARS),
        kind,
        citations: Vec::new(),
        upheld: false,
        objection: None,
        standing: Standing::Unresolved,
        reason: None,
    }
}

fn standing(claim: &Claim) -> (Standing, Option<String>) {
    if let Some(objection) = &claim.objection {
        return (Standing::Unresolved, Some(format!("the critic objects: {objection}")));
    }
    let any = |state| claim.citations.iter().any(|citation| citation.state == state);
    let doubt = match claim.kind {
        ClaimKind::Question => return (Standing::Unresolved, None),
        ClaimKind::Assumption => return (Standing::Assumed, None),
        ClaimKind::Fact if claim.citations.is_empty() => "it cites nothing",
        ClaimKind::Fact if any(CitationState::Unfounded) => "a quote is not in its file",
        ClaimKind::Fact if any(CitationState::Stale) => "an excerpt has changed since",
        ClaimKind::Fact if !claim.upheld => "the critic has not upheld it",
        ClaimKind::Fact => return (Standing::Verified, None),
    };
    (Standing::Provisional, Some(doubt.into()))
}

/// A file that cannot be read bears nothing out.
fn text_of(files: &Files, path: &str) -> String {
    files.read_text(path, MAX_FILE_BYTES).map(|(text, _)| text).unwrap_or_default()
}

/// The run of `length` lines that `fits` and starts nearest to `line`, with the number of its first.
fn nearest<'a>(
    lines: &'a [&'a str],
    length: usize,
    line: usize,
    fits: impl Fn(&[&str]) -> bool,
) -> Option<(usize, &'a [&'a str])> {
    let runs = || (1..).zip(lines.windows(length.max(1)));
    let in_place = runs().nth(line.saturating_sub(1)).filter(|(_, run)| fits(run));
    in_place.or_else(|| runs().filter(|(_, run)| fits(run)).min_by_key(|(first, _)| usize::abs_diff(*first, line)))
}

fn digest(lines: &[&str]) -> String {
    Digest::of(lines.join("\n").as_bytes()).to_string()
}

/// Models often copy the number that `read` puts before a line.
fn without_number(line: &str) -> &str {
    let numbered = line.split_once('\t').filter(|(number, _)| number.trim().parse::<usize>().is_ok());
    numbered.map_or(line, |(_, rest)| rest).trim()
}
