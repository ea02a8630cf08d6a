//! `kioku acp`: an editor as the human's client. A session is a channel, and its ID is the channel's.

mod diff;
mod permission;
mod prompt;
mod session;
mod stdio;
mod updates;

use std::collections::HashMap;
use std::sync::Arc;

use agent_client_protocol::schema::ProtocolVersion;
use agent_client_protocol::v1::schema::{
    AgentCapabilities, CancelNotification, Implementation, InitializeRequest, InitializeResponse, ListSessionsRequest,
    LoadSessionRequest, NewSessionRequest, PromptCapabilities, PromptRequest, SessionCapabilities, SessionId,
    SessionListCapabilities, SetSessionModeRequest,
};
use agent_client_protocol::v1::{ConnectionTo, Responder};
use agent_client_protocol::{self as acp, JsonRpcResponse, on_receive_notification, on_receive_request};
use kioku_client::Launcher;
use kioku_protocol::{Code, Error, Result};
use parking_lot::Mutex;
use serde_json::json;

use crate::abortable::Abortable;

const RESOURCE_NOT_FOUND: i32 = -32002;

type Editor = ConnectionTo<acp::Client>;

struct Bridge {
    launcher: Launcher,
    /// The prompt that is under way in each session.
    prompts: Mutex<HashMap<SessionId, Abortable>>,
}

pub fn serve_acp(mut launcher: Launcher) -> Result<()> {
    launcher.hello.attended = true;
    let bridge = &Arc::new(Bridge { launcher, prompts: Mutex::default() });
    let agent = acp::Agent
        .v1()
        .name("kioku")
        .on_receive_request(
            async |_: InitializeRequest, responder, _| responder.respond(about()),
            on_receive_request!(),
        )
        .on_receive_request(
            async |request: NewSessionRequest, responder, _| bridge.answer(responder, |it| it.create(request)),
            on_receive_request!(),
        )
        .on_receive_request(
            async |request: LoadSessionRequest, responder, editor| {
                bridge.answer(responder, |it| it.load(request, editor))
            },
            on_receive_request!(),
        )
        .on_receive_request(
            async |request: ListSessionsRequest, responder, _| bridge.answer(responder, |it| it.list(request)),
            on_receive_request!(),
        )
        .on_receive_request(
            // In line, so that a prompt which follows at once has the new mode.
            async |request: SetSessionModeRequest, responder, _| {
                responder.respond_with_result(bridge.set_mode(request).map_err(protocol_error))
            },
            on_receive_request!(),
        )
        .on_receive_request(
            async |request: PromptRequest, responder, editor| {
                // Noted before the next message is read, which may be its cancellation.
                let noted = bridge.note_prompt(&request.session_id);
                bridge.answer(responder, |it| it.prompt(request, editor, noted?))
            },
            on_receive_request!(),
        )
        .on_receive_notification(
            async |cancel: CancelNotification, _| {
                bridge.prompts.lock().get(&cancel.session_id).inspect(|prompt| prompt.abort());
                Ok(())
            },
            on_receive_notification!(),
        );
    let lines = stdio::BoundedLines::new();
    crate::block_on(async {
        match agent.connect_to(lines.transport()).await {
            _ if lines.has_overflowed() => Err(kioku_protocol::wire::too_large()),
            served => served.map_err(|cause| Error::new(Code::Io, format!("ACP failed: {cause}"))),
        }
    })
}

fn about() -> InitializeResponse {
    let capabilities = AgentCapabilities::new()
        .load_session(true)
        .prompt_capabilities(PromptCapabilities::new().image(true).embedded_context(true))
        .session_capabilities(SessionCapabilities::new().list(SessionListCapabilities::new()));
    InitializeResponse::new(ProtocolVersion::V1)
        .agent_capabilities(capabilities)
        .agent_info(Implementation::new("kioku", env!("CARGO_PKG_VERSION")))
}

impl Bridge {
    /// Works on a thread, so that the editor's other messages are read meanwhile.
    fn answer<T: JsonRpcResponse>(
        self: &Arc<Self>,
        responder: Responder<T>,
        work: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> acp::Result<()> {
        let bridge = self.clone();
        tokio::task::spawn_blocking(move || responder.respond_with_result(work(&bridge).map_err(protocol_error)));
        Ok(())
    }
}

fn protocol_error(error: Error) -> acp::Error {
    let mut told = match error.code {
        Code::Usage | Code::InvalidArgument | Code::LimitExceeded => acp::Error::invalid_params(),
        Code::NotFound => acp::Error::new(RESOURCE_NOT_FOUND, ""),
        _ => acp::Error::internal_error(),
    };
    told.message = error.to_string();
    told.data(json!({ "code": error.code }))
}
