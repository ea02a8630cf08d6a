//! The circumstances of one call: who makes it, where, and under which settings.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use kioku_config::{Approval, Config, Route, Tools};
use kioku_journal::{Actor, IntoError, Journal, Rules, blocking};
use kioku_protocol::event::EventKind;
use kioku_protocol::turn::{Mode, Usage};
use kioku_protocol::{Code, Env, Error, ParticipantId, Result};
use kioku_sandbox::{Patterns, Places, Policy};
use kioku_store::Connection;
use kioku_workspace::Files;
use kioku_world::authority::Authority;
use kioku_world::{Channel, Participant, channel, participant};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use crate::{Origin, Services};

/// A participant and where it is, as looked up for one step.
#[derive(Debug, Clone)]
pub struct Seat {
    pub participant: Participant,
    pub channel: Channel,
}

impl Seat {
    pub fn of(db: &Connection, id: &ParticipantId) -> Result<Self> {
        let participant = participant::get(db, id)?;
        Ok(Self { channel: channel::get(db, &participant.channel)?, participant })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Via {
    /// A model's tool call, whose result must be short.
    Tool,
    /// A host call from a worker, which gets results whole.
    Lisp,
    /// A person's command.
    Client,
}

#[derive(Clone)]
pub struct Call {
    pub services: Arc<Services>,
    pub seat: Arc<Seat>,
    pub actor: Actor,
    pub origin: Arc<Origin>,
    pub config: Arc<Config>,
    pub mode: Mode,
    /// The model chosen for the turn or the agent, in place of the configuration's.
    pub model: Option<String>,
    pub route: Route,
    pub via: Via,
    /// The snapshots of the evaluation that makes the call.
    pub(crate) code: Option<Arc<crate::code::Session>>,
    /// Whether the before-hooks have had the command that it runs, as the arguments of `exec`.
    pub(crate) hooks_saw_command: bool,
    /// Of the turn that makes the call.
    pub recorder: Option<Arc<crate::replay::Recorder>>,
    /// What typed decisions have used, until the turn that makes the call takes it.
    pub decision_usage: Option<Arc<Mutex<Usage>>>,
    /// Where the call repeats a recorded one.
    pub(crate) fence: Option<Arc<crate::replay::Fence>>,
    /// The folders that it has worked in, whose instructions the agent may not have yet.
    visited: Arc<Mutex<Vec<PathBuf>>>,
}

impl Call {
    /// `mode` is the one chosen for this turn, if any.
    pub fn new(
        services: &Arc<Services>,
        seat: Seat,
        origin: &Arc<Origin>,
        config: &Arc<Config>,
        mode: Option<Mode>,
        cancel: &CancellationToken,
    ) -> Self {
        let Seat { participant, channel } = &seat;
        let settings = &participant.settings;
        let mode = mode.or(settings.mode).unwrap_or(config.mode).min(settings.mode_limit.unwrap_or(Mode::Unconfined));
        let policy = policy(services, config, &origin.env, &channel.workspace, mode);
        let actor = Actor {
            participant: participant.id.clone(),
            is_human: participant.is_human(),
            source: channel.source(&participant.handle, origin.cause),
            workspace: channel.workspace.clone(),
            directory: channel.directory.clone(),
            rules: Arc::new(rules(config, participant, &policy)),
            policy: Arc::new(if settings.is_read_only() { policy.read_only() } else { policy }),
            needs_prototype: false,
            is_replay: false,
            auto_approve: config.approval == Approval::Auto,
            attended: origin.attended,
            redactor: Arc::new(crate::redactor(config, &origin.env)),
            limits: Arc::new(crate::limits(&services.home, config)),
            cancel: cancel.clone(),
            turn: None,
            call: String::new(),
            repeat_key: None,
            parent: None,
            generation: None,
        };
        Self {
            services: services.clone(),
            route: channel.route.as_deref().and_then(|route| route.parse().ok()).unwrap_or(config.lisp.route),
            via: if actor.is_human { Via::Client } else { Via::Tool },
            model: settings.model.clone(),
            seat: Arc::new(seat),
            actor,
            origin: origin.clone(),
            config: config.clone(),
            mode,
            code: None,
            hooks_saw_command: false,
            recorder: None,
            decision_usage: None,
            fence: None,
            visited: Arc::default(),
        }
    }

    pub fn gate(&self) -> &Journal {
        &self.services.journal
    }

    pub fn authority(&self) -> Authority {
        Authority {
            mode: self.mode,
            read_only: self.actor.policy.is_read_only(),
            confirm_edits: self.actor.rules.confirm_edits,
            attended: self.actor.attended,
            operations: self.seat.participant.settings.operations.clone(),
        }
    }

    pub fn may_use(&self, tool: &str) -> bool {
        self.seat.participant.settings.operations.as_ref().is_none_or(|allowed| allowed.iter().any(|name| name == tool))
    }

    pub fn has_lisp(&self) -> bool {
        self.route != Route::Off && self.may_use("lisp_eval")
    }

    /// Whether the model is shown only the Lisp tools. Without Lisp it needs them all.
    pub fn is_lean(&self) -> bool {
        self.config.tools == Tools::Lean && self.has_lisp()
    }

    pub(crate) fn require_tool(&self, tool: &str) -> Result<()> {
        if self.may_use(tool) {
            return Ok(());
        }
        Err(Error::new(Code::Denied, format!("`{tool}` is not among the tools that @{} may use", self.actor.handle()))
            .hint("Do what you can without it, and say what is left."))
    }

    pub(crate) fn require_network(&self, purpose: &str) -> Result<()> {
        if self.actor.policy.has_network() {
            return Ok(());
        }
        Err(Error::new(Code::Denied, format!("{purpose} needs the network, which {} mode does not have", self.mode))
            .hint("Run the tool itself with `exec` and `escalate`, which asks the user."))
    }

    /// Starts in the background what the first command would wait for: its sandbox and the first snapshot.
    pub fn warm_up(&self) {
        let Actor { policy, workspace, limits, .. } = &self.actor;
        self.services.supervisor.warm(policy);
        if !policy.is_read_only() {
            self.gate().snapshots.tracker(workspace, &limits.snapshots);
        }
    }

    /// Works on files under the caller's policy, off the runtime's threads.
    pub async fn with_files<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Files) -> Result<T, kioku_workspace::Error> + Send + 'static,
    ) -> Result<T> {
        let files = self.actor.files();
        blocking(move || work(&files)).await?.map_err(IntoError::into_error)
    }

