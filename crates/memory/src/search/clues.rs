//! What the index holds on a query: each word, date and outside ranking, and the memories that it points to.

use kioku_protocol::{Millis, Result};
use kioku_store::{Connection, Sql, params};

use super::dates::{self, Period};
use super::postings::{self, Posting, SITTING, Traits};
use super::terms::{self, Kind, Term};
use super::{Query, Ranking, english};

/// Of a longer query, such as a pasted log, only the start is used.
const MAX_QUERY_BYTES: usize = 8192;
const MAX_TERMS: usize = 128;

/// BM25's k1 and b. Both are low, since in a short text neither repetition nor length says much.
const SATURATION: f32 = 0.8;
const LENGTH_EFFECT: f32 = 0.3;
/// Above 1, so that one rare word outweighs a few common ones.
const RARITY_POWER: f32 = 1.3;

/// Two words are kin if one starts the other, as `auth` does `authentication`.
const KIN_WEIGHT: f32 = 0.5;
const KIN_MIN_LETTERS: usize = 4;
const KIN_MAX_BLOCKS: usize = 32;

/// Things are often written down some days after they happen.
const AFTERMATH: Millis = 7 * 24 * 60 * 60 * 1000;
const AFTERMATH_WEIGHT: f32 = 0.5;

pub enum Clue<'a> {
    /// `telling`, from 0 to 1, is how far the word alone shows what the query is about.
    Word {
        source: String,
        weight: f32,
        telling: f32,
    },
    Period(Period),
    Ranking(&'a Ranking),
}

/// One clue's pointing to one memory.
#[derive(Clone, Copy)]
pub struct Mark {
    pub place: u32,
    pub score: f32,
    /// An index into [`Clues::clues`].
    pub clue: u16,
    pub traits: Traits,
    /// False for a word's kin, a period's aftermath, and a score below a ranking's floor.
    pub is_firm: bool,
}

impl Mark {
    pub fn sitting(&self) -> u32 {
        self.place / SITTING
    }
}

#[derive(Default)]
pub struct Clues<'a> {
    pub clues: Vec<Clue<'a>>,
    /// In the order of their sittings, and then of their clues.
    pub marks: Vec<Mark>,
    pub asks_when: bool,
}

/// The memories in the query's scopes.
#[derive(Default)]
struct Library {
    shelves: Vec<i64>,
    memories: f32,
    words: f32,
}

impl Library {
    fn open(db: &Connection, scopes: &[&str]) -> Result<Self> {
        let mut library = Self::default();
        for scope in scopes {
            let sql = "SELECT id, memories, words FROM memory_shelves WHERE scope = ?";
            let shelf = db.first(sql, [scope], |row| <(i64, f32, f32)>::try_from(row))?;
            if let Some((shelf, memories, words)) = shelf.filter(|(shelf, ..)| !library.shelves.contains(shelf)) {
                library.shelves.push(shelf);
                library.memories += memories;
                library.words += words;
            }
        }
        Ok(library)
    }

    fn frequency(&self, posting: &Posting) -> f32 {
        let length = f32::from(posting.length) * self.memories / self.words;
        let count = f32::from(posting.count);
        count * (1.0 + SATURATION) / (count + SATURATION * (1.0 - LENGTH_EFFECT + LENGTH_EFFECT * length))
    }

    /// From 1, for a word that at most one memory holds, down to 0.
    fn rarity(&self, holders: usize) -> f32 {
        // A handful of memories cannot show that a word is common.
        let memories = self.memories + 20.0;
        let surprise = |holders: usize| ((memories + 1.0) / (holders as f32 + 0.5)).ln();
        surprise(holders.max(1)) / surprise(1)
    }
}

