//! One file: the sessions in it, and their entries.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use kioku_protocol::import::{Program, Skipped};
use kioku_protocol::text::head;
use kioku_protocol::{Code, Error, Millis, Result};

use crate::lines::Lines;
use crate::record::{self, Header, Link, Record, Thread};
use crate::tree::Tree;
use crate::{Entry, Part, Session, codex, find};

/// A file that shows no sign of its program in so many lines is not a history.
const TELLING_LINES: usize = 64;
const MAX_FORK_DEPTH: usize = 256;
const MAX_TITLE_BYTES: usize = 4096;

pub struct History {
    program: Program,
    /// The files that a fork goes on from and then its own, each with the number of lines that count.
    files: Vec<(PathBuf, usize)>,
    /// For each of those lines.
    places: Vec<Option<Place>>,
    /// The file's own session comes first.
    strands: Vec<Strand>,
    /// The time of records that come before the first dated one.
    start: Millis,
    lacks_start: bool,
    pub skipped: Skipped,
}

struct Place {
    strand: usize,
    node: usize,
    inherited: bool,
}

/// The records of one session.
#[derive(Default)]
struct Strand {
    /// None for the file's own session.
    name: Option<String>,
    header: Option<Header>,
    title: Option<String>,
    first_prompt: Option<String>,
    speaks: bool,
    tree: Tree,
}

impl History {
    /// Its errors never quote the file. With `expected`, a history of another program is one.
    pub fn open(path: &Path, expected: Option<Program>) -> Result<Self> {
        let mut history = Self {
            program: identify(path, expected)?,
            files: Vec::new(),
            places: Vec::new(),
            strands: vec![Strand::default()],
            start: 0,
            lacks_start: false,
            skipped: Skipped::default(),
        };
        for (base, end) in history.bases(path)?.into_iter().rev() {
            history.outline(&base, Some(end)).map_err(unreadable(&base))?;
        }
        history.outline(path, None).map_err(unreadable(path))?;
        history.strands.iter_mut().for_each(|strand| strand.tree.mark_current());
        // A resumed transcript starts with records of the one before, so only the file's name tells them apart.
        if let (Program::Claude, Some(header), Some(id)) =
            (history.program, &mut history.strands[0].header, uuid_name(path))
        {
            header.id = id.into();
        }
        if history.strands.iter().any(|strand| strand.speaks && strand.header.is_none()) {
            return Err(Error::new(Code::InvalidArgument, "the record that names its session is missing"));
        }
        Ok(history)
    }

    /// The sessions in which something was said, each with its number for [`Self::read`].
    pub fn sessions(&self) -> impl Iterator<Item = (usize, Session)> {
        self.strands.iter().enumerate().filter(|(_, strand)| strand.speaks).filter_map(|(number, strand)| {
            let Header { mut id, mut parent, delegated, directory, .. } = strand.header.clone()?;
            if let Some(name) = &strand.name {
                let owner = self.strands[0].header.as_ref().map_or(id, |own| own.id.clone());
                (id, parent) = (format!("{owner}/{name}"), Some(owner));
            }
            let title = strand.title.clone().or_else(|| strand.first_prompt.clone()).unwrap_or_default();
            let (program, delegated) = (self.program, delegated || strand.name.is_some());
            Some((number, Session { program, id, parent, delegated, directory, title, lacks_start: self.lacks_start }))
        })
    }

    /// Hands on one session's entries in the order of the file, as far as it went when it was opened.
    pub fn read(&self, session: usize, mut take: impl FnMut(Entry) -> Result<()>) -> Result<()> {
        let (tree, mut keys, mut at) = (&self.strands[session].tree, Keys::default(), self.start);
        let mut places = self.places.iter().enumerate();
        for (path, count) in &self.files {
            let mut lines = Lines::open(path).map_err(unreadable(path))?;
            for (position, place) in places.by_ref().take(*count) {
                if !lines.advance().map_err(unreadable(path))? {
                    return Err(Error::new(Code::Conflict, "it shrank while it was being read; import it again"));
                }
                let Some(place) = place.as_ref().filter(|place| place.strand == session) else { continue };
                let (line, node) = (lines.value(), tree.node(place.node));
                let (record, written) = (Record::read(self.program, &line), record::time(&line));
                at = written.unwrap_or(at);
                let keeps_from = record.keeps_from.and_then(|id| tree.find(&id)).map(|kept| tree.node(kept).position);
                let rewind = (node.rewinds && node.position == position).then_some(Part::Rewind);
                for part in rewind.into_iter().chain(record.parts) {
                    let (key, current, inherited) = (keys.next(&part, written), node.current, place.inherited);
                    take(Entry { part, at, key, position, keeps_from, current, inherited })?;
                }
            }
        }
        Ok(())
    }

    /// The files that a Codex fork goes on from, the nearest first, and the ordinal at which each is left.
    fn bases(&mut self, path: &Path) -> Result<Vec<(PathBuf, u64)>> {
        let mut bases: Vec<(PathBuf, u64)> = Vec::new();
        while self.program == Program::Codex && bases.len() < MAX_FORK_DEPTH {
            let (file, limit) = bases.last().map_or((path, u64::MAX), |(file, end)| (file, *end));
            let mut lines = Lines::open(file).map_err(unreadable(file))?;
            lines.advance().map_err(unreadable(file))?;
            let Some((id, end)) = codex::header(&lines.value()).and_then(|header| header.base) else { break };
            let is_new = |base: &PathBuf| base != path && bases.iter().all(|(known, _)| known != base);
            let Some(base) = find::rollout(path, &id).filter(is_new) else {
                self.lacks_start = true;
                break;
            };
            bases.push((base, end.min(limit)));
        }
        Ok(bases)
    }

