-- The latest diff reviews of each workspace.
CREATE TABLE reviews (
    seq INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    workspace TEXT NOT NULL,
    body TEXT NOT NULL                      -- JSON; staleness is worked out when it is read
);
CREATE INDEX reviews_by_workspace ON reviews (workspace, seq);
