//! kioku's events as session updates, whether live or replayed.

use std::collections::HashMap;
use std::path::PathBuf;

use agent_client_protocol::v1::schema::{
    ContentChunk, CurrentModeUpdate, Plan, PlanEntry, PlanEntryPriority, PlanEntryStatus, SessionId,
    SessionNotification, SessionUpdate, ToolCall, ToolCallContent, ToolCallLocation, ToolCallStatus, ToolCallUpdate,
    ToolCallUpdateFields, ToolKind, UsageUpdate,
};
use kioku_client::Client;
use kioku_protocol::channel::GetTimeline;
use kioku_protocol::event::{Event, EventKind, Source};
use kioku_protocol::journal::{Operation, Question, Show};
use kioku_protocol::task::{CheckStatus, Task, TaskState};
use kioku_protocol::text::{fenced, tail};
use kioku_protocol::world::{Agent, Message, Sender};
use kioku_protocol::{ChannelId, OpId};
use serde_json::Value;

use super::session::agent_of;
use super::{Editor, diff};

/// Each update replaces the one before, so only the end of a running command's output is sent.
const LIVE_OUTPUT_BYTES: usize = 4096;

pub struct Updates {
    pub editor: Editor,
    pub session: SessionId,
    /// Its words are the reply. Those of other agents are shown under their names.
    agent: Agent,
    /// For what events only refer to.
    client: Client,
    directories: HashMap<ChannelId, PathBuf>,
    /// What the editor has of this step's words and reasoning.
    said: String,
    has_reasoned: bool,
    /// Editors join neighbouring chunks, so the next message must start a paragraph.
    follows_words: bool,
    /// Oldest first.
    running: Vec<Running>,
    context_window: Option<u64>,
}

struct Running {
    call: String,
    agent: String,
    output: String,
}

impl Updates {
    pub fn new(editor: Editor, session: SessionId, agent: Agent, client: Client) -> Self {
        Self {
            editor,
            session,
            agent,
            client,
            directories: HashMap::new(),
            said: String::new(),
            has_reasoned: false,
            follows_words: false,
            running: Vec::new(),
            context_window: None,
        }
    }

    pub fn show(&mut self, Event { kind, source, .. }: &Event) {
        let is_here = source.channel_id == self.agent.channel_id;
        match kind {
            EventKind::Message { message } if is_here => self.message(message),
            EventKind::Notice { text } if is_here => self.say(text),
            EventKind::ToolStart { call, name, summary, arguments } => {
                self.start(source, call, name, summary, arguments)
            }
            EventKind::ToolOutput { call, text } => self.output(call, text),
            EventKind::ToolEnd { call, name, ok, result, op } => {
                self.end(call, *ok, result, op.as_ref().filter(|_| name != "lisp_inspect"));
            }
            _ if source.agent != self.agent.handle => {}
            EventKind::TurnStart { context_window, .. } => self.context_window = *context_window,
            EventKind::TextDelta { text } => self.stream(text),
            EventKind::ReasoningDelta { text } => self.think(text),
            EventKind::Reasoning { text } if !self.has_reasoned => self.think(text),
            EventKind::Retry { attempt, of, reason, .. } => {
                self.say(&format!("_Trying again ({attempt} of {of}): {reason}_"));
                self.end_step();
            }
            EventKind::StepEnd { usage } => {
                self.end_step();
                if let (Some(size), Some(_)) = (self.context_window, usage.input) {
                    self.send(SessionUpdate::UsageUpdate(UsageUpdate::new(usage.total(), size)));
                }
            }
            EventKind::TaskChanged { task } => self.plan(task),
            _ => {}
        }
    }

    /// A paragraph of its own.
    pub fn say(&mut self, text: &str) {
        self.write(if self.follows_words { format!("\n\n{text}") } else { text.into() });
    }

    /// An item is completed only while its check's evidence is fresh.
    pub fn plan(&mut self, task: &Task) {
        let mut is_next = task.state == TaskState::Working;
        let entries = task.checks().map(|item| {
            let status = match item.status {
                CheckStatus::Fresh => PlanEntryStatus::Completed,
                _ if std::mem::take(&mut is_next) => PlanEntryStatus::InProgress,
                _ => PlanEntryStatus::Pending,
            };
            PlanEntry::new(&item.text, PlanEntryPriority::Medium, status)
        });
        self.send(SessionUpdate::Plan(Plan::new(entries.collect())));
    }

    /// A message can end plan mode, and another client can change it.
    pub fn mode(&mut self) {
        if let Ok(agent) = agent_of(&mut self.client, &self.session) {
            self.send(SessionUpdate::CurrentModeUpdate(CurrentModeUpdate::new(agent.stance.to_string())));
        }
    }

    /// The call that a question is about, showing the exact command or diff.
    pub fn call_behind(&mut self, question: &Question) -> ToolCallUpdate {
        let (detail, directory) = (&question.prompt.detail, self.directory(&question.channel_id));
        let running = self.running.iter().rfind(|running| running.agent == question.agent);
        let call = running.map_or_else(|| question.id.to_string(), |running| running.call.clone());
        let mut content = vec![ToolCallContent::from(question.prompt.text.clone())];
        match diff::exactly(detail, &directory) {
            Some(diffs) => content.extend(diffs),
            None => content.extend((!detail.is_empty()).then(|| fenced(detail).into())),
        }
        let title = running.is_none().then(|| question.prompt.text.clone());
        ToolCallUpdate::new(call, ToolCallUpdateFields::new().title(title).content(content))
    }

