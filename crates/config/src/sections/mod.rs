//! The keys, one file for each family. `deny_unknown_fields` on a struct gives its errors a line and a spelling.

mod agents;
mod authority;
mod code;
mod decisions;
mod journal;
mod language_servers;
mod lisp;
mod mcp;
mod memory;
mod models;
mod packages;
mod planning;
mod providers;
mod roles;
mod server;
mod skills;
mod terminal;
mod values;

pub use agents::Agents;
pub use authority::{Approval, Backend, Rules, Sandbox};
pub use code::Code;
pub use decisions::{DecisionBackend, Decisions, Hosted, Laya, ModelChoice, ModelRoute, Nimble, Use, Uses};
pub use journal::Journal;
pub use language_servers::LanguageServer;
pub use lisp::{Lisp, Route, Tools};
pub use mcp::{Mcp, McpServer, ToolNames};
pub use memory::{Memory, OFF, Save};
pub use models::ModelFacts;
pub use packages::Packages;
pub use planning::Planning;
pub use providers::{Api, Effort, Provider};
pub use roles::{Role, Roles};
pub use server::Server;
pub use skills::Skills;
pub use terminal::{Notify, Shade, Terminal};
pub(crate) use values::{check_url, parse_guarded_url};
