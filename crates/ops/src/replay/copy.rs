//! The scratch copy that a recording runs in, and the stand-ins that work there.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use kioku_config::{Approval, Config, Route, Rules, Sandbox};
use kioku_journal::{IntoError, blocking};
use kioku_protocol::replay::Setting;
use kioku_protocol::text::count;
use kioku_protocol::turn::Mode;
use kioku_protocol::{Code, Env, Error, Result};
use kioku_sandbox::Policy;
use kioku_store::{PathColumn, Sql};
use kioku_workspace::{Mark, Past};
use kioku_world::{Channel, Participant};
use parking_lot::Mutex;

use super::Fence;
use crate::process::run_own;
use crate::staging::{Scratch, redirect};
use crate::{Call, Origin, Seat};

const HANDLE: &str = "replay";
const GIT_TIMEOUT: Duration = Duration::from_secs(120);

/// Makes `$1` a git folder with this repository's branches and settings, which borrows its objects.
const COPY_GIT: &str = r#"set -e
common=$(cd "$(git rev-parse --git-common-dir)" && pwd -P)
mkdir -p "$1/objects/info"
echo "$common/objects" > "$1/objects/info/alternates"
for part in config info packed-refs refs reftable shallow; do
  if [ -e "$common/$part" ]; then cp -RL "$common/$part" "$1"; fi
done
cp "$(git rev-parse --git-dir)/HEAD" "$1"
git config --file "$1/config" --unset core.worktree || true
git config --file "$1/config" core.bare false"#;

pub struct ScratchCopy {
    /// The person's call in the real workspace. Only kioku's own reading is done with it.
    original: Call,
    scratch: Scratch,
    pub top: PathBuf,
    past: Arc<Mutex<Past>>,
    channel: Channel,
    /// By the handle that each stands in for.
    stand_ins: HashMap<String, Participant>,
    /// The commit that the last turn began on, once there has been a turn.
    head: Option<Option<String>>,
}

impl ScratchCopy {
    /// Copies the workspace as it is now.
    pub async fn make(original: Call) -> Result<Self> {
        let workspace = original.actor.workspace.clone();
        if !workspace.is_dir() {
            return Err(Error::new(Code::NotFound, format!("the workspace {} is gone", workspace.display()))
                .hint("`kioku replay show` still reads the recording."));
        }
        let scratch = Scratch::within(&original.services.staged.copies())?;
        let top = scratch.path().join(workspace.file_name().unwrap_or("workspace".as_ref()));
        let (to, actor) = (top.clone(), original.actor.clone());
        let build = move |files: &kioku_workspace::Files| {
            let replica = files.survey(&BTreeSet::new(), &[], &actor.limits.snapshots)?;
            replica.build(&to, &BTreeMap::new(), || actor.cancel.is_cancelled())
        };
        original.with_files(build).await.map_err(|error| Error { hint: None, ..error })?;
        let (past, channel) = (Arc::new(Mutex::new(Past::new(top.clone()))), Channel::new(HANDLE, &top, &top));
        Ok(Self { original, scratch, top, past, channel, stand_ins: HashMap::new(), head: None })
    }

    pub fn workspace(&self) -> &Path {
        &self.original.actor.workspace
    }

    /// Gives the copy the files that a turn began with. Returns where it falls short.
    pub async fn go_to(&mut self, setting: &Setting, mark: Option<Mark>) -> Result<Vec<String>> {
        let head = mark.as_ref().and_then(Mark::head).map(String::from);
        let (actor, past) = (&self.original.actor, self.past.clone());
        let tracker = self.original.gate().snapshots.tracker(&actor.workspace, &actor.limits.snapshots);
        let files = actor.files();
        let lost = blocking(move || mark.map_or(Ok(None), |mark| past.lock().go_to(&tracker, &mark, &files)));
        let mut notices = Vec::from_iter(match lost.await?.map_err(IntoError::into_error)? {
            None if self.head.is_none() => Some("there is no snapshot of its start, so it ran on today's files".into()),
            None => Some("there is no snapshot of its start, so it ran on what the turn before left".into()),
            Some(lost) => lost.first().map(|first| {
                format!("{} changed since and had no snapshot, such as {}", count(lost.len(), "path"), first.display())
            }),
        });
        // While the original's HEAD stayed, the copy's does too.
        if (self.head.is_none() || (head.is_some() && self.head.as_ref() != Some(&head)))
            && let Err(error) = self.check_out(setting, head.as_deref()).await
        {
            notices.push(format!("git is not as it was: {}", error.message));
        }
        self.head = Some(head);
        Ok(notices)
    }

