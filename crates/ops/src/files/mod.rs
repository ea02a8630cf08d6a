//! Reading, searching and changing files.

mod change;
mod look;

use crate::table::{Declared, declare};

pub fn operations() -> Vec<Declared> {
    vec![
        declare::<look::Read>(),
        declare::<look::Search>(),
        declare::<change::Write>(),
        declare::<change::Edit>(),
        declare::<change::Remove>(),
    ]
}
