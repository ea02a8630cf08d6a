-- One for each channel that has recorded anything.
CREATE TABLE recordings (
    channel TEXT PRIMARY KEY,
    workspace TEXT NOT NULL,                -- of its latest turn
    turns INTEGER NOT NULL DEFAULT 0,
    steps INTEGER NOT NULL DEFAULT 0,
    bytes INTEGER NOT NULL DEFAULT 0,
    incomplete INTEGER NOT NULL DEFAULT 0,  -- a size limit was reached, and nothing more is added
    updated_at INTEGER NOT NULL
) WITHOUT ROWID;

CREATE TABLE recorded_entries (
    id INTEGER PRIMARY KEY,
    channel TEXT NOT NULL REFERENCES recordings ON DELETE CASCADE,
    entry TEXT NOT NULL,                    -- JSON
    mark TEXT                               -- of a turn's start: its place among the snapshots
);
CREATE INDEX recorded_entries_by_channel ON recorded_entries (channel);

-- What the user chose for a channel, in place of the default.
CREATE TABLE recording_choices (channel TEXT PRIMARY KEY, mode TEXT NOT NULL) WITHOUT ROWID;
