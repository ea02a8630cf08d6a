//! A person's view of the shared functions, and their say over them.

use kioku_ops::functions;
use kioku_protocol::Result;
use kioku_protocol::function::{ChangeFunction, Function, ListFunctions, ShowFunction, Summary};
use kioku_workspace::repository_root;

use super::{Handle, Route, route};
use crate::session::Asked;

pub(super) fn routes() -> Vec<Route> {
    vec![route::<ListFunctions>(), route::<ShowFunction>(), route::<ChangeFunction>()]
}

impl Handle for ListFunctions {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<Vec<Summary>> {
        asked.services().store.read(|db| functions::list(db, &repository_root(&asked.workspace)))
    }
}

impl Handle for ShowFunction {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<Function> {
        asked
            .services()
            .store
            .read(|db| functions::get(db, &repository_root(&asked.workspace), &self.name, self.revision))
    }
}

impl Handle for ChangeFunction {
    async fn handle(self, asked: &Asked) -> Result<Function> {
        functions::change(&asked.human_call()?, &self.name, self.change).await
    }
}
