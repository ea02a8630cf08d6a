//! Hints for a mistyped name.

/// Names the nearest of `valid` if one is near, and lists them all.
pub fn hint(wrong: &str, valid: &[&str], kind: &str) -> String {
    let list = format!("The {kind} are {}.", valid.join(", "));
    match nearest(wrong, valid) {
        Some(name) => format!("Did you mean `{name}`? {list}"),
        None => list,
    }
}

pub fn nearest<'a>(wrong: &str, valid: &[&'a str]) -> Option<&'a str> {
    let wrong: String = wrong.to_lowercase().chars().take(64).collect();
    let scored = valid.iter().map(|name| (strsim::normalized_damerau_levenshtein(&wrong, name), *name));
    // Of two as near, swapped letters are the likelier slip: `modle` is `model`, not `mode`.
    let same_length = |name: &str| name.len() == wrong.len();
    let near = scored.filter(|(score, _)| *score >= 0.5);
    near.max_by(|a, b| a.0.total_cmp(&b.0).then(same_length(a.1).cmp(&same_length(b.1)))).map(|(_, name)| name)
}
