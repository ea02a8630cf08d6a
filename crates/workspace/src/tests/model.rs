//! Random edits, commands, user edits, restarts and undos, checked against pictures of the tree.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::*;

/// An operation as the journal would hold it, and the trees around it.
struct Operation {
    changes: Vec<Change>,
    before: Picture,
    after: Picture,
}

struct World {
    fixture: Fixture,
    rng: Rng,
    options: Options,
    tracker: Option<Tracker>,
    backups: Blobs,
    operations: Vec<Operation>,
    /// How many outcomes were a restore, a merge and a conflict.
    outcomes: [usize; 3],
}

#[test]
fn undo_takes_back_an_operation_and_nothing_else() {
    let mut outcomes = [0; 3];
    for seed in 0..10 {
        println!("seed {seed}");
        let mut world = World::new(seed);
        for _ in 0..60 {
            world.step();
        }
        outcomes = std::array::from_fn(|index| outcomes[index] + world.outcomes[index]);
    }
    assert!(outcomes.iter().all(|count| *count >= 3), "the runs are too tame: {outcomes:?}");
}

impl World {
    fn new(seed: u64) -> Self {
        let fixture = Fixture::new();
        let options = Options { max_watches: if seed % 4 == 3 { 2 } else { 1000 }, ..Options::default() };
        let backups = Blobs::open(fixture.top.join("private/backups")).unwrap();
        let lines: String = (0..40).map(|line| format!("line {line}\n")).collect();
        fixture.put("a", &lines).put("b/a", &lines).put("b/c/a", &lines);
        let tracker = Some(fixture.tracker(options.clone()));
        Self { fixture, rng: Rng::with_seed(seed), options, tracker, backups, operations: Vec::new(), outcomes: [0; 3] }
    }

    fn step(&mut self) {
        let before = self.fixture.picture();
        let changes = match self.rng.usize(..10) {
            0..=2 => self.command(),
            3 | 4 => self.tool(),
            5 | 6 => return drop(self.meddle()),
            _ => self.undo(&before),
        };
        let after = self.fixture.picture();
        let named: BTreeSet<_> =
            changes.iter().map(|change| change.path.strip_prefix(&self.fixture.root).unwrap()).collect();
        assert_eq!(named, differences(&before, &after), "the changes name exactly what differs");
        if !changes.is_empty() {
            self.operations.push(Operation { changes, before, after });
        }
    }

    fn command(&mut self) -> Vec<Change> {
        let mark = self.tracker.as_ref().unwrap().begin().unwrap();
        for _ in 0..self.rng.usize(1..5) {
            let _ = self.meddle();
        }
        if self.rng.usize(..5) == 0 {
            self.tracker = None;
            self.tracker = Some(self.fixture.tracker(self.options.clone()));
        }
        self.tracker.as_ref().unwrap().finish(&mark).unwrap().changes
    }

    fn tool(&mut self) -> Vec<Change> {
        let (path, files) = (self.some_path(), self.fixture.files.clone());
        let plan = match self.rng.usize(..4) {
            0 => files.plan_remove(path),
            _ => files.plan_write(&path, self.edited(&path).as_bytes()),
        };
        let Ok(plan) = plan else { return Vec::new() };
        self.back_up(&plan);
        plan.apply().unwrap();
        plan.changes()
    }

    /// One thing that a command or a person might do. It may well fail.
    fn meddle(&mut self) -> std::io::Result<()> {
        let (path, other) = (self.some_path(), self.some_path());
        match self.rng.usize(..16) {
            0 => fs::remove_dir_all(&path).or_else(|_| fs::remove_file(&path)),
            1 | 2 => fs::rename(path, other),
            3 => fs::create_dir_all(path),
            4 => symlink(self.rng.choice(["a", "b", "c"]).unwrap(), path),
            5 => fs::set_permissions(path, fs::Permissions::from_mode(self.rng.choice([0o700, 0o750]).unwrap())),
            _ => fs::write(&path, self.edited(&path)),
        }
    }

