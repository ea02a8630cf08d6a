//! Memories: their revisions, evidence, index and retrieval.
