//! The table of operations that models, Lisp and people call.
