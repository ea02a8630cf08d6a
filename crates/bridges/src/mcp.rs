//! `kioku mcp`: kioku's tools for another agent, which becomes a guest.

use std::sync::Arc;

use kioku_client::{Client, Launcher};
use kioku_protocol::event::EventKind;
use kioku_protocol::guest::{CallAsGuest, Called, Join, ListTools};
use kioku_protocol::text::one_line;
use kioku_protocol::{Code, Error, ParticipantId, Result};
use parking_lot::Mutex;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio::task::spawn_blocking;

use crate::abortable::Abortable;
use crate::connect;

const INSTRUCTIONS: &str = "\
kioku's tools work in this project under a sandbox, and the user can take back their changes with `kioku undo`. \
`lisp_eval` is your own persistent Common Lisp image, where each tool is a function in `kioku.tools`: use it to repeat \
a step over many files or to filter bulky output. `lisp_describe` maps its API. `memory` searches what earlier work \
found out. You have a channel here, and nothing wakes you: messages and your children's reports wait in `inbox`. \
A `task` is done once its `verify` passes. A call that needs approval waits until the user gives it in kioku.";

pub fn serve_mcp(launcher: Launcher) -> Result<()> {
    let server = Server(Arc::new(Guest { launcher, seat: Mutex::default() }));
    crate::block_on(async {
        match server.serve(rmcp::transport::stdio()).await {
            Ok(running) => running.waiting().await.map(drop).map_err(Error::internal),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(cause) => {
                Err(Error::new(Code::Usage, format!("MCP did not start: {}", one_line(&cause.to_string(), 300)))
                    .hint("`kioku mcp` is for an MCP client to run. `kioku mcp --help` has the rest."))
            }
        }
    })
}

struct Server(Arc<Guest>);

struct Guest {
    launcher: Launcher,
    /// Taken at the first call, so that a client which never uses kioku leaves no channel. The connection holds it.
    seat: Mutex<Option<(Client, ParticipantId)>>,
}

impl Guest {
    /// Asked anew for each call, since the server may have restarted or the guest have been deleted.
    fn join(&self, program: String) -> Result<ParticipantId> {
        let mut seat = self.seat.lock();
        let join = Join { program, former: seat.as_ref().map(|(_, id)| id.clone()) };
        if let Some((holder, id)) = &mut *seat
            && let Ok(joined) = holder.call(&join)
        {
            id.clone_from(&joined);
            return Ok(joined);
        }
        let mut holder = connect(&self.launcher)?;
        let id = holder.call(&join)?;
        *seat = Some((holder, id.clone()));
        Ok(id)
    }

    fn tools(&self) -> Result<Vec<Tool>> {
        let guest = self.seat.lock().as_ref().map(|(_, id)| id.clone());
        let tools = connect(&self.launcher)?.call(&ListTools { guest })?.into_iter().map(|tool| {
            Tool::new(tool.name, tool.description, tool.schema)
                .annotate(ToolAnnotations::new().read_only(tool.only_reads))
        });
        Ok(tools.collect())
    }

    /// `tell` gets what keeps the call waiting.
    fn call(
        &self,
        program: String,
        request: CallToolRequestParams,
        abortable: &Abortable,
        tell: impl Fn(String),
    ) -> Result<Called> {
        let arguments = Value::Object(request.arguments.unwrap_or_default());
        let call = CallAsGuest { guest: self.join(program)?, name: request.name.into(), arguments };
        abortable.call(connect(&self.launcher)?, &call, |event| {
            if let EventKind::Question { question } = &event.kind {
                let (id, text) = (&question.id, one_line(&question.prompt.text, 300));
                tell(format!("Waiting for you: {text} Answer in kioku, or with `kioku approve|deny|answer {id}`."));
            }
        })
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("kioku", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let guest = self.0.clone();
        let tools = spawn_blocking(move || guest.tools()).await.map_err(Error::internal).flatten();
        tools.map(ListToolsResult::with_all_items).map_err(|error| ErrorData::internal_error(error.to_string(), None))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let program = context.client_info().map_or_else(|| "guest".into(), |client| client.name);
        let (guest, abortable, (tell, mut told)) = (self.0.clone(), Abortable::default(), mpsc::unbounded_channel());
        let own = abortable.clone();
        let mut calling = spawn_blocking(move || guest.call(program, request, &own, |text| drop(tell.send(text))));
        let mut progress = 0.0;
        let called = loop {
            tokio::select! {
                called = &mut calling => break called.map_err(Error::internal).flatten(),
                () = context.ct.cancelled(), if !abortable.is_aborted() => abortable.abort(),
                Some(text) = told.recv() => {
                    progress += 1.0;
                    report(&context, progress, text).await;
                }
            }
        };
        Ok(result_of(called).into())
    }
}

async fn report(context: &RequestContext<RoleServer>, progress: f64, text: String) {
    eprintln!("{text}");
    if let Some(token) = context.meta.get_progress_token() {
        let mut notification = ProgressNotificationParam::new(token, progress);
        notification.message = Some(text);
        context.peer.notify_progress(notification).await.ok();
    }
}

/// Every failure is a result, so that the client's model reads its hint.
fn result_of(called: Result<Called>) -> CallToolResult {
    let Called { ok, text, image, reminder } = match called {
        Ok(called) => called,
        Err(error) => Called { ok: false, text: json!({ "error": error }).to_string(), image: None, reminder: None },
    };
    let mut content = vec![ContentBlock::text(text)];
    content.extend(image.map(|image| ContentBlock::image(image.base64, image.media_type)));
    content.extend(reminder.map(ContentBlock::text));
    if ok { CallToolResult::success(content) } else { CallToolResult::error(content) }
}
