//! Recognises test runs in a command's output while it streams by, in bounded memory, and reads JUnit XML.

mod formats;
mod junit;
mod recogniser;
mod report;
mod run;
#[cfg(test)]
mod tests;
mod text;

pub use junit::read_junit;
pub use recogniser::Recogniser;
pub use report::{Counts, Failure, Names, Report, Runner, Verdict};
