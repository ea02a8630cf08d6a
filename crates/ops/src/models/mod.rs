//! Reaching a model: which one, one call outside a turn, and what each call cost.

mod choice;
mod consult;
mod report;
pub mod usage;

pub use choice::{Chosen, Models, Wish, model_error};
pub use consult::{Consultation, Consulted, consult, grant};
pub use report::report;
pub use usage::{Purpose, Spent};
