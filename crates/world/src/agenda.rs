//! The short list of items that a repository's participants share.

use std::path::Path;

use kioku_protocol::agenda::{Item, Status};
use kioku_protocol::text::{one_line, printable};
use kioku_protocol::{Code, Error, ParticipantId, Result};
use kioku_store::{Connection, Name, PathColumn, Sql, params};

use crate::{Change, Channel, Participant, participant};

/// Together they keep a whole agenda within one tool result.
const MAX_ITEMS: usize = 32;
const MAX_TEXT_BYTES: usize = 300;

/// The fields to set. The others stay as they are, so edits of different fields never undo each other.
pub struct Edit<'a> {
    pub text: Option<&'a str>,
    pub status: Option<Status>,
    /// A handle, or empty for nobody.
    pub owner: Option<&'a str>,
}

/// Someone who changes an agenda within one transaction.
pub struct Editor<'a> {
    pub change: &'a Change<'a>,
    pub repository: &'a Path,
    pub participant: &'a Participant,
    pub channel: &'a Channel,
}

/// Oldest first. An item of a deleted participant has no owner.
pub fn items(db: &Connection, repository: &Path) -> Result<Vec<Item>> {
    let sql = "SELECT i.id, i.text, i.status, p.handle
               FROM agenda_items i LEFT JOIN participants p ON p.id = i.owner AND NOT p.deleted
               WHERE i.repository = ? ORDER BY i.id";
    db.all(sql, [PathColumn(repository)], |row| {
        Ok(Item { id: row.get(0)?, text: row.get(1)?, status: row.get::<_, Name<_>>(2)?.0, owner: row.get(3)? })
    })
}

pub fn get(db: &Connection, repository: &Path, id: u32) -> Result<Item> {
    items(db, repository)?.into_iter().find(|item| item.id == id).ok_or_else(|| {
        Error::new(Code::NotFound, format!("the agenda has no item {id}"))
            .hint("It may have been removed. List the agenda to see what is there.")
    })
}

/// A number that changes whenever anyone but `reader` changes the agenda.
pub fn revision_by_others(db: &Connection, repository: &Path, reader: &ParticipantId) -> Result<i64> {
    let sql = "SELECT iif(editor = ?, by_others, revision) FROM agendas WHERE repository = ?";
    Ok(db.first(sql, params![reader, PathColumn(repository)], |row| row.get(0))?.unwrap_or(0))
}

impl Editor<'_> {
    pub fn add(&self, edit: &Edit<'_>) -> Result<Item> {
        let (text, repository) = (clean(edit.text.unwrap_or_default())?, PathColumn(self.repository));
        if items(self.change, self.repository)?.len() >= MAX_ITEMS {
            return Err(Error::new(Code::LimitExceeded, format!("the agenda is full: it holds {MAX_ITEMS} items"))
                .hint("Remove some that are done."));
        }
        let owner = self.resolve(edit.owner.unwrap_or_default())?.map(|owner| owner.id);
        self.revise()?;
        let sql = "UPDATE agendas SET last_item = last_item + 1 WHERE repository = ? RETURNING last_item";
        let id = self.change.value(sql, [&repository])?;
        self.change.run(
            "INSERT INTO agenda_items (repository, id, text, status, owner) VALUES (?, ?, ?, ?, ?)",
            params![repository, id, text, Name(edit.status.unwrap_or_default()), owner],
        )?;
        get(self.change, self.repository, id)
    }

    /// `before` is the item as this transaction has read it.
    pub fn set(&self, before: &Item, edit: &Edit<'_>) -> Result<Item> {
        let text = edit.text.map(clean).transpose()?;
        let owner = edit.owner.map(|handle| self.resolve(handle)).transpose()?.flatten();
        // Of two agents that claim an item at once, the second must learn of the first.
        if let (Some(holder), Some(new)) = (&before.owner, &owner)
            && !self.participant.is_human()
            && ![&new.handle, &self.participant.handle].contains(&holder)
        {
            return Err(Error::new(Code::Conflict, format!("item {} is @{holder}'s", before.id))
                .hint("Nothing was changed. To take it from them, first set its owner to \"\"."));
        }
        self.change.run(
            "UPDATE agenda_items SET text = coalesce(?, text), status = coalesce(?, status), owner = iif(?, ?, owner)
             WHERE repository = ? AND id = ?",
            params![
                text,
                edit.status.map(Name),
                edit.owner.is_some(),
                owner.map(|owner| owner.id),
                PathColumn(self.repository),
                before.id
            ],
        )?;
        let after = get(self.change, self.repository, before.id)?;
        if after != *before {
            self.revise()?;
        }
        Ok(after)
    }

    pub fn remove(&self, item: &Item) -> Result<()> {
        let sql = "DELETE FROM agenda_items WHERE repository = ? AND id = ?";
        self.change.run(sql, params![PathColumn(self.repository), item.id])?;
        self.revise()
    }

    fn resolve(&self, owner: &str) -> Result<Option<Participant>> {
        (!owner.is_empty()).then(|| participant::resolve(self.change, owner)).transpose()
    }

    fn revise(&self) -> Result<()> {
        self.change.run(
            "INSERT INTO agendas (repository, editor) VALUES (?1, ?2) ON CONFLICT DO UPDATE
             SET by_others = iif(editor = ?2, by_others, revision), revision = revision + 1, editor = ?2",
            params![PathColumn(self.repository), self.participant.id],
        )?;
        self.change.announce(self.channel);
        Ok(())
    }
}

/// One line, with nothing in it that a terminal would obey.
fn clean(text: &str) -> Result<String> {
    let line = printable(&one_line(text, MAX_TEXT_BYTES + 1)).into_owned();
    match line.len() {
        0 => Err(Error::new(Code::InvalidArgument, "the item's text is empty").hint("Say what is to be done.")),
        1..=MAX_TEXT_BYTES => Ok(line),
        _ => Err(Error::new(Code::LimitExceeded, format!("an item's text is at most {MAX_TEXT_BYTES} bytes"))
            .hint("Put the details in a file or a message, and name that.")),
    }
}
