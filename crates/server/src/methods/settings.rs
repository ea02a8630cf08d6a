//! Reading and saving the settings that say what kioku asks first.

use kioku_config::Approval;
use kioku_journal::blocking;
use kioku_protocol::Result;
use kioku_protocol::settings::{Authority, GetAuthority, SetAuthority};

use super::{Handle, Route, route};
use crate::session::Asked;

pub(super) fn routes() -> Vec<Route> {
    vec![route::<GetAuthority>(), route::<SetAuthority>()]
}

impl Handle for GetAuthority {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<Authority> {
        let config = asked.config()?;
        let (auto_approve, confirm_edits) = (config.approval == Approval::Auto, config.rules.confirm_edits);
        Ok(Authority { mode: config.mode, auto_approve, confirm_edits })
    }
}

impl Handle for SetAuthority {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<Authority> {
        let home = asked.services().home.clone();
        let changes = [
            self.mode.map(|mode| ("mode", mode.to_string())),
            self.auto_approve.map(|auto| ("approval", if auto { "auto" } else { "ask" }.to_owned())),
            self.confirm_edits.map(|confirm| ("rules.confirm_edits", confirm.to_string())),
        ];
        blocking(move || changes.iter().flatten().try_for_each(|(key, value)| kioku_config::set(&home, key, value)))
            .await??;
        crate::status::announce(asked.services());
        GetAuthority {}.handle(asked).await
    }
}
