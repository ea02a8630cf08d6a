//! Checking the stored histories, and mending them after a backup.

use kioku_agent::Damage;
use kioku_journal::blocking;
use kioku_protocol::server::{Finding, Repair};
use kioku_protocol::{Code, Error, Result};
use kioku_store::Store;

use super::doctor::finding;
use super::{Handle, Route, route};
use crate::session::Asked;

pub(super) fn routes() -> Vec<Route> {
    vec![route::<Repair>()]
}

impl Handle for Repair {
    async fn handle(self, asked: &Asked) -> Result<Vec<Finding>> {
        let store = asked.services().store.clone();
        blocking(move || vec![finding("repair", repair(&store)), finding("histories", check(&store))]).await
    }
}

pub(super) fn check(store: &Store) -> Result<String> {
    let damage = store.inspect(Damage::find)?;
    let mendable = damage.mendable();
    let hint = match (mendable.is_empty(), damage.lost.is_empty()) {
        (true, true) => return Ok("valid".into()),
        (true, false) => "The rest is usable. Only an older copy of the store can bring these back.",
        (false, _) => "`kioku doctor --repair` backs up the store and mends what it can.",
    };
    Err(Error::new(Code::Store, [mendable, damage.lost].concat().join("\n")).hint(hint))
}

fn repair(store: &Store) -> Result<String> {
    // Writing to a file whose pages are damaged would make it worse.
    store.check()?;
    let damage = store.inspect(Damage::find)?;
    let mended = damage.mendable();
    if mended.is_empty() {
        return Ok("nothing to mend".into());
    }
    let backup = store.back_up("repair")?;
    store.write(|transaction| damage.mend(transaction))?;
    store.sync_blocking()?;
    Ok(format!("mended, after a backup to {}\n{}", backup.display(), mended.join("\n")))
}
