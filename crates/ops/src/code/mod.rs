//! Questions about source code, for `kioku.code`, and the check of what an edit has written.

mod answers;
mod edits;
mod semantic;
mod session;
mod snapshots;
mod structure;

use answers::{Answer, Status, answer};
pub use edits::apply_and_check;
pub use session::Session;
use snapshots::{Snapshot, Target};

use crate::table::{Declared, declare};

pub fn operations() -> Vec<Declared> {
    vec![
        declare::<snapshots::Capabilities>(),
        declare::<snapshots::Open>(),
        declare::<snapshots::Release>(),
        declare::<snapshots::Span>(),
        declare::<structure::Outline>(),
        declare::<structure::Enclosing>(),
        declare::<structure::Query>(),
        declare::<semantic::Semantic>(),
    ]
}
