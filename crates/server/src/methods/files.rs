//! Listing files for a client's completion.

use kioku_journal::{IntoError, blocking};
use kioku_protocol::Result;
use kioku_protocol::files::{FileList, ListFiles};
use kioku_workspace::{Hits, Query};
use kioku_world::channel;

use super::{Handle, Route, route};
use crate::session::Asked;

const MAX_PATHS: usize = 100_000;

pub(super) fn routes() -> Vec<Route> {
    vec![route::<ListFiles>()]
}

impl Handle for ListFiles {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<FileList> {
        let call = match &self.channel {
            Some(name) => {
                let channel = asked.services().store.read(|db| channel::resolve(db, name))?;
                asked.human_call_in(&channel.directory, &channel.workspace, None)?
            }
            None => asked.human_call()?,
        };
        let files = call.actor.files();
        blocking(move || {
            let found = files.search(&Query { limit: MAX_PATHS, ..Query::default() }).map_err(IntoError::into_error)?;
            let mut paths = if let Hits::Files(paths) = found.hits { paths } else { Vec::new() };
            paths.sort_by_key(String::len);
            Ok(FileList { paths, truncated: found.truncated })
        })
        .await?
    }
}
