//! What the user said, which the host keeps word for word so that no summary can lose or bend it.

use kioku_llm::{Item, ToolCall};
use kioku_ops::{Call, escaped_len};
use kioku_protocol::Result;
use kioku_world::{delegation, participant};
use serde_json::Value;

use super::{fair_share, shorten};
use crate::envelope;
use crate::view::{Entry, Instruction, Kind, View};

/// More is stored than a small window shows, so that it comes back in a larger one.
const STORED_BYTES: usize = 256 << 10;

/// Adds those among the view's entries to its instructions. A child's parent counts as its user.
pub fn gather(call: &Call, view: &mut View, room: usize) -> Result<()> {
    let parent = call.services.store.read(|db| {
        let delegation = delegation::of(db, &call.actor.participant)?;
        delegation.map(|delegation| Ok(participant::get(db, &delegation.parent)?.handle)).transpose()
    })?;
    let mut calls: &[ToolCall] = &[];
    for Entry { row, item, .. } in view.entries.iter().filter(|entry| entry.kind == Kind::Conversation) {
        let texts = match item {
            Item::User { text, .. } => envelope::instructions(text, parent.as_deref()).map(str::to_owned).collect(),
            Item::Assistant(reply) => {
                calls = &reply.calls;
                continue;
            }
            Item::ToolResult { call_id, text, .. } => {
                let asked = calls.iter().find(|call| call.id == *call_id && call.name == "ask");
                Vec::from_iter(asked.and_then(|asked| answer(asked, text)))
            }
        };
        view.instructions.extend(texts.into_iter().map(|text| Instruction { row: *row, text }));
    }
    view.instructions.dedup_by(|later, earlier| later.text == earlier.text);
    let (kept, left_out) = fitting(&view.instructions, STORED_BYTES.max(room));
    view.instructions = kept;
    view.lost_instructions += left_out;
    Ok(())
}

fn answer(asked: &ToolCall, result: &str) -> Option<String> {
    let (arguments, result) = (asked.parse_arguments().ok()?, serde_json::from_str::<Value>(result).ok()?);
    let question = envelope::notice(&format!("You asked: {}", arguments.get("question")?.as_str()?));
    Some(format!("{question}\n{}", envelope::from_human(result["answer"].as_str()?)))
}

/// All of them if they fit. If not, long ones are shortened, and then the oldest but the first are left out and counted.
pub fn fitting(all: &[Instruction], budget: usize) -> (Vec<Instruction>, usize) {
    let sizes = all.iter().map(|instruction| escaped_len(&instruction.text));
    let share = fair_share(sizes, budget).max(budget / 4).max(shorten::LEAST_BYTES);
    let mut shortened = all
        .iter()
        .map(|Instruction { row, text }| Instruction { row: *row, text: shorten::message(text, *row, share) });
    let Some(first) = shortened.next() else { return (Vec::new(), 0) };
    let (mut bytes, mut kept) = (escaped_len(&first.text), Vec::new());
    for instruction in shortened.rev() {
        bytes += escaped_len(&instruction.text);
        if bytes > budget && !kept.is_empty() {
            break;
        }
        kept.push(instruction);
    }
    kept.push(first);
    kept.reverse();
    let left_out = all.len() - kept.len();
    (kept, left_out)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fit(texts: &[String], budget: usize) -> (Vec<String>, usize) {
        let all: Vec<_> = texts.iter().map(|text| Instruction { row: 7, text: text.clone() }).collect();
        let (kept, left_out) = fitting(&all, budget);
        (kept.into_iter().map(|kept| kept.text).collect(), left_out)
    }

    #[test]
    fn a_long_paste_gives_way_first_and_then_the_middle() {
        let texts = ["first".into(), "paste ".repeat(1000), "last".to_owned()];
        assert_eq!(fit(&texts, 7000), (texts.to_vec(), 0));
        let (kept, left_out) = fit(&texts, 2000);
        assert_eq!((&kept[0], &kept[2], left_out), (&texts[0], &texts[2], 0));
        assert!(kept[1].contains("ctx-7") && kept.concat().len() <= 2000);

        let many: Vec<_> = (0..100).map(|number| format!("number {number:03}")).collect();
        assert_eq!(fit(&many, 35), ([0, 98, 99].map(|index| many[index].clone()).into(), 97));
    }
}
