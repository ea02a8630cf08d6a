//! kioku beside other coding agents. The model answers at once, so all that is measured is the agent's own cost.
//!
//! The measuring is done by a second copy of this program, cut off from the network, which prints JSON for this one.

mod agents;
mod chart;
mod measures;
mod namespace;
mod processes;
mod trials;
mod turn;

use std::env;
use std::process::Command;

use self::agents::Agent;
use self::measures::{Figures, MEASURES, Measure, Target};
use self::namespace::Namespace;
use self::trials::{FEWER_STEPS, RUNS, STEPS};
use crate::report::Report;

pub fn run(report: &mut Report) {
    let agents = Agent::chosen();
    let titles: Vec<_> = agents.iter().map(|agent| agent.title()).collect();
    let figures: Vec<Figures> = serde_json::from_slice(&namespace::run_self_inside()).unwrap();

    report.paragraph(&format!(
        "Medians of {RUNS} runs, each in a fresh home. A step lasts from the model's reply to the next request, and \
         is one `echo` in the shell. CPU and resident memory are summed over all of an agent's processes. Among 50,000 \
         files Codex and opencode take {FEWER_STEPS} steps, and the others {STEPS}. kioku and Codex use their \
         sandboxes; pi and opencode have none."
    ));
    if temp_is_in_memory() {
        report.paragraph("**The homes were in memory, where a synced write is free.** Set `TMPDIR` to a disk.");
    }
    let header = [&["measure".to_owned()], &titles[..], &["kioku to the best peer".into(), "target".into()]].concat();
    let rows = MEASURES.map(|measure| row(report, &measure, &figures));
    report.table_of_any_width(&header, rows);

    if let Some(path) = env::var_os("KIOKU_BENCH_CHART") {
        std::fs::write(&path, chart::draw(&titles, &figures)).expect("KIOKU_BENCH_CHART can be written");
        eprintln!("The chart is in {}.", path.display());
    }
}

/// In the copy that [`run`] starts, measures and exits.
pub fn measure_if_asked() {
    if let Some(namespace) = Namespace::entered() {
        println!("{}", serde_json::to_string(&trials::measure(&namespace, &Agent::chosen())).unwrap());
        std::process::exit(0);
    }
}

fn temp_is_in_memory() -> bool {
    let kind = Command::new("stat").args(["--file-system", "--format=%T"]).arg(env::temp_dir()).output();
    kind.unwrap().stdout == b"tmpfs\n"
}

fn row(report: &mut Report, measure: &Measure, figures: &[Figures]) -> Vec<String> {
    let values: Vec<_> = figures.iter().map(measure.of).collect();
    let (ours, best) = (values[0], values[1..].iter().copied().reduce(f64::min));
    let wording = measure.target_wording();
    let verdict = match (measure.target, best) {
        (Target::PartOfBest(_), None) => format!("{wording}: no peer ran"),
        (Target::PartOfBest(parts), Some(best)) => report.target(&wording, ours * f64::from(parts) <= best),
        (Target::AtMost(limit), _) => report.target(&wording, ours <= limit),
        (Target::Under(limit), _) => report.target(&wording, ours < limit),
    };
    let ratio = best.map(|best| format!("{:.3}", ours / best)).unwrap_or_default();
    let cells = values.iter().map(|value| measure.show(*value));
    [measure.name.to_owned()].into_iter().chain(cells).chain([ratio, verdict]).collect()
}
