//! Git that only looks: it cannot write, has no network, and starts no program that a repository names.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::sync::Arc;
use std::time::Duration;

use kioku_journal::IntoError;
use kioku_protocol::{Code, Error, Result};
use kioku_sandbox::{Capture, Drive, Exit, Policy, Spawn, Stderr};

use super::git::{Git, argv, failed};
use crate::Call;

const TIMEOUT: Duration = Duration::from_secs(120);
/// The variable that gives each setting of a filter its empty value. Unlike `-c`, that works for a name with `=`.
const EMPTY: &str = "KIOKU_EMPTY";

pub struct InertGit {
    git: Git,
    options: Vec<OsString>,
}

impl InertGit {
    pub const MAX_OUTPUT_BYTES: usize = 4 << 20;

    pub async fn open(call: &Call) -> Result<Self> {
        let mut git = Git(call.clone());
        git.0.actor.policy = Arc::new(Policy::clone(&call.actor.policy).read_only().without_network());
        let options = ["-c", "protocol.allow=never", "-c", "diff.autoRefreshIndex=true"].map(Into::into).into();
        let mut inert = Self { git, options };
        // Git has no switch for filters, and runs them whenever it compares a working file.
        let keys = inert.read(&["config", "--list", "--name-only", "-z"]).await?;
        let filters = keys.split(|byte| *byte == 0).filter(|key| key.starts_with(b"filter."));
        let drivers: BTreeSet<_> =
            filters.filter_map(|key| Some(&key[..key.iter().rposition(|byte| *byte == b'.')?])).collect();
        for driver in drivers {
            for setting in ["clean", "smudge", "process", "required"] {
                let ending = format!(".{setting}={EMPTY}");
                inert.options.push(OsString::from_vec([b"--config-env=", driver, ending.as_bytes()].concat()));
            }
        }
        Ok(inert)
    }

    /// What a command prints. Past [`Self::MAX_OUTPUT_BYTES`] it is stopped, and the error is `LimitExceeded`.
    pub async fn read(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        let Call { actor, services, .. } = &self.git.0;
        let mut env = self.git.env();
        // It would have `git config` list other settings than those that apply.
        env.remove("GIT_CONFIG");
        env.extend([(EMPTY.into(), String::new()), ("GIT_NO_LAZY_FETCH".into(), "1".into())]);
        let words = argv(&[]).into_iter().chain(self.options.clone()).chain(arguments.iter().map(Into::into));
        let spawn = Spawn::new("git", Policy::clone(&actor.policy), words.collect::<Vec<_>>(), &actor.workspace);
        let spawn = Spawn { env, stderr: Stderr::Pipe, ..spawn };
        let child = services.supervisor.spawn(spawn).await.map_err(IntoError::into_error)?;
        let (cancel, output) = (actor.cancel.child_token(), Capture::default());
        let errors = Some(Capture::default());
        let drive = Drive { timeout: Some(TIMEOUT), cancel: cancel.clone(), output: output.clone(), errors };
        let is_too_much = || output.total() > Self::MAX_OUTPUT_BYTES as u64;
        let finished = kioku_sandbox::drive(child, drive, |_| {
            if is_too_much() {
                cancel.cancel();
            }
        })
        .await;
        let name = arguments[0];
        if is_too_much() {
            let message = format!("`git {name}` printed more than {} MiB", Self::MAX_OUTPUT_BYTES >> 20);
            return Err(Error::new(Code::LimitExceeded, message).hint("Choose a smaller change, or ignore more files."));
        }
        if finished.timed_out {
            return Err(Error::new(Code::Timeout, format!("`git {name}` took over {} s", TIMEOUT.as_secs())));
        }
        if finished.exit == Exit::Code(0) {
            return Ok(finished.output.bytes());
        }
        let complaint = finished.errors.map(|errors| errors.text()).unwrap_or_default();
        Err(failed(arguments, finished.cancelled, &actor.redactor.without_secrets(complaint)))
    }

    /// The same as text, without the last newline.
    pub async fn text(&self, arguments: &[&str]) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.read(arguments).await?).trim_end_matches('\n').into())
    }
}
