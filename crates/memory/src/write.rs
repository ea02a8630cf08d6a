//! Saving what a person writes, and proposing what a model derives.

use kioku_protocol::memory::{MAX_TEXT_BYTES, Saved};
use kioku_protocol::text::{one_line, size};
use kioku_protocol::{Code, Error, MemoryId, Millis, Result, now};
use kioku_store::{Connection, Json, Name, Sql, params};

use crate::{
    Evidence, FileHash, Kind, Memory, Origin, Revision, Scope, State, approval, get, indexing, marker, secrets,
    with_key,
};

const MAX_NOTE_CHARS: usize = 300;

/// All text goes through one of these, so none is stored with a secret in it.
pub struct Writer<'a> {
    /// A transaction.
    pub db: &'a Connection,
    /// A handle.
    pub author: &'a str,
    /// Takes out kioku's keys, and whatever has the shape of one.
    pub redact: &'a dyn Fn(&str) -> String,
}

#[derive(Debug, Clone)]
pub struct Draft {
    pub text: String,
    pub kind: Kind,
    pub scope: Scope,
    pub evidence: Vec<Evidence>,
    pub files: Vec<FileHash>,
    /// The memories that it is derived from.
    pub sources: Vec<i64>,
    /// A later save with the same key returns this one's memory, and writes nothing.
    pub key: Option<String>,
    /// When it was said or learned, if not now.
    pub time: Option<Millis>,
}

impl Draft {
    pub fn new(text: impl Into<String>, scope: Scope) -> Self {
        let (evidence, files, sources) = Default::default();
        Self { text: text.into(), kind: Kind::Fact, scope, evidence, files, sources, key: None, time: None }
    }

    /// The memory as it stands, to be changed.
    pub fn of(memory: &Memory) -> Self {
        let Revision { text, kind, evidence, files, .. } = memory.current.clone();
        Self { kind, evidence, files, ..Self::new(text, Scope::of(memory)) }
    }
}

/// What becomes of a proposal.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Admit {
    Ask,
    Auto,
    /// It waits whatever the setting, for this reason.
    Hold(String),
}

