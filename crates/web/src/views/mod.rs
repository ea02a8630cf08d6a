//! One module for each entry of the menu: what it shows, and the actions of its forms.

pub mod approvals;
pub mod channel;
pub mod journal;
pub mod memories;
pub mod recovery;
pub mod review;
pub mod settings;
mod transcript;
pub mod usage;
