//! Memories as JSON Lines, out and in.

mod import;
mod parse;
mod time;

use std::path::Path;

pub use import::import;
use jiff::Timestamp;
use kioku_protocol::memory::Reach;
use kioku_protocol::{Error, ParticipantId, Result};
use kioku_store::Connection;
pub use parse::{Line, parse};
use serde_json::json;

use crate::{Scope, View, marker, read};

/// The memories, and then the markers. With a view, the lines name no workspace, so an import puts them in its own.
/// Without, they hold every scope with its owner.
pub fn export(db: &Connection, view: Option<&View>) -> Result<String> {
    let mut lines = String::new();
    let mut push = |mut line: serde_json::Value| {
        if let Some(fields) = line.as_object_mut() {
            fields.retain(|_, value| !value.is_null() && value.as_array().is_none_or(|items| !items.is_empty()));
        }
        lines.extend([line.to_string().as_str(), "\n"]);
    };
    let owner = |scope: &Scope| scope.owner().filter(|_| view.is_none() || scope.reach() != Reach::Workspace);
    read::each(db, view, |memory| {
        let mut line = serde_json::to_value(&memory).map_err(Error::internal)?;
        let mut earlier = read::revisions(db, memory.seq)?;
        earlier.retain(|revision| revision.revision < memory.current.revision);
        line["time"] = Timestamp::from_millisecond(memory.time).map_err(Error::internal)?.to_string().into();
        line["earlier"] = json!(earlier);
        line["sources"] = json!(read::source_ids(db, memory.seq)?);
        line["freshness"].take();
        line["owner"] = json!(owner(&Scope::of(&memory)));
        push(line);
        Ok(())
    })?;
    let is_in_view = |(_, scope): &(_, Scope)| view.is_none_or(|view| view.scopes.contains(scope));
    for (digest, scope) in marker::all(db)?.into_iter().filter(is_in_view) {
        let digest = format!("{:032x}", u128::from_be_bytes(digest));
        push(json!({ "marker": digest, "scope": scope.reach(), "owner": owner(&scope) }));
    }
    Ok(lines)
}

/// Where an import is made, and by whom.
pub struct Destination<'a> {
    /// For a record that names no scope.
    pub usual: Reach,
    pub repository: &'a Path,
    pub person: &'a ParticipantId,
    /// Whether this world has a participant. The memories of one that it lacks go to the user.
    pub knows: &'a dyn Fn(&ParticipantId) -> bool,
}
