//! Taking one change out of a text that has changed again since.

use similar::TextMerge;

use crate::text::{Encoding, Format, clip, decode};

/// The merge has no deadline, so the size bounds its time.
const MAX_MERGE_BYTES: usize = 2 << 20;
const SHOWN_CONFLICTS: usize = 5;
const SHOWN_SIDE_BYTES: usize = 1000;

/// `now` without the change from `before` to `after`, or an account of why that is not possible.
pub fn revert(before: &[u8], after: &[u8], now: &[u8]) -> Result<Vec<u8>, String> {
    let sides = [before, after, now];
    if sides.iter().any(|side| side.len() > MAX_MERGE_BYTES) {
        return Err("it has changed since, and is too large to merge".into());
    }
    let [Some(first), Some(second), Some(format)] = sides.map(Format::of) else {
        return Err("it has changed since, and a binary file cannot be merged".into());
    };
    let is_wide = |format: Format| matches!(format.encoding, Encoding::Utf16Le | Encoding::Utf16Be);
    if ![first, second, format].into_iter().any(is_wide) {
        return revert_lines(sides);
    }
    let encode = |text: &str| Some([&now[..format.bom], &format.encode(text)?].concat());
    let texts = sides.map(decode);
    let unmergeable = || "it has changed since, and its encoding does not allow a merge".to_owned();
    if texts.iter().zip(sides).any(|(text, side)| encode(text).as_deref() != Some(side)) {
        return Err(unmergeable());
    }
    encode(&String::from_utf8_lossy(&revert_lines(texts.each_ref().map(String::as_bytes))?)).ok_or_else(unmergeable)
}

fn revert_lines([before, after, now]: [&[u8]; 3]) -> Result<Vec<u8>, String> {
    let merge = TextMerge::from_lines(after, now, before);
    let mut merged = Vec::with_capacity(now.len());
    if !merge.is_conflicted() {
        return merge.to_writer(&mut merged).map(|()| merged).map_err(|cause| cause.to_string());
    }
    let mut account = "the same lines have changed since".to_owned();
    for conflict in merge.conflicts().take(SHOWN_CONFLICTS) {
        let current = show(conflict.ours_range().filter_map(|line| merge.ours_line(line)));
        let former = show(conflict.theirs_range().filter_map(|line| merge.theirs_line(line)));
        let line = conflict.ours_range().start + 1;
        account.push_str(&format!("\n<<<<<<< now, at line {line}\n{current}=======\n{former}>>>>>>> before"));
    }
    Err(account)
}

fn show<'a>(lines: impl Iterator<Item = &'a [u8]>) -> String {
    let text = decode(&lines.collect::<Vec<_>>().concat());
    let shown = clip(&text, SHOWN_SIDE_BYTES);
    let lines = shown.lines().chain((shown.len() < text.len()).then_some("…"));
    lines.map(|line| format!("{line}\n")).collect()
}
