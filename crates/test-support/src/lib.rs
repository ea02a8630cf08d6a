//! A scripted model server and a temporary home, for tests that drive the real binary.
//!
//! ```ignore
//! let model = ScriptedModel::start([calls("remove", json!({"path": "notes.md"})), says("Gone.")]);
//! let home = TestHome::new(&model).with_file("notes.md", "text\n");
//! assert_eq!(home.kioku(["exec", "tidy up"]).success().stdout, "Gone.\n");
//! assert_eq!(model.request(1).last_tool_result()["state"], "SUCCEEDED");
//! ```

mod client;
mod decider;
mod home;
mod model;
mod process;
mod site;
mod terminal;
mod wait;

pub use decider::{Asked, Decider};
pub use home::{TestHome, kioku_binary};
pub use model::request::{Api, Request};
pub use model::step::{Gate, Step, calls, http_body, http_error, raw_sse, says};
pub use model::timed::{Exchange, TimedModel};
pub use model::{ClosedPort, ScriptedModel};
pub use process::{Output, Running, is_running};
pub use rustix::process::Signal;
pub use serde_json::{Value, json};
pub use site::Site;
pub use terminal::{Terminal, key};
pub use wait::{PATIENCE, eventually, eventually_some};
