//! Memories: their revisions, evidence, index and retrieval.

pub mod search;
