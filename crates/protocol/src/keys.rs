//! Which values count as the keys that kioku holds.

/// A shorter value is a placeholder such as `none`, and removing it would mangle ordinary text.
const MIN_KEY_BYTES: usize = 8;

/// Those of `values` that are keys, as they are looked for in a text.
pub fn among(values: impl IntoIterator<Item = String>) -> impl Iterator<Item = String> {
    values.into_iter().map(|value| value.trim().to_owned()).filter(|key| key.len() >= MIN_KEY_BYTES)
}
