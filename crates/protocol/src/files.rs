//! The names of a channel's files, for completion.

use serde::{Deserialize, Serialize};

use crate::wire::methods;

methods! {
    "files.list": ListFiles => FileList;
}

/// Lists the files under a channel's directory that no ignore file hides. Nothing is journaled.
#[derive(Debug, Serialize, Deserialize)]
pub struct ListFiles {
    /// Without one, the client's directory is listed.
    pub channel: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct FileList {
    /// Relative to the channel's directory, shortest first.
    pub paths: Vec<String>,
    pub truncated: bool,
}