    /// The client's environment as a command gets it: without the providers' keys or gh's, and with nothing that prompts.
    pub fn command_env(&self) -> Env {
        let mut env = Env::clone(&self.origin.env);
        for name in self
            .config
            .key_variables()
            .into_iter()
            .chain(kioku_config::GITHUB_TOKEN_VARIABLES.map(String::from))
            .chain(self.config.mcp.token_variables())
        {
            if !self.config.sandbox.pass_env.contains(&name) {
                env.remove(&name);
            }
        }
        kioku_sandbox::non_interactive(&mut env);
        env
    }

    pub fn worker_key(&self) -> String {
        worker_key(&self.seat.participant, &self.actor.workspace)
    }

    /// Tells whoever watches the channel now.
    pub fn show(&self, kind: EventKind) {
        self.services.world.show(&self.actor.source, kind);
    }

    /// Tells the user something, and keeps it in the channel's timeline.
    pub fn notify(&self, text: impl Into<String>) {
        if let Err(error) = self.services.world.record(&self.actor.source, EventKind::Notice { text: text.into() }) {
            tracing::warn!("a notice was not stored: {error}");
        }
    }

    pub fn visit(&self, directory: &Path) {
        let mut visited = self.visited.lock();
        if directory.starts_with(&self.actor.workspace) && visited.last().is_none_or(|last| last != directory) {
            visited.push(directory.into());
        }
    }

    pub fn take_visited(&self) -> Vec<PathBuf> {
        std::mem::take(&mut self.visited.lock())
    }
}

/// Names a participant's Lisp worker. The human has one for each workspace.
pub fn worker_key(owner: &Participant, workspace: &Path) -> String {
    if !owner.is_human() {
        return owner.id.to_string();
    }
    let digest = kioku_workspace::Digest::of(workspace.as_os_str().as_encoded_bytes()).to_string();
    format!("{}-{}", owner.id, &digest[..12])
}

fn policy(services: &Services, config: &Config, env: &Env, workspace: &Path, mode: Mode) -> Policy {
    let user_home = env.get("HOME").map(PathBuf::from).filter(|home| home.is_absolute());
    let places = Places {
        workspace: workspace.into(),
        user_home: user_home.or_else(|| services.home.user_home.clone()).unwrap_or_else(|| "/nonexistent".into()),
        private: services.home.private_dirs(),
        env,
        read: config.sandbox.read.clone(),
        write: config.sandbox.write.clone(),
    };
    let mode = match mode {
        Mode::Protected => kioku_sandbox::Mode::Protected,
        Mode::Development => kioku_sandbox::Mode::Development,
        Mode::Unconfined => kioku_sandbox::Mode::Unconfined,
    };
    Policy::for_agent(&places, mode).denying(&config.rules.deny_paths)
}

fn rules(Config { rules, .. }: &Config, participant: &Participant, policy: &Policy) -> Rules {
    Rules {
        deny_commands: rules.deny_commands.clone(),
        allow_commands: rules.allow_commands.clone(),
        allow_escalation: rules.allow_escalation.clone(),
        allow_paths: Patterns::new(&rules.allow_paths, policy.workspace(), policy.user_home()),
        confirm_edits: !participant.is_human() && participant.settings.confirm_edits.unwrap_or(rules.confirm_edits),
        question_timeout: rules.question_timeout_s.map(Duration::from_secs),
    }
}
