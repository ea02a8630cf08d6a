//! Takes speakers' names out of a query.

use kioku_protocol::Result;
use kioku_store::{Connection, Sql};

use super::postings::{self, Traits};
use super::terms;

/// A word that labels fewer memories than this is taken for a subject.
const LABELLED_MEMORIES: usize = 8;
const BLOCKS_READ: usize = 8;

/// For an embedding model, to which a name that starts many memories would outweigh what is asked. The search itself
/// still favours the memories with that label.
pub fn without_speakers(db: &Connection, text: &str, scopes: &[&str]) -> Result<String> {
    let shelves = scopes.iter().map(|scope| db.column("SELECT id FROM memory_shelves WHERE scope = ?", [scope]));
    let shelves: Vec<i64> = shelves.collect::<Result<Vec<_>>>()?.concat();
    let mut kept = Vec::new();
    for word in text.split_whitespace() {
        let mut found = Vec::new();
        if let [term] = terms::split(&terms::normalize(word)).as_slice() {
            postings::read(db, (&term.text, &term.text), &shelves, BLOCKS_READ, &mut found)?;
        }
        if found.iter().filter(|posting| posting.traits.any(Traits::IN_LABEL)).count() < LABELLED_MEMORIES {
            kept.push(word);
        } else if word.ends_with('?') {
            kept.push("?");
        }
    }
    Ok(if kept.iter().all(|word| *word == "?") { text.into() } else { kept.join(" ") })
}
