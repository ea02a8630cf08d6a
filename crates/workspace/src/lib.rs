//! Reads, edits and searches files under a policy.
