//! What background learning keeps track of. The routines that call a model are in the agent crate.

pub mod calls;
pub mod episodes;
mod exclusion;
pub mod reasoning;
pub mod reviews;
mod trouble;

pub use exclusion::{exclude, excluded_in, is_excluded, may_capture};
pub use trouble::Trouble;
