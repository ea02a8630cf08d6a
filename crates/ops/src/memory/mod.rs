//! Memories as a caller sees them: its scopes, its files and its evidence.

mod files;
mod hearing;
mod search;
mod tool;
mod witness;

pub use files::{changed_files, check_freshness, hash_files, located};
pub use hearing::hear;
use kioku_config::{Config, Save};
use kioku_journal::Redactor;
use kioku_memory::{Admit, Scope, View, Writer};
use kioku_protocol::Result;
use kioku_protocol::memory::Reach;
use kioku_workspace::repository_root;
use kioku_world::{Change, participant};
pub use search::{search, search_unasked};
pub use tool::brief;
pub(crate) use tool::operations;
pub use witness::witnesses;

use crate::Call;

pub fn workspace_scope(call: &Call) -> Scope {
    Scope::Workspace(repository_root(&call.actor.workspace))
}

pub fn scope(call: &Call, reach: Reach) -> Scope {
    match reach {
        Reach::Participant => Scope::Participant(call.actor.participant.clone()),
        Reach::Workspace => workspace_scope(call),
        Reach::User => Scope::User,
    }
}

/// What the caller can recall, nearest first.
pub fn view(call: &Call) -> View {
    View { scopes: [Reach::Workspace, Reach::User, Reach::Participant].map(|reach| scope(call, reach)).into() }
}

/// A person also sees the private memories of this repository's agents.
pub fn overview(call: &Call) -> Result<View> {
    let mut view = view(call);
    if !call.actor.is_human {
        return Ok(view);
    }
    let repository = repository_root(&call.actor.workspace);
    call.services.store.read(|db| {
        for scope in kioku_memory::private_scopes(db)? {
            if let Scope::Participant(id) = &scope
                && let Ok(agent) = participant::get(db, id)
                && !agent.is_human()
                && repository_root(&kioku_world::channel::get(db, &agent.channel)?.workspace) == repository
            {
                view.scopes.push(scope);
            }
        }
        Ok(view)
    })
}

pub fn admit(config: &Config) -> Admit {
    match config.memory.save {
        Save::Ask => Admit::Ask,
        Save::Auto => Admit::Auto,
    }
}

/// One transaction, which is on the disk when this returns.
pub async fn write<T>(call: &Call, make: impl FnOnce(&Writer<'_>) -> Result<T>) -> Result<T> {
    let value = call.services.world.change(|change| write_within(change, call, make))?;
    call.services.store.sync().await.and(Ok(value))
}

pub fn write_within<T>(change: &Change<'_>, call: &Call, make: impl FnOnce(&Writer<'_>) -> Result<T>) -> Result<T> {
    change.announce(&call.seat.channel);
    with_writer(change, call.actor.handle(), &call.actor.redactor, make)
}

fn with_writer<T>(change: &Change<'_>, author: &str, redactor: &Redactor, make: impl FnOnce(&Writer<'_>) -> T) -> T {
    make(&Writer { db: change, author, redact: &|text| redactor.without_secrets(text).into_owned() })
}
