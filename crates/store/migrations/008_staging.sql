-- Captures, candidates and results. Contents are in the data folder, by digest.
CREATE TABLE staged (
    seq INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,                -- starts with its kind
    owner TEXT NOT NULL,
    workspace TEXT NOT NULL,
    capture TEXT NOT NULL,                  -- the one that it comes from, and is collected with
    parent TEXT,
    created_at INTEGER NOT NULL,
    contents TEXT NOT NULL,                 -- JSON: the digests that it keeps
    body TEXT NOT NULL                      -- JSON
);
CREATE INDEX staged_by_owner ON staged (owner, workspace);
CREATE INDEX staged_by_capture ON staged (capture);
CREATE INDEX staged_by_parent ON staged (parent);
