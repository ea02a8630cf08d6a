use std::time::Duration;

use similar::TextDiff;

use crate::state::{Kind, State, is_directory};
use crate::text::Format;

/// Past this a diff is still right, but may be longer than it needs to be.
pub(crate) const DEADLINE: Duration = Duration::from_millis(500);
const MAX_DIFF_BYTES: usize = 8 << 20;

/// A unified diff of one file, where `None` is "nothing there". Empty when the two are equal.
pub fn unified_diff(before: Option<&[u8]>, after: Option<&[u8]>, path: &str) -> String {
    if before == after {
        return String::new();
    }
    let name = |side: Option<&[u8]>, prefix: &str| match side {
        None => "/dev/null".to_owned(),
        Some(_) if path.starts_with('/') => path.replace('\n', "\\n"),
        Some(_) => format!("{prefix}/{}", path.replace('\n', "\\n")),
    };
    let header = format!("--- {}\n+++ {}\n", name(before, "a"), name(after, "b"));
    let (before, after) = (before.unwrap_or_default(), after.unwrap_or_default());
    let sizes = format!("{} bytes before, {} after", before.len(), after.len());
    if before.len().max(after.len()) > MAX_DIFF_BYTES {
        return format!("{header}Too large to compare: {sizes}\n");
    }
    let (Some(old_format), Some(new_format)) = (Format::of(before), Format::of(after)) else {
        return format!("{header}Binary contents differ: {sizes}\n");
    };
    let (old, new) = (old_format.decode(before), new_format.decode(after));
    if old == new && before != after {
        return format!("{header}Only the encoding differs: {sizes}\n");
    }
    let diff = TextDiff::configure().timeout(DEADLINE).diff_lines(&old, &new);
    format!("{header}{}", diff.unified_diff())
}

/// The diff of two states with their contents, led by a line for a change of mode or of anything but a plain file.
pub fn state_diff((before, old): (Option<State>, &[u8]), (after, new): (Option<State>, &[u8]), name: &str) -> String {
    let describe = |state: State| format!("{:?} {:03o}", state.kind, state.mode).to_lowercase();
    let plain = |state: Option<State>| state.is_none_or(|state| state.kind == Kind::File);
    let modes_differ = before.zip(after).is_some_and(|(before, after)| before.mode != after.mode);
    let mut text = String::new();
    if before != after && (modes_differ || !plain(before) || !plain(after)) {
        let [before, after] = [before, after].map(|state| state.map_or("nothing".to_owned(), describe));
        text = format!("{name}: {before} -> {after}\n");
    }
    let has_bytes = |state: Option<State>| state.is_some() && !is_directory(state);
    text + &unified_diff(has_bytes(before).then_some(old), has_bytes(after).then_some(new), name)
}
