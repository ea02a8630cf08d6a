//! What kind of work a request asks for, and which skills suit it.

use kioku_ops::decisions::{Answer, Question, Use, excerpt, is_on};
use kioku_ops::{Call, skills};
use serde_json::json;

use super::{REQUEST_BYTES, YES, ask, yes_or_no};

const MAX_SUGGESTED: usize = 5;
const MAX_SKILLS_ASKED: usize = 24;
const DESCRIPTION_BYTES: usize = 400;

/// Each with whether it is implementation work.
const KINDS: [(&str, &str, bool); 7] = [
    ("build", "Write or change code, tests, configuration or documents", true),
    ("debug", "Find and fix a failure", true),
    ("review", "Assess code or changes, without changing them", false),
    ("plan", "Work out an approach, without carrying it out", false),
    ("research", "Look something up or explain it", false),
    ("operate", "Run a command or a tool, and report on it", false),
    ("chat", "Converse, with no work to do", false),
];

#[derive(Clone, Copy)]
pub struct Kind {
    pub name: &'static str,
    pub is_implementation: bool,
}

pub async fn classify(call: &Call, request: &str) -> Option<Kind> {
    if !is_on(call, Use::Classify) {
        return None;
    }
    let options = KINDS.map(|(name, description, _)| (name, description));
    let question = Question::choice("kind", "What kind of work does the user ask a coding agent for?", options);
    let state = json!({ "request": excerpt(call, request, REQUEST_BYTES) });
    let decided = ask(call, Use::Classify, "classifying the request", state, &[question]).await?;
    let (name, _, is_implementation) = KINDS.into_iter().find(|(name, ..)| decided.choice("kind") == Some(name))?;
    Some(Kind { name, is_implementation })
}

/// The names of those that suit it, likeliest first.
pub async fn suggest_skills(call: &Call, request: &str) -> Option<Vec<String>> {
    if !is_on(call, Use::Skills) || !call.may_use("skill") {
        return None;
    }
    let mut offered = skills::catalog(call).skills;
    offered.retain(|skill| skill.for_model);
    let query = if offered.len() > MAX_SKILLS_ASKED { request } else { "" };
    let mut candidates = kioku_skills::matching(&offered, query, |skill| skill);
    candidates.truncate(MAX_SKILLS_ASKED);
    if candidates.is_empty() {
        return None;
    }
    let questions = Vec::from_iter(candidates.iter().zip(1..).map(|(skill, number)| {
        let skill = excerpt(call, &skill.line(usize::MAX), DESCRIPTION_BYTES);
        yes_or_no(format!("skill_{number}"), format!("Would this skill help with the request?\n{skill}"))
    }));
    let state = json!({ "request": excerpt(call, request, REQUEST_BYTES) });
    let decided = ask(call, Use::Skills, "suggesting skills", state, &questions).await?;
    let suited = candidates.iter().zip(&decided.answers).filter_map(|(skill, (_, answer))| match answer {
        Answer::Choice { choice, probability } if choice == YES => Some((probability.unwrap_or(1.0), &skill.name)),
        _ => None,
    });
    let mut suited: Vec<_> = suited.collect();
    suited.sort_by(|a, b| b.0.total_cmp(&a.0));
    (!suited.is_empty()).then(|| suited.into_iter().take(MAX_SUGGESTED).map(|(_, name)| name.clone()).collect())
}
