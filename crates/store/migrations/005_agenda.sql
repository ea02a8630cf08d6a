CREATE TABLE agendas (
    repository TEXT PRIMARY KEY,
    last_item INTEGER NOT NULL DEFAULT 0,
    revision INTEGER NOT NULL DEFAULT 1,
    editor TEXT NOT NULL,                   -- who made this revision
    by_others INTEGER NOT NULL DEFAULT 0    -- the latest revision that somebody else made
) WITHOUT ROWID;

CREATE TABLE agenda_items (
    repository TEXT NOT NULL REFERENCES agendas,
    id INTEGER NOT NULL,
    text TEXT NOT NULL,
    status TEXT NOT NULL,
    owner TEXT REFERENCES participants,
    PRIMARY KEY (repository, id)
) WITHOUT ROWID;
