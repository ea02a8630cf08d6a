//! Memories as a caller sees them: its scopes, its files and its evidence.

mod files;
mod search;
mod tool;
mod witness;

pub use files::{changed_files, check_freshness, hash_files, located};
use kioku_config::{Config, Save};
use kioku_journal::Redactor;
use kioku_memory::{Admit, Draft, Evidence, Kind, Scope, Source, View, Writer, request};
use kioku_protocol::event::EventKind;
use kioku_protocol::memory::Reach;
use kioku_protocol::world::Message;
use kioku_protocol::{Code, MessageId, Result};
use kioku_store::Sql;
use kioku_workspace::repository_root;
use kioku_world::{Change, Channel, participant, timeline};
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
    let sql = "SELECT scope FROM memories WHERE scope BETWEEN 'participant:' AND 'participant;'
               UNION SELECT scope FROM memory_markers WHERE scope BETWEEN 'participant:' AND 'participant;'";
    let repository = repository_root(&call.actor.workspace);
    call.services.store.read(|db| {
        for scope in db.column::<Scope>(sql, [])? {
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

/// Saves what a message of the human's asks to have remembered, in the transaction that posts it. No model has a say.
pub fn hear(change: &Change<'_>, channel: &Channel, message: &Message, redactor: &Redactor) -> Result<()> {
    for (number, wish) in request::wishes(kioku_skills::own_words(&message.text)).into_iter().enumerate() {
        let source = Source::Human { channel: channel.name.clone(), message: message.id, at: message.at };
        let draft = Draft {
            kind: if wish.contains("prefer") { Kind::Preference } else { Kind::Fact },
            evidence: vec![Evidence { quote: wish.into(), source }],
            key: Some(request_key(message.id, number)),
            ..Draft::new(wish, Scope::Workspace(repository_root(&channel.workspace)))
        };
        let text = match with_writer(change, &message.from, redactor, |writer| writer.add(draft)) {
            Ok(saved) if saved.redacted => format!("Remembered as {}, without the secret in it.", saved.memory.id),
            Ok(saved) if saved.changed => format!("Remembered as {}.", saved.memory.id),
            Ok(saved) => format!("Already remembered as {}.", saved.memory.id),
            Err(error) if error.code == Code::LimitExceeded => format!("Not remembered: {}.", error.message),
            Err(error) => return Err(error),
        };
        timeline::record(
            change,
            &channel.source(kioku_world::name::HOST, Some(message.id)),
            EventKind::Notice { text },
        )?;
        change.announce(channel);
    }
    Ok(())
}

fn request_key(message: MessageId, number: usize) -> String {
    format!("message:{message}:{number}")
}
