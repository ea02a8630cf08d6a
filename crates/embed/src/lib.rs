//! Local embedding and reranking models: which there are, fetching them, and running them on the CPU.

#[cfg(feature = "inference")]
mod bert;
mod catalog;
mod download;
#[cfg_attr(not(feature = "inference"), path = "left_out.rs")]
mod inference;
mod local;

pub use catalog::{DEFAULT_EMBEDDER, DEFAULT_RERANKER, Job, Published};
pub use download::download;
pub use inference::{Embedder, Reranker, check_support};
pub use local::{Local, Side, is_folder, is_remote};