    fn message(&mut self, message: &Message) {
        match message.sender {
            Sender::Human => self.send(SessionUpdate::UserMessageChunk(ContentChunk::new(message.text.clone().into()))),
            Sender::Host => self.say(&message.text),
            Sender::Agent if message.from != self.agent.handle => {
                self.say(&format!("**@{}:** {}", message.from, message.text));
            }
            // Deltas are not stored, so a replay has none, and a client that fell behind has only some.
            Sender::Agent => match message.text.trim().strip_prefix(self.said.trim()) {
                Some("") => {}
                Some(rest) => self.stream(rest),
                None => self.say(&message.text),
            },
        }
    }

    fn stream(&mut self, text: &str) {
        if self.said.is_empty() {
            self.say(text)
        } else {
            self.write(text.into())
        }
        self.said += text;
    }

    fn write(&mut self, text: String) {
        self.send(SessionUpdate::AgentMessageChunk(ContentChunk::new(text.into())));
    }

    fn think(&mut self, text: &str) {
        self.has_reasoned = true;
        self.send(SessionUpdate::AgentThoughtChunk(ContentChunk::new(text.into())));
    }

    fn end_step(&mut self) {
        (self.said, self.has_reasoned) = (String::new(), false);
    }

    fn start(&mut self, source: &Source, call: &str, name: &str, summary: &str, arguments: &Value) {
        let by = if source.agent == self.agent.handle { String::new() } else { format!("@{}: ", source.agent) };
        let line = arguments["offset"].as_u64().and_then(|line| u32::try_from(line).ok());
        let path = arguments["path"].as_str().map(|path| self.directory(&source.channel_id).join(path));
        let started = ToolCall::new(call.to_owned(), format!("{by}{name} {summary}").trim_end())
            .kind(kind_of(name))
            .status(ToolCallStatus::InProgress)
            .locations(Vec::from_iter(path.map(|path| ToolCallLocation::new(path).line(line))))
            .raw_input(arguments.clone());
        self.running.push(Running { call: call.into(), agent: source.agent.clone(), output: String::new() });
        self.send(SessionUpdate::ToolCall(started));
    }

    fn output(&mut self, call: &str, text: &str) {
        let Some(running) = self.running.iter_mut().find(|running| running.call == call) else { return };
        running.output = tail(&format!("{}{text}", running.output), LIVE_OUTPUT_BYTES).into();
        let content = vec![ToolCallContent::from(fenced(&running.output))];
        self.update(call, ToolCallUpdateFields::new().content(content));
    }

    fn end(&mut self, call: &str, ok: bool, result: &str, op: Option<&OpId>) {
        let Some(at) = self.running.iter().position(|running| running.call == call) else { return };
        self.running.remove(at);
        let mut content = op.map(|op| self.changes(op)).unwrap_or_default();
        let raw: Value = serde_json::from_str(result).unwrap_or_else(|_| result.into());
        let texts = ["/output", "/stdout", "/stderr", "/error/message", "/message"];
        let texts = texts.iter().filter_map(|field| raw.pointer(field)?.as_str()).filter(|text| !text.is_empty());
        content.extend(texts.map(|text| ToolCallContent::from(fenced(text))));
        if content.is_empty() {
            content.push(fenced(result).into());
        }
        let status = if ok { ToolCallStatus::Completed } else { ToolCallStatus::Failed };
        self.update(call, ToolCallUpdateFields::new().status(status).content(content).raw_output(raw));
    }

    /// From the journal, so that a command's and an evaluation's changes show too. An old one may have expired.
    fn changes(&mut self, op: &OpId) -> Vec<ToolCallContent> {
        let Ok(detail) = self.client.call(&Show { op: op.to_string() }) else { return Vec::new() };
        let Operation { kind, directory, .. } = &detail.operation;
        let workspace = kioku_workspace::find_root(directory);
        // A file tool names files from its directory, a command from the workspace, and an evaluation may hold both.
        diff::hunks(&detail.diff, |name| match (kind.as_str(), directory.join(name), workspace.join(name)) {
            ("exec", _, from_top) => from_top,
            ("write" | "edit" | "remove", from_here, _) => from_here,
            (_, from_here, from_top) if from_top.exists() && !from_here.exists() => from_top,
            (_, from_here, _) => from_here,
        })
    }

    fn directory(&mut self, channel: &ChannelId) -> PathBuf {
        let look_up = || {
            let timeline = self.client.call(&GetTimeline { channel: channel.to_string(), before: None, limit: 0 });
            timeline.map(|timeline| timeline.channel.cwd).unwrap_or_default()
        };
        self.directories.entry(channel.clone()).or_insert_with(look_up).clone()
    }

    fn update(&mut self, call: &str, fields: ToolCallUpdateFields) {
        self.send(SessionUpdate::ToolCallUpdate(ToolCallUpdate::new(call.to_owned(), fields)));
    }

    fn send(&mut self, update: SessionUpdate) {
        match update {
            SessionUpdate::AgentMessageChunk(_) => self.follows_words = true,
            SessionUpdate::UserMessageChunk(_) | SessionUpdate::ToolCall(_) => self.follows_words = false,
            _ => {}
        }
        // It fails only once the editor has gone, and the work goes on without it.
        self.editor.send_notification(SessionNotification::new(self.session.clone(), update)).ok();
    }
}

fn kind_of(tool: &str) -> ToolKind {
    match tool {
        "read" | "skill" | "lisp_inspect" | "lisp_describe" | "lisp_status" => ToolKind::Read,
        "search" => ToolKind::Search,
        "write" | "edit" => ToolKind::Edit,
        "remove" => ToolKind::Delete,
        "exec" | "lisp_eval" | "lisp_resume" => ToolKind::Execute,
        "fetch" => ToolKind::Fetch,
        "task" => ToolKind::Think,
        _ => ToolKind::Other,
    }
}
