//! Storing one session of another program as a channel and an agent.
//!
//! Entries go in small batches, each with its keys, so other work goes on meanwhile and an import that was cut off
//! resumes. The context is written last, in one transaction.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use kioku_agent::{Adopted, Mark, preview, shortened};
use kioku_import::{Entry, History, Part, Session, digest};
use kioku_journal::Redactor;
use kioku_llm::ToolCall;
use kioku_ops::{Services, table};
use kioku_protocol::event::EventKind;
use kioku_protocol::import::{Import, ImportedChannel};
use kioku_protocol::world::MAX_MESSAGE_BYTES;
use kioku_protocol::{ChannelId, Code, Error, Millis, ParticipantId, Result};
use kioku_store::Connection;
use kioku_world::imported::{self, Progress};
use kioku_world::{Change, Channel, channel, participant};
use serde_json::json;
use tokio_util::sync::CancellationToken;

const BATCH_ENTRIES: usize = 128;
const BATCH_BYTES: usize = 256 << 10;
const MAX_ARGUMENT_BYTES: usize = 256 << 10;
const NAME_WORDS: usize = 6;

pub struct Importer {
    pub services: Arc<Services>,
    pub request: Import,
    pub redactor: Redactor,
    /// For a session that names no directory.
    pub directory: PathBuf,
    pub stops: [CancellationToken; 2],
}

pub enum Outcome {
    Gained(ImportedChannel),
    Unchanged,
    Deleted,
}

/// An entry as the channel has it.
enum Shown {
    Prompt(String),
    Reply(String),
    Notice(String),
    Event(EventKind),
    Nothing,
}

/// One reading of a session.
struct Pass<'a> {
    importer: &'a Importer,
    session: &'a Session,
    id: ChannelId,
    /// The passes that were finished before this one.
    finished: i64,
    context: Adopted,
    /// The calls that have no result yet: our name for each, and its tool.
    open_calls: HashMap<String, (String, String)>,
    batch: Vec<(i64, Millis, Shown)>,
    batch_bytes: usize,
    messages: usize,
    has_news: bool,
}

impl Importer {
    pub fn import(&self, history: &History, number: usize, session: &Session) -> Result<Outcome> {
        let (world, id) = (&self.services.world, channel_id(session, &session.id));
        let (earlier, wished) = (world.read(|db| imported::progress(db, &id))?, self.channel_for(session));
        let new = earlier.is_none();
        let (channel, finished) = match earlier {
            Some(Progress { channel: None, .. }) => return Ok(Outcome::Deleted),
            Some(Progress { channel: Some(channel), passes, .. }) => (channel, passes),
            None if self.request.dry_run => (world.read(|db| with_free_name(db, wished))?, 0),
            None => (world.change(|change| begin(change, session, wished))?, 0),
        };
        let mut pass = Pass {
            importer: self,
            session,
            id: id.clone(),
            finished,
            context: Adopted::default(),
            open_calls: HashMap::new(),
            batch: Vec::new(),
            batch_bytes: 0,
            messages: 0,
            has_news: false,
        };
        history.read(number, |entry| pass.take(entry))?;
        if !pass.has_news {
            return Ok(Outcome::Unchanged);
        }
        let warnings = [
            (!channel.directory.is_dir(), format!("its directory {} is gone", channel.directory.display())),
            (session.directory.is_none(), format!("it names no directory, and got {}", channel.directory.display())),
            (session.lacks_start, "it is a fork of a session whose file is gone".into()),
            (pass.context.overflowed(), "it is long, so its agent remembers only the end".into()),
        ];
        let warnings = warnings.into_iter().filter_map(|(applies, text)| applies.then_some(text)).collect();
        let (messages, from, file) = (pass.messages, session.program, self.request.file.clone());
        pass.finish()?;
        Ok(Outcome::Gained(ImportedChannel { id, name: channel.name, from, file, new, messages, warnings }))
    }

    fn channel_for(&self, session: &Session) -> Channel {
        let title = self.redactor.without_secrets(&session.title).replace(kioku_journal::MARKER, "");
        let words: Vec<_> = title.split_whitespace().take(NAME_WORDS).collect();
        let name = if words.is_empty() { session.program.name().into() } else { words.join(" ") };
        let directory = session.directory.as_ref().unwrap_or(&self.directory);
        let directory = directory.canonicalize().unwrap_or_else(|_| directory.clone());
        Channel {
            id: channel_id(session, &session.id),
            parent: session.parent.as_ref().map(|parent| channel_id(session, parent)),
            active_at: 0,
            ..Channel::new(name, &directory, &kioku_workspace::find_root(&directory))
        }
    }
}

