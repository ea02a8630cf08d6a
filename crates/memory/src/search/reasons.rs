//! Why a memory was found, and whether that is reason enough to bring it up unasked.

use super::clues::{Clue, Clues, Mark};
use super::postings::{SITTING, Traits};
use super::score::REACH;

/// The floor grows with the root of the query's length: one rare word is enough of five, and two of twenty.
const FLOOR_SLOPE: f32 = 0.44;
const FLOOR_MAX: f32 = 3.0;
/// What a word's kin, or being of the query's period, counts towards the floor.
const INDIRECT: f32 = 0.5;

/// The marks in the sitting of one memory.
pub struct Grounds<'a> {
    clues: &'a Clues<'a>,
    marks: &'a [Mark],
    place: u32,
}

impl<'a> Grounds<'a> {
    pub fn new(clues: &'a Clues<'a>, place: u32) -> Self {
        let marks = &clues.marks[clues.marks.partition_point(|mark| mark.sitting() < place / SITTING)..];
        Self { clues, marks: &marks[..marks.partition_point(|mark| mark.sitting() == place / SITTING)], place }
    }

    /// For each clue, the mark that says most of this memory: its own, or else the nearest.
    fn nearest(&self) -> impl Iterator<Item = (&'a Clue<'a>, &'a Mark)> {
        let groups = self.marks.chunk_by(|a, b| a.clue == b.clue);
        let nearest = groups.filter_map(|marks| marks.iter().min_by_key(|mark| mark.place.abs_diff(self.place)));
        nearest.map(|mark| (self.clues.of(mark), mark))
    }

    /// Only its own marks count, and those of a question that it answers: good company does not make it relevant.
    pub fn is_relevant(&self) -> bool {
        let telling = |clue: &Clue<'_>| if let Clue::Word { telling, .. } = clue { *telling } else { 0.0 };
        let asked: f32 = self.clues.clues.iter().map(telling).sum();
        let is_answered = |mark: &Mark| mark.place + 1 == self.place && mark.traits.any(Traits::ASKS);
        let own = self.nearest().filter(|(_, mark)| mark.place == self.place || is_answered(mark));
        let shown = own.map(|(clue, mark)| match (clue, mark.is_firm) {
            (Clue::Word { telling, .. }, true) => *telling,
            (Clue::Word { telling, .. }, false) => INDIRECT * telling,
            (Clue::Period(_), true) => INDIRECT,
            (Clue::Ranking(_), true) => FLOOR_MAX,
            (_, false) => 0.0,
        });
        shown.sum::<f32>() >= (FLOOR_SLOPE * asked.max(1.0).sqrt()).min(FLOOR_MAX)
    }

    pub fn reasons(&self, traits: Traits) -> Vec<String> {
        const HEADINGS: [&str; 5] =
            ["has", "is labelled", "has a word akin to", "is next to a memory with", "is from a sitting with"];
        let mut words: [Vec<&str>; 5] = Default::default();
        let mut others = Vec::new();
        for (clue, mark) in self.nearest() {
            match (clue, mark.place.abs_diff(self.place)) {
                (Clue::Word { source, .. }, distance) => {
                    let heading = match distance {
                        0 if !mark.is_firm => 2,
                        0 => usize::from(mark.traits.any(Traits::IN_LABEL)),
                        1..=REACH => 3,
                        _ => 4,
                    };
                    if !words[heading].contains(&source.as_str()) {
                        words[heading].push(source);
                    }
                }
                (Clue::Period(period), 0) if mark.is_firm => others.push(format!("its time fits “{}”", period.wording)),
                (Clue::Period(period), 0) => others.push(format!("its time is just after “{}”", period.wording)),
                (Clue::Ranking(ranking), 0) => {
                    others.push(format!("scores {:.2} by {}", f64::from(mark.score) / ranking.weight, ranking.name));
                }
                (Clue::Ranking(ranking), 1..=REACH) => others.push(format!("is next to a match by {}", ranking.name)),
                _ => {}
            }
        }
        if self.clues.asks_when && traits.any(Traits::TELLS_TIME) {
            others.push("tells a time, and the query asks when".into());
        }
        let lists = HEADINGS.iter().zip(words).filter(|(_, words)| !words.is_empty());
        lists.map(|(heading, words)| format!("{heading} “{}”", words.join("”, “"))).chain(others).collect()
    }
}