    /// Places each line of a file; of a fork's base, those before the ordinal `end`.
    fn outline(&mut self, path: &Path, end: Option<u64>) -> io::Result<()> {
        let (mut lines, first) = (Lines::open(path)?, self.places.len());
        let mut start = None;
        while lines.advance()? {
            let line = lines.value();
            let ordinal = line["ordinal"].as_u64();
            if ordinal.zip(end).is_some_and(|(ordinal, end)| ordinal >= end) {
                break;
            }
            start = start.or_else(|| record::time(&line));
            let record = (!line.is_null()).then(|| Record::read(self.program, &line));
            if end.is_none() {
                self.skipped.damaged += usize::from(record.is_none());
                self.skipped.unknown += usize::from(record.as_ref().is_some_and(|record| record.unknown));
            }
            let own_from = self.strands[0].header.as_ref().map_or(0, |header| header.own_from);
            let inherited = end.is_some() || ordinal.is_some_and(|ordinal| ordinal < own_from);
            let place = record.and_then(|record| self.place(record, inherited));
            self.places.push(place);
        }
        self.start = start.unwrap_or_else(kioku_protocol::now);
        self.files.push((path.into(), self.places.len() - first));
        Ok(())
    }

    fn place(&mut self, mut record: Record, inherited: bool) -> Option<Place> {
        let number = self.strand_of(&record)?;
        let strand = &mut self.strands[number];
        if !inherited {
            strand.header = strand.header.take().or(record.header.take());
            strand.title = record.title.take().or(strand.title.take());
            strand.speaks |= record.parts.iter().any(|part| matches!(part, Part::Prompt(_) | Part::Reply(_)));
            if let (None, Some(Part::Prompt(text))) = (&strand.first_prompt, record.parts.last()) {
                strand.first_prompt = Some(head(text, MAX_TITLE_BYTES).into());
            }
        }
        let is_repeat = record.id.as_ref().is_some_and(|id| strand.tree.find(id).is_some());
        if is_repeat || matches!(record.link, Link::Outside) {
            return None;
        }
        Some(Place { strand: number, node: strand.tree.add(&record, self.places.len()), inherited })
    }

    fn strand_of(&mut self, record: &Record) -> Option<usize> {
        let name = match &record.thread {
            Thread::Main => return Some(0),
            Thread::Named(name) => name,
            Thread::Side => {
                if let Link::After(parent) | Link::With(parent) = &record.link
                    && let Some(side) = self.strands[1..].iter().rposition(|side| side.tree.find(parent).is_some())
                {
                    return Some(side + 1);
                }
                record.id.as_ref()?
            }
        };
        Some(self.strands.iter().rposition(|strand| strand.name.as_ref() == Some(name)).unwrap_or_else(|| {
            self.strands.push(Strand { name: Some(name.clone()), ..Strand::default() });
            self.strands.len() - 1
        }))
    }
}

/// Makes keys from what was said and when, and counts repeats to tell them apart.
#[derive(Default)]
struct Keys(HashMap<i64, i64>);

impl Keys {
    fn next(&mut self, part: &Part, written: Option<Millis>) -> i64 {
        let ((kind, content), mut bytes) = (part.identity(), [0; 8]);
        let mut hasher = blake3::Hasher::new();
        hasher.update(&written.unwrap_or(0).to_le_bytes()).update(kind.as_bytes()).update(content.as_bytes());
        hasher.finalize_xof().fill(&mut bytes);
        let key = i64::from_le_bytes(bytes);
        key.wrapping_add(*self.0.entry(key).and_modify(|repeats| *repeats += 1).or_default())
    }
}

fn identify(path: &Path, expected: Option<Program>) -> Result<Program> {
    let mut lines = Lines::open(path).map_err(unreadable(path))?;
    let (mut found, mut seen) = (None, 0);
    while found.is_none() && seen < TELLING_LINES && lines.advance().map_err(unreadable(path))? {
        (found, seen) = (record::recognize(&lines.value()), seen + 1);
    }
    let message = match (found, expected) {
        (Some(found), Some(expected)) if found != expected => format!("it is a history of {found}, not of {expected}"),
        (Some(found), _) => return Ok(found),
        // An empty file holds no session, whoever made it.
        (None, _) if seen == 0 => return Ok(Program::Pi),
        (None, _) => "it is not a history of Codex, Claude Code or pi, or its first line is damaged".into(),
    };
    Err(Error::new(Code::InvalidArgument, message))
}

fn uuid_name(path: &Path) -> Option<&str> {
    let stem = path.file_stem()?.to_str()?;
    (stem.len() == 36 && stem.chars().all(|c| c == '-' || c.is_ascii_hexdigit())).then_some(stem)
}

fn unreadable(path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| Error::new(Code::InvalidArgument, format!("could not read {}: {cause}", path.display()))
}
