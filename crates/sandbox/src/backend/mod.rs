//! Chooses a back end, and turns a policy into the way to start its runner.

mod bubblewrap;
mod seatbelt;
mod stamp;

use std::ffi::OsString;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::{fmt, io};

use serde::{Deserialize, Serialize};

use crate::helper::{BINARY_FD, RUNNER_FLAG};
use crate::linux::{self, Filter, landlock};
use crate::policy::{Layout, Spec};
use crate::{Error, Mode};
pub(crate) use bubblewrap::find as find_bubblewrap;
pub(crate) use stamp::Stamps;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Backend {
    Bubblewrap,
    Landlock,
    Seatbelt,
    Unconfined,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum BackendChoice {
    /// Bubblewrap, or else Landlock with a notice.
    #[default]
    Auto,
    Bubblewrap,
    Landlock,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Probe {
    pub backend: Backend,
    /// How this back end is weaker than bubblewrap, and why it is in use.
    pub notice: Option<String>,
}

/// Finds the back end that works here, by trying it. Blocks for a few milliseconds.
pub fn probe(choice: BackendChoice) -> Result<Probe, Error> {
    probe_with(choice, &find_bubblewrap())
}

pub(crate) fn probe_with(choice: BackendChoice, bwrap: &Path) -> Result<Probe, Error> {
    if cfg!(target_os = "macos") {
        return Ok(Probe { backend: Backend::Seatbelt, notice: None });
    }
    let why = match (choice != BackendChoice::Landlock).then(|| bubblewrap::check(bwrap)) {
        Some(Ok(())) => return Ok(Probe { backend: Backend::Bubblewrap, notice: None }),
        Some(Err(why)) if choice == BackendChoice::Bubblewrap => return Err(Error::Unavailable(why)),
        Some(Err(why)) => why,
        None => "the configuration asks for Landlock".to_owned(),
    };
    let version = landlock::version().map_err(|missing| Error::Unavailable(format!("{why}, and {missing}")))?;
    Ok(Probe { backend: Backend::Landlock, notice: Some(landlock_notice(&why, version)) })
}

fn landlock_notice(why: &str, version: i64) -> String {
    let sockets = if version < landlock::SOCKETS_VERSION { "reach sockets such as Docker's, " } else { "" };
    let signals = if version < landlock::SIGNALS_VERSION { "signal your other processes, " } else { "" };
    format!(
        "Commands are confined by Landlock, because {why}. It is weaker than bubblewrap: a command can change \
         .git/hooks, .git/config and .kioku/, {sockets}{signals}open your terminals, change the modes and times of \
         your files, and list your processes and the names of hidden files."
    )
}

impl fmt::Display for Backend {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Bubblewrap => "bubblewrap",
            Self::Landlock => "landlock",
            Self::Seatbelt => "seatbelt",
            Self::Unconfined => "unconfined",
        })
    }
}

/// How to start one policy's runner.
#[derive(Default)]
pub(crate) struct Plan {
    pub argv: Vec<OsString>,
    pub ruleset: Option<OwnedFd>,
    pub filter: Option<Filter>,
    /// Replaces each command's TMPDIR.
    pub temp: Option<PathBuf>,
    pub stamps: Stamps,
    /// What should be read-only but cannot be, as it does not exist.
    pub unguarded: Vec<PathBuf>,
}

impl Plan {
    /// `own_temp` is made only if this sandbox needs a temp folder and cannot mount one.
    pub fn new(spec: &Spec, backend: Backend, bwrap: &Path, own_temp: &Path) -> Result<Self, Error> {
        let runner = [linux::path_of_fd(BINARY_FD).into(), RUNNER_FLAG.into()];
        if backend == Backend::Unconfined {
            return Ok(Self { argv: runner.into(), ..Self::default() });
        }
        let layout = spec.prepare()?;
        let mut plan = Self { filter: spec.worker.then_some(Filter::Worker), ..Self::default() };
        plan.stamps.watch(&layout.sources, &layout.listed);
        plan.unguarded = layout.guarded.iter().filter(|path| path.symlink_metadata().is_err()).cloned().collect();
        let private_temp = spec.mode == Mode::Protected && !spec.worker;
        match backend {
            Backend::Landlock => plan.use_landlock(spec, &layout, own_temp)?,
            Backend::Seatbelt => {
                plan.temp = private_temp.then(|| make_private(own_temp)).transpose()?;
                plan.argv = seatbelt::command(&layout, spec.offline, plan.temp.as_deref());
            }
            _ => {
                plan.temp = private_temp.then(|| "/tmp".into());
                plan.argv = bubblewrap::command(bwrap, spec, &layout);
                plan.ruleset = (!spec.offline).then(landlock::abstract_sockets_only).flatten();
            }
        }
        plan.argv.extend(runner);
        Ok(plan)
    }

    fn use_landlock(&mut self, spec: &Spec, layout: &Layout, own_temp: &Path) -> io::Result<()> {
        let mut rules = landlock::Rules::new(layout, spec.mode != Mode::Protected)?;
        if !spec.worker && !rules.is_usable_temp(&spec.temp_dir()) {
            rules.allow_write(self.temp.insert(make_private(own_temp)?))?;
        }
        self.stamps.watch(&[], &rules.carved);
        self.filter = self.filter.or(spec.offline.then_some(Filter::Offline));
        self.ruleset = Some(rules.finish()?);
        Ok(())
    }
}

pub(crate) fn make_private(dir: &Path) -> io::Result<PathBuf> {
    let named = |error: io::Error| io::Error::new(error.kind(), format!("cannot create {}: {error}", dir.display()));
    kioku_os::create_private_dir(dir).map_err(named)?;
    Ok(dir.to_owned())
}
