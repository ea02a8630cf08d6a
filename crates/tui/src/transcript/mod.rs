//! What has happened in the channel in view.
//!
//! Events become entries. An entry is laid out only when it comes into view, and the view is a place in an entry, not
//! a distance from an end, so that neither a long history nor new output costs or moves anything.

mod copy;
mod entry;
mod markdown;
mod paint;
pub(crate) mod rows;
mod search;
mod table;
mod tool;
mod view;

use std::collections::{HashMap, VecDeque};
use std::ops::Range;

use kioku_protocol::Millis;
use kioku_protocol::event::{Event, EventKind};
use kioku_protocol::turn::{TurnEnd, TurnStatus};
use kioku_protocol::world::{Message, Sender};

use self::entry::{Entry, Kind};
use self::tool::{State, Tool};
use self::view::View;

/// What is held while the view follows the end. Older entries are fetched again when they are wanted.
const KEPT_ENTRIES: usize = 1000;
const KEPT_BYTES: usize = 16 << 20;
const TRIM_EVERY: i64 = 64;

/// An entry's number, which stays as others come and go at either end.
type Number = i64;

#[derive(Default)]
pub struct Transcript {
    entries: VecDeque<Entry>,
    first: Number,
    /// The stored event before which there are more.
    older: Option<i64>,
    is_paging: bool,
    /// The newest stored event, and the newest that came in a page and so may come again.
    newest: i64,
    newest_paged: i64,
    trimmed_at: Number,
    /// The entries that still grow, by agent.
    replies: HashMap<String, Number>,
    thoughts: HashMap<String, Number>,
    /// The calls that have not ended.
    calls: HashMap<String, Number>,
    /// The ends of calls that start in an older page.
    early_ends: HashMap<String, Event>,
    turn_starts: HashMap<String, Millis>,
    first_agent: Option<String>,
    has_several_agents: bool,
    view: View,
}

impl Transcript {
    /// Adds stored events from before those that it has. `is_all` says that there are no older ones.
    pub fn prepend(&mut self, events: Vec<Event>, is_all: bool) {
        let oldest = events.first().and_then(|event| event.event);
        self.older = oldest.filter(|_| !is_all);
        let newest = oldest.map_or(0, |id| id - 1);
        if self.entries.is_empty() && self.newest == 0 {
            self.newest = newest;
            events.iter().for_each(|event| self.push(event));
            self.newest_paged = self.newest;
            return;
        }
        let mut page = Self { newest, first_agent: self.first_agent.take(), ..Self::default() };
        events.iter().for_each(|event| page.push(event));
        std::mem::take(&mut self.early_ends).values().for_each(|end| page.push(end));
        self.first -= page.entries.len() as Number;
        self.calls.extend(page.calls.into_iter().map(|(call, number)| (call, self.first + number)));
        page.entries.into_iter().rev().for_each(|entry| self.entries.push_front(entry));
        (self.early_ends, self.first_agent) = (page.early_ends, page.first_agent);
        self.has_several_agents |= page.has_several_agents;
    }

    pub fn push(&mut self, event: &Event) {
        if event.event.is_some_and(|id| id <= self.newest_paged) {
            return;
        }
        let agent = &event.source.agent;
        match &event.kind {
            EventKind::Message { message } => self.add_message(message),
            EventKind::TurnStart { .. } => {
                self.end_work(agent);
                self.meet(agent);
                self.turn_starts.insert(agent.clone(), event.at);
            }
            EventKind::TextDelta { text } => self.stream(Kind::Reply, agent, text),
            EventKind::ReasoningDelta { text } => self.stream(Kind::Reasoning, agent, text),
            EventKind::Reasoning { text } => self.settle(Kind::Reasoning, agent, text),
            EventKind::Retry { attempt, of, delay_ms, reason } => {
                self.end_streams(agent, String::clear);
                let seconds = *delay_ms as f64 / 1000.0;
                self.report(Kind::Warning, agent, &format!("Retrying in {seconds:.1} s ({attempt} of {of}): {reason}"));
            }
            EventKind::StepEnd { .. } => self.end_streams(agent, |_| {}),
            EventKind::ToolStart { call, name, summary, arguments } => {
                let (call, name, summary) = (call.clone(), name.clone(), summary.clone());
                self.add_call(Tool { call, name, summary, arguments: arguments.clone(), ..Tool::default() }, event);
            }
            EventKind::ToolOutput { call, text } | EventKind::LispOutput { call, text, .. } => {
                if let Some(tool) = self.calls.get(call).copied().and_then(|number| self.change_tool(number)) {
                    tool.print(text);
                }
            }
            EventKind::ToolEnd { call, ok, result, op, .. } => {
                match self.calls.remove(call).and_then(|number| self.change_tool(number)) {
                    Some(tool) => tool.end(*ok, result, op.clone()),
                    None => drop(self.early_ends.insert(call.clone(), event.clone())),
                }
            }
            EventKind::Notice { text } => drop(self.add(Entry::new(Kind::Notice, text, ""))),
            EventKind::TurnEnd(end) => self.end_turn(agent, end),
            _ => {}
        }
        self.newest = self.newest.max(event.event.unwrap_or(0));
    }

