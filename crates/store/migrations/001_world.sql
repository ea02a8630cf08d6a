-- Times are milliseconds since the Unix epoch.

CREATE TABLE channels (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL COLLATE NOCASE,
    parent TEXT REFERENCES channels,
    directory TEXT NOT NULL,
    workspace TEXT NOT NULL,
    worktree TEXT,                          -- JSON, where kioku made the directory as a git worktree
    route TEXT,                             -- the Lisp route chosen here, in place of the configuration's
    one_shot INTEGER NOT NULL DEFAULT 0,
    archived INTEGER NOT NULL DEFAULT 0,
    deleted INTEGER NOT NULL DEFAULT 0,
    last_seq INTEGER NOT NULL DEFAULT 0,
    read_seq INTEGER NOT NULL DEFAULT 0,    -- the human's read position, and what lies after it:
    unread INTEGER NOT NULL DEFAULT 0,
    mentions INTEGER NOT NULL DEFAULT 0,
    active_at INTEGER NOT NULL
);
CREATE UNIQUE INDEX channel_names ON channels (name) WHERE NOT deleted;
CREATE INDEX channels_by_workspace ON channels (workspace, active_at);

-- A deleted participant keeps its row, and gives up its handle.
CREATE TABLE participants (
    id TEXT PRIMARY KEY,
    handle TEXT NOT NULL COLLATE NOCASE,
    kind TEXT NOT NULL,
    channel TEXT NOT NULL REFERENCES channels,
    parent TEXT REFERENCES participants,
    settings TEXT NOT NULL DEFAULT '{}',
    model_route TEXT,                       -- what automatic model choice picked for its latest task
    deleted INTEGER NOT NULL DEFAULT 0
);
CREATE UNIQUE INDEX handles ON participants (handle) WHERE NOT deleted;
CREATE INDEX residents ON participants (channel);
CREATE INDEX children ON participants (parent) WHERE parent IS NOT NULL;

CREATE TABLE subscriptions (
    channel TEXT NOT NULL REFERENCES channels,
    participant TEXT NOT NULL REFERENCES participants,
    PRIMARY KEY (channel, participant)
) WITHOUT ROWID;

CREATE TABLE messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    channel TEXT NOT NULL REFERENCES channels,
    seq INTEGER NOT NULL,
    sender TEXT REFERENCES participants,    -- NULL for kioku's own notices
    text TEXT NOT NULL,
    relay_of INTEGER,                       -- a reply shown here whose text is stored with that message
    attachments TEXT,
    options TEXT,                           -- settings for the turn that it starts
    client_key TEXT,
    cause INTEGER,                          -- the human's message that it follows from; NULL for one of those
    wakes INTEGER NOT NULL DEFAULT 0,       -- how often agents woke agents because of it
    mentions_human INTEGER NOT NULL DEFAULT 0,
    own_lines INTEGER,                      -- how many lines the human wrote, where a file or a pipe gave the rest
    at INTEGER NOT NULL,
    UNIQUE (channel, seq)
);
CREATE UNIQUE INDEX client_keys ON messages (client_key) WHERE client_key IS NOT NULL;
CREATE INDEX messages_with_attachments ON messages (channel) WHERE attachments IS NOT NULL;

-- A row is deleted by the transaction that puts its message into the recipient's context.
CREATE TABLE deliveries (
    recipient TEXT NOT NULL REFERENCES participants,
    message INTEGER NOT NULL,
    cause INTEGER,
    wakes INTEGER NOT NULL,
    mentioned INTEGER NOT NULL,
    after_turn INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (recipient, message)
) WITHOUT ROWID;
CREATE INDEX waking ON deliveries (recipient, message, cause) WHERE wakes;
CREATE INDEX waking_by_cause ON deliveries (cause) WHERE wakes;

-- What clients draw: a message, or any other event as JSON.
CREATE TABLE timeline (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    channel TEXT NOT NULL REFERENCES channels,
    agent TEXT NOT NULL,
    cause INTEGER,
    message INTEGER,
    body TEXT,
    at INTEGER NOT NULL
);
CREATE INDEX timeline_by_channel ON timeline (channel);

-- What an agent's model is sent, in order, from its latest compaction on.
CREATE TABLE context (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    agent TEXT NOT NULL REFERENCES participants,
    item TEXT NOT NULL,
    message INTEGER,                        -- the first message that the item holds
    intake TEXT,                            -- JSON: all of them, and how far the timeline and the journal had come
    told TEXT,                              -- JSON: the facts about its surroundings that the item gave the model
    pending TEXT,                           -- the call whose result will replace this stand-in
    first_id INTEGER,                       -- in a rewind's copy: the original's ID, which handles name
    compaction TEXT                         -- JSON: what is sent in place of this row and all before it
);
CREATE INDEX context_by_agent ON context (agent);
CREATE INDEX compactions ON context (agent) WHERE compaction IS NOT NULL;

-- A child that `delegate` made, and the report that it owes.
CREATE TABLE delegations (
    child TEXT PRIMARY KEY REFERENCES participants,
    parent TEXT NOT NULL REFERENCES participants,
    channel TEXT NOT NULL REFERENCES channels,  -- where the parent waits
    cause INTEGER,
    open INTEGER NOT NULL DEFAULT 1             -- cleared by the transaction that delivers the report
) WITHOUT ROWID;
CREATE INDEX open_delegations ON delegations (parent) WHERE open;

-- An agent's part in the work that follows from one message of the human's.
CREATE TABLE enlistments (
    cause INTEGER NOT NULL,
    agent TEXT NOT NULL REFERENCES participants,
    ceiling TEXT,                               -- JSON: the authority of the agent that first woke it, if one did
    tokens INTEGER NOT NULL DEFAULT 0,          -- what it has spent as a child
    PRIMARY KEY (cause, agent)
) WITHOUT ROWID;
