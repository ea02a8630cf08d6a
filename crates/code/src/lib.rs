//! Syntax trees on built-in grammars: what a text declares, calls and imports, and where it is broken. No I/O.

mod errors;
mod items;
mod language;
mod lisp_mask;
mod rules;
mod syntax;
#[cfg(test)]
mod tests;
mod text;

pub use errors::{SyntaxError, new_errors};
pub use items::{Item, Role};
pub use language::Language;
pub use syntax::{GoOn, Stopped, Syntax};
pub use text::{Position, Range, Text};
