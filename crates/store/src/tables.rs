//! What a checkpoint does with each table.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Fate {
    /// Part of the world: a checkpoint holds it, and a restore replaces it.
    Restored,
    /// A record of what really happened: no checkpoint holds it, and no restore touches it.
    Kept,
}

use Fate::{Kept, Restored};

const TABLES: &[(&str, Fate)] = &[
    ("channels", Restored),
    ("participants", Restored),
    ("subscriptions", Restored),
    ("messages", Restored),
    ("deliveries", Restored),
    ("timeline", Restored),
    ("context", Restored),
    ("delegations", Restored),
    // Its tokens only limit the work for one message, and a restore ends all of that.
    ("enlistments", Restored),
    // It goes with the context: an agent must not overwrite what only its later self has read.
    ("seen_files", Restored),
    ("imports", Restored),
    ("imported_entries", Restored),
    ("imported_files", Restored),
    ("lisp_definitions", Restored),
    ("agendas", Restored),
    ("agenda_items", Restored),
    ("tasks", Restored),
    ("memory_shelves", Restored),
    ("memory_index", Restored),
    ("memory_terms", Restored),
    ("memories", Restored),
    ("memory_revisions", Restored),
    ("memory_sources", Restored),
    ("memory_retrievals", Restored),
    ("memory_vectors", Restored),
    // What was forgotten stays forgotten.
    ("forgotten_memories", Kept),
    ("memory_markers", Kept),
    ("operations", Kept),
    ("changes", Kept),
    ("outputs", Kept),
    ("grants", Kept),
    ("untold", Kept),
    ("journal_state", Kept),
    ("staged", Kept),
    ("reviews", Kept),
    // A restore must not undo a refusal to be recorded.
    ("recording_choices", Kept),
    ("recordings", Kept),
    ("recorded_entries", Kept),
    // Like approvals, they are the user's decisions, and a revision's number is never given again.
    ("functions", Kept),
    ("function_revisions", Kept),
    // What was spent stays spent.
    ("usage", Kept),
    ("usage_totals", Kept),
    ("memory_calls", Kept),
    ("memory_exclusions", Kept),
    ("memory_reviews", Restored),
    ("memory_episodes", Restored),
    ("memory_splits", Restored),
    ("memory_claims", Restored),
    ("plans", Kept),
    ("plan_items", Kept),
    // The highest IDs ever given, so that none is given again.
    ("sqlite_sequence", Kept),
];

pub fn restored() -> impl Iterator<Item = &'static str> {
    TABLES.iter().filter(|(_, fate)| *fate == Restored).map(|(table, _)| *table)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Sql, Store};

    fn ask(sql: &str) -> Vec<String> {
        let folder = tempfile::tempdir().unwrap();
        Store::open(folder.path()).unwrap().read(|db| db.column(sql, [])).unwrap()
    }

    #[test]
    fn every_table_is_either_restored_or_kept() {
        let mut classified: Vec<_> = TABLES.iter().map(|(table, _)| *table).collect();
        classified.sort_unstable();
        assert_eq!(ask("SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY name"), classified);
    }

    #[test]
    fn no_reference_joins_a_restored_table_to_a_kept_one() {
        let sql = "SELECT s.name || ' ' || k.\"table\" FROM sqlite_schema s, pragma_foreign_key_list(s.name) k";
        let is_restored = |name: &str| restored().any(|table| table == name);
        let references = ask(sql);
        assert!(!references.is_empty());
        for (from, to) in references.iter().filter_map(|pair| pair.split_once(' ')) {
            assert_eq!(is_restored(from), is_restored(to), "{from} refers to {to}");
        }
    }
}
