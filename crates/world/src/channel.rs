//! Channels: a tree of places, each with a directory.

use std::path::{Path, PathBuf};

use kioku_protocol::channel::{Channel as Listed, Worktree};
use kioku_protocol::event::Source;
use kioku_protocol::{ChannelId, Code, Error, MessageId, Millis, Result, now};
use kioku_store::{Connection, Json, Mapped, PathColumn, Row, Sql, expand_id, params};

use crate::{Change, name};

#[derive(Debug, Clone, PartialEq)]
pub struct Channel {
    pub id: ChannelId,
    pub name: String,
    pub parent: Option<ChannelId>,
    pub directory: PathBuf,
    pub workspace: PathBuf,
    /// Where the workspace was made for this channel. Others that work there have none.
    pub worktree: Option<Worktree>,
    /// The Lisp route chosen here, in place of the configuration's.
    pub route: Option<String>,
    /// Made by a `kioku exec` that named no channel.
    pub one_shot: bool,
    pub archived: bool,
    pub active_at: Millis,
}

impl Channel {
    /// A channel that is not stored yet.
    pub fn new(name: impl Into<String>, directory: &Path, workspace: &Path) -> Self {
        Self {
            id: ChannelId::random(),
            name: name.into(),
            parent: None,
            directory: directory.into(),
            workspace: workspace.into(),
            worktree: None,
            route: None,
            one_shot: false,
            archived: false,
            active_at: now(),
        }
    }

    /// The same channel in the same subfolder of a worktree of its workspace.
    pub fn in_worktree(self, worktree: Worktree) -> Self {
        let below = self.directory.strip_prefix(&self.workspace).into_iter().flatten();
        let directory = worktree.path.iter().chain(below).collect();
        Self { directory, workspace: worktree.path.clone(), worktree: Some(worktree), ..self }
    }

    pub fn source(&self, agent: &str, cause: Option<MessageId>) -> Source {
        Source { channel_id: self.id.clone(), channel: self.name.clone(), agent: agent.into(), cause }
    }

    fn from_row(row: &Row<'_>) -> Mapped<Self> {
        Ok(Self {
            id: row.get(0)?,
            name: row.get(1)?,
            parent: row.get(2)?,
            directory: row.get::<_, PathColumn>(3)?.0,
            workspace: row.get::<_, PathColumn>(4)?.0,
            one_shot: row.get(5)?,
            archived: row.get(6)?,
            active_at: row.get(7)?,
            route: row.get(8)?,
            worktree: row.get::<_, Option<Json<_>>>(9)?.map(|json| json.0),
        })
    }
}

fn select(condition: &str) -> String {
    format!(
        "SELECT id, name, parent, directory, workspace, one_shot, archived, active_at, route, worktree FROM channels
         WHERE NOT deleted AND {condition}"
    )
}

pub fn create(change: &Change<'_>, channel: Channel) -> Result<Channel> {
    check_unused(change, &channel.name)?;
    change.run(
        "INSERT INTO channels (id, name, parent, directory, workspace, route, one_shot, active_at, worktree)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        params![
            channel.id,
            channel.name,
            channel.parent,
            PathColumn(&channel.directory),
            PathColumn(&channel.workspace),
            channel.route,
            channel.one_shot,
            channel.active_at,
            channel.worktree.as_ref().map(Json)
        ],
    )?;
    change.announce(&channel);
    Ok(channel)
}

pub fn set_route(change: &Change<'_>, channel: &Channel, route: &str) -> Result<()> {
    change.run("UPDATE channels SET route = ? WHERE id = ?", params![route, channel.id])?;
    change.announce(channel);
    Ok(())
}

pub fn rename(change: &Change<'_>, channel: &Channel, new_name: &str) -> Result<()> {
    // Its own name in another case is not taken.
    match channel.name.eq_ignore_ascii_case(new_name) {
        true => name::check_channel_name(new_name)?,
        false => check_unused(change, new_name)?,
    }
    // Whoever names a channel means to come back to it.
    change.run("UPDATE channels SET name = ?, one_shot = 0 WHERE id = ?", params![new_name, channel.id])?;
    change.announce(channel);
    Ok(())
}

pub fn set_archived(change: &Change<'_>, channel: &Channel, archived: bool) -> Result<()> {
    if channel.archived != archived {
        change.run("UPDATE channels SET archived = ? WHERE id = ?", params![archived, channel.id])?;
        change.announce(channel);
    }
    Ok(())
}

/// The read position never moves back.
pub fn mark_read(change: &Change<'_>, channel: &Channel, seq: i64) -> Result<()> {
    let sql = "UPDATE channels SET read_seq = min(?1, last_seq), (unread, mentions) = (
                   SELECT count(*), coalesce(sum(mentions_human), 0)
                   FROM messages m LEFT JOIN participants p ON p.id = m.sender
                   WHERE m.channel = ?2 AND m.seq > ?1 AND p.kind IS NOT 'human')
               WHERE id = ?2 AND read_seq < min(?1, last_seq)";
    if change.run(sql, params![seq, channel.id])? > 0 {
        change.announce(channel);
    }
    Ok(())
}

/// As clients see them, oldest first.
pub fn list(db: &Connection, archived_too: bool) -> Result<Vec<Listed>> {
    listed(db, "(? OR NOT c.archived)", [archived_too])
}

pub fn describe(db: &Connection, id: &ChannelId) -> Result<Listed> {
    listed(db, "c.id = ?", [id])?.pop().ok_or_else(|| missing(id.as_str()))
}

