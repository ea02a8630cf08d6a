//! Handles and channel names.

use kioku_protocol::mention::{MAX_HANDLE_LENGTH, is_handle_character};
use kioku_protocol::text::one_line;
use kioku_protocol::{Code, Error, Result};

pub const HUMAN: &str = "human";
/// The sender of kioku's own notices.
pub const HOST: &str = "kioku";
/// In `channel:current`.
pub const CURRENT: &str = "current";
pub const MAX_CHANNEL_NAME_LENGTH: usize = 64;
const MIN_ID_PREFIX: usize = 4;

/// Whether what is nobody's name may mean an ID. A mistyped or deleted `q` could well start somebody's.
pub(crate) fn may_start_an_id(reference: &str) -> bool {
    reference.len() >= MIN_ID_PREFIX
}

pub fn check_handle(handle: &str) -> Result<()> {
    if handle.eq_ignore_ascii_case(HOST) {
        return Err(Error::new(Code::Usage, format!("the handle `{HOST}` is kioku's own")).hint("Choose another."));
    }
    if (1..=MAX_HANDLE_LENGTH).contains(&handle.len()) && is_trimmed(handle) && handle.chars().all(is_handle_character)
    {
        return Ok(());
    }
    Err(Error::new(Code::Usage, format!("`{}` is not a valid handle", one_line(handle, 80)))
        .hint(format!("Use 1 to {MAX_HANDLE_LENGTH} ASCII letters, digits, `_` and inner `-`.")))
}

pub fn check_channel_name(name: &str) -> Result<()> {
    let fits = (1..=MAX_CHANNEL_NAME_LENGTH).contains(&name.chars().count());
    let allowed = name.chars().all(is_name_character) && is_trimmed(name) && !name.starts_with('.');
    if fits && allowed && !name.eq_ignore_ascii_case(CURRENT) {
        return Ok(());
    }
    Err(Error::new(Code::Usage, format!("`{}` is not a valid channel name", one_line(name, 80))).hint(format!(
        "Use 1 to {MAX_CHANNEL_NAME_LENGTH} letters, digits, `_`, and inner `-` and `.`, other than `{CURRENT}`."
    )))
}

fn is_name_character(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '-' | '.')
}

fn is_trimmed(name: &str) -> bool {
    !name.starts_with('-') && !name.ends_with('-')
}

/// A valid handle like `wish` for which `taken` says no.
pub fn free_handle(wish: &str, taken: impl Fn(&str) -> Result<bool>) -> Result<String> {
    let stem = slug(wish, is_handle_character, "agent");
    first_free(&stem, MAX_HANDLE_LENGTH, |handle| Ok(check_handle(handle).is_err() || taken(handle)?))
}

/// A valid channel name like `wish` for which `taken` says no.
pub fn free_channel_name(wish: &str, taken: impl Fn(&str) -> Result<bool>) -> Result<String> {
    let stem = slug(wish, |c| is_name_character(c) && c != '.', "channel");
    first_free(&stem, MAX_HANDLE_LENGTH, |name| Ok(check_channel_name(name).is_err() || taken(name)?))
}

fn slug(wish: &str, allowed: impl Fn(char) -> bool, otherwise: &str) -> String {
    let words: Vec<_> = wish.split(|c| c == '-' || !allowed(c)).filter(|word| !word.is_empty()).take(16).collect();
    if words.is_empty() { otherwise.into() } else { words.join("-").to_ascii_lowercase() }
}

/// Counts up from 2 and then takes ever longer strides, so that the thousandth namesake costs a few dozen look-ups.
fn first_free(stem: &str, max_length: usize, taken: impl Fn(&str) -> Result<bool>) -> Result<String> {
    let numbered = |number: u64| {
        let suffix = if number == 1 { String::new() } else { format!("-{number}") };
        let kept: String = stem.chars().take(max_length - suffix.len()).collect();
        kept.trim_end_matches('-').to_owned() + &suffix
    };
    let (mut last_taken, mut free) = (0, 1);
    while taken(&numbered(free))? {
        (last_taken, free) = (free, free * 2);
    }
    while free - last_taken > 1 {
        let middle = last_taken.midpoint(free);
        if taken(&numbered(middle))? { last_taken = middle } else { free = middle }
    }
    Ok(numbered(free))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colliding_handles_of_the_greatest_length_become_valid_and_unique() {
        let mut handles: Vec<String> = Vec::new();
        for _ in 0..120 {
            let handle = free_handle(&"a".repeat(32), |handle| Ok(handles.iter().any(|h| h == handle))).unwrap();
            check_handle(&handle).unwrap();
            assert!(!handles.contains(&handle));
            handles.push(handle);
        }
        assert_eq!(handles[119], format!("{}-120", "a".repeat(28)));
    }

    #[test]
    fn any_wish_gives_a_valid_name() {
        let free = |_: &str| Ok(false);
        assert_eq!(free_handle("記憶", free).unwrap(), "agent");
        assert_eq!(free_handle("Kioku", free).unwrap(), "kioku-2");
        assert_eq!(free_channel_name("Fix the 記憶 test!", free).unwrap(), "fix-the-記憶-test");
    }
}
