//! The Lisp sources, embedded in the binary.

pub struct Source {
    /// Relative to `crates/lisp/lisp`.
    pub path: &'static str,
    pub text: &'static str,
}

macro_rules! source {
    ($path:literal) => {
        Source { path: $path, text: include_str!(concat!("../lisp/", $path)) }
    };
}

pub const BUILD_SCRIPT: Source = source!("build.lisp");

/// In the order in which they are compiled and loaded.
pub const SOURCES: &[Source] = &[
    source!("kernel/packages.lisp"),
    source!("kernel/api.lisp"),
    source!("kernel/json.lisp"),
    source!("kernel/wire.lisp"),
    source!("kernel/streams.lisp"),
    source!("kernel/values.lisp"),
    source!("kernel/host.lisp"),
    source!("kernel/reader.lisp"),
    source!("kernel/definitions.lisp"),
    source!("kernel/conditions.lisp"),
    source!("kernel/eval.lisp"),
    source!("kernel/guards.lisp"),
    source!("kernel/describe.lisp"),
    source!("kernel/probe.lisp"),
    source!("kernel/main.lisp"),
    source!("api/packages.lisp"),
    source!("api/text.lisp"),
    source!("api/regex.lisp"),
    source!("api/scratch.lisp"),
    source!("api/files.lisp"),
    source!("api/json.lisp"),
    source!("api/csv.lisp"),
    source!("api/process.lisp"),
    source!("api/test.lisp"),
    source!("api/ci.lisp"),
    source!("api/dependencies.lisp"),
    source!("api/code.lisp"),
    source!("api/channels.lisp"),
    source!("api/stage.lisp"),
    source!("api/functions.lisp"),
    source!("api/decisions.lisp"),
    source!("api/mcp.lisp"),
];