fn listed(db: &Connection, condition: &str, values: impl kioku_store::Params) -> Result<Vec<Listed>> {
    let sql = format!(
        "SELECT c.id, c.name, c.directory, c.workspace, parent.name,
                (SELECT json_group_array(handle ORDER BY rowid) FROM participants WHERE channel = c.id AND NOT deleted),
                (SELECT json_group_array(handle ORDER BY p.rowid) FROM subscriptions s
                 JOIN participants p ON p.id = s.participant WHERE s.channel = c.id AND NOT p.deleted),
                c.unread, c.mentions, c.one_shot, c.archived, c.active_at, c.worktree
         FROM channels c LEFT JOIN channels parent ON parent.id = c.parent
         WHERE NOT c.deleted AND {condition} ORDER BY c.rowid"
    );
    db.all(&sql, values, |row| {
        Ok(Listed {
            id: row.get(0)?,
            name: row.get(1)?,
            cwd: row.get::<_, PathColumn>(2)?.0,
            workspace: row.get::<_, PathColumn>(3)?.0,
            parent: row.get(4)?,
            residents: row.get::<_, Json<_>>(5)?.0,
            subscribers: row.get::<_, Json<_>>(6)?.0,
            unread: row.get::<_, i64>(7)? as u64,
            mentions: row.get::<_, i64>(8)? as u64,
            one_shot: row.get(9)?,
            archived: row.get(10)?,
            active_at: row.get(11)?,
            worktree: row.get::<_, Option<Json<_>>>(12)?.map(|json| json.0),
        })
    })
}

pub fn check_unused(db: &Connection, channel_name: &str) -> Result<()> {
    name::check_channel_name(channel_name)?;
    match named(db, channel_name)? {
        Some(other) => Err(Error::new(Code::Conflict, format!("there is already a channel named {}", other.name))
            .hint("Choose another name. `kioku channel list` shows those in use.")),
        None => Ok(()),
    }
}

/// An unused name like `wish`.
pub fn free_name(db: &Connection, wish: &str) -> Result<String> {
    name::free_channel_name(wish, |candidate| Ok(named(db, candidate)?.is_some()))
}

pub fn get(db: &Connection, id: &ChannelId) -> Result<Channel> {
    db.first(&select("id = ?"), [id], Channel::from_row)?.ok_or_else(|| missing(id.as_str()))
}

pub fn named(db: &Connection, name: &str) -> Result<Option<Channel>> {
    db.first(&select("name = ?"), [name], Channel::from_row)
}

/// The channel that `reference` means now: a name or an ID prefix, with or without `channel:` or `#`.
pub fn resolve(db: &Connection, reference: &str) -> Result<Channel> {
    let bare = bare(reference);
    if let Some(channel) = named(db, bare)? {
        return Ok(channel);
    }
    if !name::may_start_an_id(bare) {
        return Err(missing(bare));
    }
    let id = expand_id(db, "channels", "NOT deleted", "channel", bare)?.ok_or_else(|| missing(bare))?;
    get(db, &id.into())
}

/// What [`resolve`] finds, or a deleted channel by its whole ID, since its messages stay readable.
pub fn resolve_for_reading(db: &Connection, reference: &str) -> Result<ChannelId> {
    let deleted = db.first("SELECT id FROM channels WHERE id = ? AND deleted", [bare(reference)], |row| row.get(0))?;
    deleted.map_or_else(|| Ok(resolve(db, reference)?.id), Ok)
}

/// The channels that cannot stay without this one: its children, and those that work in its worktree.
pub(crate) fn dependants(db: &Connection, channel: &Channel) -> Result<Vec<Channel>> {
    let sql = select("(parent = ?1 OR workspace = ?2 OR instr(workspace, ?2 || '/') = 1) ORDER BY rowid");
    let worktree = channel.worktree.as_ref().map(|worktree| PathColumn(&worktree.path));
    db.all(&sql, params![channel.id, worktree], Channel::from_row)
}

/// The channel that a name to post in means, if there is one yet. Only a whole ID counts here, since a new name
/// such as `a` could well start somebody's ID.
pub fn find_for_posting(db: &Connection, reference: &str) -> Result<Option<Channel>> {
    match named(db, bare(reference))? {
        None => db.first(&select("id = ?"), [bare(reference)], Channel::from_row),
        found => Ok(found),
    }
}

pub fn bare(reference: &str) -> &str {
    reference.strip_prefix("channel:").or_else(|| reference.strip_prefix('#')).unwrap_or(reference)
}

/// The most recently active channel with an agent in `directory`, or else elsewhere in `workspace`.
pub fn latest(db: &Connection, directory: &Path, workspace: &Path) -> Result<Option<Channel>> {
    let sql = select(
        "workspace = ?1 AND (?2 IS NULL OR directory = ?2) AND NOT archived AND EXISTS (
             SELECT 1 FROM participants WHERE channel = channels.id AND kind = 'agent' AND parent IS NULL AND NOT deleted
         ) ORDER BY active_at DESC, rowid DESC LIMIT 1",
    );
    let latest_in = |directory| db.first(&sql, params![PathColumn(workspace), directory], Channel::from_row);
    latest_in(Some(PathColumn(directory)))?.map_or_else(|| latest_in(None), |found| Ok(Some(found)))
}

fn missing(reference: &str) -> Error {
    Error::new(Code::NotFound, format!("there is no channel `{reference}`")).hint("`kioku channel list` shows them.")
}
