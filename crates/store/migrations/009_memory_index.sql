-- The index of memories' words. All of it can be made again from the memories.

-- One for each scope that has memories. `words` is the sum of their lengths.
CREATE TABLE memory_shelves (
    id INTEGER PRIMARY KEY,
    scope TEXT NOT NULL UNIQUE,
    memories INTEGER NOT NULL,
    words INTEGER NOT NULL,
    last_place INTEGER NOT NULL,
    last_time INTEGER NOT NULL
) STRICT;

-- A place is 64 times the number of a sitting, plus the memory's position in it. `terms` are separated by spaces.
CREATE TABLE memory_index (
    place INTEGER PRIMARY KEY,
    key INTEGER NOT NULL UNIQUE,
    shelf INTEGER NOT NULL,
    time INTEGER NOT NULL,
    traits INTEGER NOT NULL,
    length INTEGER NOT NULL,
    terms TEXT NOT NULL
) STRICT;
CREATE INDEX memory_index_by_time ON memory_index (shelf, time);

-- A block of a term's postings, in the order of their places, of which none is below `first`.
CREATE TABLE memory_terms (
    term TEXT NOT NULL,
    shelf INTEGER NOT NULL,
    first INTEGER NOT NULL,
    postings BLOB NOT NULL,
    PRIMARY KEY (term, shelf, first)
) STRICT, WITHOUT ROWID;