    async fn check_out(&mut self, setting: &Setting, head: Option<&str>) -> Result<()> {
        if !self.workspace().join(".git").exists() {
            return Ok(());
        }
        let call = self.call(HANDLE, &Setting { read_only: false, ..setting.clone() });
        if self.head.is_none() {
            // A sandbox does the copying, since the repository's links could lead anywhere.
            let (made, mut reader) = (self.scratch.path().join(".git"), call.clone());
            let policy = Policy::clone(&self.original.actor.policy).read_only().with_scratch(self.scratch.path());
            reader.actor.policy = Arc::new(policy.without_network());
            let argv = ["sh", "-c", COPY_GIT, "sh", &made.to_string_lossy()];
            run_own(&reader, &argv, self.workspace(), call.command_env(), GIT_TIMEOUT).await?;
            std::fs::rename(&made, self.top.join(".git")).map_err(|cause| Error::io("copy the repository", cause))?;
        }
        let argv = Vec::from_iter(["git", "reset", "-q"].into_iter().chain(head));
        run_own(&call, &argv, &self.top, call.command_env(), GIT_TIMEOUT).await.map(drop)
    }

    /// A call by the stand-in for `agent`. It writes only the copy, has no network, and can ask nobody for more.
    pub fn call(&mut self, agent: &str, setting: &Setting) -> Call {
        let below = setting.directory.strip_prefix(&setting.workspace).into_iter().flatten();
        let channel = Channel { directory: self.top.iter().chain(below).collect(), ..self.channel.clone() };
        let stand_in = self.stand_ins.entry(agent.into()).or_insert_with(|| Participant::agent(HANDLE, &channel));
        stand_in.settings.read_only = setting.read_only;
        let seat = Seat { participant: stand_in.clone(), channel };
        let mut env = Env::clone(&self.original.origin.env);
        redirect(&mut env, self.workspace(), &self.top);
        let origin = Arc::new(Origin { env: env.into(), attended: false, ..Origin::default() });
        let Call { services, actor, .. } = &self.original;
        let config = Arc::new(self.config(setting.mode));
        let mut call = Call::new(services, seat, &origin, &config, None, &actor.cancel);
        (call.route, call.actor.is_replay) = (Route::Both, true);
        call.fence = Some(Arc::new(Fence::default()));
        call
    }

    /// Only the settings that are named here apply, so none can start a hook or a server, or open a way out.
    fn config(&self, recorded: Mode) -> Config {
        let (own, policy) = (&self.original.config, &self.original.actor.policy);
        let mut read = own.sandbox.read.clone();
        read.extend([self.workspace().to_owned(), kioku_workspace::repository_root(self.workspace())]);
        if recorded != Mode::Protected {
            // Toolchains live there. Credentials stay hidden.
            read.push(policy.user_home().to_owned());
        }
        let denied = policy.denied().literal().map(|path| path.to_string_lossy().into_owned());
        Config {
            mode: Mode::Protected,
            approval: Approval::Auto,
            sandbox: Sandbox { read, backend: own.sandbox.backend, ..Sandbox::default() },
            rules: Rules {
                deny_commands: own.rules.deny_commands.clone(),
                deny_paths: own.rules.deny_paths.iter().cloned().chain(denied).collect(),
                ..Rules::default()
            },
            // These two say which keys to keep from commands.
            providers: own.providers.clone(),
            keys: own.keys.clone(),
            journal: own.journal.clone(),
            lisp: own.lisp.clone(),
            code: own.code.clone(),
            ..Config::default()
        }
    }

    /// Ends what the stand-ins started, and removes all but their operations in the journal.
    pub async fn clear_away(self) -> Result<()> {
        let services = self.original.services.clone();
        for job in services.jobs.running(|job| job.workspace == self.top) {
            job.stop().await;
        }
        for stand_in in self.stand_ins.values() {
            services.lisp.delete(stand_in.id.as_str()).await?;
            services.store.write(|transaction| kioku_journal::seen::forget(transaction, &stand_in.id))?;
        }
        let sql = "SELECT id FROM operations WHERE workspace = ?";
        let ops: Vec<String> = services.store.read(|db| db.column(sql, [PathColumn(&self.top)]))?;
        services.supervisor.end_where(|job| ops.iter().any(|op| op == job.label())).await;
        blocking(move || {
            let deleted = services.journal.snapshots.delete(&self.top);
            drop(self);
            deleted
        })
        .await?
    }
}
