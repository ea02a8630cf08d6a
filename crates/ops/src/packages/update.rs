//! Updating a dependency. The manager works on a copy, and what it wrote is applied as one change or not at all.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use kioku_journal::{IntoError, blocking, fields};
use kioku_protocol::{Code, Error, Result};
use kioku_sandbox::{Policy, remove_tree};
use kioku_workspace::{Capture, Files, Plan};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::lock::Lock;
use super::project::{self, MAX_FILE_BYTES, Manager, Project};
use super::version::Version;
use super::{check_version, requirement};
use crate::process::{self, run_own};
use crate::staging::Scratch;
use crate::{Call, Kind, Offered, Operation, Output};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(300);
const MAX_MOVED: usize = 50;
const NPM_TABLES: [&str; 4] = ["dependencies", "devDependencies", "optionalDependencies", "peerDependencies"];
/// Options outrank a project's .npmrc, which could turn scripts back on or name a program to run as git.
const NPM_OPTIONS: [&str; 7] = [
    "--package-lock-only",
    "--package-lock",
    "--ignore-scripts",
    "--git=git",
    "--no-audit",
    "--no-fund",
    "--no-update-notifier",
];

/// Updates one dependency in its manifest and lock file, and installs nothing. `packages:update` calls it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Update {
    name: String,
    /// By default, the newest that the manifest allows.
    version: Option<String>,
    manager: Option<Manager>,
    directory: Option<PathBuf>,
    timeout_s: Option<f64>,
}

impl Operation for Update {
    const NAME: &str = "package_update";
    const PART_OF: &str = "exec";
    const KIND: Kind = Kind::Effect;
    const OFFERED: Offered = Offered::Never;

    async fn run(self, call: &Call) -> Result<Output> {
        check_version(self.version.as_deref())?;
        call.require_tool("write")?;
        call.require_network("updating a dependency")?;
        if call.actor.policy.is_read_only() {
            return Err(Error::new(Code::Denied, "a read-only agent cannot update a dependency"));
        }
        let timeout = self.timeout_s.map(|seconds| process::duration(":timeout", seconds)).transpose()?;
        let timeout = timeout.filter(|timeout| !timeout.is_zero()).unwrap_or(DEFAULT_TIMEOUT);
        let project = Project::find(call, &self.name, self.manager, self.directory.as_deref()).await?;
        let owner = call.clone();
        let attempt = blocking(move || Attempt::prepare(&owner, project, self.version, timeout)).await??;
        let resolved = attempt.resolve().await;
        let files = call.actor.files();
        let concluded = blocking(move || resolved.and_then(|()| attempt.conclude(&files))).await?;
        let (plans, mut result) = concluded.map_err(|error| match error.hint {
            Some(_) => error,
            None => error.hint("Nothing was changed."),
        })?;
        if plans.is_empty() {
            result["note"] = "Nothing was changed. To go past what the manifest allows, give :version.".into();
            return Ok(Output::Json(result));
        }
        let mut receipt = call.gate().apply(&call.actor, Self::NAME, plans).await?;
        receipt.details.extend(fields(result));
        Output::json(receipt)
    }
}

/// An update in a copy of the workspace. Its paths start from the top.
struct Attempt {
    /// Writes the copy, and not the workspace.
    confined: Call,
    project: Project,
    version: Option<String>,
    timeout: Duration,
    manifest: PathBuf,
    lock_file: PathBuf,
    capture: Capture,
    top: PathBuf,
    _scratch: Scratch,
}

