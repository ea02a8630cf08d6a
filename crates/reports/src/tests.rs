//! The fixtures are what the real tools printed for a small project, with its folder renamed to `/project`.

use crate::Runner::*;
use crate::report::MAX_NAMES;
use crate::*;

/// The file, its runner, and how many passed, failed and were skipped.
const FIXTURES: [(&str, Runner, [u64; 3]); 17] = [
    ("cargo", Cargo, [2, 2, 1]),
    ("cargo-quiet", Cargo, [1, 2, 1]),
    ("cargo-nocapture", Cargo, [1, 2, 1]),
    ("nextest", Nextest, [1, 2, 1]),
    ("pytest", Pytest, [1, 2, 1]),
    ("pytest-quiet", Pytest, [1, 2, 1]),
    ("pytest-verbose", Pytest, [1, 2, 1]),
    ("unittest", Unittest, [1, 2, 1]),
    ("unittest-verbose", Unittest, [1, 2, 1]),
    ("node-spec", Node, [2, 1, 1]),
    ("node-tap", Node, [2, 1, 1]),
    ("tape", Tap, [1, 1, 1]),
    ("vitest", Vitest, [2, 1, 1]),
    ("vitest-verbose", Vitest, [2, 1, 1]),
    ("jest", Jest, [2, 1, 1]),
    ("go", Go, [1, 2, 0]),
    ("go-verbose", Go, [3, 2, 1]),
];

