//! What an agent's processes use. One agent runs at a time, so they are all of the namespace's but this one.

use std::collections::HashSet;
use std::fs;
use std::mem::MaybeUninit;
use std::time::{Duration, Instant};

use kioku_test_support::eventually;
use rustix::process::{Pid, Signal, WaitOptions, WaitStatus, kill_process, wait};

use crate::peers::namespace::Namespace;

/// `/proc` counts in hundredths of a second on every architecture that the peers run on.
const TICK: Duration = Duration::from_millis(10);

struct Process {
    pid: i32,
    /// It has forked but not called `exec`.
    is_copy: bool,
    resident_pages: u64,
    /// Of the children that it has waited for.
    children_cpu: Duration,
}

impl Process {
    fn read(pid: i32) -> Option<Self> {
        const PF_FORKNOEXEC: u64 = 0x40;
        let stat = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
        let after_name: Vec<_> = stat.rsplit_once(") ")?.1.split(' ').collect();
        // By their numbers in proc_pid_stat(5).
        let [flags, children_faults, user, system, resident_pages] =
            [9, 11, 16, 17, 24].map(|number| after_name[number - 3].parse::<u64>().unwrap());
        // Both times are rounded down, which loses one tick on average.
        let ticks = user + system + u64::from(children_faults > 0);
        Some(Self { pid, is_copy: flags & PF_FORKNOEXEC != 0, resident_pages, children_cpu: TICK * ticks as u32 })
    }

    fn own_cpu(&self) -> Option<Duration> {
        let (mut clock, mut time) = (0, libc::timespec { tv_sec: 0, tv_nsec: 0 });
        // SAFETY: each call only writes to the local that it is given.
        let failed = unsafe {
            libc::clock_getcpuclockid(self.pid, &mut clock) != 0 || libc::clock_gettime(clock, &mut time) != 0
        };
        (!failed).then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
    }
}

/// The use of CPU and memory since it was made.
pub struct Meter<'a> {
    namespace: &'a Namespace,
    cpu_before: Duration,
    seen_last: HashSet<i32>,
    peak_pages: u64,
}

impl<'a> Meter<'a> {
    pub fn start(namespace: &'a Namespace) -> Self {
        Self { namespace, cpu_before: namespace.cpu(), seen_last: HashSet::new(), peak_pages: 0 }
    }

    /// Samples memory until the child has exited, or for `limit` at most.
    pub fn follow(&mut self, child: Pid, limit: Duration) -> Option<WaitStatus> {
        let start = Instant::now();
        while start.elapsed() < limit {
            self.sample();
            if let Some((_, status)) = reap().into_iter().find(|(pid, _)| *pid == child) {
                return Some(status);
            }
            // Often enough to see a short run, and seldom enough not to slow a long one.
            std::thread::sleep((start.elapsed() / 16).clamp(Duration::from_millis(1), Duration::from_millis(15)));
        }
        None
    }

    /// The CPU time and the peak in MiB, with what a server still does in the moment after its client has gone.
    pub fn finish(mut self) -> (Duration, f64) {
        for _ in 0..20 {
            self.sample();
            std::thread::sleep(Duration::from_millis(10));
        }
        reap();
        // SAFETY: it takes no pointer.
        let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as f64;
        (self.namespace.cpu().saturating_sub(self.cpu_before), self.peak_pages as f64 * page / f64::from(1 << 20))
    }

    fn sample(&mut self) {
        let processes = self.namespace.processes();
        // On its way to `exec`, a child shows all of its parent's pages. One that stays a copy is counted.
        let settled = processes.iter().filter(|process| !process.is_copy || self.seen_last.contains(&process.pid));
        self.peak_pages = self.peak_pages.max(settled.map(|process| process.resident_pages).sum());
        self.seen_last = processes.iter().map(|process| process.pid).collect();
    }
}

impl Namespace {
    /// Ends whatever the last agent left running.
    pub fn clear(&self) {
        eventually(|| {
            reap();
            let left = self.processes();
            for pid in left.iter().filter_map(|process| Pid::from_raw(process.pid)) {
                let _ = kill_process(pid, Signal::KILL);
            }
            left.is_empty()
        });
    }

    fn processes(&self) -> Vec<Process> {
        let pids =
            fs::read_dir("/proc").unwrap().flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        pids.filter(|pid| *pid != 1).filter_map(Process::read).collect()
    }

    /// Of the living and the dead.
    fn cpu(&self) -> Duration {
        let mut usage = MaybeUninit::<libc::rusage>::zeroed();
        // SAFETY: the call writes one `rusage`, for which zeroes are valid too.
        let usage = unsafe {
            libc::getrusage(libc::RUSAGE_CHILDREN, usage.as_mut_ptr());
            usage.assume_init()
        };
        let reaped =
            [usage.ru_utime, usage.ru_stime].map(|time| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000));
        let living =
            self.processes().into_iter().map(|process| process.own_cpu().unwrap_or_default() + process.children_cpu);
        living.chain(reaped).sum()
    }
}

/// Orphans fall to process 1, and their CPU time is added to its children's once it has waited for them.
fn reap() -> Vec<(Pid, WaitStatus)> {
    std::iter::from_fn(|| wait(WaitOptions::NOHANG).ok()?).collect()
}
