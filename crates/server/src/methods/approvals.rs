//! The prefixes that a person has allowed to leave the sandbox.

use kioku_journal::grants;
use kioku_protocol::Result;
use kioku_protocol::journal::{Grant, ListGrants, RevokeGrants};

use super::{Handle, Route, route};
use crate::session::Asked;

pub(super) fn routes() -> Vec<Route> {
    vec![route::<ListGrants>(), route::<RevokeGrants>()]
}

impl Handle for ListGrants {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<Vec<Grant>> {
        asked.services().store.read(|db| grants::list(db, (!self.everywhere).then_some(&asked.workspace)))
    }
}

impl Handle for RevokeGrants {
    async fn handle(self, asked: &Asked) -> Result<Vec<Grant>> {
        let store = &asked.services().store;
        let revoked =
            store.write(|transaction| grants::revoke(transaction, &asked.workspace, self.prefix.as_deref()))?;
        store.sync().await.map(|()| revoked)
    }
}