impl Writer<'_> {
    /// Saves a person's words at once. Words that the scope has already are not saved twice.
    pub fn add(&self, draft: Draft) -> Result<Saved> {
        let (revision, redacted) = self.revision(Origin::Person, &draft)?;
        if let Some(memory) = self.repeated(&draft)? {
            return Ok(Saved { memory, changed: false, redacted });
        }
        let Some(twin) = self.twin(&revision.text, &draft.scope)? else {
            marker::lift(self.db, &marker::of_text(&revision.text), &draft.scope)?;
            let seq = self.create(&draft, &revision, State::Active, None)?;
            return Ok(Saved { memory: get(self.db, seq)?, changed: true, redacted });
        };
        let adds_nothing = (draft.kind == twin.current.kind || draft.kind == Kind::default())
            && (draft.files.is_empty() || draft.files == twin.current.files);
        if twin.state == State::Active && twin.current.origin == Origin::Person && adds_nothing {
            return Ok(Saved { memory: twin, changed: false, redacted });
        }
        self.edit(&twin, draft)
    }

    /// Saves a person's new revision at once, in place of any that waits.
    pub fn edit(&self, memory: &Memory, draft: Draft) -> Result<Saved> {
        let (revision, redacted) = self.revision(Origin::Person, &draft)?;
        let changed = memory.state != State::Active || !says_the_same(&memory.current, &revision);
        if changed {
            marker::lift(self.db, &marker::of_text(&revision.text), &draft.scope)?;
            approval::save(self.db, memory, &self.append(memory, revision, &draft)?)?;
        }
        Ok(Saved { memory: get(self.db, memory.seq)?, changed, redacted })
    }

    /// Stores what a model derived: a new memory, or a revision of the one that it `updates`.
    ///
    /// A refusal writes nothing. `UNVERIFIED` is for want of evidence, and `DENIED` for what the user does not want.
    pub fn propose(&self, origin: Origin, draft: Draft, updates: Option<i64>, mut admit: Admit) -> Result<Saved> {
        let (revision, redacted) = self.revision(origin, &draft)?;
        let unchanged = |memory| Ok(Saved { memory, changed: false, redacted });
        if let Some(memory) = self.repeated(&draft)? {
            return unchanged(memory);
        }
        if draft.evidence.is_empty() && !matches!(admit, Admit::Hold(_)) {
            return Err(Error::new(Code::Unverified, "a memory needs evidence")
                .hint("Nothing was saved. Quote the user's words or a tool's result."));
        }
        let target = match updates {
            Some(seq) => Some(get(self.db, seq)?),
            None => match self.twin(&revision.text, &draft.scope)? {
                Some(twin) if twin.state != State::Lapsed => return unchanged(twin),
                lapsed => lapsed,
            },
        };
        if let Some(memory) = target.as_ref().filter(|memory| memory.state != State::Lapsed)
            && [Some(&memory.current), memory.waiting()].into_iter().flatten().any(|it| says_the_same(it, &revision))
        {
            return unchanged(memory.clone());
        }
        if marker::forbids(self.db, &revision.text, &draft.evidence)? {
            return Err(Error::new(Code::Denied, "the user has forgotten or declined this").hint("Leave it unsaved."));
        }
        if let Some(memory) = target.as_ref().filter(|memory| memory.current.origin == Origin::Person) {
            if origin != Origin::Agent {
                return Err(Error::new(Code::Denied, format!("a person wrote memory {}", memory.id)));
            }
            // An agent may suggest a correction, which only that person can accept.
            admit = if admit == Admit::Auto { Admit::Ask } else { admit };
        }
        let (state, note) = match &admit {
            Admit::Auto => (State::Active, None),
            Admit::Ask => (State::Pending, None),
            Admit::Hold(reason) => (State::Held, Some(self.note(reason))),
        };
        let seq = match target {
            None => self.create(&draft, &revision, state, note.as_deref())?,
            Some(memory) => self.update(&memory, revision, &draft, state, note.as_deref()).and(Ok(memory.seq))?,
        };
        for source in draft.sources.iter().filter(|source| **source != seq) {
            self.db.run("INSERT OR IGNORE INTO memory_sources VALUES (?, ?)", [seq, *source])?;
        }
        Ok(Saved { memory: get(self.db, seq)?, changed: true, redacted })
    }

    /// Puts a candidate in doubt. A saved memory is left as it is.
    pub fn hold(&self, seq: i64, reason: &str) -> Result<()> {
        let sql = "UPDATE memories SET state = 'held', note = ? WHERE seq = ? AND state IN ('pending', 'held')";
        self.db.run(sql, params![self.note(reason), seq]).map(drop)
    }

    /// Takes a derived memory out of retrieval, with all that was derived from it.
    pub fn lapse(&self, seq: i64, reason: &str) -> Result<()> {
        approval::lapse(self.db, seq, &self.note(reason))
    }

    pub fn without_secrets(&self, text: &str) -> String {
        secrets::without_stated((self.redact)(text))
    }

    pub(crate) fn note(&self, reason: &str) -> String {
        one_line(&self.without_secrets(reason), MAX_NOTE_CHARS)
    }

    /// Takes the secrets out of a revision, and says whether its text had one.
    pub(crate) fn clean(&self, revision: &mut Revision) -> bool {
        revision.evidence.iter_mut().for_each(|evidence| evidence.quote = self.without_secrets(&evidence.quote));
        let clean = self.without_secrets(&revision.text);
        std::mem::replace(&mut revision.text, clean) != revision.text
    }

    fn revision(&self, origin: Origin, draft: &Draft) -> Result<(Revision, bool)> {
        check_text(&draft.text)?;
        let mut revision = Revision {
            text: draft.text.trim().into(),
            kind: draft.kind,
            revision: 1,
            origin,
            author: self.author.into(),
            written_at: now(),
            evidence: draft.evidence.clone(),
            files: draft.files.clone(),
        };
        let redacted = self.clean(&mut revision);
        Ok((revision, redacted))
    }

    fn repeated(&self, draft: &Draft) -> Result<Option<Memory>> {
        draft.key.as_ref().map_or(Ok(None), |key| with_key(self.db, key))
    }

    fn twin(&self, text: &str, scope: &Scope) -> Result<Option<Memory>> {
        let sql = "SELECT seq FROM memories WHERE digest = ? AND +scope = ? ORDER BY state != 'active' LIMIT 1";
        let seq = self.db.first(sql, params![marker::of_text(text), scope], |row| row.get(0))?;
        seq.map(|seq| get(self.db, seq)).transpose()
    }

    fn create(&self, draft: &Draft, revision: &Revision, state: State, note: Option<&str>) -> Result<i64> {
        let (id, time) = (MemoryId::random(), draft.time.unwrap_or(revision.written_at));
        let head = Head { id: id.as_str(), scope: &draft.scope, state, time, note };
        let seq = head.insert(self.db, revision, draft.key.as_deref())?;
        indexing::refresh(self.db, seq).and(Ok(seq))
    }

    fn update(
        &self,
        memory: &Memory,
        revision: Revision,
        draft: &Draft,
        state: State,
        note: Option<&str>,
    ) -> Result<()> {
        let revision = self.append(memory, revision, draft)?;
        if state == State::Active {
            return approval::save(self.db, memory, &revision);
        }
        // A saved memory goes on being retrieved as it was.
        if memory.state != State::Active {
            approval::show(self.db, memory.seq, &revision, state)?;
        }
        let sql = "UPDATE memories SET unseen = pending IS NOT NULL, pending = ?, note = ? WHERE seq = ?";
        self.db.run(sql, params![revision.revision, note, memory.seq]).map(drop)
    }

    /// Stores it under the next number, in place of one that waits.
    pub(crate) fn append(&self, memory: &Memory, revision: Revision, draft: &Draft) -> Result<Revision> {
        approval::drop_waiting(self.db, memory)?;
        let sql = "UPDATE memories SET newest = newest + 1 WHERE seq = ? RETURNING newest";
        let revision = Revision { revision: self.db.value(sql, [memory.seq])?, ..revision };
        insert_revision(self.db, memory.seq, &revision, draft.key.as_deref()).and(Ok(revision))
    }
}

