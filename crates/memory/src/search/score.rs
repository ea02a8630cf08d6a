//! From clues to scores, one sitting at a time. docs/memory-search.md gives the same rules in words.

use std::cmp::Ordering;

use super::clues::{Clue, Clues, Mark};
use super::postings::{SITTING, Traits};

/// How many memories on each side share in a match, and how much of it they get. An answer gets all of its question's.
pub const REACH: u32 = 2;
const NEIGHBOUR_SHARE: f32 = 0.4;
/// For being of the sitting that matches best as a whole. The best match of words counts 1.
const SITTING_WEIGHT: f32 = 0.4;
/// BM25's k1, for a sitting.
const SITTING_SATURATION: f32 = 1.2;
/// A conversation stays on its subject for a while, so a turn's ranking counts for others too: this much for each step.
const SUBJECT_DECAY: f32 = 0.9;
/// What a memory of the query's period gets with no word, and how many times its score it gains.
const PERIOD_WEIGHT: f32 = 0.2;
const PERIOD_GAIN: f32 = 2.0;
const LABEL_FACTOR: f32 = 1.7;
const QUESTION_FACTOR: f32 = 0.8;
const TELLS_WHEN_FACTOR: f32 = 1.5;

#[derive(Clone, Copy, Default)]
struct Parts {
    words: f32,
    rankings: f32,
    sitting: f32,
    period: f32,
    has_label: bool,
}

/// The best `count` places and their scores, in order. A place next to a match may have no memory.
pub fn best(clues: &Clues<'_>, count: usize) -> Vec<(u32, f32)> {
    let mut places = Vec::new();
    for marks in clues.marks.chunk_by(|a, b| a.sitting() == b.sitting()) {
        score_sitting(clues, marks, &mut places);
    }
    let most = |part: fn(&Parts) -> f32| places.iter().map(|(_, parts)| part(parts)).fold(f32::MIN_POSITIVE, f32::max);
    let (most_words, most_sitting) = (most(|parts| parts.words), most(|parts| parts.sitting));
    let total = |parts: Parts| {
        let sum = parts.words / most_words
            + parts.rankings
            + SITTING_WEIGHT * parts.sitting / most_sitting
            + PERIOD_WEIGHT * parts.period;
        sum * (1.0 + PERIOD_GAIN * parts.period) * if parts.has_label { LABEL_FACTOR } else { 1.0 }
    };
    let mut scores: Vec<_> = places.into_iter().map(|(place, parts)| (place, total(parts))).collect();
    if scores.len() > count {
        scores.select_nth_unstable_by(count, |a, b| order(*a, *b));
        scores.truncate(count);
    }
    scores.sort_unstable_by(|a, b| order(*a, *b));
    scores
}

/// Of places and their scores: the best first, and of equals the later place.
pub fn order(a: (u32, f32), b: (u32, f32)) -> Ordering {
    b.1.total_cmp(&a.1).then(b.0.cmp(&a.0))
}

/// What the form of a memory does to its score.
pub fn factor(clues: &Clues<'_>, traits: Traits) -> f32 {
    let question = if traits.any(Traits::ENDS_ASKING) { QUESTION_FACTOR } else { 1.0 };
    question * if clues.asks_when && traits.any(Traits::TELLS_TIME) { TELLS_WHEN_FACTOR } else { 1.0 }
}

fn score_sitting(clues: &Clues<'_>, marks: &[Mark], places: &mut Vec<(u32, Parts)>) {
    let slot = |mark: &Mark| (mark.place % SITTING) as usize;
    let listed = marks.iter().fold(0, |listed, mark| listed | lists(clues.of(mark), mark));
    let first = places.len();
    places.extend(slots(listed).map(|slot| (marks[0].sitting() * SITTING + slot as u32, Parts::default())));
    let places = &mut places[first..];
    let position = |slot: usize| (listed & ((1 << slot) - 1)).count_ones() as usize;
    let mut sitting = 0.0;
    let mut shares = [0.0_f32; SITTING as usize];
    for marks in marks.chunk_by(|a, b| a.clue == b.clue) {
        let clue = clues.of(&marks[0]);
        if let Clue::Period(_) = clue {
            for mark in marks.iter().filter(|mark| listed >> slot(mark) & 1 == 1) {
                places[position(slot(mark))].1.period = mark.score;
            }
            continue;
        }
        // A clue counts once for a memory, by its best way there, so a word that all the neighbours repeat adds nothing.
        let mut reached = 0;
        for mark in marks {
            let (own, near) = (slot(mark), near(mark) & listed);
            reached |= near;
            for slot in slots(near) {
                let is_whole = slot == own || (slot == own + 1 && mark.traits.any(Traits::ASKS));
                shares[slot] = shares[slot].max(mark.score * if is_whole { 1.0 } else { NEIGHBOUR_SHARE });
            }
            places[position(own)].1.has_label |= mark.is_firm && mark.traits.any(Traits::IN_LABEL);
        }
        for slot in slots(reached) {
            let parts = &mut places[position(slot)].1;
            let part = if let Clue::Word { .. } = clue { &mut parts.words } else { &mut parts.rankings };
            *part += std::mem::take(&mut shares[slot]);
        }
        if let Clue::Ranking(_) = clue {
            for (place, parts) in places.iter_mut() {
                let reaching = marks.iter().filter(|mark| mark.place == *place || mark.traits.any(Traits::LABELLED));
                let carried = reaching.map(|mark| mark.score * SUBJECT_DECAY.powi(mark.place.abs_diff(*place) as i32));
                parts.rankings += carried.fold(0.0, f32::max);
            }
        }
        if let Clue::Word { weight, .. } = clue {
            let count: f32 = marks.iter().map(|mark| (mark.score / weight).min(1.0)).sum();
            sitting += weight * count / (count + SITTING_SATURATION);
        }
    }
    places.iter_mut().for_each(|(_, parts)| parts.sitting = sitting);
}

/// The slots that a mark puts among the results. A turn of a conversation needs the turns around it to be understood.
/// A note stands alone, so it only strengthens neighbours that are found anyway.
fn lists(clue: &Clue<'_>, mark: &Mark) -> u64 {
    let own = 1 << (mark.place % SITTING);
    match clue {
        Clue::Period(_) if !mark.is_firm => 0,
        _ if mark.traits.any(Traits::LABELLED) => near(mark),
        _ if mark.traits.any(Traits::ASKS) => own | own << 1,
        _ => own,
    }
}

/// The mark's slot and those within reach of it.
fn near(mark: &Mark) -> u64 {
    let own: u64 = 1 << (mark.place % SITTING);
    (1..=REACH).fold(own, |near, distance| near | own << distance | own >> distance)
}

fn slots(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let slot = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        slot
    })
}
