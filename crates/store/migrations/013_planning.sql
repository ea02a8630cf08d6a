CREATE TABLE plans (
    seq INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    workspace TEXT NOT NULL,
    body TEXT NOT NULL  -- JSON: the tree, the budgets, the claims and the steps
);
CREATE INDEX plans_by_workspace ON plans (workspace);

-- The conversations of the planning children that have not reported yet.
CREATE TABLE plan_items (
    seq INTEGER PRIMARY KEY,
    plan TEXT NOT NULL REFERENCES plans (id) ON DELETE CASCADE,
    node INTEGER NOT NULL,
    item TEXT NOT NULL
);
CREATE INDEX plan_items_by_node ON plan_items (plan, node);
