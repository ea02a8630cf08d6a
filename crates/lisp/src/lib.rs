//! The SBCL image cache, the worker pool and the Lisp sources.
