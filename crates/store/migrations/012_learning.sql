-- The channels from which nothing is learned, nor from any below them. No row is ever removed.
CREATE TABLE memory_exclusions (channel TEXT PRIMARY KEY) WITHOUT ROWID;

-- A model call of the review or of index reasoning, stored before it is sent. It holds no text of a memory.
CREATE TABLE memory_calls (
    seq INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    scope TEXT NOT NULL,                    -- the workspace whose daily limit it counts against
    purpose TEXT NOT NULL,
    state TEXT NOT NULL,                    -- 'held' from the start, so that a crash leaves it so
    channel TEXT NOT NULL,
    agent TEXT NOT NULL,
    model TEXT NOT NULL,
    job TEXT NOT NULL,                      -- JSON: what to read again for a retry
    detail TEXT NOT NULL,
    at INTEGER NOT NULL
);
CREATE INDEX memory_calls_by_day ON memory_calls (scope, at);

-- How far the timeline had come, and when, at each channel's last review.
CREATE TABLE memory_reviews (channel TEXT PRIMARY KEY, through INTEGER NOT NULL, at INTEGER NOT NULL) WITHOUT ROWID;

-- A command that failed, and all its repeats until it worked. The words are in the journal.
CREATE TABLE memory_episodes (
    failure TEXT PRIMARY KEY,               -- an operation, like `fix`
    fix TEXT,
    scope TEXT NOT NULL,
    trouble TEXT NOT NULL,                  -- a digest of the program and its complaint
    channel TEXT NOT NULL,
    cause INTEGER NOT NULL,                 -- the human's message that it followed from
    open INTEGER NOT NULL DEFAULT 1,        -- cleared when the command works, fixed or not
    asked INTEGER NOT NULL DEFAULT 0,       -- whether a model was shown it
    lesson INTEGER,                         -- the memory drawn from it, which may be gone
    UNIQUE (scope, trouble, cause)
);
CREATE INDEX open_episodes ON memory_episodes (channel) WHERE open;
CREATE INDEX episodes_by_lesson ON memory_episodes (lesson) WHERE lesson IS NOT NULL;

-- The revision of each memory that index reasoning has taken up.
CREATE TABLE memory_splits (memory INTEGER PRIMARY KEY REFERENCES memories ON DELETE CASCADE, revision INTEGER NOT NULL);

-- An atomic fact or a link that waits for its check.
CREATE TABLE memory_claims (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    scope TEXT NOT NULL,
    memory INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    other INTEGER REFERENCES memories ON DELETE CASCADE,
    text TEXT NOT NULL,
    evidence TEXT NOT NULL,                 -- JSON: a quotation of `memory`, then one of `other`
    asked INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX claims_by_memory ON memory_claims (memory);
CREATE INDEX claims_by_other ON memory_claims (other);
