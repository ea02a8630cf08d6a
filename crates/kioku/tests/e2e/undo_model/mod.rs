//! Random turns, user edits, restarts and undos through the real binary, against a model of the tree.
//!
//! `KIOKU_UNDO_SEEDS=100..400` runs other seeds.

mod moves;
mod tree;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use kioku_test_support::*;

use self::moves::Mover;
use self::tree::{Content, Node, Tree, picture, picture_of_disk};
use crate::support::*;

const SEEDS: Range<u64> = 0..4;
const STEPS: usize = 50;

/// What the seeds must have come across between them, or they prove little.
const CASES: [&str; 12] = [
    "exec",
    "write",
    "edit",
    "remove",
    "lisp_eval",
    "restart",
    "undo of a turn",
    "undo of an operation",
    "undo of an undo",
    "merge",
    "refusal",
    "partial undo",
];

type Tally = BTreeMap<&'static str, usize>;

#[test]
fn undo_agrees_with_a_model_of_the_tree() {
    let seeds = std::env::var("KIOKU_UNDO_SEEDS").map_or(SEEDS, |text| {
        let range = text.split_once("..").and_then(|(first, end)| Some(first.parse().ok()?..end.parse().ok()?));
        range.expect("KIOKU_UNDO_SEEDS is a range such as 100..400")
    });
    let mut tally = Tally::new();
    for seed in seeds.clone() {
        let mut run = Run::new(seed, &mut tally);
        (0..STEPS).for_each(|_| run.step());
    }
    println!("{tally:?}");
    let is_replay = seeds.count() == 1;
    assert!(is_replay || CASES.iter().all(|case| tally.contains_key(case)), "the runs are too tame");
}

/// One that changed the tree.
struct Operation {
    id: String,
    change: [Tree; 2],
    /// The clock when it ended.
    tick: u32,
    /// An undo is part of no turn.
    turn: Option<usize>,
    undoes: Vec<usize>,
    is_undone: bool,
    /// An undo found nothing of it to restore.
    is_passed_over: bool,
}

struct Run<'a> {
    seed: u64,
    home: TestHome,
    model: ScriptedModel,
    mover: Mover,
    operations: Vec<Operation>,
    steps: Vec<String>,
    tally: &'a mut Tally,
}

impl<'a> Run<'a> {
    fn new(seed: u64, tally: &'a mut Tally) -> Self {
        let model = ScriptedModel::start([]);
        let mut home = TestHome::new(&model);
        if seed.is_multiple_of(2) {
            home = home.with_git().with_file(".git/info/exclude", ".env\n");
        }
        std::fs::create_dir(home.root().join("probe")).unwrap();
        let umask = 0o777 & !home.root().join("probe").metadata().unwrap().permissions().mode();
        let mut mover = Mover { tree: Tree::new(), rng: fastrand::Rng::with_seed(seed), tick: 0, umask };
        for path in ["a", ".env", "b/a", "b/b/é c"] {
            home.write(path, mover.write(path.as_ref(), false));
        }
        Self { seed, home, model, mover, operations: Vec::new(), steps: Vec::new(), tally }
    }

    fn step(&mut self) {
        match self.mover.rng.usize(..20) {
            0..=5 => self.turn(),
            6..=10 => self.user_edit(),
            11 => self.restart(),
            _ => self.undo(),
        }
        let [found, expected] = [picture_of_disk(&self.home.workspace()), picture(&self.mover.tree)];
        let paths = BTreeSet::from_iter(found.keys().chain(expected.keys()));
        for path in paths {
            assert_eq!(found.get(path), expected.get(path), "{path:?} on the disk, and in the model");
        }
    }

    fn saw(&mut self, case: &'static str) {
        *self.tally.entry(case).or_default() += 1;
    }

    fn user_edit(&mut self) {
        // Often to a file that was just worked on, since that is where an undo has to take care.
        let just_changed = |path: &&PathBuf| {
            self.operations.last().is_some_and(|last| last.change[0].get(*path) != last.change[1].get(*path))
        };
        let files = self.mover.tree.iter().filter(|(_, node)| matches!(node, Node::File(..))).map(|(path, _)| path);
        let recent: Vec<_> = files.filter(just_changed).cloned().collect();
        let command = match self.mover.rng.choice(recent).filter(|_| self.mover.rng.bool()) {
            Some(path) => self.mover.sed(&path),
            None => self.mover.command(),
        };
        self.steps.push(format!("the user: {command}"));
        Running::start(self.home.program("bash").args(["-ec", &command])).wait().success();
    }

    fn restart(&mut self) {
        if self.home.server_pid().is_none() {
            return;
        }
        self.saw("restart");
        if self.mover.rng.bool() {
            self.steps.push("kill the server".into());
            self.home.kill_server();
        } else {
            self.steps.push("kioku server stop".into());
            self.home.kioku(["server", "stop"]).success();
        }
    }

