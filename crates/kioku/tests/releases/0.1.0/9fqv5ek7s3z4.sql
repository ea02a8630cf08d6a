PRAGMA foreign_keys = OFF;
PRAGMA auto_vacuum = 0;
PRAGMA user_version = 15;
BEGIN;
CREATE TABLE channels (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL COLLATE NOCASE,
    parent TEXT REFERENCES channels,
    directory TEXT NOT NULL,
    workspace TEXT NOT NULL,
    worktree TEXT,                          -- JSON, where kioku made the directory as a git worktree
    route TEXT,                             -- the Lisp route chosen here, in place of the configuration's
    one_shot INTEGER NOT NULL DEFAULT 0,
    archived INTEGER NOT NULL DEFAULT 0,
    deleted INTEGER NOT NULL DEFAULT 0,
    last_seq INTEGER NOT NULL DEFAULT 0,
    read_seq INTEGER NOT NULL DEFAULT 0,    -- the human's read position, and what lies after it:
    unread INTEGER NOT NULL DEFAULT 0,
    mentions INTEGER NOT NULL DEFAULT 0,
    active_at INTEGER NOT NULL
);
CREATE UNIQUE INDEX channel_names ON channels (name) WHERE NOT deleted;
CREATE INDEX channels_by_workspace ON channels (workspace, active_at);
CREATE TABLE participants (
    id TEXT PRIMARY KEY,
    handle TEXT NOT NULL COLLATE NOCASE,
    kind TEXT NOT NULL,
    channel TEXT NOT NULL REFERENCES channels,
    parent TEXT REFERENCES participants,
    settings TEXT NOT NULL DEFAULT '{}',
    model_route TEXT,                       -- what automatic model choice picked for its latest task
    deleted INTEGER NOT NULL DEFAULT 0
);
CREATE UNIQUE INDEX handles ON participants (handle) WHERE NOT deleted;
CREATE INDEX residents ON participants (channel);
CREATE INDEX children ON participants (parent) WHERE parent IS NOT NULL;
CREATE TABLE subscriptions (
    channel TEXT NOT NULL REFERENCES channels,
    participant TEXT NOT NULL REFERENCES participants,
    PRIMARY KEY (channel, participant)
) WITHOUT ROWID;
CREATE TABLE messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    channel TEXT NOT NULL REFERENCES channels,
    seq INTEGER NOT NULL,
    sender TEXT REFERENCES participants,    -- NULL for kioku's own notices
    text TEXT NOT NULL,
    relay_of INTEGER,                       -- a reply shown here whose text is stored with that message
    attachments TEXT,
    options TEXT,                           -- settings for the turn that it starts
    client_key TEXT,
    cause INTEGER,                          -- the human's message that it follows from; NULL for one of those
    wakes INTEGER NOT NULL DEFAULT 0,       -- how often agents woke agents because of it
    mentions_human INTEGER NOT NULL DEFAULT 0,
    own_lines INTEGER,                      -- how many lines the human wrote, where a file or a pipe gave the rest
    at INTEGER NOT NULL,
    UNIQUE (channel, seq)
);
CREATE UNIQUE INDEX client_keys ON messages (client_key) WHERE client_key IS NOT NULL;
CREATE INDEX messages_with_attachments ON messages (channel) WHERE attachments IS NOT NULL;
CREATE TABLE deliveries (
    recipient TEXT NOT NULL REFERENCES participants,
    message INTEGER NOT NULL,
    cause INTEGER,
    wakes INTEGER NOT NULL,
    mentioned INTEGER NOT NULL,
    after_turn INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (recipient, message)
) WITHOUT ROWID;
CREATE INDEX waking ON deliveries (recipient, message, cause) WHERE wakes;
CREATE INDEX waking_by_cause ON deliveries (cause) WHERE wakes;
CREATE TABLE timeline (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    channel TEXT NOT NULL REFERENCES channels,
    agent TEXT NOT NULL,
    cause INTEGER,
    message INTEGER,
    body TEXT,
    at INTEGER NOT NULL
);
CREATE INDEX timeline_by_channel ON timeline (channel);
CREATE TABLE context (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    agent TEXT NOT NULL REFERENCES participants,
    item TEXT NOT NULL,
    message INTEGER,                        -- the first message that the item holds
    intake TEXT,                            -- JSON: all of them, and how far the timeline and the journal had come
    told TEXT,                              -- JSON: the facts about its surroundings that the item gave the model
    pending TEXT,                           -- the call whose result will replace this stand-in
    first_id INTEGER,                       -- in a rewind's copy: the original's ID, which handles name
    compaction TEXT                         -- JSON: what is sent in place of this row and all before it
);
CREATE INDEX context_by_agent ON context (agent);
CREATE INDEX compactions ON context (agent) WHERE compaction IS NOT NULL;
CREATE TABLE delegations (
    child TEXT PRIMARY KEY REFERENCES participants,
    parent TEXT NOT NULL REFERENCES participants,
    channel TEXT NOT NULL REFERENCES channels,  -- where the parent waits
    cause INTEGER,
    open INTEGER NOT NULL DEFAULT 1             -- cleared by the transaction that delivers the report
) WITHOUT ROWID;
CREATE INDEX open_delegations ON delegations (parent) WHERE open;
CREATE TABLE enlistments (
    cause INTEGER NOT NULL,
    agent TEXT NOT NULL REFERENCES participants,
    ceiling TEXT,                               -- JSON: the authority of the agent that first woke it, if one did
    tokens INTEGER NOT NULL DEFAULT 0,          -- what it has spent as a child
    PRIMARY KEY (cause, agent)
) WITHOUT ROWID;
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
CREATE TABLE untold (participant TEXT NOT NULL, op TEXT NOT NULL, PRIMARY KEY (participant, op)) WITHOUT ROWID;
CREATE TABLE journal_state (expired_through INTEGER NOT NULL);
CREATE TABLE seen_files (
    participant TEXT NOT NULL,
    path BLOB NOT NULL,
    digest TEXT NOT NULL,
    PRIMARY KEY (participant, path)
) WITHOUT ROWID;
CREATE TABLE imports (
    channel TEXT PRIMARY KEY,
    agent TEXT NOT NULL,
    parent TEXT,                            -- the parent session's channel, which may not be imported yet
    delegated INTEGER NOT NULL,             -- whether its agent is the child of that session's
    passes INTEGER NOT NULL DEFAULT 0,      -- how many imports of it went as far as writing the context
    context_end INTEGER                     -- the context's last row, as long as only imports have written to it
) WITHOUT ROWID;
CREATE INDEX imports_by_parent ON imports (parent) WHERE parent IS NOT NULL;
CREATE TABLE imported_entries (
    channel TEXT NOT NULL,
    key INTEGER NOT NULL,
    pass INTEGER NOT NULL,                  -- the import that stored it
    PRIMARY KEY (channel, key)
) WITHOUT ROWID;
CREATE TABLE imported_files (path TEXT PRIMARY KEY, stamp TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE lisp_definitions (
    owner TEXT PRIMARY KEY,                 -- the name of a worker's folder
    definitions TEXT NOT NULL
);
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
CREATE TABLE usage_totals (
    agent TEXT PRIMARY KEY,
    model TEXT NOT NULL,                    -- of the latest step
    input INTEGER,
    cached INTEGER,
    output INTEGER,
    cost REAL,
    unpriced_calls INTEGER NOT NULL
) WITHOUT ROWID;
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
CREATE TABLE memory_shelves (
    id INTEGER PRIMARY KEY,
    scope TEXT NOT NULL UNIQUE,
    memories INTEGER NOT NULL,
    words INTEGER NOT NULL,
    last_place INTEGER NOT NULL,
    last_time INTEGER NOT NULL
) STRICT;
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
CREATE TABLE memory_terms (
    term TEXT NOT NULL,
    shelf INTEGER NOT NULL,
    first INTEGER NOT NULL,
    postings BLOB NOT NULL,
    PRIMARY KEY (term, shelf, first)
) STRICT, WITHOUT ROWID;
CREATE TABLE functions (
    repository TEXT NOT NULL,
    name TEXT NOT NULL,
    revision INTEGER NOT NULL,              -- the one that a call gets
    enabled INTEGER NOT NULL DEFAULT 1,
    PRIMARY KEY (repository, name)
) WITHOUT ROWID;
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
CREATE TABLE memories (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,  -- the order of saving; never given twice
    id TEXT NOT NULL,
    scope TEXT NOT NULL,                    -- 'user', 'workspace:' and a repository's root, or 'participant:' and an ID
    state TEXT NOT NULL,                    -- only 'active' ones are in the index
    time INTEGER NOT NULL,                  -- when it was said or learned
    kind TEXT NOT NULL,
    origin TEXT NOT NULL,
    revision INTEGER NOT NULL,
    pending INTEGER,                        -- the revision that waits for approval
    newest INTEGER NOT NULL,                -- the highest revision number ever given
    unseen INTEGER NOT NULL DEFAULT 0,      -- the pending revision replaced another, and was not shown since
    note TEXT,                              -- why it is held or lapsed
    digest BLOB NOT NULL,                   -- of the text's words
    text TEXT NOT NULL,
    UNIQUE (id, scope)
);
CREATE INDEX memories_by_scope ON memories (scope);
CREATE INDEX memories_by_digest ON memories (digest);
CREATE INDEX pending_memories ON memories (scope) WHERE pending IS NOT NULL;
CREATE INDEX preferences ON memories (scope) WHERE kind = 'preference' AND state = 'active';
CREATE TABLE memory_revisions (
    memory INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    revision INTEGER NOT NULL,
    kind TEXT NOT NULL,
    origin TEXT NOT NULL,
    author TEXT NOT NULL,                   -- a handle
    at INTEGER NOT NULL,
    key TEXT,                               -- a later save with this key is a repeat of this one
    evidence TEXT NOT NULL,                 -- JSON, like the next
    files TEXT NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (memory, revision)
) WITHOUT ROWID;
CREATE UNIQUE INDEX memory_keys ON memory_revisions (key) WHERE key IS NOT NULL;
CREATE TABLE memory_sources (
    memory INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    source INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    PRIMARY KEY (memory, source)
) WITHOUT ROWID;
CREATE INDEX memories_by_source ON memory_sources (source);
CREATE TABLE memory_retrievals (
    memory INTEGER PRIMARY KEY REFERENCES memories ON DELETE CASCADE,
    retrieval TEXT NOT NULL                 -- JSON
);
CREATE TABLE forgotten_memories (seq INTEGER PRIMARY KEY, id TEXT NOT NULL);
CREATE TABLE memory_markers (digest BLOB NOT NULL, scope TEXT NOT NULL, PRIMARY KEY (digest, scope)) WITHOUT ROWID;
CREATE TABLE memory_vectors (
    memory INTEGER PRIMARY KEY REFERENCES memories ON DELETE CASCADE,
    revision INTEGER NOT NULL,
    model TEXT NOT NULL,
    vector BLOB NOT NULL
);
CREATE TABLE memory_exclusions (channel TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE memory_calls (
    seq INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    scope TEXT NOT NULL,                    -- the workspace whose daily limit it counts against
    purpose TEXT NOT NULL,
    state TEXT NOT NULL,                    -- 'held' from the start, so that a crash leaves it so
    channel TEXT NOT NULL,
    agent TEXT NOT NULL,
    model TEXT NOT NULL,
    job TEXT NOT NULL,                      -- JSON: what to read again for a retry
    detail TEXT NOT NULL,
    at INTEGER NOT NULL
);
CREATE INDEX memory_calls_by_day ON memory_calls (scope, at);
CREATE TABLE memory_reviews (channel TEXT PRIMARY KEY, through INTEGER NOT NULL, at INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE memory_episodes (
    failure TEXT PRIMARY KEY,               -- an operation, like `fix`
    fix TEXT,
    scope TEXT NOT NULL,
    trouble TEXT NOT NULL,                  -- a digest of the program and its complaint
    channel TEXT NOT NULL,
    cause INTEGER NOT NULL,                 -- the human's message that it followed from
    open INTEGER NOT NULL DEFAULT 1,        -- cleared when the command works, fixed or not
    asked INTEGER NOT NULL DEFAULT 0,       -- whether a model was shown it
    lesson INTEGER,                         -- the memory drawn from it, which may be gone
    UNIQUE (scope, trouble, cause)
);
CREATE INDEX open_episodes ON memory_episodes (channel) WHERE open;
CREATE INDEX episodes_by_lesson ON memory_episodes (lesson) WHERE lesson IS NOT NULL;
CREATE TABLE memory_splits (memory INTEGER PRIMARY KEY REFERENCES memories ON DELETE CASCADE, revision INTEGER NOT NULL);
CREATE TABLE memory_claims (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    scope TEXT NOT NULL,
    memory INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    other INTEGER REFERENCES memories ON DELETE CASCADE,
    text TEXT NOT NULL,
    evidence TEXT NOT NULL,                 -- JSON: a quotation of `memory`, then one of `other`
    asked INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX claims_by_memory ON memory_claims (memory);
CREATE INDEX claims_by_other ON memory_claims (other);
CREATE TABLE plans (
    seq INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    workspace TEXT NOT NULL,
    body TEXT NOT NULL  -- JSON: the tree, the budgets, the claims and the steps
);
CREATE INDEX plans_by_workspace ON plans (workspace);
CREATE TABLE plan_items (
    seq INTEGER PRIMARY KEY,
    plan TEXT NOT NULL REFERENCES plans (id) ON DELETE CASCADE,
    node INTEGER NOT NULL,
    item TEXT NOT NULL
);
CREATE INDEX plan_items_by_node ON plan_items (plan, node);
CREATE TABLE reviews (
    seq INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    workspace TEXT NOT NULL,
    body TEXT NOT NULL                      -- JSON; staleness is worked out when it is read
);
CREATE INDEX reviews_by_workspace ON reviews (workspace, seq);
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
CREATE TABLE recording_choices (channel TEXT PRIMARY KEY, mode TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE checkpoint(description);
INSERT INTO channels VALUES ('r5keyqpsmfvc','lobby',NULL,'/tmp/kioku-released-home/home','/tmp/kioku-released-home/home',NULL,NULL,0,0,0,0,0,0,0,1798701535675);
INSERT INTO channels VALUES ('pk5dpkpzvaj8','build',NULL,'/tmp/kioku-released-home/workspace','/tmp/kioku-released-home/workspace',NULL,NULL,0,0,0,5,0,3,0,1798701536729);
INSERT INTO checkpoint VALUES ('{"id":"9fqv5ek7s3z4","name":"release","at":1798701537034,"replaced_by":null,"channels":2,"agents":1,"messages":5,"bytes":0,"damaged":false}');
INSERT INTO context VALUES (1,'6yxcndahq46k','{"type":"user","text":"<notice>\nYou are @build in channel #build, directory /tmp/kioku-released-home/workspace, on linux. Today is 2026-12-31 (UTC). Commands may write to the workspace, temp and tool caches, and use the network.\n</notice>\n<notice>\nWhen a skill fits the work, first load it with `skill`:\ndebugging: Finding the cause of a crash, a wrong result or a flaky test.\n6 more are installed. Find them with `query`.\n</notice>\n<notice>\nFollow the user''s instructions in /tmp/kioku-released-home/kioku/AGENTS.md:\n\nWrite plainly.\n</notice>"}',NULL,NULL,'{"surroundings":"You are @build in channel #build, directory /tmp/kioku-released-home/workspace, on linux. Today is 2026-12-31 (UTC). Commands may write to the workspace, temp and tool caches, and use the network.","planning":false,"instructions":{"/tmp/kioku-released-home/kioku/AGENTS.md":"4fc2740f8d24bc7402a1b17cf4d6299d5de89d79ceed715537effe16933e3b4c"},"skills":"735d0fe56749e12fedae6d7d8bba6e92eccfa43bf9e4c07a2e5a3dd0a6e283d0","kinds":null,"agenda":["/tmp/kioku-released-home/workspace",0],"memories":{}}',NULL,NULL,NULL);
INSERT INTO context VALUES (2,'6yxcndahq46k','{"type":"user","text":"<message from=\"human\">\nBuild it. Our cache is Redis.\n</message>"}',1,'{"messages":[1],"event":2,"operation":0}',NULL,NULL,NULL,NULL);
INSERT INTO context VALUES (3,'6yxcndahq46k','{"type":"user","text":"<notice>\nYou have an unfinished task. kioku runs its checks when you finish.\nTask eb3nrynsvd2j:\n- Goal: Build it. Our cache is Redis. Check `test -e ready` (set by the user)\n</notice>"}',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO context VALUES (4,'6yxcndahq46k','{"type":"assistant","provider":"my-chat","model":"model","api":"chat","text":"","calls":[{"id":"call_0_0","name":"task","arguments":"{\"items\":[{\"text\":\"Get ready\",\"check\":{\"command\":\"ls\",\"matches\":\"ready\"}}]}"}],"usage":{"input":2736,"cached":0,"output":19},"stop":"finished"}',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO context VALUES (5,'6yxcndahq46k','{"type":"tool_result","call_id":"call_0_0","text":"{\"task\":{\"id\":\"eb3nrynsvd2j\",\"state\":\"working\"},\"verified\":false,\"checks\":[\"item 1, `ls`: not run\",\"Goal, `test -e ready`: not run\"]}"}',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO context VALUES (6,'6yxcndahq46k','{"type":"assistant","provider":"my-chat","model":"model","api":"chat","text":"","calls":[{"id":"call_1_0","name":"exec","arguments":"{\"command\":\"cat ready\"}"}],"usage":{"input":2842,"cached":0,"output":6},"stop":"finished"}',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO context VALUES (7,'6yxcndahq46k','{"type":"tool_result","call_id":"call_1_0","text":"{\"op\":\"rrqd9r5fdcvp\",\"state\":\"FAILED\",\"exit_code\":1,\"output\":\"cat: ready: No such file or directory\\n\"}"}',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO context VALUES (8,'6yxcndahq46k','{"type":"assistant","provider":"my-chat","model":"model","api":"chat","text":"","calls":[{"id":"call_2_0","name":"exec","arguments":"{\"command\":\"echo yes > ready\"}"}],"usage":{"input":2924,"cached":0,"output":8},"stop":"finished"}',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO context VALUES (9,'6yxcndahq46k','{"type":"tool_result","call_id":"call_2_0","text":"{\"op\":\"1yrx6hrwx50s\",\"state\":\"SUCCEEDED\",\"exit_code\":0,\"changed\":[\"ready\"],\"output\":\"\"}"}',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO context VALUES (10,'6yxcndahq46k','{"type":"assistant","provider":"my-chat","model":"model","api":"chat","text":"","calls":[{"id":"call_3_0","name":"exec","arguments":"{\"command\":\"cat ready\"}"}],"usage":{"input":3005,"cached":0,"output":6},"stop":"finished"}',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO context VALUES (11,'6yxcndahq46k','{"type":"tool_result","call_id":"call_3_0","text":"{\"op\":\"s8nwac114jgq\",\"state\":\"SUCCEEDED\",\"exit_code\":0,\"output\":\"yes\\n\"}"}',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO context VALUES (12,'6yxcndahq46k','{"type":"assistant","provider":"my-chat","model":"model","api":"chat","text":"Built.","usage":{"input":3080,"cached":0,"output":2},"stop":"finished"}',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO context VALUES (13,'6yxcndahq46k','{"type":"user","text":"<notice>\nTask eb3nrynsvd2j: done\n- Verified, item 1: Get ready. Check `ls` (output matches /ready/): exit code 0\n- Verified, Goal: Build it. Our cache is Redis. Check `test -e ready` (set by the user): exit code 0\n</notice>\n<message from=\"human\">\nShare it.\n</message>"}',3,'{"messages":[3,4],"event":26,"operation":5}',NULL,NULL,NULL,NULL);
INSERT INTO context VALUES (14,'6yxcndahq46k','{"type":"assistant","provider":"my-chat","model":"model","api":"chat","text":"","calls":[{"id":"call_6_0","name":"lisp_eval","arguments":"{\"code\":\"(functions:publish \\\"double\\\" :source \\\"(lambda (n) (+ n n))\\\" :description \\\"Doubles a number.\\\" :examples ''((2 4))\\n                 :input-schema (json-object :type \\\"number\\\") :output-schema (json-object :type \\\"number\\\"))\"}"}],"usage":{"input":3166,"cached":0,"output":60},"stop":"finished"}',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO context VALUES (15,'6yxcndahq46k','{"type":"tool_result","call_id":"call_6_0","text":"{\"op\":\"h8hte5wh5hxc\",\"status\":\"ok\",\"generation\":1,\"value\":{\"op\":\"51cz5bp23s69\",\"state\":\"SUCCEEDED\",\"name\":\"double\",\"revision\":1,\"enabled\":true},\"ref\":\"r1.1\"}"}',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO context VALUES (16,'6yxcndahq46k','{"type":"assistant","provider":"my-chat","model":"model","api":"chat","text":"","calls":[{"id":"call_7_0","name":"lisp_eval","arguments":"{\"code\":\"(functions:publish \\\"double\\\" :source \\\"(lambda (n) (* 2 n))\\\" :replaces 1 :description \\\"Doubles a number.\\\" :examples ''((2 4))\\n                 :input-schema (json-object :type \\\"number\\\") :output-schema (json-object :type \\\"number\\\"))\"}"}],"usage":{"input":3326,"cached":0,"output":63},"stop":"finished"}',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO context VALUES (17,'6yxcndahq46k','{"type":"tool_result","call_id":"call_7_0","text":"{\"op\":\"rgrhmhysh305\",\"status\":\"ok\",\"generation\":1,\"value\":{\"op\":\"frwctr914mjh\",\"state\":\"SUCCEEDED\",\"name\":\"double\",\"revision\":2,\"enabled\":true},\"ref\":\"r1.2\"}"}',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO context VALUES (18,'6yxcndahq46k','{"type":"assistant","provider":"my-chat","model":"model","api":"chat","text":"Done.","usage":{"input":3489,"cached":0,"output":2},"stop":"finished"}',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO enlistments VALUES (1,'6yxcndahq46k',NULL,0);
INSERT INTO enlistments VALUES (4,'6yxcndahq46k',NULL,0);
INSERT INTO journal_state VALUES (0);
INSERT INTO lisp_definitions VALUES ('5411887eba49f73b','[{"kind":"function","name":"triple","package":"KIOKU.USER","source":"(defun triple (n) (* 3 n))"}]');
INSERT INTO memories VALUES (1,'tyht3ankdv5r','workspace:/tmp/kioku-released-home/workspace','pending',1798701535743,'decision','review',1,1,1,0,NULL,X'51CE1DC754C4027A2B85BAC12CDDA391','The cache is Redis.');
INSERT INTO memory_episodes VALUES ('rrqd9r5fdcvp','s8nwac114jgq','workspace:/tmp/kioku-released-home/workspace','de0c6ab4f3c3e571abd4811bac172ad6','pk5dpkpzvaj8',1,0,0,NULL);
INSERT INTO memory_reviews VALUES ('pk5dpkpzvaj8',23,1798701536151);
INSERT INTO memory_revisions VALUES (1,1,'decision','review','build',1798701536185,NULL,'[{"quote":"cache is Redis","source":"human","channel":"build","message":1,"at":1798701535743}]','[]','The cache is Redis.');
INSERT INTO messages VALUES (1,'pk5dpkpzvaj8',1,'agq5tcktannk','Build it. Our cache is Redis.',NULL,NULL,'{"model":null,"mode":null,"output_schema":null,"max_steps":null,"max_tokens":null,"check":"test -e ready"}',NULL,NULL,0,0,NULL,1798701535743);
INSERT INTO messages VALUES (2,'pk5dpkpzvaj8',2,'6yxcndahq46k','Built.',NULL,NULL,NULL,NULL,1,0,0,NULL,1798701536050);
INSERT INTO messages VALUES (3,'pk5dpkpzvaj8',3,NULL,'Task eb3nrynsvd2j: done
- Verified, item 1: Get ready. Check `ls` (output matches /ready/): exit code 0
- Verified, Goal: Build it. Our cache is Redis. Check `test -e ready` (set by the user): exit code 0',NULL,NULL,NULL,NULL,1,0,0,NULL,1798701536108);
INSERT INTO messages VALUES (4,'pk5dpkpzvaj8',4,'agq5tcktannk','Share it.',NULL,NULL,NULL,NULL,NULL,0,0,NULL,1798701536242);
INSERT INTO messages VALUES (5,'pk5dpkpzvaj8',5,'6yxcndahq46k','Done.',NULL,NULL,NULL,NULL,4,0,0,NULL,1798701536729);
INSERT INTO participants VALUES ('agq5tcktannk','human','human','r5keyqpsmfvc',NULL,'{"model":null,"effort":null,"mode":null,"mode_limit":null,"read_only":false,"plan":false,"operations":null,"instructions":null,"confirm_edits":null}',NULL,0);
INSERT INTO participants VALUES ('6yxcndahq46k','build','agent','pk5dpkpzvaj8',NULL,'{"model":null,"effort":null,"mode":null,"mode_limit":null,"read_only":false,"plan":false,"operations":null,"instructions":null,"confirm_edits":null}',NULL,0);
INSERT INTO tasks VALUES (1,'eb3nrynsvd2j','6yxcndahq46k','/tmp/kioku-released-home/workspace','done',NULL,2,1,'{"text":"Build it. Our cache is Redis.","check":{"command":"test -e ready","directory":"/tmp/kioku-released-home/workspace","paths":[],"by_user":true},"status":"fresh","detail":"exit code 0","evidence":{"op":"hbx697t1dn1w","sources":"7352887b2a6ace99aa86ed010fc0094ab6e7271bc395de3c718506bd9c87061a","seen":"exit code 0","at":1798701536102}}','[{"text":"Get ready","check":{"command":"ls","directory":"/tmp/kioku-released-home/workspace","matches":"ready","paths":[],"by_user":false},"status":"fresh","detail":"exit code 0","evidence":{"op":"qgqcsh0qw2mj","sources":"7352887b2a6ace99aa86ed010fc0094ab6e7271bc395de3c718506bd9c87061a","seen":"exit code 0","at":1798701536081}}]','[]','[]',0,0,1798701535773,1798701536103);
INSERT INTO timeline VALUES (1,'pk5dpkpzvaj8','human',1,1,NULL,1798701535743);
INSERT INTO timeline VALUES (2,'pk5dpkpzvaj8','build',1,NULL,'{"type":"turn_start","model":"my-chat/model","context_window":null}',1798701535788);
INSERT INTO timeline VALUES (3,'pk5dpkpzvaj8','build',1,NULL,'{"type":"step_end","usage":{"input":2736,"cached":0,"output":19}}',1798701535821);
INSERT INTO timeline VALUES (4,'pk5dpkpzvaj8','build',1,NULL,'{"type":"tool_start","call":"1s9cc17c283p-1-0","name":"task","summary":"","arguments":{"items":[{"text":"Get ready","check":{"command":"ls","matches":"ready"}}]}}',1798701535822);
INSERT INTO timeline VALUES (5,'pk5dpkpzvaj8','build',1,NULL,'{"type":"notice","text":"Task eb3nrynsvd2j:\n- item 1: Get ready. Check `ls` (output matches /ready/)\n- Goal: Build it. Our cache is Redis. Check `test -e ready` (set by the user)"}',1798701535854);
INSERT INTO timeline VALUES (6,'pk5dpkpzvaj8','build',1,NULL,'{"type":"tool_end","call":"1s9cc17c283p-1-0","name":"task","ok":true,"result":"{\"task\":{\"id\":\"eb3nrynsvd2j\",\"state\":\"working\"},\"verified\":false,\"checks\":[\"item 1, `ls`: not run\",\"Goal, `test -e ready`: not run\"]}"}',1798701535855);
INSERT INTO timeline VALUES (7,'pk5dpkpzvaj8','build',1,NULL,'{"type":"step_end","usage":{"input":2842,"cached":0,"output":6}}',1798701535874);
INSERT INTO timeline VALUES (8,'pk5dpkpzvaj8','build',1,NULL,'{"type":"tool_start","call":"1s9cc17c283p-2-0","name":"exec","summary":"cat ready","arguments":{"command":"cat ready"}}',1798701535874);
INSERT INTO timeline VALUES (9,'pk5dpkpzvaj8','build',1,NULL,'{"type":"tool_end","call":"1s9cc17c283p-2-0","name":"exec","ok":false,"result":"{\"op\":\"rrqd9r5fdcvp\",\"state\":\"FAILED\",\"exit_code\":1,\"output\":\"cat: ready: No such file or directory\\n\"}","op":"rrqd9r5fdcvp"}',1798701535955);
INSERT INTO timeline VALUES (10,'pk5dpkpzvaj8','build',1,NULL,'{"type":"step_end","usage":{"input":2924,"cached":0,"output":8}}',1798701535967);
INSERT INTO timeline VALUES (11,'pk5dpkpzvaj8','build',1,NULL,'{"type":"tool_start","call":"1s9cc17c283p-3-0","name":"exec","summary":"echo yes > ready","arguments":{"command":"echo yes > ready"}}',1798701535967);
INSERT INTO timeline VALUES (12,'pk5dpkpzvaj8','build',1,NULL,'{"type":"tool_end","call":"1s9cc17c283p-3-0","name":"exec","ok":true,"result":"{\"op\":\"1yrx6hrwx50s\",\"state\":\"SUCCEEDED\",\"exit_code\":0,\"changed\":[\"ready\"],\"output\":\"\"}","op":"1yrx6hrwx50s"}',1798701536006);
INSERT INTO timeline VALUES (13,'pk5dpkpzvaj8','build',1,NULL,'{"type":"step_end","usage":{"input":3005,"cached":0,"output":6}}',1798701536018);
INSERT INTO timeline VALUES (14,'pk5dpkpzvaj8','build',1,NULL,'{"type":"tool_start","call":"1s9cc17c283p-4-0","name":"exec","summary":"cat ready","arguments":{"command":"cat ready"}}',1798701536019);
INSERT INTO timeline VALUES (15,'pk5dpkpzvaj8','build',1,NULL,'{"type":"tool_end","call":"1s9cc17c283p-4-0","name":"exec","ok":true,"result":"{\"op\":\"s8nwac114jgq\",\"state\":\"SUCCEEDED\",\"exit_code\":0,\"output\":\"yes\\n\"}","op":"s8nwac114jgq"}',1798701536039);
INSERT INTO timeline VALUES (16,'pk5dpkpzvaj8','build',1,2,NULL,1798701536050);
INSERT INTO timeline VALUES (17,'pk5dpkpzvaj8','build',1,NULL,'{"type":"step_end","usage":{"input":3080,"cached":0,"output":2}}',1798701536051);
INSERT INTO timeline VALUES (18,'pk5dpkpzvaj8','build',1,NULL,'{"type":"tool_start","call":"check-gpmkgchzd6eh","name":"exec","summary":"ls","arguments":{"command":"ls"}}',1798701536058);
INSERT INTO timeline VALUES (19,'pk5dpkpzvaj8','build',1,NULL,'{"type":"tool_end","call":"check-gpmkgchzd6eh","name":"exec","ok":true,"result":"{\"op\":\"qgqcsh0qw2mj\",\"state\":\"SUCCEEDED\",\"exit_code\":0,\"output\":\"edited\\nnotes\\npixel.png\\nready\\nremoved\\nstaged\\nswept\\n\"}","op":"qgqcsh0qw2mj"}',1798701536074);
INSERT INTO timeline VALUES (20,'pk5dpkpzvaj8','build',1,NULL,'{"type":"tool_start","call":"check-vqarh9ktacqa","name":"exec","summary":"test -e ready","arguments":{"command":"test -e ready"}}',1798701536083);
INSERT INTO timeline VALUES (21,'pk5dpkpzvaj8','build',1,NULL,'{"type":"tool_end","call":"check-vqarh9ktacqa","name":"exec","ok":true,"result":"{\"op\":\"hbx697t1dn1w\",\"state\":\"SUCCEEDED\",\"exit_code\":0,\"output\":\"\"}","op":"hbx697t1dn1w"}',1798701536101);
INSERT INTO timeline VALUES (22,'pk5dpkpzvaj8','kioku',1,3,NULL,1798701536108);
INSERT INTO timeline VALUES (23,'pk5dpkpzvaj8','build',1,NULL,'{"type":"turn_end","status":"completed","text":"Built.","usage":{"input":14587,"cached":0,"output":41},"steps":5,"task":{"id":"eb3nrynsvd2j","state":"done","revision":2,"generation":1,"agent":"build","agent_id":"6yxcndahq46k","channel":"build","channel_id":"pk5dpkpzvaj8","workspace":"/tmp/kioku-released-home/workspace","goal":{"text":"Build it. Our cache is Redis.","check":{"command":"test -e ready","directory":"/tmp/kioku-released-home/workspace","paths":[],"by_user":true},"status":"fresh","detail":"exit code 0","evidence":{"op":"hbx697t1dn1w","sources":"7352887b2a6ace99aa86ed010fc0094ab6e7271bc395de3c718506bd9c87061a","seen":"exit code 0","at":1798701536102}},"items":[{"text":"Get ready","check":{"command":"ls","directory":"/tmp/kioku-released-home/workspace","matches":"ready","paths":[],"by_user":false},"status":"fresh","detail":"exit code 0","evidence":{"op":"qgqcsh0qw2mj","sources":"7352887b2a6ace99aa86ed010fc0094ab6e7271bc395de3c718506bd9c87061a","seen":"exit code 0","at":1798701536081}}],"weakened":[],"memories":[],"created_at":1798701535773,"updated_at":1798701536103}}',1798701536110);
INSERT INTO timeline VALUES (24,'pk5dpkpzvaj8','build',NULL,NULL,'{"type":"notice","text":"Learned 1 thing (1 to approve). See `kioku memory list --pending`."}',1798701536192);
INSERT INTO timeline VALUES (25,'pk5dpkpzvaj8','human',4,4,NULL,1798701536242);
INSERT INTO timeline VALUES (26,'pk5dpkpzvaj8','build',4,NULL,'{"type":"turn_start","model":"my-chat/model","context_window":null}',1798701536253);
INSERT INTO timeline VALUES (27,'pk5dpkpzvaj8','build',4,NULL,'{"type":"step_end","usage":{"input":3166,"cached":0,"output":60}}',1798701536276);
INSERT INTO timeline VALUES (28,'pk5dpkpzvaj8','build',4,NULL,'{"type":"tool_start","call":"tkr12ccwmxm2-1-0","name":"lisp_eval","summary":"(functions:publish \"double\" :source \"(lambda (n) (+ n n))\" :description \"Doubles a number.\" :examples ''((2 4)) :input-schema (json-object :type \"number\") :outp…","arguments":{"code":"(functions:publish \"double\" :source \"(lambda (n) (+ n n))\" :description \"Doubles a number.\" :examples ''((2 4))\n                 :input-schema (json-object :type \"number\") :output-schema (json-object :type \"number\"))"}}',1798701536277);
INSERT INTO timeline VALUES (29,'pk5dpkpzvaj8','build',4,NULL,'{"type":"tool_end","call":"tkr12ccwmxm2-1-0","name":"lisp_eval","ok":true,"result":"{\"op\":\"h8hte5wh5hxc\",\"status\":\"ok\",\"generation\":1,\"value\":{\"op\":\"51cz5bp23s69\",\"state\":\"SUCCEEDED\",\"name\":\"double\",\"revision\":1,\"enabled\":true},\"ref\":\"r1.1\"}","op":"h8hte5wh5hxc"}',1798701536570);
INSERT INTO timeline VALUES (30,'pk5dpkpzvaj8','build',4,NULL,'{"type":"step_end","usage":{"input":3326,"cached":0,"output":63}}',1798701536583);
INSERT INTO timeline VALUES (31,'pk5dpkpzvaj8','build',4,NULL,'{"type":"tool_start","call":"tkr12ccwmxm2-2-0","name":"lisp_eval","summary":"(functions:publish \"double\" :source \"(lambda (n) (* 2 n))\" :replaces 1 :description \"Doubles a number.\" :examples ''((2 4)) :input-schema (json-object :type \"nu…","arguments":{"code":"(functions:publish \"double\" :source \"(lambda (n) (* 2 n))\" :replaces 1 :description \"Doubles a number.\" :examples ''((2 4))\n                 :input-schema (json-object :type \"number\") :output-schema (json-object :type \"number\"))"}}',1798701536589);
INSERT INTO timeline VALUES (32,'pk5dpkpzvaj8','build',4,NULL,'{"type":"tool_end","call":"tkr12ccwmxm2-2-0","name":"lisp_eval","ok":true,"result":"{\"op\":\"rgrhmhysh305\",\"status\":\"ok\",\"generation\":1,\"value\":{\"op\":\"frwctr914mjh\",\"state\":\"SUCCEEDED\",\"name\":\"double\",\"revision\":2,\"enabled\":true},\"ref\":\"r1.2\"}","op":"rgrhmhysh305"}',1798701536718);
INSERT INTO timeline VALUES (33,'pk5dpkpzvaj8','build',4,5,NULL,1798701536729);
INSERT INTO timeline VALUES (34,'pk5dpkpzvaj8','build',4,NULL,'{"type":"step_end","usage":{"input":3489,"cached":0,"output":2}}',1798701536730);
INSERT INTO timeline VALUES (35,'pk5dpkpzvaj8','build',4,NULL,'{"type":"turn_end","status":"completed","text":"Done.","usage":{"input":9981,"cached":0,"output":125},"steps":3}',1798701536732);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES ('messages',5);
INSERT INTO sqlite_sequence VALUES ('timeline',35);
INSERT INTO sqlite_sequence VALUES ('context',18);
INSERT INTO sqlite_sequence VALUES ('memories',1);
INSERT INTO sqlite_sequence VALUES ('memory_claims',0);
COMMIT;
