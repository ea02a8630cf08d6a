//! Noticing a model that goes round in a circle: step after step the same reads or searches, with the same results.

use std::collections::BTreeSet;

use kioku_llm::Item;
use kioku_protocol::{Code, Error, Result};
use serde_json::Value;

use crate::calls::Pending;

const LOOKS: [&str; 2] = ["read", "search"];
const WARNED_AT: u32 = 3;

const WARNING: &str = "You have made the same read or search three times running, with the same result. Use what you \
                       have, or try something else. Once more, and your turn pauses for the user.";

#[derive(Default)]
pub struct Repeats {
    /// The latest step's calls, each with its result.
    last: BTreeSet<String>,
    times: u32,
}

impl Repeats {
    /// Returns a warning for the model, or the error that pauses the turn. A step with any other call, such as a wait
    /// for a job, ends the run.
    pub fn after_step(&mut self, calls: &[Pending], results: &[Item]) -> Result<Option<&'static str>> {
        if !calls.iter().all(|call| LOOKS.contains(&call.tool_call.name.as_str())) {
            *self = Self::default();
            return Ok(None);
        }
        let step = calls.iter().zip(results).map(|(call, result)| look(call, result)).collect();
        self.times = if step == self.last { self.times + 1 } else { 1 };
        self.last = step;
        match self.times {
            ..WARNED_AT => Ok(None),
            WARNED_AT => Ok(Some(WARNING)),
            times => {
                let name = calls.first().map_or("", |call| &call.tool_call.name);
                let message = format!("paused: the model made the same `{name}` {times} times, with the same result");
                Err(Error::new(Code::NeedsHuman, message).hint(
                    "The work so far is kept. Tell it how to go on, in the channel or with `kioku exec --continue`.",
                ))
            }
        }
    }
}

fn look(Pending { tool_call, .. }: &Pending, result: &Item) -> String {
    let mut arguments = tool_call.parse_arguments().unwrap_or_default();
    arguments.retain(|_, value| !value.is_null());
    arguments.sort_keys();
    let mut look = format!("{} {}", tool_call.name, Value::Object(arguments));
    if let Item::ToolResult { text, images, .. } = result {
        look.extend([text].into_iter().chain(images.iter().map(|image| &image.base64)).map(String::as_str));
    }
    look
}
