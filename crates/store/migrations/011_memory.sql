-- The text and kind are those of `revision`: the saved one, or for a candidate the one that waits.
CREATE TABLE memories (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,  -- the order of saving; never given twice
    id TEXT NOT NULL,
    scope TEXT NOT NULL,                    -- 'user', 'workspace:' and a repository's root, or 'participant:' and an ID
    state TEXT NOT NULL,                    -- only 'active' ones are in the index
    time INTEGER NOT NULL,                  -- when it was said or learned
    kind TEXT NOT NULL,
    origin TEXT NOT NULL,
    revision INTEGER NOT NULL,
    pending INTEGER,                        -- the revision that waits for approval
    newest INTEGER NOT NULL,                -- the highest revision number ever given
    unseen INTEGER NOT NULL DEFAULT 0,      -- the pending revision replaced another, and was not shown since
    note TEXT,                              -- why it is held or lapsed
    digest BLOB NOT NULL,                   -- of the text's words
    text TEXT NOT NULL,
    UNIQUE (id, scope)
);
CREATE INDEX memories_by_scope ON memories (scope);
CREATE INDEX memories_by_digest ON memories (digest);
CREATE INDEX pending_memories ON memories (scope) WHERE pending IS NOT NULL;
CREATE INDEX preferences ON memories (scope) WHERE kind = 'preference' AND state = 'active';

CREATE TABLE memory_revisions (
    memory INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    revision INTEGER NOT NULL,
    kind TEXT NOT NULL,
    origin TEXT NOT NULL,
    author TEXT NOT NULL,                   -- a handle
    at INTEGER NOT NULL,
    key TEXT,                               -- a later save with this key is a repeat of this one
    evidence TEXT NOT NULL,                 -- JSON, like the next
    files TEXT NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (memory, revision)
) WITHOUT ROWID;
CREATE UNIQUE INDEX memory_keys ON memory_revisions (key) WHERE key IS NOT NULL;

-- A derived memory lapses when a source changes, and is forgotten with it.
CREATE TABLE memory_sources (
    memory INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    source INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    PRIMARY KEY (memory, source)
) WITHOUT ROWID;
CREATE INDEX memories_by_source ON memory_sources (source);

-- The last search that found each memory.
CREATE TABLE memory_retrievals (
    memory INTEGER PRIMARY KEY REFERENCES memories ON DELETE CASCADE,
    retrieval TEXT NOT NULL                 -- JSON
);

-- What no checkpoint brings back.
CREATE TABLE forgotten_memories (seq INTEGER PRIMARY KEY, id TEXT NOT NULL);

-- What is not learned again: digests of a text that was forgotten or declined, or of the place that it came from.
CREATE TABLE memory_markers (digest BLOB NOT NULL, scope TEXT NOT NULL, PRIMARY KEY (digest, scope)) WITHOUT ROWID;

-- What `model` made of that revision's text: a signed byte for each dimension.
CREATE TABLE memory_vectors (
    memory INTEGER PRIMARY KEY REFERENCES memories ON DELETE CASCADE,
    revision INTEGER NOT NULL,
    model TEXT NOT NULL,
    vector BLOB NOT NULL
);
