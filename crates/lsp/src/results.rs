//! One shape for each kind of result, of the several that the protocol allows.

use std::path::PathBuf;

use kioku_code::Range;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{clip, wire};

/// `CompletionItemKind`, from 1.
const KINDS: &str = "text method function constructor field variable class interface module property unit value enum \
    keyword snippet color file reference folder enum_member constant struct event operator type_parameter";

pub struct Location {
    pub path: PathBuf,
    pub range: Range,
}

#[derive(Serialize)]
pub struct Hover {
    /// Empty where the server has nothing to say.
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<Range>,
}

#[derive(Serialize)]
pub struct Completion {
    pub label: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
}

/// The protocol often allows nothing, one or a list.
fn each(value: &Value) -> &[Value] {
    match value {
        Value::Null => &[],
        Value::Array(items) => items,
        one => std::slice::from_ref(one),
    }
}

/// In path order, and whether these are all: some may be in no file, such as a class in an archive.
pub fn locations(result: &Value) -> (Vec<Location>, bool) {
    let read = |item: &Value| {
        let uri = item.get("uri").or(item.get("targetUri"))?;
        let range = item.get("range").or(item.get("targetSelectionRange"))?;
        Some(Location { path: wire::path(uri.as_str()?)?, range: Range::deserialize(range).ok()? })
    };
    let mut found: Vec<_> = each(result).iter().filter_map(read).collect();
    let all = found.len() == each(result).len();
    let key = |it: &Location| (it.path.clone(), it.range.start.line, it.range.start.character);
    found.sort_by_cached_key(key);
    found.dedup_by_key(|it| key(it));
    (found, all)
}

pub fn hover(result: &Value) -> Hover {
    let parts = each(&result["contents"]).iter().filter_map(|part| part.as_str().or(part["value"].as_str()));
    let text = parts.collect::<Vec<_>>().join("\n\n").trim().to_owned();
    Hover { text, range: Range::deserialize(&result["range"]).ok() }
}

/// Those that begin with what is `typed`, then the rest, each in the server's order; and whether these are all.
pub fn completions(result: &Value, typed: &str) -> (Vec<Completion>, bool) {
    let mut items: Vec<_> = each(result.get("items").unwrap_or(result)).iter().collect();
    let typed = typed.to_lowercase();
    items.sort_by_cached_key(|item| {
        let or_label = |key: &str| item[key].as_str().or(item["label"].as_str()).unwrap_or_default().to_owned();
        (!or_label("filterText").to_lowercase().starts_with(&typed), or_label("sortText"))
    });
    let read = |item: &Value| {
        Some(Completion {
            label: clip(item["label"].as_str()?, 200),
            kind: item["kind"].as_u64().and_then(|kind| KINDS.split(' ').nth(kind.checked_sub(1)? as usize)),
            detail: item["detail"].as_str().map(|detail| clip(detail, 200)),
        })
    };
    (items.into_iter().filter_map(read).collect(), result["isIncomplete"] != true)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_shape_of_a_result_reads_alike() {
        let range = json!({"start": {"line": 1, "character": 2}, "end": {"line": 1, "character": 3}});
        let (plain, link) = (
            json!({"uri": "file:///a", "range": range}),
            json!({"targetUri": "file:///a", "targetSelectionRange": range}),
        );
        let archived = json!({"uri": "jdt://a", "range": range});
        for (result, all) in [(plain.clone(), true), (json!([link, plain]), true), (json!([archived, link]), false)] {
            let (found, is_all) = locations(&result);
            assert_eq!(
                (found.len(), found[0].path.to_str(), json!(found[0].range), is_all),
                (1, Some("/a"), range.clone(), all)
            );
        }
        assert_eq!(hover(&json!({"contents": ["a", {"language": "c", "value": "b"}]})).text, "a\n\nb");
        assert_eq!(hover(&Value::Null).text, "");
        let items = json!([{"label": "a"}, {"label": "Bc", "kind": 25}]);
        for result in [json!({"items": items}), items] {
            assert_eq!(
                json!(completions(&result, "b").0),
                json!([{"label": "Bc", "kind": "type_parameter"}, {"label": "a"}])
            );
        }
    }
}
