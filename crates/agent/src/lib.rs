//! The turn loop and its context.
