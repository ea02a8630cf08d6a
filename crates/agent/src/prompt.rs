//! kioku's own part of each request. It depends only on the route, the agent's settings and the MCP servers, so that
//! providers' caches stay warm.

use kioku_config::Route;
use kioku_llm::ToolSpec;
use kioku_ops::mcp::Offer;
pub use kioku_ops::table::spec;
use kioku_ops::{Call, table};

const SYSTEM: &str = include_str!("../prompts/system.md");
const LISP: &str = include_str!("../prompts/lisp.md");
const LEAN: &str = include_str!("../prompts/lean.md");

/// A tool's name, and what a wire format puts around it.
const TOOL_FRAME_BYTES: usize = 80;

pub struct Prompt {
    route: Route,
    is_lean: bool,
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
        (self.route, self.is_lean) == (call.route, call.is_lean())
            && self.operations == call.seat.participant.settings.operations
            && self.mcp == Offer::to(call)
    }

    pub fn new(call: &Call) -> Self {
        let (route, settings) = (call.route, &call.seat.participant.settings);
        let (is_lean, mcp) = (call.is_lean(), Offer::to(call));
        let (shown, behind_lisp): (Vec<_>, Vec<_>) = table::offered(if is_lean { Route::Both } else { route })
            .filter(|tool| call.may_use(tool.part_of))
            .partition(|tool| !is_lean || tool.name.starts_with("lisp_"));
        let lisp = match is_lean {
            true => Some(LEAN.replace("NAMES", &Vec::from_iter(behind_lisp.iter().map(|tool| tool.name)).join(" "))),
            false => call.has_lisp().then(|| LISP.into()),
        };
        let parts = [Some(SYSTEM), lisp.as_deref(), mcp.text.as_deref(), settings.instructions.as_deref()];
        let system = Vec::from_iter(parts.into_iter().flatten()).join("\n");
        let tools: Vec<_> = shown.into_iter().map(spec).chain(mcp.tools.clone()).collect();
        let size = |tool: &ToolSpec| TOOL_FRAME_BYTES + tool.description.len() + tool.schema.to_string().len();
        let bytes = system.len() + tools.iter().map(size).sum::<usize>();
        Self { route, is_lean, operations: settings.operations.clone(), mcp, system, tools, bytes }
    }
}
