//! "Remember that…" in a message of the human's. No model has a say.

use kioku_journal::Redactor;
use kioku_memory::learning::is_excluded;
use kioku_memory::request::wishes;
use kioku_memory::{Admit, Draft, Evidence, Kind, Origin, Scope, Source, Writer};
use kioku_protocol::event::EventKind;
use kioku_protocol::world::Message;
use kioku_protocol::{Code, MessageId, Result};
use kioku_skills::own_words;
use kioku_workspace::repository_root;
use kioku_world::{Change, Channel, name, timeline};

use super::with_writer;

/// In the transaction that posts the message. What came from a file or a pipe only becomes a candidate.
pub fn hear(change: &Change<'_>, channel: &Channel, message: &Message, redactor: &Redactor) -> Result<()> {
    let own = wishes(own_words(message.own_text()));
    for (number, wish) in wishes(own_words(&message.text)).into_iter().enumerate() {
        let is_own = own.contains(&wish);
        if !is_own && is_excluded(change, &channel.id)? {
            continue;
        }
        let source = Source::Human { channel: channel.name.clone(), message: message.id, at: message.at };
        let draft = Draft {
            kind: if wish.contains("prefer") { Kind::Preference } else { Kind::Fact },
            evidence: Vec::from_iter(is_own.then(|| Evidence { quote: wish.into(), source })),
            key: Some(request_key(message.id, number)),
            ..Draft::new(wish, Scope::Workspace(repository_root(&channel.workspace)))
        };
        let write = |writer: &Writer<'_>| if is_own { save(writer, draft) } else { propose(writer, draft) };
        let text = match with_writer(change, &message.from, redactor, write) {
            Err(error) if matches!(error.code, Code::LimitExceeded | Code::Denied) => {
                format!("Not remembered: {}.", error.message)
            }
            written => written?,
        };
        timeline::record(change, &channel.source(name::HOST, Some(message.id)), EventKind::Notice { text })?;
        change.announce(channel);
    }
    Ok(())
}

fn save(writer: &Writer<'_>, draft: Draft) -> Result<String> {
    Ok(match writer.add(draft)? {
        saved if saved.redacted => format!("Remembered as {}, without the secret in it.", saved.memory.id),
        saved if saved.changed => format!("Remembered as {}.", saved.memory.id),
        saved => format!("Already remembered as {}.", saved.memory.id),
    })
}

fn propose(writer: &Writer<'_>, draft: Draft) -> Result<String> {
    let hold = Admit::Hold("a command's file or piped input asked for it".into());
    let memory = writer.propose(Origin::Agent, draft, None, hold)?.memory;
    Ok(match memory.waiting() {
        Some(_) => format!("Memory {} waits for your approval: `kioku memory list --pending`.", memory.id),
        None => format!("Already remembered as {}.", memory.id),
    })
}

pub(super) fn request_key(message: MessageId, number: usize) -> String {
    format!("message:{message}:{number}")
}
