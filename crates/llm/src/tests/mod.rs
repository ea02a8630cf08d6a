//! The client against a scripted server, which also checks that each request is valid.

mod histories;
mod network;
mod recordings;
mod requests;
mod retries;
mod streams;

use std::time::Duration;

use kioku_test_support::{ScriptedModel, Step, Value, json, raw_sse};

use crate::*;

const APIS: [Api; 3] = [Api::Chat, Api::Responses, Api::Anthropic];

/// One agent's side of a conversation.
struct Talk {
    server: ScriptedModel,
    client: Client,
    model: Model,
    transcript: Transcript,
    tools: Vec<ToolSpec>,
    output_schema: Option<Value>,
    /// The text of the latest attempt, as it streamed.
    shown: String,
    retries: Vec<(Duration, String)>,
}

impl Talk {
    fn new(api: Api, steps: impl IntoIterator<Item = Step>) -> Self {
        Self::with_server(api, ScriptedModel::start(steps))
    }

    fn with_server(api: Api, server: ScriptedModel) -> Self {
        let model = Model::new("local", "coder", api, server.base_url());
        Self {
            server,
            client: Client::new(),
            model: Model { retry_delay: Duration::from_millis(1), ..model },
            transcript: vec![Item::user("Hello")].into(),
            tools: vec![ToolSpec {
                name: "read".into(),
                description: "Reads.".into(),
                schema: json!({"type": "object"}),
            }],
            output_schema: None,
            shown: String::new(),
            retries: Vec::new(),
        }
    }

    async fn ask(&mut self) -> Result<Reply, Error> {
        self.shown.clear();
        let request = Request {
            system: "Be brief.",
            tools: &self.tools,
            transcript: &mut self.transcript,
            output_schema: self.output_schema.as_ref(),
            cache_key: Some("agent"),
        };
        let on_event = |event: Event| match event {
            Event::Text(text) => self.shown.push_str(text),
            Event::Reasoning(_) => {}
            Event::Retry { delay, reason, .. } => {
                self.shown.clear();
                self.retries.push((delay, reason.into()));
            }
        };
        self.client.complete(&self.model, request, on_event).await
    }

    /// Asks, records the reply, and answers its calls or else its text.
    async fn step(&mut self) -> Reply {
        let reply = self.ask().await.unwrap();
        self.transcript.push(Item::Assistant(reply.clone()));
        reply.calls.iter().for_each(|call| self.transcript.push(Item::tool_result(&call.id, "done", false)));
        if reply.calls.is_empty() {
            self.transcript.push(Item::user("Go on"));
        }
        reply
    }

    /// Keeps only what the store would.
    fn restart(&mut self) {
        let stored = serde_json::to_string(self.transcript.items()).unwrap();
        self.transcript = serde_json::from_str::<Vec<Item>>(&stored).unwrap().into();
    }
}

fn sse(events: impl IntoIterator<Item = Value>) -> Step {
    let data = |event: Value| format!("data: {}\n\n", event.as_str().map_or_else(|| event.to_string(), str::to_owned));
    raw_sse(events.into_iter().map(data).collect::<String>())
}

fn call(id: &str, name: &str, arguments: &str) -> ToolCall {
    ToolCall { id: id.into(), name: name.into(), arguments: arguments.into() }
}

fn image(base64: &str) -> Image {
    Image { media_type: "image/png".into(), base64: base64.into() }
}

fn calling(calls: impl IntoIterator<Item = ToolCall>) -> Item {
    Item::Assistant(Reply { calls: calls.into_iter().collect(), ..Reply::default() })
}
