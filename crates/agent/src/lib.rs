//! The turn loop and its context.

mod aftermath;
mod answer;
mod briefing;
mod calls;
mod child;
mod context;
mod envelope;
mod models;
mod prompt;
mod route;
mod turn;

pub use answer::check_schema;
pub use models::{Chosen, Models, model_error};
pub use route::choose_route;
pub use turn::{Serving, Turn};
