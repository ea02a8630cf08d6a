//! What a model is told of the skills, and how it finds the rest.

use std::cmp::Reverse;

use kioku_protocol::text::one_line;

use crate::skill::MAX_DESCRIPTION_CHARS;
use crate::{Catalog, Skill};

const HEADING: &str = "When a skill fits the work, first load it with `skill`:";
/// All descriptions get shorter before any skill is left out.
const DESCRIPTION_CHARS: [usize; 5] = [MAX_DESCRIPTION_CHARS, 400, 240, 140, 80];

impl Catalog {
    /// The names and descriptions for a model's context, in at most `max_bytes`, which must allow for two lines.
    pub fn listing(&self, max_bytes: usize) -> String {
        let offered: Vec<_> = self.skills.iter().filter(|skill| skill.for_model).collect();
        let rest = |left: usize| format!("\n{left} more are installed. Find them with `query`.");
        let fitting = |chars: usize, room: usize| {
            let mut used = HEADING.len();
            let lines = offered.iter().map(|skill| format!("\n{}", skill.line(chars)));
            let fits = |line: &String| {
                used += line.len();
                used <= room
            };
            lines.take_while(fits).collect::<Vec<_>>()
        };
        let mut tries = DESCRIPTION_CHARS.into_iter().map(|chars| fitting(chars, max_bytes));
        if let Some(lines) = tries.find(|lines| lines.len() == offered.len()) {
            return format!("{HEADING}{}", lines.concat());
        }
        let shortest = DESCRIPTION_CHARS[DESCRIPTION_CHARS.len() - 1];
        let lines = fitting(shortest, max_bytes.saturating_sub(rest(offered.len()).len()));
        format!("{HEADING}{}{}", lines.concat(), rest(offered.len() - lines.len()))
    }
}

impl Skill {
    pub fn line(&self, max_description_chars: usize) -> String {
        format!("{}: {}", self.name, one_line(&self.description, max_description_chars))
    }
}

/// Those with any word of `query`, best first: a rare word counts for more, and so does one in a name. No words
/// match all.
pub fn matching<'a, T>(items: &'a [T], query: &str, skill: impl Fn(&T) -> &Skill) -> Vec<&'a T> {
    let query = query.to_lowercase();
    let words: Vec<_> = query.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).take(32).collect();
    let lowered = |skill: &Skill| (skill.name.to_lowercase(), skill.description.to_lowercase());
    let texts: Vec<_> = items.iter().map(|item| lowered(skill(item))).collect();
    let mut scores = vec![0; items.len()];
    for word in &words {
        let weight =
            |(name, text): &(String, String)| 2 * usize::from(name.contains(word)) + usize::from(text.contains(word));
        let weights: Vec<_> = texts.iter().map(weight).collect();
        let rarity = items.len() / weights.iter().filter(|weight| **weight > 0).count().max(1);
        scores.iter_mut().zip(weights).for_each(|(score, weight)| *score += weight * rarity);
    }
    let mut found: Vec<_> = scores.into_iter().zip(items).filter(|(score, _)| *score > 0 || words.is_empty()).collect();
    found.sort_by_key(|(score, _)| Reverse(*score));
    found.into_iter().map(|(_, item)| item).collect()
}
