//! The assembly of a streamed reply, in each wire format.

use std::collections::BTreeSet;

use kioku_llm::{Client, Item, Model, Reply, Transcript};
use kioku_test_support::*;

use super::{mutate, rounds};

struct Asker {
    server: ScriptedModel,
    model: Model,
    client: Client,
    runtime: tokio::runtime::Runtime,
}

impl Asker {
    fn ask(&self, step: Step) -> Option<Reply> {
        self.server.push(step);
        let mut transcript = Transcript::from(vec![Item::user("Hello")]);
        let request = kioku_llm::Request {
            system: "",
            tools: &[],
            transcript: &mut transcript,
            output_schema: None,
            cache_key: None,
        };
        self.runtime.block_on(self.client.complete(&self.model, request, |_| {})).ok()
    }
}

/// Without the IDs of calls, since a missing one is made up.
fn content(reply: &Reply) -> Value {
    let calls: Vec<_> = reply.calls.iter().map(|call| [&call.name, &call.arguments]).collect();
    json!([reply.text, reply.reasoning, calls])
}

#[test]
fn a_cut_stream_is_whole_or_refused_and_a_damaged_one_reads_the_same_in_any_pieces() {
    let step = says("記憶, in two halves")
        .reasoning("Let me think.")
        .and_call("read", json!({"path": "é"}))
        .and_call("exec", json!({"command": "ls"}));
    for api in [kioku_llm::Api::Chat, kioku_llm::Api::Responses, kioku_llm::Api::Anthropic] {
        let server = ScriptedModel::start([]);
        let model = Model { max_retries: 0, ..Model::new("local", "coder", api, server.base_url()) };
        let runtime = kioku_os::single_thread_runtime().unwrap();
        let asker = Asker { server, model, client: Client::new(), runtime };
        let whole = content(&asker.ask(step.clone()).unwrap());
        let stream = step.stream_for(&asker.server.last_request());
        let data = str::from_utf8(&stream).unwrap().lines().filter_map(|line| line.strip_prefix("data: "));
        let events: Vec<Value> = data.flat_map(serde_json::from_str).collect();

        rounds(40, |random| {
            let cut = &stream[..random.usize(..stream.len())];
            assert!(asker.ask(raw_sse(cut)).is_none_or(|reply| content(&reply) == whole), "{}", cut.escape_ascii());

            let damaged = match random.u8(..4) {
                0 => mutate::bytes(random, &stream),
                _ => mutate::records(random, &events)
                    .iter()
                    .flat_map(|it| format!("data: {it}\n\n").into_bytes())
                    .collect(),
            };
            let sent = raw_sse(damaged.clone());
            let [at_once, slowly] = [sent.clone(), sent.byte_by_byte()].map(|step| asker.ask(step));
            assert_eq!(at_once.as_ref().map(content), slowly.as_ref().map(content), "{}", damaged.escape_ascii());
            let calls = at_once.map_or(Vec::new(), |reply| reply.calls);
            let ids: BTreeSet<_> = calls.iter().map(|call| &call.id).filter(|id| !id.is_empty()).collect();
            assert_eq!(ids.len(), calls.len(), "{}", damaged.escape_ascii());
        });
    }
}
