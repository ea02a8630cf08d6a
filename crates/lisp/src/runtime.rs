//! Finds SBCL and learns where its parts are.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use kioku_protocol::{Code, Error, Result};
use kioku_sandbox::{Drive, Exit, Policy, Spawn, Supervisor};
use serde::{Deserialize, Serialize};

use crate::Settings;
use crate::saved::{create_private_dir, write_json};

const OLDEST_VERSION: [u32; 3] = [2, 2, 9];
const INSTALL_HINT: &str = "Install SBCL 2.2.9 or later (`sudo apt install sbcl`, `brew install sbcl`), \
    set `lisp.sbcl` to its path, or set `lisp.route = \"off\"`.";
const ASK_FOR_PARTS: &str = r#"(format t "~%~a~%~{~a~%~}~:[no-threads~;threads~]~%" (lisp-implementation-version)
    (mapcar (lambda (path) (sb-ext:native-namestring (truename path)))
            (list sb-ext:*runtime-pathname* sb-ext:*core-pathname* (sb-int:sbcl-homedir-pathname)))
    (find :sb-thread *features*))"#;
/// Keeps the user's and the system's init files out, and turns any error into an exit.
pub const BATCH_OPTIONS: [&str; 5] =
    ["--noinform", "--disable-ldb", "--no-sysinit", "--no-userinit", "--non-interactive"];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Runtime {
    pub version: String,
    /// The real program, where `sbcl` is a wrapper.
    pub program: PathBuf,
    pub base_core: PathBuf,
    home: PathBuf,
    /// Of `program` and `base_core`.
    pub stamps: [Option<Stamp>; 2],
}

/// Changes whenever a file does, and costs one `stat`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp(u64, u64, i64, i64);

impl Stamp {
    pub fn of(path: &Path) -> Option<Self> {
        path.metadata().ok().map(|file| Self(file.size(), file.ino(), file.ctime(), file.ctime_nsec()))
    }
}

impl Runtime {
    /// The answer is kept in `cache_dir`, so that starting a worker runs SBCL once and not twice.
    pub async fn find(supervisor: &Supervisor, cache_dir: &Path, settings: &Settings) -> Result<Self> {
        let launcher = locate(settings)?;
        let identity = format!("{launcher:?} {:?} {:?}", Stamp::of(&launcher), settings.sbcl_home);
        let dir = cache_dir.join("runtimes");
        let record = dir.join(format!("{}.json", &blake3::hash(identity.as_bytes()).to_hex()[..32]));
        let known = std::fs::read(&record).ok().and_then(|bytes| serde_json::from_slice::<Self>(&bytes).ok());
        if let Some(known) =
            known.filter(|known| known.stamps == [&known.program, &known.base_core].map(|path| Stamp::of(path)))
        {
            return Ok(known);
        }
        let runtime = Self::ask(supervisor, &launcher, &dir.join("scratch"), settings).await?;
        write_json(&record, &runtime)?;
        Ok(runtime)
    }

    /// A confined process that starts with `argv`, reads SBCL and `reads`, and writes only `scratch`.
    pub fn spawn(&self, label: &str, argv: Vec<OsString>, reads: Vec<PathBuf>, scratch: &Path) -> Spawn {
        let own = [self.program.clone(), self.base_core.clone(), self.home.clone()];
        let reads = own.into_iter().chain(beside(&self.program, &["lib", "lib64"])).chain(reads);
        let argv = std::iter::once(self.program.clone().into()).chain(argv).collect::<Vec<OsString>>();
        let mut spawn = Spawn::new(label, Policy::for_worker(reads, scratch), argv, scratch);
        spawn.env = environment(scratch, Some(&self.home));
        spawn
    }

    /// Confined too, because the client's PATH may lead to a file that an agent wrote.
    async fn ask(supervisor: &Supervisor, launcher: &Path, scratch: &Path, settings: &Settings) -> Result<Self> {
        create_private_dir(scratch)?;
        let reads = beside(launcher, &["lib", "lib64", "libexec"]).chain([launcher.to_owned()]);
        let policy = Policy::for_worker(reads.chain(settings.sbcl_home.clone()), scratch);
        let options = BATCH_OPTIONS.into_iter().chain(["--eval", ASK_FOR_PARTS]).map(OsString::from);
        let argv: Vec<OsString> = std::iter::once(launcher.into()).chain(options).collect();
        let mut spawn = Spawn::new("lisp: find SBCL", policy, argv, scratch);
        spawn.env = environment(scratch, settings.sbcl_home.as_deref());
        let unusable = |reason: String| {
            Error::new(Code::LispUnavailable, format!("{} {reason}", launcher.display())).hint(INSTALL_HINT)
        };
        let output = run_to_end(supervisor, spawn, Duration::from_secs(60)).await?;
        let output = output.map_err(|log| unusable(format!("did not run as SBCL: {log}")))?;
        let lines: Vec<&str> = output.lines().collect();
        match lines[..] {
            [.., version, _, _, _, "threads" | "no-threads"] if is_too_old(version) => {
                Err(unusable(format!("is SBCL {version}, which is too old")))
            }
            [.., "no-threads"] => Err(unusable("was built without threads".into())),
            [.., version, program, base_core, home, "threads"] => Ok(Self {
                version: version.into(),
                stamps: [program, base_core].map(|path| Stamp::of(Path::new(path))),
                program: program.into(),
                base_core: base_core.into(),
                home: home.into(),
            }),
            _ => Err(unusable("did not answer as SBCL does".into())),
        }
    }
}

