//! Fault points at durable writes. A release build has none, and never reads the variable.
//!
//! `KIOKU_FAULT=KIND:POINT:N:FILE` strikes at the Nth point named POINT, or of any name if that is `any`, and writes
//! the point's name to FILE. The kind `crash` kills the process, and counts a write twice: before it and after it.
//! The kind `full` fails every point with `ENOSPC` for as long as FILE exists.

use std::io;

const VARIABLE: &str = "KIOKU_FAULT";

/// What to add to the environment of a server or a supervisor.
pub fn inherited() -> Option<(&'static str, String)> {
    if cfg!(debug_assertions) { Some((VARIABLE, std::env::var(VARIABLE).ok()?)) } else { None }
}

/// A point before a sync. Only a power cut could tell the moment after one from the moment before.
#[inline]
pub fn before(_point: &'static str) -> io::Result<()> {
    #[cfg(debug_assertions)]
    if let Some(plan) = &*plan::PLAN {
        return plan.before(_point);
    }
    Ok(())
}

/// A point before a write, and another when the result is dropped.
#[inline]
pub fn around(point: &'static str) -> io::Result<After> {
    before(point).map(|()| After { _point: point })
}

#[must_use]
pub struct After {
    _point: &'static str,
}

impl Drop for After {
    #[inline]
    fn drop(&mut self) {
        #[cfg(debug_assertions)]
        if let Some(plan) = plan::PLAN.as_ref().filter(|plan| plan.crashes) {
            plan.count(self._point);
        }
    }
}

#[cfg(debug_assertions)]
mod plan {
    use std::fs::File;
    use std::io::{self, Write};
    use std::path::PathBuf;
    use std::sync::LazyLock;
    use std::sync::atomic::{AtomicU64, Ordering};

    use rustix::process::{Signal, getpid, kill_process};

    pub static PLAN: LazyLock<Option<Plan>> = LazyLock::new(|| {
        let (_, text) = super::inherited()?;
        let [kind @ ("crash" | "full"), point, at, file] = text.splitn(4, ':').collect::<Vec<_>>()[..] else {
            return None;
        };
        let (crashes, at) = (kind == "crash", at.parse().ok()?);
        Some(Plan { crashes, point: point.into(), at, file: file.into(), passed: AtomicU64::new(0) })
    });

    pub struct Plan {
        pub crashes: bool,
        point: String,
        at: u64,
        file: PathBuf,
        passed: AtomicU64,
    }

    impl Plan {
        pub fn before(&self, point: &str) -> io::Result<()> {
            self.count(point);
            if !self.crashes && self.file.exists() { Err(rustix::io::Errno::NOSPC.into()) } else { Ok(()) }
        }

        /// A process that finds the file already there is spared, so that a restart gets through.
        pub fn count(&self, point: &str) {
            if ["any", point].contains(&self.point.as_str())
                && self.passed.fetch_add(1, Ordering::SeqCst) + 1 == self.at
                && File::create_new(&self.file).and_then(|mut file| file.write_all(point.as_bytes())).is_ok()
                && self.crashes
            {
                kill_process(getpid(), Signal::KILL).ok();
            }
        }
    }
}
