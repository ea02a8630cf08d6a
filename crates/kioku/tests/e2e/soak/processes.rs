//! A server's processes and descriptors, from `/proc`.

use std::collections::BTreeSet;
use std::fs;

use kioku_test_support::is_running;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Process {
    pub pid: u32,
    /// Tells it from a later one with its ID.
    started: u64,
}

impl Process {
    /// With its parent's ID.
    fn read(pid: u32) -> Option<(Self, u32)> {
        let stat = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
        let fields: Vec<_> = stat.rsplit_once(") ")?.1.split(' ').collect();
        Some((Self { pid, started: fields.get(19)?.parse().ok()? }, fields[1].parse().ok()?))
    }

    pub fn is_alive(&self) -> bool {
        Self::read(self.pid).is_some_and(|(now, _)| now == *self) && is_running(self.pid)
    }
}

/// The process and all its descendants.
pub fn family(root: u32) -> Vec<Process> {
    let pids = fs::read_dir("/proc").unwrap().flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    let all: Vec<_> = pids.filter_map(Process::read).collect();
    let (mut family, mut unvisited) = (Vec::new(), Vec::from_iter(Process::read(root).map(|(root, _)| root)));
    while let Some(process) = unvisited.pop() {
        unvisited.extend(all.iter().filter(|(_, parent)| *parent == process.pid).map(|(child, _)| *child));
        family.push(process);
    }
    family
}

/// What its descriptors name, less its established TCP connections, of which a pool keeps a varying number.
pub fn descriptors(pid: u32) -> Vec<String> {
    let table = fs::read_to_string(format!("/proc/{pid}/net/tcp")).unwrap();
    let rows = table.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
    let pooled: BTreeSet<_> = rows.filter(|row| row[3] == "01").map(|row| format!("socket:[{}]", row[9])).collect();
    let links = fs::read_dir(format!("/proc/{pid}/fd")).unwrap().flatten().flat_map(|entry| entry.path().read_link());
    links.map(|link| link.display().to_string()).filter(|name| !pooled.contains(name)).collect()
}
