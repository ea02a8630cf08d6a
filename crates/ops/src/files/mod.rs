//! Reading, searching and changing files.

mod change;
mod look;
mod pattern;
mod whole;

use crate::table::{Declared, declare};

pub fn operations() -> Vec<Declared> {
    vec![
        declare::<look::Read>(),
        declare::<look::Search>(),
        declare::<change::Write>(),
        declare::<change::Edit>(),
        declare::<change::Remove>(),
        declare::<whole::ReadText>(),
        declare::<whole::FileInfo>(),
        declare::<whole::FindFiles>(),
        declare::<pattern::MatchRegex>(),
    ]
}
