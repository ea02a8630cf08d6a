//! The terminal client on a pseudo-terminal, with a long history and with a short one.

use std::time::Duration;

use kioku_test_support::{ScriptedModel, Terminal};

use crate::measure::{in_turns, time};
use crate::report::Report;
use crate::world::filled_home;

/// An unoptimised build only tries the benchmark out.
const MANY: u32 = if cfg!(debug_assertions) { 1000 } else { 100_000 };
const ROUNDS: usize = if cfg!(debug_assertions) { 11 } else { 201 };
const IDLE: Duration = Duration::from_secs(if cfg!(debug_assertions) { 2 } else { 20 });
const FEW: u32 = 10;
/// For what the last request left behind to end, such as a runtime's spare threads.
const SETTLING: Duration = Duration::from_secs(12);

const BACKSPACE: &str = "\x7f";
const NEXT_CHANNEL: &str = "\x1b[1;3B";
const PREVIOUS_CHANNEL: &str = "\x1b[1;3A";

pub fn run(report: &mut Report) {
    let model = ScriptedModel::start([]);
    // Half of a home's messages are in its channel `main`.
    let homes = [MANY, FEW].map(|messages| filled_home(&model, 2 * messages));
    let [many, few] = homes.each_ref().map(|home| {
        let terminal = Terminal::spawn(home.command([""; 0]), 24, 80);
        terminal.wait_for_title("#main");
        terminal
    });
    let typing = in_turns(ROUNDS, [&mut || echo(&many), &mut || echo(&few)]);
    let opening = in_turns(ROUNDS, [&mut || open(&many, MANY), &mut || open(&few, FEW)]);
    let rows = [("key to echo", typing), ("opening the channel", opening)]
        .map(|(name, [many, few])| report.at_most_twice(name, &few, &many));
    report.paragraph(&format!(
        "From the key until an emulated terminal of 80×24 shows its effect. The store holds as many messages again, in \
         channels of 100. Medians (90th percentiles) of {ROUNDS}."
    ));
    report.table(["measure", &format!("{FEW} messages"), &format!("{MANY} messages"), "ratio", "target"], rows);

    let processes = [("client", many.pid()), ("server", homes[0].server_pid().unwrap())];
    std::thread::sleep(SETTLING);
    let before = processes.map(|(_, pid)| cpu_time(pid));
    std::thread::sleep(IDLE);
    let rows = processes.iter().zip(before).map(|(&(name, pid), before)| {
        let used = cpu_time(pid).saturating_sub(before);
        [name.into(), format!("{} µs", used.as_micros()), report.target("none", used.is_zero())]
    });
    let rows: Vec<_> = rows.collect();
    report.table(["idle", &format!("CPU time in {} s", IDLE.as_secs()), "target"], rows);
}

fn echo(terminal: &Terminal) -> Duration {
    let press = |key, shows| {
        terminal.send(key);
        terminal.wait_until("the draft", |screen| screen.contents().contains('§') == shows);
    };
    let taken = time(|| press("§", true));
    press(BACKSPACE, false);
    taken
}

fn open(terminal: &Terminal, messages: u32) -> Duration {
    terminal.send(NEXT_CHANNEL);
    terminal.wait_for_title("#other");
    let taken = time(|| {
        terminal.send(PREVIOUS_CHANNEL);
        terminal.wait_for_title("#main");
    });
    assert!(terminal.screen().contains(&format!("Message {},", messages - 1)), "{}", terminal.screen());
    taken
}

/// Of all the process's threads, as the scheduler counts it in nanoseconds.
fn cpu_time(pid: u32) -> Duration {
    let threads = std::fs::read_dir(format!("/proc/{pid}/task")).unwrap();
    let stats = threads.map(|thread| std::fs::read_to_string(thread.unwrap().path().join("schedstat")).unwrap());
    stats.map(|stat| Duration::from_nanos(stat.split(' ').next().unwrap().parse().unwrap())).sum()
}
