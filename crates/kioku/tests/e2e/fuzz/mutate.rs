//! Ways to damage bytes, lists and JSON.

use fastrand::Rng;
use kioku_test_support::{Value, json};

/// None names a place outside the workspace, a host or a provider.
const ODD_TEXTS: [&str; 12] =
    ["", " ", "\0", "\r", "\n", "記憶", "\u{feff}", "\x1b[", "\"'%_\\", "-1", "18446744073709551615", "e\u{301}🙂"];

pub fn bytes(random: &mut Rng, original: &[u8]) -> Vec<u8> {
    let mut bytes = original.to_vec();
    for _ in 0..random.usize(1..6) {
        let start = random.usize(..=bytes.len());
        let end = bytes.len().min(start + random.choice([0, 1, 2, 30]).unwrap());
        let replacement = match random.u8(..4) {
            0 => Vec::new(),
            1 => vec![random.u8(..)],
            2 => random.choice(ODD_TEXTS).unwrap().into(),
            _ => original.iter().skip(random.usize(..=original.len())).take(random.usize(..60)).copied().collect(),
        };
        bytes.splice(start..end, replacement);
    }
    bytes
}

/// Drops, repeats, swaps or damages a few of the records.
pub fn records(random: &mut Rng, original: &[Value]) -> Vec<Value> {
    let mut records = original.to_vec();
    for _ in 0..random.usize(1..5) {
        let (one, other) = (random.usize(..records.len()), random.usize(..records.len()));
        match random.u8(..6) {
            0 if records.len() > 1 => drop(records.remove(one)),
            1 => records.insert(other, records[one].clone()),
            2 => records.swap(one, other),
            _ => value(random, &mut records[one]),
        }
    }
    records
}

/// Changes one place, most often to another value of its type, since that gets furthest.
pub fn value(random: &mut Rng, place: &mut Value) {
    let keeps_type = random.u8(..5) > 0;
    match place {
        Value::Object(fields) if !fields.is_empty() && random.u8(..12) > 0 => {
            let key = fields.keys().nth(random.usize(..fields.len())).unwrap().clone();
            if random.u8(..8) == 0 { drop(fields.remove(&key)) } else { value(random, &mut fields[&key]) }
        }
        Value::Array(items) if !items.is_empty() && keeps_type => {
            let at = random.usize(..items.len());
            value(random, &mut items[at]);
        }
        Value::String(text) if keeps_type => {
            let odd = random.choice(ODD_TEXTS).unwrap();
            *text = random.choice([odd.into(), format!("{text}{odd}"), odd.repeat(300)]).unwrap();
        }
        Value::Number(_) if keeps_type => *place = odd_number(random),
        Value::Bool(flag) if keeps_type => *flag = !*flag,
        _ => {
            let others =
                [json!(null), json!(true), json!("x"), json!([]), json!({}), json!([place]), odd_number(random)];
            *place = random.choice(others).unwrap();
        }
    }
}

fn odd_number(random: &mut Rng) -> Value {
    let numbers = json!([0, 1, 2, -1, 0.5, u32::MAX, i64::MAX, i64::MIN, u64::MAX]);
    random.choice(numbers.as_array().unwrap()).unwrap().clone()
}
