CREATE TABLE functions (
    repository TEXT NOT NULL,
    name TEXT NOT NULL,
    revision INTEGER NOT NULL,              -- the one that a call gets
    enabled INTEGER NOT NULL DEFAULT 1,
    PRIMARY KEY (repository, name)
) WITHOUT ROWID;

-- Rows are only ever added.
CREATE TABLE function_revisions (
    repository TEXT NOT NULL,
    name TEXT NOT NULL,
    revision INTEGER NOT NULL,
    replaces INTEGER,
    author TEXT NOT NULL,                   -- a handle, which outlives its agent
    published_at INTEGER NOT NULL,
    definition TEXT NOT NULL,               -- JSON
    PRIMARY KEY (repository, name, revision),
    FOREIGN KEY (repository, name) REFERENCES functions
);
