//! Hints for a mistyped name.

/// Names the nearest of `valid` if one is near, and lists them all.
pub fn hint(wrong: &str, valid: &[&str], kind: &str) -> String {
    let list = format!("The {kind} are {}.", valid.join(", "));
    match nearest(wrong, valid) {
        Some(name) => format!("Did you mean `{name}`? {list}"),
        None => list,
    }
}

fn nearest<'a>(wrong: &str, valid: &[&'a str]) -> Option<&'a str> {
    let wrong: String = wrong.to_lowercase().chars().take(64).collect();
    let scored = valid.iter().map(|name| (strsim::normalized_damerau_levenshtein(&wrong, name), *name));
    scored.filter(|(score, _)| *score >= 0.5).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name)| name)
}
