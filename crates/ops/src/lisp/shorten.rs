//! Fits a result into what a model may get. It keeps its shape, and each cut says how to page what is missing.

use serde_json::{Value, json};

use crate::diagnostics::{self, LIFTED_BYTES, LIFTED_ERRORS};
use crate::output::{MAX_RESULT_BYTES, ends};

/// Room for the `shortened` field.
const BUDGET: usize = MAX_RESULT_BYTES - 128;
/// What a cut string needs besides its pointer: the line that explains the cut, and a little text around it.
const MIN_SHARE: usize = 400;
const MARKER_BYTES: usize = 120;
/// Beyond this, a share of each item says less than the first few items whole.
const MAX_SHARING_ITEMS: usize = 8;
const MAX_POINTER_BYTES: usize = 120;

pub fn result(mut result: Value) -> Value {
    drop_echo(&mut result);
    if size(&result) <= MAX_RESULT_BYTES {
        return result;
    }
    let mut lifted = Vec::new();
    let mut short = fit(&result, BUDGET, "", &mut lifted);
    if !lifted.is_empty() {
        lifted.clear();
        short = fit(&result, BUDGET - LIFTED_BYTES, "", &mut lifted);
        lifted.truncate(LIFTED_ERRORS);
        lifted.extend(short["diagnostics"].as_array().into_iter().flatten().cloned());
        short["diagnostics"] = lifted.into();
    }
    short["shortened"] = "lisp_inspect with this op gives the rest.".into();
    short
}

/// `(princ text)` both prints and returns it.
fn drop_echo(result: &mut Value) {
    if let (Some(value), Some(printed)) = (result["value"].as_str(), result["stdout"].as_str())
        && value.len() > MIN_SHARE
        && value.trim() == printed.trim()
    {
        result["stdout"] = "[the same as value]".into();
    }
}

fn size(value: &Value) -> usize {
    value.to_string().len()
}

/// `value`, which is at `pointer`, in at most `budget` bytes of JSON. `budget` is at least [`MIN_SHARE`].
fn fit(value: &Value, budget: usize, pointer: &str, lifted: &mut Vec<Value>) -> Value {
    if size(value) <= budget {
        return value.clone();
    }
    let shaped = match value {
        Value::String(text) => {
            let errors = diagnostics::lift(text, text_budget(budget, pointer)).into_iter();
            lifted.extend(errors.map(|error| {
                json!({ "severity": "error", "message": error.message, "pointer": pointer, "offset": error.offset })
            }));
            Some(cut(text, budget, pointer))
        }
        Value::Object(fields) => {
            let parts = fields.iter().map(|(key, field)| (key.clone(), field)).collect();
            share(parts, budget, pointer, lifted).map(|parts| fields.keys().cloned().zip(parts).collect())
        }
        Value::Array(items) if items.len() <= MAX_SHARING_ITEMS => {
            let parts = items.iter().enumerate().map(|(index, item)| (index.to_string(), item)).collect();
            share(parts, budget, pointer, lifted).map(Value::from)
        }
        Value::Array(items) => first_items(items, budget, pointer),
        _ => None,
    };
    shaped.unwrap_or_else(|| cut(&value.to_string(), budget, pointer))
}

/// Small parts stay whole, and the large ones split what is left. None if the parts are too many for that.
fn share(parts: Vec<(String, &Value)>, budget: usize, pointer: &str, lifted: &mut Vec<Value>) -> Option<Vec<Value>> {
    let punctuation: usize = parts.iter().map(|(key, _)| size(&key.as_str().into()) + 2).sum();
    let mut left = budget.checked_sub(punctuation + 2)?;
    let mut sizes: Vec<usize> = parts.iter().map(|(_, part)| size(part)).collect();
    sizes.sort_unstable_by(|a, b| b.cmp(a));
    while let Some(&smallest) = sizes.last().filter(|smallest| **smallest <= left / sizes.len()) {
        left -= smallest;
        sizes.pop();
    }
    let each = left.checked_div(sizes.len()).unwrap_or(budget);
    let below = |key: &str| format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1"));
    let addressable =
        |(key, part): &(String, &Value)| size(&below(key).into()) <= MAX_POINTER_BYTES || size(part) <= each;
    (each >= MIN_SHARE && parts.iter().all(addressable))
        .then(|| parts.iter().map(|(key, part)| fit(part, each, &below(key), lifted)).collect())
}

