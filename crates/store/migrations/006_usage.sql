-- One row for each model call. NULL is what the provider did not say, which is not zero.
CREATE TABLE usage (
    id INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    purpose TEXT NOT NULL,
    channel TEXT,                           -- IDs, which may outlive what they name
    agent TEXT,
    model TEXT NOT NULL,
    input INTEGER,                          -- including cached and cache_write
    cached INTEGER,
    cache_write INTEGER,
    output INTEGER,
    cost REAL,                              -- US dollars
    duration_ms INTEGER NOT NULL
);
CREATE INDEX usage_by_time ON usage (at);

-- The sums of an agent's rows, so that a status line reads only one.
CREATE TABLE usage_totals (
    agent TEXT PRIMARY KEY,
    model TEXT NOT NULL,                    -- of the latest step
    input INTEGER,
    cached INTEGER,
    output INTEGER,
    cost REAL,
    unpriced_calls INTEGER NOT NULL
) WITHOUT ROWID;