    fn some_path(&mut self) -> PathBuf {
        let existing = self.rng.choice(self.fixture.picture().into_keys()).filter(|_| self.rng.usize(..3) > 0);
        let invented = || (0..self.rng.usize(1..4)).map(|_| self.rng.choice(["a", "b", "c"]).unwrap()).collect();
        self.fixture.root.join(existing.unwrap_or_else(invented))
    }

    /// The file with one line replaced by one that has never been seen.
    fn edited(&mut self, path: &Path) -> String {
        let text = fs::read_to_string(path).unwrap_or_else(|_| (0..40).map(|line| format!("line {line}\n")).collect());
        let mut lines: Vec<_> = text.lines().map(|line| format!("{line}\n")).collect();
        lines[self.rng.usize(..40)] = format!("edit {}\n", self.rng.u64(..));
        lines.concat()
    }

    fn back_up(&self, plan: &Plan) {
        self.backups.put_all([&plan.before_bytes[..], &plan.after_bytes]).unwrap();
    }

    fn undo(&mut self, now: &Picture) -> Vec<Change> {
        let Some(operation) = self.operations.iter().rev().nth(self.rng.usize(..3)) else { return Vec::new() };
        let snapshots = self.tracker.as_ref().unwrap().blobs().unwrap();
        let undos = self.fixture.undo(&operation.changes, &[&self.backups, &snapshots]);
        let result = self.fixture.picture();
        let touched = differences(&operation.before, &operation.after);
        if *now == operation.after {
            assert_eq!(result, operation.before, "with nothing in between, all is restored");
        }
        for path in differences(now, &result).into_iter().filter(|path| !touched.contains(path)) {
            assert!(
                matches!((now.get(path), result.get(path)), (None, Some(Item::Dir(_)))),
                "{path:?} is not a parent"
            );
        }
        for undo in &undos {
            let [before, after, now, result] = [&operation.before, &operation.after, now, &result]
                .map(|picture| picture.get(Path::new(&undo.display)));
            match &undo.outcome {
                Outcome::Restore(_) | Outcome::Merge(_) => check_reverted(before, after, now, result),
                _ => assert_eq!(result, now),
            }
            let holds_a_file = |item| matches!(item, Some(&Item::File(..) | &Item::Link(_)));
            if now == after && holds_a_file(now) {
                assert_eq!(result, before, "an untouched file is always restored");
            }
            match undo.outcome {
                Outcome::Restore(_) => self.outcomes[0] += 1,
                Outcome::Merge(_) => self.outcomes[1] += 1,
                Outcome::Conflict(_) => self.outcomes[2] += 1,
                _ => {}
            }
        }
        let plans = undos.iter().filter_map(|undo| undo.outcome.plan());
        plans.inspect(|plan| self.back_up(plan)).flat_map(Plan::changes).collect()
    }
}

/// Line by line: what someone else changed is still there, and the rest is as before.
fn check_reverted(before: Option<&Item>, after: Option<&Item>, now: Option<&Item>, result: Option<&Item>) {
    fn pick<T: PartialEq>([before, after, now]: [T; 3]) -> T {
        if now == after { before } else { now }
    }
    match [before, after, now] {
        [Some(Item::File(mode0, text0)), Some(Item::File(mode1, text1)), Some(Item::File(mode2, text2))] => {
            let lines =
                [text0, text1, text2].map(|text| text.split_inclusive(|byte| *byte == b'\n').collect::<Vec<_>>());
            let text = (0..40).flat_map(|line| pick(lines.each_ref().map(|lines| lines[line])).to_vec()).collect();
            assert_eq!(result, Some(&Item::File(*pick([mode0, mode1, mode2]), text)));
        }
        [_, Some(Item::Dir(_)), Some(Item::Dir(_))] => assert_eq!(result, before),
        _ => assert_eq!((now, result), (after, before)),
    }
}

fn differences<'a>(one: &'a Picture, other: &'a Picture) -> BTreeSet<&'a Path> {
    one.keys().chain(other.keys()).filter(|path| one.get(*path) != other.get(*path)).map(PathBuf::as_path).collect()
}
