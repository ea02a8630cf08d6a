-- Names are copied, not referenced: the journal outlives the channels and agents that it tells of.
CREATE TABLE operations (
    seq INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    parent TEXT,
    kind TEXT NOT NULL,
    state TEXT NOT NULL,
    summary TEXT NOT NULL,
    participant TEXT NOT NULL,
    handle TEXT NOT NULL,
    channel TEXT NOT NULL,
    channel_name TEXT NOT NULL,
    workspace TEXT NOT NULL,
    directory TEXT NOT NULL,
    turn TEXT,
    call TEXT,                              -- the tool call that it belongs to
    repeat_key TEXT,                        -- a later call with this key gets the saved result
    intent TEXT NOT NULL,
    receipt TEXT,
    mark TEXT,                              -- a command's place among the snapshots
    head TEXT,                              -- git's HEAD before a command
    changed INTEGER NOT NULL DEFAULT 0,     -- whether it may have changed a file
    copies TEXT,                            -- where the former contents are: 'backup' or 'snapshot'
    undone INTEGER NOT NULL DEFAULT 0,
    passed_over INTEGER NOT NULL DEFAULT 0, -- an undo found nothing that it could restore
    started_at INTEGER NOT NULL,
    ended_at INTEGER
);
CREATE INDEX operations_by_workspace ON operations (workspace);
CREATE INDEX operations_by_parent ON operations (parent) WHERE parent IS NOT NULL;
CREATE INDEX operations_by_repeat_key ON operations (repeat_key) WHERE repeat_key IS NOT NULL;
CREATE INDEX evaluations ON operations (participant) WHERE kind IN ('lisp_eval', 'lisp_resume');
CREATE INDEX changing_operations ON operations (workspace, turn) WHERE changed OR receipt -> 'not_kept' IS NOT NULL;
CREATE INDEX changes_by_participant ON operations (participant, started_at) WHERE changed;
CREATE INDEX open_operations ON operations (workspace, state) WHERE state IN ('RUNNING', 'UNKNOWN');

CREATE TABLE changes (
    op TEXT NOT NULL,
    position INTEGER NOT NULL,
    path BLOB NOT NULL,                     -- absolute; a file's name need not be UTF-8
    before TEXT,                            -- JSON: digest, mode and kind; NULL where there was no file
    after TEXT,
    state TEXT NOT NULL,
    PRIMARY KEY (op, position)
) WITHOUT ROWID;

-- The command prefixes that may leave the sandbox without a question.
CREATE TABLE grants (
    workspace TEXT NOT NULL,
    prefix TEXT NOT NULL,
    granted_at INTEGER NOT NULL,
    PRIMARY KEY (workspace, prefix)
) WITHOUT ROWID;

CREATE TABLE outputs (
    op TEXT NOT NULL,
    section TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (op, section)
);

-- The commands that a crash ended, until their owner is told.
CREATE TABLE untold (participant TEXT NOT NULL, op TEXT NOT NULL, PRIMARY KEY (participant, op)) WITHOUT ROWID;

-- One row. The saved output of operations up to this `seq` is gone.
CREATE TABLE journal_state (expired_through INTEGER NOT NULL);
INSERT INTO journal_state VALUES (0);

-- The contents that each agent last saw, so that it does not overwrite what it has not seen.
CREATE TABLE seen_files (
    participant TEXT NOT NULL,
    path BLOB NOT NULL,
    digest TEXT NOT NULL,
    PRIMARY KEY (participant, path)
) WITHOUT ROWID;
