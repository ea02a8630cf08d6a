//! Which memories hold a term. A posting has all that scoring needs, so a search reads no row for each memory.

use kioku_protocol::Result;
use kioku_store::{Connection, Sql, params};

/// The most memories in one sitting. A longer one goes on as another.
pub const SITTING: u32 = u64::BITS;
/// So that a block needs no overflow page.
const BLOCK_POSTINGS: usize = 96;

/// What a memory's form says of it.
#[derive(Debug, Clone, Copy, Default)]
pub struct Traits(pub u8);

impl Traits {
    /// It starts with a speaker or a topic, and a colon.
    pub const LABELLED: u8 = 1;
    pub const ASKS: u8 = 2;
    pub const ENDS_ASKING: u8 = 4;
    pub const TELLS_TIME: u8 = 8;
    /// Of a posting only: its term is in the label.
    pub const IN_LABEL: u8 = 16;

    pub fn any(self, traits: u8) -> bool {
        self.0 & traits != 0
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Posting {
    pub place: u32,
    /// Of the memory, in terms.
    pub length: u16,
    pub count: u8,
    pub traits: Traits,
}

fn encode(postings: &[Posting]) -> Vec<u8> {
    let bytes = |posting: &Posting| {
        let ([a, b, c, d], [e, f]) = (posting.place.to_le_bytes(), posting.length.to_le_bytes());
        [a, b, c, d, e, f, posting.count, posting.traits.0]
    };
    postings.iter().flat_map(bytes).collect()
}

fn decode(block: &[u8]) -> impl Iterator<Item = Posting> {
    block.as_chunks::<8>().0.iter().map(|&[a, b, c, d, e, f, count, traits]| Posting {
        place: u32::from_le_bytes([a, b, c, d]),
        length: u16::from_le_bytes([e, f]),
        count,
        traits: Traits(traits),
    })
}

/// Adds to `found` the postings on `shelves` of the terms from `low` to `high`, reading at most `blocks` blocks.
pub fn read(
    db: &Connection,
    (low, high): (&str, &str),
    shelves: &[i64],
    mut blocks: usize,
    found: &mut Vec<Posting>,
) -> Result<()> {
    let mut statement = db.prepare_cached("SELECT shelf, postings FROM memory_terms WHERE term BETWEEN ? AND ?")?;
    let mut rows = statement.query([low, high])?;
    while blocks > 0
        && let Some(row) = rows.next()?
    {
        if shelves.contains(&row.get(0)?) {
            found.extend(decode(row.get_ref(1)?.as_blob().map_err(rusqlite::Error::from)?));
            blocks -= 1;
        }
    }
    Ok(())
}

/// Changes the block where `place` belongs. What `change` adds must come before the next block.
pub fn edit(db: &Connection, term: &str, shelf: i64, place: u32, change: impl FnOnce(&mut Vec<Posting>)) -> Result<()> {
    let sql = "SELECT first, postings FROM memory_terms WHERE term = ? AND shelf = ? AND first <= ?
               ORDER BY first DESC LIMIT 1";
    let block = db.first(sql, params![term, shelf, place], |row| Ok((row.get(0)?, row.get::<_, Vec<u8>>(1)?)))?;
    let (first, bytes) = block.unwrap_or((place, Vec::new()));
    let mut postings: Vec<_> = decode(&bytes).collect();
    change(&mut postings);
    postings.sort_by_key(|posting| posting.place);
    if postings.is_empty() {
        db.run("DELETE FROM memory_terms WHERE term = ? AND shelf = ? AND first = ?", params![term, shelf, first])?;
    }
    for (number, block) in postings.chunks(BLOCK_POSTINGS).enumerate() {
        let first = if number == 0 { first } else { block[0].place };
        db.run("INSERT OR REPLACE INTO memory_terms VALUES (?, ?, ?, ?)", params![term, shelf, first, encode(block)])?;
    }
    Ok(())
}
