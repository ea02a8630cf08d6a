//! The turn loop and its context.

mod adopted;
mod advice;
mod aftermath;
mod answer;
mod briefing;
mod calls;
mod census;
mod child;
mod compaction;
mod context;
mod duty;
mod envelope;
mod kinds;
mod learning;
pub mod planning;
mod prompt;
mod recall;
mod repair;
mod repeats;
pub mod review;
mod rewind;
mod route;
mod skills;
mod turn;
mod view;

pub use adopted::{Adopted, Mark, shortened};
pub use aftermath::tell_of_restore;
pub use answer::check_schema;
pub use calls::preview;
pub use census::census;
pub use compaction::compact;
pub use learning::{Ended, Learner};
pub use repair::Damage;
pub use rewind::{Rewinding, rewind_points};
pub use route::choose_route;
pub use turn::{Serving, Turn};
