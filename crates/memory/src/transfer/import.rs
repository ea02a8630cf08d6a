//! Storing the lines of an import, in their order.

use std::mem::take;

use kioku_protocol::memory::{Imported, Reach};
use kioku_protocol::{MemoryId, Millis, ParticipantId, Result, now};
use kioku_store::{Sql, params};

use super::parse::{Fields, invalid, on_line};
use super::{Destination, Line};
use crate::write::{Head, insert_revision};
use crate::{Draft, Origin, Revision, Scope, State, Writer, approval, get, indexing, marker, read};

/// The caller's transaction makes it all or nothing. To import a file again changes nothing.
pub fn import(writer: &Writer<'_>, lines: Vec<Line>, destination: &Destination<'_>) -> Result<Imported> {
    let db = writer.db;
    let before = db.value("SELECT coalesce(max(seq), 0) FROM memories", [])?;
    let mut run = Run { writer, before, at: now(), tally: Imported::default(), links: Vec::new() };
    let mut markers = Vec::new();
    for line in lines {
        let (scope, number) = (scope_of(&line.fields, destination), line.number);
        match line.marker {
            Some(digest) => markers.push((digest, scope)),
            None => run.take(line, scope).map_err(|error| on_line(number, error))?,
        }
    }
    markers.iter().try_for_each(|(digest, scope)| marker::set(db, digest, scope))?;
    for (seq, scope, source) in &run.links {
        let sql = "INSERT OR IGNORE INTO memory_sources
                   SELECT ?1, seq FROM memories WHERE id = ?2 AND seq != ?1 ORDER BY scope != ?3 LIMIT 1";
        db.run(sql, params![seq, source, scope])?;
    }
    indexing::add_after(db, before).and(Ok(run.tally))
}

fn scope_of(fields: &Fields, destination: &Destination<'_>) -> Scope {
    let owner = fields.scope.and(fields.owner.clone());
    match fields.scope.unwrap_or(destination.usual) {
        Reach::User => Scope::User,
        Reach::Workspace => Scope::Workspace(owner.map_or_else(|| destination.repository.into(), Into::into)),
        Reach::Participant => {
            let id = owner.map_or_else(|| destination.person.clone(), ParticipantId::from);
            if (destination.knows)(&id) { Scope::Participant(id) } else { Scope::User }
        }
    }
}

struct Run<'a> {
    writer: &'a Writer<'a>,
    /// The newest memory that was there already.
    before: i64,
    at: Millis,
    tally: Imported,
    /// A source may come after what was derived from it.
    links: Vec<(i64, Scope, String)>,
}

impl Run<'_> {
    fn take(&mut self, Line { id, time, mut fields, .. }: Line, scope: Scope) -> Result<()> {
        let (writer, db) = (self.writer, self.writer.db);
        let mut current = Revision {
            text: fields.text.take().unwrap_or_default(),
            kind: fields.kind.unwrap_or_default(),
            revision: fields.revision.unwrap_or(1),
            origin: fields.origin.unwrap_or(Origin::Person),
            author: fields.author.take().unwrap_or_else(|| writer.author.into()),
            written_at: fields.written_at.unwrap_or(self.at),
            evidence: take(&mut fields.evidence),
            files: take(&mut fields.files),
        };
        self.tally.redacted += usize::from(writer.clean(&mut current));
        let digest = marker::of_text(&current.text);
        let known = match &id {
            Some(id) => db.first("SELECT seq FROM memories WHERE id = ? AND scope = ?", params![id, scope], first)?,
            None => {
                let sql = "SELECT seq FROM memories INDEXED BY memories_by_digest
                           WHERE digest = ? AND seq <= ? AND scope = ? AND time = coalesce(?, time) AND text = ?";
                db.first(sql, params![digest, self.before, scope, time, current.text], first)?
            }
        };
        if known.is_some_and(|seq| seq > self.before) {
            return Err(invalid("an earlier line has the same ID").hint("Give each record its own ID."));
        }
        let known = known.map(|seq| get(db, seq)).transpose()?;
        let is_exported = fields.written_at.is_some();
        let is_known = match &known {
            // An old export must not take back what was written since.
            Some(memory) if is_exported => read::revisions(db, memory.seq)?.iter().any(|had| {
                (&had.text, had.kind, &had.files, had.written_at)
                    == (&current.text, current.kind, &current.files, current.written_at)
            }),
            Some(memory) => memory.current.text == current.text,
            None => false,
        };
        if is_known {
            self.tally.unchanged += 1;
            return Ok(());
        }
        if marker::is_set(db, &digest, &scope)? {
            self.tally.forgotten += 1;
            return Ok(());
        }
        match known {
            // A candidate's words must not be saved as a person's.
            Some(_) if fields.state.is_some_and(|state| state != State::Active) => self.tally.unchanged += 1,
            Some(memory) => {
                let kind = fields.kind.unwrap_or(memory.current.kind);
                db.run("UPDATE memories SET time = coalesce(?, time) WHERE seq = ?", params![time, memory.seq])?;
                if is_exported {
                    approval::save(db, &memory, &writer.append(&memory, current, &Draft::of(&memory))?)?;
                } else {
                    writer.edit(&memory, Draft { text: current.text, kind, ..Draft::of(&memory) })?;
                }
                self.tally.updated += 1;
            }
            None => self.insert(id, time, scope, &current, fields)?,
        }
        Ok(())
    }

    fn insert(
        &mut self,
        id: Option<String>,
        time: Option<Millis>,
        scope: Scope,
        current: &Revision,
        fields: Fields,
    ) -> Result<()> {
        let (writer, db, state) = (self.writer, self.writer.db, fields.state.unwrap_or(State::Active));
        let id = id.unwrap_or_else(|| MemoryId::random().to_string());
        let note = fields.note.map(|note| writer.note(&note));
        let head = Head { id: &id, scope: &scope, state, time: time.unwrap_or(self.at), note: note.as_deref() };
        let seq = head.insert(db, current, None)?;
        if let Some(update) = &fields.update {
            db.run("UPDATE memories SET pending = ?1, newest = ?1 WHERE seq = ?2", (update.revision, seq))?;
        }
        for mut other in fields.earlier.into_iter().chain(fields.update.map(|update| *update)) {
            writer.clean(&mut other);
            insert_revision(db, seq, &other, None)?;
        }
        self.links.extend(fields.sources.into_iter().map(|source| (seq, scope.clone(), source)));
        self.tally.imported += 1;
        Ok(())
    }
}

fn first(row: &kioku_store::Row<'_>) -> kioku_store::Mapped<i64> {
    row.get(0)
}
