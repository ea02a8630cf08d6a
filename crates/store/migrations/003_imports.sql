-- What `kioku import` has brought in. These rows belong with the channels: copy or restore both or neither.

-- One row for each session of another program. Its IDs derive from the session's own.
CREATE TABLE imports (
    channel TEXT PRIMARY KEY,
    agent TEXT NOT NULL,
    parent TEXT,                            -- the parent session's channel, which may not be imported yet
    delegated INTEGER NOT NULL,             -- whether its agent is the child of that session's
    passes INTEGER NOT NULL DEFAULT 0,      -- how many imports of it went as far as writing the context
    context_end INTEGER                     -- the context's last row, as long as only imports have written to it
) WITHOUT ROWID;
CREATE INDEX imports_by_parent ON imports (parent) WHERE parent IS NOT NULL;

CREATE TABLE imported_entries (
    channel TEXT NOT NULL,
    key INTEGER NOT NULL,
    pass INTEGER NOT NULL,                  -- the import that stored it
    PRIMARY KEY (channel, key)
) WITHOUT ROWID;

-- A file that still has this size and modification time is not read again.
CREATE TABLE imported_files (path TEXT PRIMARY KEY, stamp TEXT NOT NULL) WITHOUT ROWID;