fn says_the_same(a: &Revision, b: &Revision) -> bool {
    (&a.text, a.kind, &a.files) == (&b.text, b.kind, &b.files)
}

pub(crate) fn check_text(text: &str) -> Result<()> {
    if text.trim().is_empty() {
        return Err(Error::new(Code::InvalidArgument, "the text is empty").hint("Say what is to be remembered."));
    }
    if text.len() > MAX_TEXT_BYTES {
        let message = format!("the text is longer than {}", size(MAX_TEXT_BYTES as u64));
        return Err(Error::new(Code::LimitExceeded, message).hint("Split it, or keep it in a file and name that."));
    }
    Ok(())
}

/// What a new memory has besides its revision.
pub(crate) struct Head<'a> {
    pub id: &'a str,
    pub scope: &'a Scope,
    pub state: State,
    pub time: Millis,
    pub note: Option<&'a str>,
}

impl Head<'_> {
    /// Leaves the index to the caller.
    pub fn insert(&self, db: &Connection, revision: &Revision, key: Option<&str>) -> Result<i64> {
        let Revision { text, kind, origin, revision: number, .. } = revision;
        let pending = matches!(self.state, State::Pending | State::Held).then_some(number);
        db.run(
            "INSERT INTO memories (id, scope, state, time, note, kind, origin, revision, newest, pending, digest, text)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?8, ?9, ?10, ?11)",
            params![
                self.id,
                self.scope,
                Name(self.state),
                self.time,
                self.note,
                Name(kind),
                Name(origin),
                number,
                pending,
                marker::of_text(text),
                text
            ],
        )?;
        let seq = db.last_insert_rowid();
        insert_revision(db, seq, revision, key).and(Ok(seq))
    }
}

pub(crate) fn insert_revision(db: &Connection, seq: i64, revision: &Revision, key: Option<&str>) -> Result<()> {
    let Revision { text, kind, revision, origin, author, written_at, evidence, files } = revision;
    let sql = "INSERT INTO memory_revisions (memory, revision, kind, origin, author, at, key, evidence, files, text)
               VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
    let values =
        params![seq, revision, Name(kind), Name(origin), author, written_at, key, Json(evidence), Json(files), text];
    db.run(sql, values).map(drop)
}