    /// Adds plain text of this client's own.
    pub fn note(&mut self, text: &str, is_error: bool) {
        self.add(Entry::new(if is_error { Kind::Failure } else { Kind::Note }, text, ""));
        if is_error {
            self.follow();
        }
    }

    /// How wide a line of a note may be, as of the last frame.
    pub fn note_width(&self) -> usize {
        self.view.area.width.saturating_sub(2).into()
    }

    /// Adds a unified diff, which gets its colours.
    pub fn diff(&mut self, diff: &str) {
        self.add(Entry::new(Kind::Diff, diff, ""));
    }

    /// Puts `text` in the place of the last note that reads `former`, or else at the end.
    pub fn replace_note(&mut self, former: &str, text: &str) {
        let found = self.entries.iter().rposition(|entry| matches!(entry.kind, Kind::Note) && entry.text == former);
        match found.and_then(|at| self.change(self.first + at as Number)) {
            Some(entry) => entry.text = Entry::new(Kind::Note, text, "").text,
            None => self.note(text, false),
        }
    }

    fn numbers(&self) -> Range<Number> {
        self.first..self.first + self.entries.len() as Number
    }

    fn entry(&mut self, number: Number) -> Option<&mut Entry> {
        self.entries.get_mut(usize::try_from(number - self.first).ok()?)
    }

    /// The entry, which will be laid out again.
    fn change(&mut self, number: Number) -> Option<&mut Entry> {
        let entry = self.entry(number)?;
        entry.laid = None;
        Some(entry)
    }

    fn change_tool(&mut self, number: Number) -> Option<&mut Tool> {
        if let Kind::Tool(tool) = &mut self.change(number)?.kind { Some(tool) } else { None }
    }

    fn add(&mut self, entry: Entry) -> Number {
        self.entries.push_back(Entry { after: self.newest, ..entry });
        self.numbers().end - 1
    }

    fn add_message(&mut self, message: &Message) {
        let attached = message.attachments.iter().map(|path| format!("\n+ {}", path.display()));
        let text = message.text.clone() + &attached.collect::<String>();
        match message.sender {
            Sender::Human => drop(self.add(Entry::new(Kind::Human, &text, ""))),
            Sender::Host => drop(self.add(Entry::new(Kind::Notice, &text, ""))),
            Sender::Agent => self.settle(Kind::Reply, &message.from, &text),
        }
    }

    fn add_call(&mut self, tool: Tool, event: &Event) {
        let follows_line = |last: &Entry| matches!(&last.kind, Kind::Tool(last) if last.is_one_line());
        let (call, is_tight) = (tool.call.clone(), self.entries.back().is_some_and(follows_line));
        // The human's own calls are made for their output.
        let is_own = event.source.agent == "human";
        let entry = Entry::new(Kind::Tool(tool.into()), "", if is_own { "" } else { &event.source.agent });
        let number = self.add(Entry { is_tight, open: is_own.then_some(true), ..entry });
        self.calls.insert(call, number);
    }

    fn meet(&mut self, agent: &str) {
        self.has_several_agents |= self.first_agent.get_or_insert_with(|| agent.into()) != agent;
    }

    fn streams(&mut self, kind: &Kind) -> &mut HashMap<String, Number> {
        if matches!(kind, Kind::Reply) { &mut self.replies } else { &mut self.thoughts }
    }

