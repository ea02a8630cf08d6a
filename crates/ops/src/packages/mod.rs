//! `kioku.packages`: a package's versions and advisories, and updating a dependency.

mod advisories;
mod index;
mod lock;
mod project;
mod requirement;
mod update;
mod version;
mod versions;
mod web;

use kioku_protocol::text::one_line;
use kioku_protocol::{Code, Error, Result};

use crate::table::{Declared, declare};

/// npm's limit, which is the widest.
const MAX_WORD_BYTES: usize = 214;

pub fn operations() -> Vec<Declared> {
    vec![declare::<versions::Versions>(), declare::<advisories::Advisories>(), declare::<update::Update>()]
}

/// No program takes such a word for an option, a path or an address.
fn is_word(text: &str, signs: &str) -> bool {
    text.len() <= MAX_WORD_BYTES
        && text.starts_with(|c: char| c.is_ascii_alphanumeric())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || signs.contains(c))
}

fn check_name(name: &str) -> Result<()> {
    let scoped = name.strip_prefix('@').and_then(|rest| rest.split_once('/'));
    if scoped.map_or([name; 2], Into::into).iter().all(|part| is_word(part, "-_.")) {
        return Ok(());
    }
    Err(Error::new(Code::InvalidArgument, format!("{:?} is not a package's name", one_line(name, 80)))
        .hint("Give the name alone, with no version, path or address."))
}

fn check_version(version: Option<&str>) -> Result<()> {
    match version.filter(|text| !text.starts_with(|c: char| c.is_ascii_digit()) || !is_word(text, "-.+!")) {
        None => Ok(()),
        Some(text) => Err(Error::new(Code::InvalidArgument, format!("{:?} is not a version", one_line(text, 80)))
            .hint("Give one exact version, as packages:versions lists it.")),
    }
}
