//! Stored recordings, comparing their results, and their HTML page.

pub mod choice;
mod compare;
mod page;
pub mod stored;
pub mod words;

pub use compare::{Comparer, moved};
pub use page::page;