fn fixture(name: &str) -> String {
    std::fs::read_to_string(format!("{}/fixtures/{name}.txt", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn in_chunks(output: &str, size: usize) -> Option<Report> {
    let mut recogniser = Recogniser::default();
    output.as_bytes().chunks(size).for_each(|chunk| recogniser.push(chunk));
    recogniser.finish()
}

#[track_caller]
fn report(output: &str) -> Report {
    in_chunks(output, usize::MAX).expect("a test run")
}

fn numbers(report: &Report) -> [u64; 3] {
    [report.counts.passed, report.counts.failed, report.counts.skipped]
}

#[test]
fn each_runner_is_counted_however_its_output_is_cut_or_saved() {
    for (name, runner, expected) in FIXTURES {
        let output = fixture(name);
        let whole = report(&output);
        assert_eq!((&whole.runners[..], numbers(&whole)), (&[runner][..], expected), "{name}");
        // A panic ends a Go package's run.
        assert_eq!((whole.failures.len() as u64, whole.incomplete), (expected[1], runner == Go), "{name}");
        let coloured: String = output.lines().map(|line| format!("\x1b[1;31m{line}\x1b(B\x1b[m\n")).collect();
        for variant in [&output, &output.replace('\n', "\r\n"), &format!("\u{feff}{}", output.trim_end()), &coloured] {
            for size in [1, 7, 4096] {
                assert_eq!(in_chunks(variant, size).as_ref(), Some(&whole), "{name} in chunks of {size}");
            }
        }
    }
}

#[test]
fn failures_have_their_places_and_messages() {
    let rust = "src/lib.rs:12:9|assertion `left == right` failed: off by one\nleft: 2\nright: 3";
    let python = "test_sample.py::TestMath::test_subtracts|test_sample.py";
    let pytest = format!("{python}:8|test_sample.py:3|AssertionError: off by one\nassert 2 == 3");
    let unittest = "unit.Math.test_subtracts|/project/unit.py:8|/project/unit.py:4|AssertionError: 2 != 3 : off by one";
    let node = "Expected values to be strictly equal:\n2 !== 3";
    let vitest = "sample.test.mjs > math > subtracts|sample.test.mjs|sample.test.mjs:5:15|\
                  AssertionError: expected 2 to be 3 // Object.is equality\n- Expected\n+ Received\n- 3\n+ 2";
    let cases: &[(&[&str], String)] = &[
        (&["cargo", "cargo-quiet", "cargo-nocapture"], format!("tests::subtracts||{rust}")),
        (&["cargo", "cargo-quiet", "cargo-nocapture"], "tests::returns|||Error: \"no luck\"".into()),
        (&["nextest"], format!("sample tests::subtracts||{rust}")),
        (&["pytest", "pytest-verbose"], pytest),
        (&["pytest-quiet"], format!("{python}||AssertionError: off by one")),
        (&["unittest", "unittest-verbose"], unittest.into()),
        (&["node-tap"], format!("math > subtracts|/project/sample.test.mjs:4:3|/project/sample.test.mjs:5:12|{node}")),
        (
            &["node-spec"],
            format!(
                "math > subtracts|sample.test.mjs:4:3|/project/sample.test.mjs:5:12|AssertionError [ERR_ASSERTION]: {node}"
            ),
        ),
        (&["tape"], "subtracts||/project/tape.js:2:3|expected: 3\nactual:   2".into()),
        (&["vitest", "vitest-verbose"], vitest.into()),
        (
            &["jest"],
            "math › subtracts|sample.test.js|sample.test.js:5:15|\
             expect(received).toBe(expected) // Object.is equality\nExpected: 3\nReceived: 2"
                .into(),
        ),
        (&["go", "go-verbose"], "TestMath/subtracts||sample_test.go:7|off by one\nsecond line".into()),
        (&["go", "go-verbose"], "TestBoom||/project/boom/a_test.go:4|panic: no luck".into()),
    ];
    let row = |Failure { name, test_at, assertion_at, message }| {
        [name, test_at.unwrap_or_default(), assertion_at.unwrap_or_default(), message].join("|")
    };
    for (names, expected) in cases {
        for name in *names {
            let rows: Vec<_> = report(&fixture(name)).failures.into_iter().map(row).collect();
            assert!(rows.contains(expected), "{name}: {rows:#?}");
        }
    }
}

#[test]
fn tests_are_named_with_their_verdicts() {
    for (name, expected) in [
        ("cargo", "tests::adds,src/lib.rs - two (line 1)|tests::returns,tests::subtracts|tests::later"),
        ("nextest", "sample tests::adds|sample tests::returns,sample tests::subtracts|"),
        ("pytest-verbose", "::test_adds|::TestMath::test_subtracts,::test_param[a b]|::test_later"),
        ("unittest-verbose", "test_adds|test_raises,test_subtracts|test_later"),
        ("node-spec", "adds,math > divides|math > subtracts,math|later"),
        ("node-tap", "adds,math > divides|math > subtracts,math|later"),
        ("vitest-verbose", "adds,math > divides|math > subtracts|later"),
        ("jest", "adds,math › divides|math › subtracts|later"),
        ("go-verbose", "TestAdds,TestMath/divides,TestGood|TestMath,TestMath/subtracts,TestBoom|TestLater"),
    ] {
        let Names { passed, failed, skipped, .. } = report(&fixture(name)).names;
        let all = [passed, failed, skipped].map(|names| names.join(",")).join("|");
        let files = ["test_sample.py", "unit.Math.", "sample.test.mjs > "];
        assert_eq!(files.iter().fold(all, |all, file| all.replace(file, "")), expected);
    }
}

#[test]
fn any_two_runs_in_one_command_add_up() {
    for (first, _, a) in FIXTURES {
        for (second, _, b) in FIXTURES {
            let both = report(&(fixture(first) + &fixture(second)));
            assert_eq!(numbers(&both), [0, 1, 2].map(|at| a[at] + b[at]), "{first}, then {second}");
            assert_eq!(both.failures.len() as u64, a[1] + b[1], "{first}, then {second}");
        }
    }
}

#[test]
fn a_run_without_its_end_is_incomplete_and_one_without_its_start_still_counts() {
    for (name, summary) in [
        ("cargo-quiet", "test result"),
        ("nextest", "     Summary"),
        ("pytest-quiet", "2 failed"),
        ("unittest-verbose", "Ran 4"),
        ("node-tap", "1..3"),
        ("vitest", " Test Files"),
    ] {
        let output = fixture(name);
        let (start, end) = output.split_at(output.find(summary).unwrap());
        assert_eq!(
            (report(start).incomplete, report(start).counts.failed),
            (true, report(&output).counts.failed),
            "{name}"
        );
        assert_eq!(report(end).counts, report(&output).counts, "{name}");
    }
    assert!(report("1..3\nok 1\nok 2\n").incomplete && report("1..2\nok 1\nBail out! no database\n").incomplete);
}

#[test]
fn a_run_of_nothing_has_no_passes() {
    for output in [
        "running 0 tests\n\ntest result: ok. 0 passed; 0 failed; 0 ignored; 0 measured; 3 filtered out; finished in 0.00s",
        "no tests ran in 0.01s",
        "3 deselected in 0.01s",
        "Ran 0 tests in 0.000s\n\nOK",
        "ok  \tsample\t0.002s [no tests to run]",
        "TAP version 13\n1..0",
    ] {
        assert_eq!((numbers(&report(output)), report(output).incomplete), ([0; 3], false), "{output}");
    }
}

#[test]
fn what_cannot_load_is_a_failure() {
    for output in [
        "FAIL\tsample [build failed]",
        "=== short test summary info ===\nERROR test_a.py\n!!! Interrupted: 1 error during collection !!!\n1 error in 0.05s",
        "Test Suites: 1 failed, 1 total\nTests:       0 total",
        " Test Files  1 failed (1)\n      Tests  no tests",
    ] {
        assert_eq!(numbers(&report(output)), [0, 1, 0], "{output}");
    }
}

#[test]
fn a_run_that_a_failed_test_prints_is_not_counted() {
    let inner = "running 1 test\ntest x ... ok\ntest result: ok. 1 passed; 0 failed; 0 ignored;\n";
    assert_eq!(numbers(&report(&fixture("cargo").replace("some output\n", inner))), [2, 2, 1]);
    let inner = format!("--- Captured stdout call ---\n{inner}=== test session starts ===\n=== 9 passed in 1s ===\n");
    assert_eq!(numbers(&report(&fixture("pytest").replace("n = 'a b'\n", &inner))), [1, 2, 1]);
}

#[test]
fn plain_tap_has_directives_and_comments() {
    let tap = report("ok 1 - a\nnot ok 2 - b # TODO soon\nnot ok 3\n#   at t/a.t line 5.\n#   got: '2'\n1..3\n");
    assert_eq!(numbers(&tap), [1, 1, 1]);
    assert_eq!((tap.failures[0].assertion_at.as_deref(), &*tap.failures[0].message), (Some("t/a.t:5"), "got: '2'"));
}

#[test]
fn other_output_is_no_run_and_hides_none() {
    let other = "ok\nok 200 from the server\n✔ Built (12ms)\n▶ Deploying\nPASS lint.js\n1..5\n2 errors in 0.3s\n\
                 --- a/file\n=== Summary ===\nERROR: lost (a.b)\nStarting the server\ntesting 1 2 3\n\x1b\n\x1b[\n";
    assert_eq!(in_chunks(other, 5), None);
    for (name, _, expected) in FIXTURES {
        assert_eq!(numbers(&report(&format!("{other}{}", fixture(name)))), expected, "{name}");
    }
}

#[test]
fn a_huge_run_is_counted_in_full_and_kept_in_part() {
    let line =
        |n| format!("{}ok {n} - {}\n# {}\n", if n % 2 == 0 { "not " } else { "" }, "é".repeat(200), "é".repeat(400));
    let huge = report(&((1..=3000).map(line).collect::<String>() + "1..3000"));
    assert_eq!((numbers(&huge), huge.failures.len()), ([1500, 1500, 0], 8));
    assert_eq!((huge.names.passed.len(), huge.names.failed.len(), huge.names.omitted), (MAX_NAMES, MAX_NAMES, 1000));
    assert!(huge.failures[0].message.len() <= 500 && huge.failures[0].name.len() <= 250);
}

#[test]
fn lines_in_any_order_and_cut_anywhere_never_panic() {
    let all: String = FIXTURES.iter().map(|(name, ..)| fixture(name)).collect();
    let lines: Vec<_> = all.lines().map(str::as_bytes).collect();
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..300 {
        let mut recogniser = Recogniser::default();
        for _ in 0..100 {
            let line = lines[random.usize(..lines.len())];
            recogniser.push(if random.bool() { line } else { &line[..random.usize(..=line.len())] });
            recogniser.push(b"\n");
        }
        assert!(recogniser.finish().is_none_or(|report| report.failures.len() <= 8));
    }
}
