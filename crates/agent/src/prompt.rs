//! kioku's own part of each request. It depends on the route alone, so that providers' caches stay warm.

use kioku_config::Route;
use kioku_llm::ToolSpec;
use kioku_ops::table;

const SYSTEM: &str = include_str!("../prompts/system.md");
const LISP: &str = include_str!("../prompts/lisp.md");

pub struct Prompt {
    pub route: Route,
    pub system: String,
    pub tools: Vec<ToolSpec>,
}

impl Prompt {
    pub fn for_route(route: Route) -> Self {
        let system = if route == Route::Off { SYSTEM.into() } else { format!("{SYSTEM}\n{LISP}") };
        let spec = |tool: &table::Declared| ToolSpec {
            name: tool.name.into(),
            description: tool.doc().into(),
            schema: tool.schema().clone(),
        };
        Self { route, system, tools: table::offered(route).map(spec).collect() }
    }
}