    fn stream(&mut self, kind: Kind, agent: &str, text: &str) {
        match self.streams(&kind).get(agent).copied().and_then(|number| self.entry(number)) {
            Some(entry) => entry.text += text,
            None => {
                let number = self.numbers().end;
                self.streams(&kind).insert(agent.into(), number);
                self.add(Entry { is_streaming: true, ..Entry::new(kind, text, agent) });
                self.meet(agent);
            }
        }
    }

    /// The stored text takes the place of what was streamed.
    fn settle(&mut self, kind: Kind, agent: &str, text: &str) {
        self.meet(agent);
        match self.streams(&kind).remove(agent).and_then(|number| self.change(number)) {
            Some(entry) => (entry.text, entry.is_streaming) = (text.into(), false),
            None => drop(self.add(Entry::new(kind, text, agent))),
        }
    }

    fn end_streams(&mut self, agent: &str, revise: fn(&mut String)) {
        for number in [self.replies.remove(agent), self.thoughts.remove(agent)].into_iter().flatten() {
            if let Some(entry) = self.change(number) {
                entry.is_streaming = false;
                revise(&mut entry.text);
            }
        }
    }

    fn end_work(&mut self, agent: &str) {
        self.end_streams(agent, |_| {});
        for (call, number) in std::mem::take(&mut self.calls) {
            if self.entry(number).is_some_and(|entry| entry.agent != agent) {
                self.calls.insert(call, number);
            } else if let Some(tool) = self.change_tool(number) {
                tool.state = State::Unknown;
            }
        }
    }

    fn end_turn(&mut self, agent: &str, end: &TurnEnd) {
        self.end_work(agent);
        self.turn_starts.remove(agent);
        match (end.status, &end.error) {
            (TurnStatus::Interrupted, _) => self.report(Kind::Warning, agent, "Interrupted"),
            (TurnStatus::NeedsHuman, Some(error)) => self.report(Kind::Warning, agent, &error.to_string()),
            (_, Some(error)) => self.report(Kind::Failure, agent, &error.to_string()),
            (_, None) => {}
        }
    }

    fn report(&mut self, kind: Kind, agent: &str, text: &str) {
        let name = if self.has_several_agents { format!("@{agent}: ") } else { String::new() };
        self.add(Entry::new(kind, &(name + text), ""));
    }

    /// Now and then forgets the oldest entries, but none from `shown` on.
    fn trim(&mut self, shown: Number) {
        let end = self.numbers().end;
        if self.is_paging || (end - self.trimmed_at < TRIM_EVERY && self.entries.len() < 2 * KEPT_ENTRIES) {
            return;
        }
        self.trimmed_at = end;
        let mut bytes = 0;
        let fits = |entry: &&Entry| {
            bytes += entry.bytes();
            bytes < KEPT_BYTES
        };
        let kept = self.entries.iter().rev().take(KEPT_ENTRIES).take_while(fits).count();
        let first = shown.min(end - kept as Number);
        if first > self.first {
            self.entries.drain(..(first - self.first) as usize);
            (self.first, self.older) = (first, self.entries.front().map(|entry| entry.after + 1));
            self.calls.retain(|_, number| *number >= first);
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Calls start at even numbers and end at odd ones.
    fn events(ids: Range<i64>) -> Vec<Event> {
        let event = |id: i64| {
            json!({
                "type": if id % 2 == 0 { "tool_start" } else { "tool_end" }, "call": (id / 2).to_string(),
                "name": "read", "summary": "", "arguments": {}, "ok": true, "result": "",
                "channel_id": "c", "channel": "main", "agent": "ada", "event": id, "at": 0,
            })
        };
        ids.map(|id| serde_json::from_value(event(id)).unwrap()).collect()
    }

    #[test]
    fn what_is_forgotten_comes_back_whole_from_pages_that_split_calls() {
        let mut transcript = Transcript::default();
        events(2..5002).iter().for_each(|event| transcript.push(event));
        transcript.trim(transcript.numbers().end);
        assert_eq!(transcript.entries.len(), KEPT_ENTRIES);
        while let Some(before) = transcript.older {
            let start = (before - 75).max(2);
            transcript.prepend(events(start..before), start == 2);
        }
        let calls = transcript.entries.iter().filter_map(|entry| match &entry.kind {
            Kind::Tool(tool) if tool.state == State::Done => tool.call.parse::<i64>().ok(),
            _ => None,
        });
        assert!(calls.eq(1..=2500));
    }
}