    fn turn(&mut self) {
        let turn = self.steps.len();
        self.steps.push("a turn:".into());
        // One for each call, and `None` for a read.
        let mut effects = Vec::new();
        for number in 0..self.mover.rng.usize(1..4) {
            let before = self.mover.tree.clone();
            let (tool, arguments, targets) = self.effect();
            // An agent may not overwrite what has changed since it last saw it.
            for path in targets.iter().filter(|path| number > 0 && before.contains_key(*path)) {
                self.model.push(calls("read", json!({"path": path})));
                effects.push(None);
            }
            self.saw(tool);
            self.steps.push(format!("  {tool} {arguments}"));
            self.model.push(calls(tool, arguments));
            effects.push(Some(([before, self.mover.tree.clone()], self.mover.tick)));
        }
        self.model.push(says("Done."));
        self.home.kioku(["exec", "go"]).success();
        let results = results(&self.model);
        assert_eq!(results.len(), effects.len());
        for (result, effect) in results.iter().zip(effects) {
            let Some((change, tick)) = effect else { continue };
            assert!(result["state"] == "SUCCEEDED" || result["status"] == "ok", "{result}");
            if change[0] != change[1] {
                let id = result["op"].as_str().unwrap().to_owned();
                self.operations.push(Operation {
                    id,
                    change,
                    tick,
                    turn: Some(turn),
                    undoes: Vec::new(),
                    is_undone: false,
                    is_passed_over: false,
                });
            }
        }
    }

    /// A tool, its arguments, and the files that it names.
    fn effect(&mut self) -> (&'static str, Value, Vec<PathBuf>) {
        match self.mover.rng.usize(..8) {
            0 => {
                let (code, paths) = self.mover.batch();
                ("lisp_eval", json!({"code": code}), paths)
            }
            1..=3 => {
                let (tool, arguments) = self.mover.tool();
                let path = arguments["path"].as_str().unwrap().into();
                (tool, arguments, vec![path])
            }
            _ => {
                let commands: Vec<_> = (0..self.mover.rng.usize(1..4)).map(|_| self.mover.command()).collect();
                ("exec", json!({"command": format!("set -e; {}", commands.join("; "))}), Vec::new())
            }
        }
    }

    fn undo(&mut self) {
        let mut arguments = vec!["undo".to_owned(), "--json".into()];
        let named =
            self.operations.len().checked_sub(self.mover.rng.usize(1..6)).filter(|_| self.mover.rng.usize(..3) > 0);
        arguments.extend(named.map(|at| self.operations[at].id.clone()));
        let partial = self.mover.rng.bool();
        arguments.extend(partial.then(|| "--partial".into()));
        let chosen = named.map_or_else(|| self.last_turn(), |at| vec![at]);
        self.steps.push(format!("kioku {}, for the changes numbered {chosen:?}", arguments.join(" ")));

        let before = self.mover.tree.clone();
        let changes: Vec<_> = chosen.iter().map(|at| &self.operations[*at].change).collect();
        let expected = tree::undo(&before, &changes, self.mover.umask);
        let output = self.home.kioku(&arguments);
        self.assert_later_lines_survive(&before, chosen.last().map_or(0, |at| self.operations[*at].tick));

        let is_blocked = !expected.conflicts.is_empty();
        if is_blocked && !partial {
            assert_eq!(output.status(1).json()["error"]["code"], "CONFLICT");
            return self.saw("refusal");
        }
        if expected.tree == before {
            assert_eq!(output.status(1).json()["error"]["code"], "NOT_FOUND");
            return chosen.iter().for_each(|at| self.operations[*at].is_passed_over = true);
        }
        let undone = output.success().json();
        let conflicts = undone["files"].as_array().unwrap().iter().filter(|file| file["action"] == "conflict");
        assert_eq!(
            BTreeSet::from_iter(conflicts.map(|file| file["path"].as_str().unwrap().into())),
            expected.conflicts
        );
        self.saw(match named.map(|at| self.operations[at].turn) {
            None => "undo of a turn",
            Some(Some(_)) => "undo of an operation",
            Some(None) => "undo of an undo",
        });
        (0..expected.merges).for_each(|_| self.saw("merge"));
        if is_blocked {
            self.saw("partial undo");
        }
        self.set_undone(&chosen, true);
        self.mover.tree = expected.tree.clone();
        self.operations.push(Operation {
            id: undone["op"].as_str().unwrap().into(),
            change: [before, expected.tree],
            tick: self.mover.tick,
            turn: None,
            undoes: chosen,
            is_undone: false,
            is_passed_over: false,
        });
    }

    /// What is left of the last turn that has anything left.
    fn last_turn(&self) -> Vec<usize> {
        let live = |at: usize| self.operations[at].turn.filter(|_| !self.operations[at].is_undone);
        let last = (0..self.operations.len()).rev().filter(|at| !self.operations[*at].is_passed_over).find_map(live);
        (0..self.operations.len()).filter(|at| last.is_some() && live(*at) == last).collect()
    }

    fn set_undone(&mut self, chosen: &[usize], is_undone: bool) {
        for &at in chosen {
            self.operations[at].is_undone = is_undone;
            self.operations[at].is_passed_over = false;
            self.set_undone(&self.operations[at].undoes.clone(), !is_undone);
        }
    }

    /// Whatever the model of undo says: a line that was written after the undone work is still in its file.
    fn assert_later_lines_survive(&self, before: &Tree, tick: u32) {
        for (path, node) in before {
            let Node::File(_, content) = node else { continue };
            for (slot, value) in content.slots.into_iter().enumerate().filter(|(_, value)| *value > tick) {
                assert_contains(self.home.read(path), &Content::line(slot, value));
            }
        }
    }
}

impl Drop for Run<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!(
                "KIOKU_UNDO_SEEDS={}..{} repeats these steps:\n{}",
                self.seed,
                self.seed + 1,
                self.steps.join("\n")
            );
        }
    }
}
