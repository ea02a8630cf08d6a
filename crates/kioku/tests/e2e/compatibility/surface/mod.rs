//! The public surface, one fact a line. `UPDATE_SURFACE=1 scripts/test surface` records new facts and drops none.

mod command_line;
mod declared;
mod outputs;
mod probe;

use std::collections::BTreeSet;

use kioku_test_support::TestHome;

use super::tour::Tour;
use super::{read, releases};

type Facts = BTreeSet<String>;

/// Between a callable thing and the arguments that a caller must give.
const NEEDS: &str = " needs:";
/// Ends the fact of a field that was only seen empty.
const NULL: &str = ": null";

#[test]
fn nothing_that_was_released_is_gone() {
    let mut current = Facts::new();
    let home = TestHome::without_model();
    let commands = command_line::gather(&home, &mut current);
    declared::gather(&home, &mut current);
    outputs::gather(&Tour::new(TestHome::without_model()), &commands, &mut current);

    let path = releases().join("surface.txt");
    let released: Facts = read(&path).lines().map(Into::into).collect();
    if std::env::var_os("UPDATE_SURFACE").is_some() {
        let is_news = |fact: &&String| fact.strip_suffix(NULL).is_none_or(|field| types(field, &current).count() == 1);
        let all: BTreeSet<_> = released.iter().chain(current.iter().filter(is_news)).collect();
        std::fs::write(&path, all.iter().map(|fact| format!("{fact}\n")).collect::<String>()).unwrap();
    }
    let gone: Vec<_> = released.iter().filter(|fact| !holds(fact, &current)).map(String::as_str).collect();
    assert!(
        gone.is_empty(),
        "Programs rely on these lines of {}, which no longer hold. Keep each working beside what replaces it.\n{}",
        path.display(),
        gone.join("\n"),
    );
    assert!(!released.is_empty());
}

fn holds(fact: &str, current: &Facts) -> bool {
    if let Some((callable, then)) = fact.split_once(NEEDS) {
        let was_needed = |name| then.split_whitespace().any(|known| known == name);
        return endings(format!("{callable}{NEEDS}"), current).any(|now| now.split_whitespace().all(was_needed));
    }
    current.contains(fact) || fact.strip_suffix(NULL).is_some_and(|field| types(field, current).next().is_some())
}

fn types<'a>(field: &str, facts: &'a Facts) -> impl Iterator<Item = &'a str> + use<'a> {
    endings(format!("{field}: "), facts)
}

fn endings(start: String, facts: &Facts) -> impl Iterator<Item = &str> {
    facts.range(start.clone()..).map_while(move |fact| fact.strip_prefix(start.as_str()))
}

fn needs(callable: &str, names: impl IntoIterator<Item: std::fmt::Display>) -> String {
    names.into_iter().fold(format!("{callable}{NEEDS}"), |line, name| format!("{line} {name}"))
}

#[test]
fn a_caller_may_come_to_need_less_but_never_more() {
    let current = Facts::from(["tool a needs: x y", "tool ab needs:", "json a .b: string"].map(Into::into));
    for fact in ["tool a needs: x y", "tool a needs: x y z", "json a .b: string", "json a .b: null"] {
        assert!(holds(fact, &current), "{fact}");
    }
    for fact in ["tool a needs: x", "tool a needs:", "tool b needs:", "json a .b: number", "json a .c: null"] {
        assert!(!holds(fact, &current), "{fact}");
    }
}
