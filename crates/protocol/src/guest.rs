//! Requests on behalf of a guest: another program that calls kioku's tools, with an agent's authority.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::ParticipantId;
use crate::wire::methods;
use crate::world::Image;

methods! {
    "guest.tools": ListTools => Vec<Tool>;
    "guest.join": Join => ParticipantId;
    "guest.call": CallAsGuest => Called;
}

/// Those of a guest in the client's workspace.
#[derive(Debug, Serialize, Deserialize)]
pub struct ListTools {
    /// Once it has joined, for its own channel's route.
    pub guest: Option<ParticipantId>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Tool {
    pub name: String,
    pub description: String,
    pub schema: Map<String, Value>,
    pub only_reads: bool,
}

/// Takes a guest's seat for as long as this connection lasts: that of `former`, else a vacant one of this program in
/// the client's directory, else a new one.
#[derive(Debug, Serialize, Deserialize)]
pub struct Join {
    pub program: String,
    pub former: Option<ParticipantId>,
}

/// Calls a tool, and sends the events of the guest's channel meanwhile. Each call is a turn of its own to `undo`.
#[derive(Debug, Serialize, Deserialize)]
pub struct CallAsGuest {
    pub guest: ParticipantId,
    pub name: String,
    pub arguments: Value,
}

/// A result as a model gets it.
#[derive(Debug, Serialize, Deserialize)]
pub struct Called {
    pub ok: bool,
    pub text: String,
    pub image: Option<Image>,
    /// Says that messages wait, where they do and there is room.
    pub reminder: Option<String>,
}
