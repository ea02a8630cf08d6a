//! kioku's own part of each request. It depends only on the route and the agent's settings, so that providers' caches
//! stay warm.

use kioku_config::Route;
use kioku_llm::ToolSpec;
use kioku_ops::{Call, table};

const SYSTEM: &str = include_str!("../prompts/system.md");
const LISP: &str = include_str!("../prompts/lisp.md");

pub struct Prompt {
    route: Route,
    operations: Option<Vec<String>>,
    pub system: String,
    pub tools: Vec<ToolSpec>,
}

impl Prompt {
    pub fn suits(&self, call: &Call) -> bool {
        self.route == call.route && self.operations == call.seat.participant.settings.operations
    }

    pub fn new(call: &Call) -> Self {
        let (route, settings) = (call.route, &call.seat.participant.settings);
        let lisp = (route != Route::Off && call.may_use("lisp_eval")).then_some(LISP);
        let parts: Vec<_> = [Some(SYSTEM), lisp, settings.instructions.as_deref()].into_iter().flatten().collect();
        let spec = |tool: &table::Declared| ToolSpec {
            name: tool.name.into(),
            description: tool.doc().into(),
            schema: tool.schema().clone(),
        };
        let tools = table::offered(route).filter(|tool| call.may_use(tool.part_of)).map(spec).collect();
        Self { route, operations: settings.operations.clone(), system: parts.join("\n"), tools }
    }
}