impl<'a> Clues<'a> {
    pub fn gather(db: &Connection, query: &Query<'a>) -> Result<Self> {
        let library = Library::open(db, query.scopes)?;
        let mut clues = Self::default();
        if library.shelves.is_empty() {
            return Ok(clues);
        }
        let mut text = terms::normalize(&query.text[..query.text.floor_char_boundary(MAX_QUERY_BYTES)]);
        clues.asks_when = dates::asks_when(&text);
        if let Some(period) = dates::find(&text, query.now) {
            if period.is_relative {
                text = text.replacen(&period.wording, " ", 1);
            }
            clues.add_period(db, &library, period)?;
        }
        for filler in ["kind of ", "kinds of ", "type of ", "types of ", "sort of "] {
            text = text.replace(&format!("hat {filler}"), "hat ");
        }
        let mut seen = Vec::new();
        for term in terms::split(&text) {
            if seen.len() < MAX_TERMS && !seen.contains(&term.text) {
                clues.add_word(db, &library, &term)?;
                seen.push(term.text);
            }
        }
        query.rankings.iter().try_for_each(|ranking| clues.add_ranking(db, &library, ranking))?;
        clues.marks.sort_by_key(Mark::sitting);
        Ok(clues)
    }

    pub fn of(&self, mark: &Mark) -> &Clue<'a> {
        &self.clues[usize::from(mark.clue)]
    }

    /// For the clue that is added next.
    fn mark(&mut self, place: u32, score: f32, traits: Traits, is_firm: bool) {
        self.marks.push(Mark { place, score, clue: self.clues.len() as u16, traits, is_firm });
    }

    fn add_word(&mut self, db: &Connection, library: &Library, term: &Term<'_>) -> Result<()> {
        let (mut exact, mut kin) = (Vec::new(), Vec::new());
        let text = term.text.as_str();
        postings::read(db, (text, text), &library.shelves, usize::MAX, &mut exact)?;
        if term.kind == Kind::Word && text.len() >= KIN_MIN_LETTERS && text.bytes().all(|b| b.is_ascii_lowercase()) {
            let longer = (format!("{text}0"), format!("{text}~"));
            postings::read(db, (&longer.0, &longer.1), &library.shelves, KIN_MAX_BLOCKS, &mut kin)?;
            for shorter in (KIN_MIN_LETTERS..text.len()).map(|letters| &text[..letters]) {
                postings::read(db, (shorter, shorter), &library.shelves, KIN_MAX_BLOCKS, &mut kin)?;
            }
        }
        let weigh = |holders| term.kind.weight() * library.rarity(holders).max(0.0).powf(RARITY_POWER);
        let family = (exact.len() + kin.len()).min(library.memories as usize);
        let (weight, kin_weight) = (weigh(exact.len()), KIN_WEIGHT * weigh(family));
        for posting in &exact {
            self.mark(posting.place, weight * library.frequency(posting), posting.traits, true);
        }
        for posting in &kin {
            self.mark(posting.place, kin_weight * library.frequency(posting), posting.traits, false);
        }
        let telling =
            term.kind.weight() * library.rarity(exact.len()) * if english::is_vague(text) { 0.2 } else { 1.0 };
        self.clues.push(Clue::Word { source: term.source.into(), weight, telling });
        Ok(())
    }

    fn add_period(&mut self, db: &Connection, library: &Library, period: Period) -> Result<()> {
        let sql = "SELECT place, time FROM memory_index WHERE shelf = ? AND time >= ? AND time < ?";
        for span in &period.spans {
            for shelf in &library.shelves {
                let range = params![shelf, span.start, span.end + AFTERMATH];
                for (place, time) in db.all(sql, range, |row| <(u32, Millis)>::try_from(row))? {
                    let is_within = time < span.end;
                    self.mark(place, if is_within { 1.0 } else { AFTERMATH_WEIGHT }, Traits::default(), is_within);
                }
            }
        }
        self.clues.push(Clue::Period(period));
        Ok(())
    }

    fn add_ranking(&mut self, db: &Connection, library: &Library, ranking: &'a Ranking) -> Result<()> {
        for &(key, score) in ranking.scores.iter().filter(|(_, score)| *score > 0.0) {
            let sql = "SELECT place, shelf, traits FROM memory_index WHERE key = ?";
            let row = db.first(sql, [key], |row| <(u32, i64, u8)>::try_from(row))?;
            if let Some((place, _, traits)) = row.filter(|(_, shelf, _)| library.shelves.contains(shelf)) {
                self.mark(place, (ranking.weight * score) as f32, Traits(traits), score >= ranking.relevant_from);
            }
        }
        self.clues.push(Clue::Ranking(ranking));
        Ok(())
    }
}
