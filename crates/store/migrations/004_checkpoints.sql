-- Saved Lisp definitions are files. They are rows in a checkpoint, and in the store only from the commit of a restore
-- until the files are written, so that a crash between the two loses nothing.
CREATE TABLE lisp_definitions (
    owner TEXT PRIMARY KEY,                 -- the name of a worker's folder
    definitions TEXT NOT NULL
);
