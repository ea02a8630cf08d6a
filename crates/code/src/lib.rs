//! Syntax trees, on built-in grammars.
