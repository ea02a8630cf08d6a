//! Typed questions to a back end, and the finite judge.

pub mod judge;
