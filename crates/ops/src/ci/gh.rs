//! The user's `gh`. It needs their credentials, so it runs unconfined, and is shown nothing that an agent can change.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use kioku_journal::Ran;
use kioku_protocol::{Code, Env, Error, Result};
use kioku_sandbox::Policy;

use super::remote::Repository;
use crate::Call;
use crate::process::run_own;
use crate::staging::Scratch;

const TIMEOUT: Duration = Duration::from_secs(120);

/// What gh needs to find its settings, the keyring and the network, in either case. Any unconfined command gets the tokens.
const PASSED: [&str; 13] = [
    "HOME",
    "USER",
    "XDG_CONFIG_HOME",
    "XDG_RUNTIME_DIR",
    "DBUS_SESSION_BUS_ADDRESS",
    "GH_CONFIG_DIR",
    "GH_HOST",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "ALL_PROXY",
    "NO_PROXY",
];

pub struct Gh {
    unconfined: Call,
    repository: Repository,
    path: String,
}

impl Gh {
    pub async fn of(call: &Call, remote: Option<&str>) -> Result<Self> {
        call.require_network("reading CI runs")?;
        let repository = Repository::of(call, remote).await?;
        require_known(call, &repository.host)?;
        let mut unconfined = call.clone();
        unconfined.actor.policy = Arc::new(Policy::unconfined());
        Ok(Self { unconfined, repository, path: safe_path(call)? })
    }

    /// Runs `gh run VERB` in an empty folder, where there is no repository whose configuration it could read.
    pub async fn run(&self, verb: &str, options: &[String]) -> Result<Ran> {
        let call = &self.unconfined;
        let folder = Scratch::within(&call.services.staged.copies())?;
        let mut env = Env::clone(&call.origin.env);
        env.retain(|name, _| PASSED.contains(&&*name.to_ascii_uppercase()));
        // gh keeps logs in the temporary or the cache folder, both of which confined commands can write.
        for name in ["TMPDIR", "XDG_CACHE_HOME", "GIT_DIR"] {
            env.insert(name.into(), folder.path().to_string_lossy().into());
        }
        env.extend([("PATH".into(), self.path.clone()), ("GH_NO_UPDATE_NOTIFIER".into(), "1".into())]);
        kioku_sandbox::non_interactive(&mut env);
        let repository = format!("--repo={}/{}", self.repository.host, self.repository.path);
        let mut argv = vec!["gh", "run", verb, &repository];
        argv.extend(options.iter().map(String::as_str));
        run_own(call, &argv, folder.path(), env, TIMEOUT).await
    }
}

fn is_exposed(call: &Call, path: &Path) -> bool {
    path.canonicalize().is_ok_and(|real| call.actor.policy.commands_can_change(&real))
}

/// The folders of PATH in which no agent can have put a `gh` or a `git` of its own.
fn safe_path(call: &Call) -> Result<String> {
    let given = call.origin.env.get("PATH").into_iter().flat_map(std::env::split_paths);
    let real = given.filter(|folder| folder.is_absolute()).filter_map(|folder| folder.canonicalize().ok());
    let safe: Vec<_> =
        real.filter(|folder| !is_exposed(call, folder) && !is_exposed(call, &folder.join("gh"))).collect();
    let joined = std::env::join_paths(&safe).ok().filter(|_| safe.iter().any(|folder| folder.join("gh").is_file()));
    joined.map(|path| path.to_string_lossy().into()).ok_or_else(|| {
        Error::new(Code::NotFound, "there is no `gh` on PATH, outside the folders that agents can write")
            .hint("Install the GitHub CLI, and run `gh auth login`.")
    })
}

/// gh would send an enterprise token to whatever host a remote names.
fn require_known(call: &Call, host: &str) -> Result<()> {
    let variable = |name: &str| call.origin.env.get(name).filter(|value| !value.is_empty());
    let usual =
        variable("XDG_CONFIG_HOME").map_or_else(|| call.actor.policy.user_home().join(".config"), PathBuf::from);
    let settings = variable("GH_CONFIG_DIR").map_or_else(|| usual.join("gh"), PathBuf::from);
    if is_exposed(call, &settings) {
        return Err(Error::new(Code::Denied, format!("agents can write gh's settings in {}", settings.display()))
            .hint("Keep them outside the workspace and the temporary folders."));
    }
    let logins = std::fs::read_to_string(settings.join("hosts.yml")).unwrap_or_default();
    let logins = logins.lines().filter_map(|line| Some(line.trim_start_matches('\u{feff}').split_once(':')?.0));
    let mut known = logins.chain(["github.com"]).chain(variable("GH_HOST").map(String::as_str));
    if known.any(|known| known.eq_ignore_ascii_case(host)) {
        return Ok(());
    }
    Err(Error::new(Code::Denied, format!("the remote is on {host}, which gh is not logged in to"))
        .hint(format!("If it is a GitHub server, the user can run `gh auth login --hostname {host}`.")))
}