/// Gives the output, or else how it failed and the gist of the output.
pub async fn run_to_end(supervisor: &Supervisor, spawn: Spawn, timeout: Duration) -> Result<Result<String, String>> {
    let child = supervisor.spawn(spawn).await.map_err(sandbox_error)?;
    let finished = kioku_sandbox::drive(child, Drive { timeout: Some(timeout), ..Drive::default() }, |_| ()).await;
    let output = finished.output.text();
    if finished.exit == Exit::Code(0) {
        return Ok(Ok(output));
    }
    let how = if finished.timed_out { "it took too long".into() } else { describe_exit(finished.exit) };
    let lines: Vec<&str> = output.lines().take_while(|line| !line.starts_with("Backtrace for")).collect();
    Ok(Err(format!("{how}\n{}", lines[lines.len().saturating_sub(30)..].join("\n")).trim_end().into()))
}

pub fn describe_exit(exit: Exit) -> String {
    match exit {
        Exit::Code(code) => format!("it exited with status {code}"),
        Exit::Signal(signal) => format!("it was ended by signal {signal}"),
        Exit::Lost => "its supervisor is gone".into(),
    }
}

pub fn sandbox_error(cause: kioku_sandbox::Error) -> Error {
    let code = match cause {
        kioku_sandbox::Error::Unavailable { .. } => Code::SandboxUnavailable,
        _ => Code::LispUnavailable,
    };
    Error { code, message: format!("could not start SBCL: {cause}"), hint: cause.hint().map(str::to_owned) }
}

fn locate(settings: &Settings) -> Result<PathBuf> {
    let name = settings.sbcl.to_string_lossy();
    let (candidates, place): (Vec<PathBuf>, _) = if name.contains('/') {
        (vec![settings.sbcl.clone()], "")
    } else {
        (std::env::split_paths(&settings.search_path).map(|dir| dir.join(&*name)).collect(), " on PATH")
    };
    let is_program = |path: &PathBuf| path.metadata().is_ok_and(|file| file.is_file() && file.mode() & 0o111 != 0);
    let found = candidates.into_iter().filter(|path| path.is_absolute()).find(is_program);
    found.and_then(|path| path.canonicalize().ok()).ok_or_else(|| {
        Error::new(Code::LispUnavailable, format!("SBCL was not found: there is no program `{name}`{place}"))
            .hint(INSTALL_HINT)
    })
}

/// The folders called `names` in the installation that holds `PREFIX/bin/program`.
fn beside(program: &Path, names: &[&str]) -> impl Iterator<Item = PathBuf> {
    let prefix = program.parent().filter(|dir| dir.ends_with("bin")).and_then(Path::parent);
    names.iter().filter_map(move |name| Some(prefix?.join(name))).filter(|dir| dir.is_dir())
}

fn environment(scratch: &Path, sbcl_home: Option<&Path>) -> BTreeMap<String, String> {
    let paths = [("HOME", Some(scratch)), ("TMPDIR", Some(scratch)), ("SBCL_HOME", sbcl_home)];
    let paths = paths.into_iter().filter_map(|(name, path)| Some((name.into(), path?.display().to_string())));
    paths.chain([("LC_ALL".into(), "C.UTF-8".into()), ("PATH".into(), "/usr/bin:/bin".into())]).collect()
}

fn is_too_old(version: &str) -> bool {
    let numbers: Vec<u32> = version.split(['.', '-']).map_while(|part| part.parse().ok()).collect();
    !numbers.is_empty() && numbers[..] < OLDEST_VERSION[..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_compare_as_numbers() {
        let versions = ["2.1.11.debian", "2.2.8", "2.2.9.debian", "2.2.11", "2.6.5-85913ede1", "custom"];
        assert_eq!(versions.map(is_too_old), [true, true, false, false, false, false]);
    }
}
