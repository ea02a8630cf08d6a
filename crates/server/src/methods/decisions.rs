//! Selecting the back end for typed decisions.

use kioku_config::DecisionBackend;
use kioku_journal::blocking;
use kioku_ops::decisions::{probe, status};
use kioku_protocol::decisions::{GetStatus, Select, Status};
use kioku_protocol::{Error, Result};

use super::{Handle, Route, route};
use crate::session::Asked;

pub(super) fn routes() -> Vec<Route> {
    vec![route::<GetStatus>(), route::<Select>()]
}

impl Handle for GetStatus {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<Status> {
        status(&asked.human_call()?)
    }
}

impl Handle for Select {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<Status> {
        let backend: DecisionBackend = self.backend.parse()?;
        if backend != DecisionBackend::Off {
            let unchanged =
                |error: Error| Error { message: format!("nothing was changed: {}", error.message), ..error };
            probe(&asked.human_call()?, backend).await.map_err(unchanged)?;
        }
        let home = asked.services().home.clone();
        blocking(move || kioku_config::set(&home, "decisions.backend", &backend.to_string())).await??;
        status(&asked.human_call()?)
    }
}
