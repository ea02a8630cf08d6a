//! kioku's own part of each request. It depends only on the route, the agent's settings and the MCP servers, so that
//! providers' caches stay warm.

use kioku_config::Route;
use kioku_llm::ToolSpec;
use kioku_ops::mcp::Offer;
pub use kioku_ops::table::spec;
use kioku_ops::{Call, table};

const SYSTEM: &str = include_str!("../prompts/system.md");
const LISP: &str = include_str!("../prompts/lisp.md");

/// A tool's name, and what a wire format puts around it.
const TOOL_FRAME_BYTES: usize = 80;

pub struct Prompt {
    route: Route,
    operations: Option<Vec<String>>,
    mcp: Offer,
    pub system: String,
    pub tools: Vec<ToolSpec>,
    /// About what it adds to a request.
    pub bytes: usize,
}

impl Prompt {
    /// The prompt in `kept`, made anew unless it still suits `call`.
    pub fn renew<'a>(kept: &'a mut Option<Self>, call: &Call) -> &'a Self {
        kept.take_if(|prompt| !prompt.suits(call));
        kept.get_or_insert_with(|| Self::new(call))
    }

    fn suits(&self, call: &Call) -> bool {
        self.route == call.route
            && self.operations == call.seat.participant.settings.operations
            && self.mcp == Offer::to(call)
    }

    pub fn new(call: &Call) -> Self {
        let (route, settings) = (call.route, &call.seat.participant.settings);
        let lisp = (route != Route::Off && call.may_use("lisp_eval")).then_some(LISP);
        let mcp = Offer::to(call);
        let parts: Vec<_> =
            [Some(SYSTEM), lisp, mcp.text.as_deref(), settings.instructions.as_deref()].into_iter().flatten().collect();
        let tools: Vec<_> = table::offered(route)
            .filter(|tool| call.may_use(tool.part_of))
            .map(spec)
            .chain(mcp.tools.clone())
            .collect();
        let system = parts.join("\n");
        let size = |tool: &ToolSpec| TOOL_FRAME_BYTES + tool.description.len() + tool.schema.to_string().len();
        let bytes = system.len() + tools.iter().map(size).sum::<usize>();
        Self { route, operations: settings.operations.clone(), mcp, system, tools, bytes }
    }
}