impl Attempt {
    fn prepare(call: &Call, project: Project, version: Option<String>, timeout: Duration) -> Result<Self> {
        let (files, manager) = (call.actor.files(), project.manager);
        let lock_file = require_locked(&project)?;
        // A member of a larger project may inherit the requirement from the manifest beside the lock file.
        let (own, shared) = (project.directory.join(manager.manifest()), lock_file.with_file_name(manager.manifest()));
        let named = |path: &Path| files.name_in_workspace(path).map_err(IntoError::into_error);
        let (manifest, lock_name) = (named(&own)?, named(lock_file)?);
        let (capture, _) =
            files.capture(vec![own, shared, lock_file.into()], Vec::new()).map_err(IntoError::into_error)?;
        let mut contents = BTreeMap::new();
        for name in capture.files.keys() {
            let read = files.read_bytes(call.actor.workspace.join(name), MAX_FILE_BYTES);
            let mut bytes = read.map_err(IntoError::into_error)?;
            if let (Some(version), Ok(text)) = (&version, str::from_utf8(&bytes))
                && manager != Manager::Npm
                && *name != lock_name
            {
                bytes = requirement::moved(manager, text, &project.package, version).into();
            }
            contents.insert(name.clone(), Some(bytes));
        }

        let folder = call.services.staged.copies().join(call.worker_key());
        let scratch = Scratch::within(&folder)?;
        // npm names a project after its folder.
        let top = scratch.path().join(call.actor.workspace.file_name().unwrap_or("workspace".as_ref()));
        let replica = files.survey(&contents.keys().cloned().collect(), &[], &call.actor.limits.snapshots);
        let built = replica.and_then(|replica| replica.build(&top, &contents, || call.actor.cancel.is_cancelled()));
        built.map_err(IntoError::into_error)?;
        // The copy's installed packages are links, which npm would take for local ones.
        remove_tree(&top.join(&lock_name).with_file_name("node_modules"))
            .map_err(|cause| Error::io("prepare the scratch copy", cause))?;
        let mut confined = call.clone();
        confined.actor.policy = Arc::new(Policy::clone(&call.actor.policy).read_only().with_scratch(folder));
        Ok(Self {
            confined,
            project,
            version,
            timeout,
            manifest,
            lock_file: lock_name,
            capture,
            top,
            _scratch: scratch,
        })
    }

    async fn resolve(&self) -> Result<()> {
        let name = self.project.package.as_str();
        match (self.project.manager, self.version.as_deref()) {
            (Manager::Npm, None) => self.run(&[&["npm", "update", name][..], &NPM_OPTIONS].concat()).await,
            (Manager::Npm, Some(version)) => {
                let (wanted, [exact, prefix]) = (format!("{name}@{version}"), self.npm_style()?);
                self.run(&[&["npm", "install", &wanted, "--save", exact, prefix][..], &NPM_OPTIONS].concat()).await
            }
            (Manager::Cargo, None) => {
                let each: Vec<_> = self.project.locked().iter().map(|locked| format!("{name}@{locked}")).collect();
                self.run(&["cargo", "update"].into_iter().chain(each.iter().map(String::as_str)).collect::<Vec<_>>())
                    .await
            }
            (Manager::Cargo, Some(version)) => self.pin_crate(name, version).await,
            (Manager::Uv, version) => {
                let wanted = version.map_or(name.into(), |version| format!("{name}=={version}"));
                self.run(&["uv", "lock", "--no-build", "--no-python-downloads", "--upgrade-package", &wanted]).await
            }
        }
    }

    /// The options that keep the requirement's operator.
    fn npm_style(&self) -> Result<[&'static str; 2]> {
        let name = &self.project.package;
        let manifest = project::read(&self.confined, &self.top.join(&self.manifest))?;
        let requirement = NPM_TABLES.iter().find_map(|table| manifest[table][name].as_str());
        match requirement.filter(|requirement| !requirement.contains([':', '/'])) {
            Some(exact) if check_version(Some(exact)).is_ok() => Ok(["--save-exact", "--save-prefix="]),
            Some(close) if close.starts_with('~') => Ok(["--no-save-exact", "--save-prefix=~"]),
            Some(_) => Ok(["--no-save-exact", "--save-prefix=^"]),
            None => {
                let message = format!("{} does not take `{name}` from the registry", self.manifest.display());
                Err(Error::new(Code::InvalidArgument, message).hint(
                    "Leave out :version to get the newest that is allowed, or give the :directory that needs it.",
                ))
            }
        }
    }

