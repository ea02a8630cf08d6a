CREATE TABLE tasks (
    seq INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    agent TEXT NOT NULL REFERENCES participants,
    workspace TEXT NOT NULL,
    state TEXT NOT NULL,
    reason TEXT,
    revision INTEGER NOT NULL DEFAULT 1,
    generation INTEGER NOT NULL DEFAULT 1,
    goal TEXT NOT NULL,                     -- JSON, like the next two: text, check and evidence
    items TEXT NOT NULL,
    weakened TEXT NOT NULL DEFAULT '[]',
    memories TEXT NOT NULL DEFAULT '[]',    -- JSON: the IDs of those recalled for it, with the agent's verdicts
    prototyped INTEGER NOT NULL DEFAULT 0,  -- whether a prototype succeeded and its saved result was inspected
    failed_prototypes INTEGER NOT NULL DEFAULT 0,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL
);
CREATE INDEX tasks_by_agent ON tasks (agent);
CREATE INDEX tasks_by_workspace ON tasks (workspace);
CREATE INDEX working_tasks ON tasks (state) WHERE state = 'working';