fn first_items(items: &[Value], budget: usize, pointer: &str) -> Option<Value> {
    let mut left = text_budget(budget, pointer);
    let fits = |item: &&Value| left.checked_sub(size(item) + 1).inspect(|rest| left = *rest).is_some();
    let mut kept: Vec<Value> = items.iter().take_while(fits).cloned().collect();
    let (shown, total) = (kept.len(), items.len());
    kept.push(format!("[{} of {total} items left out: lisp_inspect pointer {pointer}]", total - shown).into());
    (shown > 0).then(|| kept.into())
}

fn cut(text: &str, budget: usize, pointer: &str) -> Value {
    ends(text, text_budget(budget, pointer), |offset, _| format!("lisp_inspect pointer {pointer}, offset {offset}"))
        .into()
}

fn text_budget(budget: usize, pointer: &str) -> usize {
    budget - MARKER_BYTES - size(&pointer.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shortened(value: Value, stdout: &str) -> Value {
        let short = result(json!({ "op": "abc", "status": "ok", "generation": 1, "value": value, "stdout": stdout }));
        assert!(size(&short) <= MAX_RESULT_BYTES, "{}", size(&short));
        assert_eq!((&short["op"], &short["status"], &short["generation"]), (&json!("abc"), &json!("ok"), &json!(1)));
        short
    }

    fn random_value(random: &mut fastrand::Rng, depth: u32) -> Value {
        let text = |random: &mut fastrand::Rng, most: usize| {
            ["a", "記", "\"", "\u{1}", "a.c:1:1: error: x\n", "/~"][random.usize(..6)].repeat(random.usize(..most))
        };
        let count = [2, 9, 40][random.usize(..3)] / depth.max(1);
        match random.u32(..if depth == 0 { 2 } else { 4 }) {
            0 => random.i64(..).into(),
            1 => {
                let most = [10, 300, 9000][random.usize(..3)];
                text(random, most).into()
            }
            2 => (0..count).map(|_| random_value(random, depth - 1)).collect(),
            _ => (0..count).map(|n| (format!("{n}{}", text(random, 30)), random_value(random, depth - 1))).collect(),
        }
    }

    #[test]
    fn any_result_fits() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..60 {
            let stdout = "x\n".repeat(random.usize(..20_000));
            shortened(random_value(&mut random, 2), &stdout);
        }
    }

    #[test]
    fn a_small_part_stays_whole_beside_a_large_one() {
        let short = shortened(json!({ "code": 1, "items": (0..9000).collect::<Vec<_>>() }), "hello");
        let items = short["value"]["items"].as_array().unwrap();
        assert_eq!(
            (&short["stdout"], &short["value"]["code"], &items[2000]),
            (&json!("hello"), &json!(1), &json!(2000))
        );
        assert!(items.last().unwrap().as_str().unwrap().contains("of 9000 items left out"));
    }

    #[test]
    fn an_error_in_a_nested_log_is_lifted_with_its_place() {
        let noise = "building\n".repeat(5000);
        let short = shortened(json!({ "output": format!("{noise}a.c:1:1: error: bad\n{noise}") }), "");
        let expected = json!([{ "severity": "error", "message": "a.c:1:1: error: bad", "pointer": "/value/output", "offset": 45_000 }]);
        assert_eq!(short["diagnostics"], expected);
    }

    #[test]
    fn a_value_that_was_also_printed_is_given_once() {
        let text = "word ".repeat(200);
        assert_eq!(shortened(json!(text), &text).to_string().matches("word").count(), 200);
    }
}