    /// `--precise` moves a locked version only within its requirement, so the lock file follows the manifest first.
    async fn pin_crate(&self, name: &str, version: &str) -> Result<()> {
        self.run(&["cargo", "update", "--workspace"]).await?;
        let locked = self.lock()?.versions(name);
        let closest = locked.iter().max_by_key(|locked| Version::of(locked).is_compatible(&Version::of(version)));
        match closest.filter(|closest| *closest != version) {
            Some(closest) => self.run(&["cargo", "update", &format!("{name}@{closest}"), "--precise", version]).await,
            None => Ok(()),
        }
    }

    async fn run(&self, argv: &[&str]) -> Result<()> {
        let (call, manifest) = (&self.confined, self.top.join(&self.manifest));
        let mut env = call.command_env();
        env.retain(|name, _| !["UV_PROJECT", "UV_WORKING_DIR", "UV_FROZEN", "UV_LOCKED"].contains(&name.as_str()));
        run_own(call, argv, manifest.parent().unwrap_or(&self.top), env, self.timeout).await.map(drop)
    }

    fn lock(&self) -> Result<Lock> {
        Ok(Lock::of(self.project.manager, &project::read(&self.confined, &self.top.join(&self.lock_file))?))
    }

    /// The changes to make, and what to say of them.
    fn conclude(&self, files: &Files) -> Result<(Vec<Plan>, serde_json::Value)> {
        let (name, after) = (&self.project.package, self.lock()?);
        if let Some(version) = self.version.as_deref().filter(|version| !after.has(name, version)) {
            let message = format!("`{name}` resolved to {}, not to {version}", after.versions(name).join(" and "));
            return Err(Error::new(Code::Conflict, message).hint("Nothing was changed. Give a version in full."));
        }
        files.require_as_captured(&self.capture).map_err(|cause| {
            cause.into_error().hint("Nothing was changed. Run the update again, on the files as they are now.")
        })?;
        let (copy, mut plans) = (self.confined.actor.files(), Vec::new());
        for name in self.capture.files.keys() {
            let bytes = copy.read_bytes(self.top.join(name), MAX_FILE_BYTES).map_err(IntoError::into_error)?;
            if String::from_utf8_lossy(&bytes).contains(&*self.top.to_string_lossy()) {
                return Err(Error::new(Code::Conflict, format!("{} would name the scratch copy", name.display()))
                    .hint("Nothing was changed. Run the manager with `exec` instead."));
            }
            let plan = files.plan_write_exact(self.confined.actor.workspace.join(name), bytes);
            plans.extend(Some(plan.map_err(IntoError::into_error)?).filter(|plan| !plan.is_noop()));
        }
        if let Some(first) = plans.first_mut() {
            first.assume(files, self.capture.clone());
        }
        let moved = self.project.lock.moved_to(&after);
        let result = json!({
            "name": name,
            "manager": self.project.manager,
            "locked": after.versions(name),
            "moved": moved[..moved.len().min(MAX_MOVED)],
            "moved_total": moved.len(),
        });
        Ok((plans, result))
    }
}

fn require_locked(project: &Project) -> Result<&Path> {
    let Some(lock_file) = &project.lock_file else {
        return Err(Error::new(
            Code::NotFound,
            format!("this project has no {}", project.manager.locks().join(" or ")),
        )
        .hint("Make one first. A project that uses another manager is updated with `exec`."));
    };
    if project.locked().is_empty() {
        return Err(Error::new(Code::NotFound, format!("`{}` is not in {}", project.package, lock_file.display()))
            .hint("Check its spelling. A new dependency is added with `exec`."));
    }
    Ok(lock_file)
}