impl Pass<'_> {
    fn take(&mut self, entry: Entry) -> Result<()> {
        if self.importer.stops.iter().any(CancellationToken::is_cancelled) {
            return Err(Error::new(Code::Cancelled, "the import was interrupted").hint("Run it again to go on."));
        }
        let (key, at, inherited) = (entry.key, entry.at, entry.inherited);
        let stored_by = self.importer.services.world.read(|db| imported::pass_of(db, &self.id, key))?;
        let mark = Mark { position: entry.position, is_new: stored_by.is_none_or(|pass| pass > self.finished) };
        self.has_news |= mark.is_new;
        let shown = self.convert(entry, mark);
        if stored_by.is_none() {
            // The parent's channel shows what happened there.
            let shown = if inherited { Shown::Nothing } else { shown };
            self.messages += usize::from(!matches!(shown, Shown::Event(_) | Shown::Nothing));
            self.batch_bytes += shown.bytes();
            self.batch.push((key, at, shown));
        }
        if self.batch.len() >= BATCH_ENTRIES || self.batch_bytes >= BATCH_BYTES { self.flush() } else { Ok(()) }
    }

    /// Takes the secrets out, and adds the entry to the context unless the user went back from it.
    fn convert(&mut self, entry: Entry, mark: Mark) -> Shown {
        let redactor = &self.importer.redactor;
        let said = |text: String| shortened(&redactor.without_keys(text), MAX_MESSAGE_BYTES);
        let printed = |text: String| shortened(&redactor.without_secrets(text), MAX_MESSAGE_BYTES);
        let mut unused = Adopted::default();
        let context = if entry.current { &mut self.context } else { &mut unused };
        let mut noticed = |text: String| {
            context.notice(mark, &text);
            Shown::Notice(text)
        };
        match entry.part {
            // An agent wrote it, so it must not pass for the human's.
            Part::Prompt(text) if self.session.delegated => noticed(said(format!("From the parent agent:\n{text}"))),
            Part::Notice(text) => noticed(printed(text)),
            Part::Background(text) => {
                noticed(printed(text));
                Shown::Nothing
            }
            Part::Prompt(text) => {
                let text = said(text);
                context.prompt(mark, &text);
                Shown::Prompt(text)
            }
            Part::Reply(text) => {
                let text = said(text);
                context.reply(mark, &text, None);
                Shown::Reply(text)
            }
            Part::Reasoning(text) => Shown::Event(EventKind::Reasoning { text: said(text) }),
            Part::Call { id, name, mut arguments } => {
                redactor.remove_secrets(&mut arguments);
                let (summary, mut text) = (table::summary(&arguments), arguments.to_string());
                if text.len() > MAX_ARGUMENT_BYTES {
                    arguments = json!({ "shortened": shortened(&text, MAX_ARGUMENT_BYTES / 2) });
                    text = arguments.to_string();
                }
                context.reply(mark, "", Some(ToolCall { id: id.clone(), name: name.clone(), arguments: text }));
                let call = format!("{}-{:x}", self.id, entry.key);
                self.open_calls.insert(id, (call.clone(), name.clone()));
                Shown::Event(EventKind::ToolStart { call, name, summary, arguments })
            }
            Part::Result { id, text, is_error } => {
                let text = printed(text);
                context.result(mark, &id, &text, is_error);
                self.open_calls.remove(&id).map_or(Shown::Nothing, |(call, name)| {
                    Shown::Event(EventKind::ToolEnd { call, name, ok: !is_error, result: preview(&text), op: None })
                })
            }
            Part::Summary { text, keeps_prompts } => {
                let text = said(text);
                context.summary(mark, &text, entry.keeps_from, keeps_prompts);
                let text = format!("{} summarized the conversation so far:\n{text}", self.session.program);
                Shown::Event(EventKind::Notice { text })
            }
            Part::Rewind => Shown::Notice("The conversation went back to an earlier point here.".into()),
        }
    }

    fn flush(&mut self) -> Result<()> {
        let batch = std::mem::take(&mut self.batch);
        self.batch_bytes = 0;
        self.write(|change, Progress { agent, handle, .. }, _| {
            let human = participant::human(change)?;
            for (key, at, shown) in batch {
                imported::mark_entry(change, &self.id, key, self.finished + 1)?;
                let say = |sender, text: String| imported::add_message(change, &self.id, sender, &text, at);
                match shown {
                    Shown::Prompt(text) => say(Some((&human.id, human.handle.as_str())), text)?,
                    Shown::Reply(text) => say(Some((agent, handle.as_str())), text)?,
                    Shown::Notice(text) => say(None, text)?,
                    Shown::Event(kind) => imported::add_event(change, &self.id, handle, &kind, at)?,
                    Shown::Nothing => {}
                }
            }
            Ok(())
        })
    }

    fn finish(mut self) -> Result<()> {
        self.flush()?;
        let context = std::mem::take(&mut self.context);
        self.write(|change, progress, channel| {
            let end = match progress.agent_is_deleted {
                true => None,
                false => context.store(change, &progress.agent, self.session.program, progress.context_end)?,
            };
            imported::finish_pass(change, channel, end)
        })
    }

    /// One transaction, unless this is a dry run. The world may have changed since the last.
    fn write(&self, make: impl FnOnce(&Change<'_>, &Progress, &Channel) -> Result<()>) -> Result<()> {
        if self.importer.request.dry_run {
            return Ok(());
        }
        self.importer.services.world.change(|change| match &imported::progress(change, &self.id)? {
            Some(progress @ Progress { channel: Some(channel), .. }) => make(change, progress, channel),
            _ => Err(Error::new(Code::Conflict, "its channel was deleted during the import")),
        })
    }
}

impl Shown {
    fn bytes(&self) -> usize {
        match self {
            Self::Prompt(text) | Self::Reply(text) | Self::Notice(text) => text.len(),
            Self::Event(kind) => json!(kind).to_string().len(),
            Self::Nothing => 0,
        }
    }
}

fn channel_id(session: &Session, id: &str) -> ChannelId {
    ChannelId::from_digest(digest(session.program, id, "channel"))
}

fn with_free_name(db: &Connection, wished: Channel) -> Result<Channel> {
    Ok(Channel { name: channel::free_name(db, &wished.name)?, ..wished })
}

fn begin(change: &Change<'_>, session: &Session, wished: Channel) -> Result<Channel> {
    let channel = with_free_name(change, wished)?;
    let agent = ParticipantId::from_digest(digest(session.program, &session.id, "agent"));
    imported::begin(change, channel.clone(), agent, session.delegated).and(Ok(channel))
}
