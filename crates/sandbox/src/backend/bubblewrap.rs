//! The bubblewrap command line for a policy.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::Mode;
use crate::policy::{Access, Layout, Spec};

const ISOLATION: &[&str] = &["--unshare-user-try", "--unshare-pid", "--unshare-ipc", "--as-pid-1", "--cap-drop", "ALL"];
const DEV_AND_PROC: &[&str] = &["--dev", "/dev", "--proc", "/proc"];

/// Looks in the system's folders first, as PATH may name one that commands can write.
pub fn find() -> PathBuf {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let system = ["/usr/bin", "/usr/local/bin", "/run/current-system/sw/bin"].map(PathBuf::from);
    let mut candidates = system.into_iter().chain(std::env::split_paths(&path)).map(|dir| dir.join("bwrap"));
    candidates.find(|file| file.is_absolute() && file.is_file()).unwrap_or_else(|| "/usr/bin/bwrap".into())
}

/// Tries the smallest sandbox, and says why it failed.
pub fn check(bwrap: &Path) -> Result<(), String> {
    let mut command = Command::new(bwrap);
    command
        .args(ISOLATION)
        .args(["--unshare-net", "--ro-bind", "/", "/"])
        .args(DEV_AND_PROC)
        .args(["/bin/sh", "-c", ":"]);
    match command.env_clear().current_dir("/").stdin(Stdio::null()).output() {
        Ok(output) if output.status.success() => Ok(()),
        Ok(output) => {
            Err(format!("bubblewrap does not work here ({})", String::from_utf8_lossy(&output.stderr).trim()))
        }
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Err("bubblewrap is not installed".into()),
        Err(error) => Err(format!("bubblewrap cannot be started ({error})")),
    }
}

pub fn command(bwrap: &Path, spec: &Spec, layout: &Layout) -> Vec<OsString> {
    let mut line = Line { words: vec![bwrap.into()], sealed: Vec::new() };
    line.add(ISOLATION);
    if spec.offline {
        line.add(&["--unshare-net"]);
    }
    let mut mounts = mounts(layout);
    let root = Path::new("/");
    match mounts.remove(root) {
        Some(access) => line.mount(root, access),
        None => line.sealed.push(root),
    }
    line.add(DEV_AND_PROC);
    if spec.worker {
        line.sealed.push(Path::new("/dev"));
    } else if spec.mode == Mode::Protected {
        line.add(&["--tmpfs", "/tmp"]);
    }
    for (path, access) in mounts {
        line.mount(path, access);
    }
    for (link, target) in layout.links_to_recreate() {
        line.add(&[Path::new("--symlink"), target, link]);
    }
    for path in std::mem::take(&mut line.sealed) {
        line.add(&[Path::new("--remount-ro"), path]);
    }
    line.add(&["--chdir", "/", "--"]);
    line.words
}

/// The rules that need a mount, outermost first.
fn mounts(layout: &Layout) -> BTreeMap<&Path, Access> {
    let mut mounts = BTreeMap::new();
    for (path, access) in &layout.rules {
        let around = path.parent().and_then(|parent| layout.access(parent)).unwrap_or(Access::Hidden);
        if !path.exists() || (*access, around) == (Access::Hidden, Access::Hidden) {
            continue;
        }
        mounts.insert(path.as_path(), *access);
        // A mount point cannot be renamed. Without these, `mv .git old` would take the guarded files out of the way.
        let pins = path.ancestors().skip(1).take_while(|folder| layout.access(folder) == Some(Access::Write));
        mounts.extend(pins.map(|folder| (folder, Access::Write)));
    }
    mounts
}

struct Line<'a> {
    words: Vec<OsString>,
    /// Made read-only last, once the mount points inside them exist.
    sealed: Vec<&'a Path>,
}

impl<'a> Line<'a> {
    fn add(&mut self, words: &[impl AsRef<OsStr>]) {
        self.words.extend(words.iter().map(OsString::from));
    }

    fn mount(&mut self, path: &'a Path, access: Access) {
        let (option, source) = match access {
            Access::Write if path.starts_with("/dev") => ("--dev-bind", path),
            Access::Write => ("--bind", path),
            Access::Read => ("--ro-bind", path),
            Access::Hidden if path.is_dir() => {
                self.sealed.push(path);
                return self.add(&[Path::new("--tmpfs"), path]);
            }
            Access::Hidden => ("--ro-bind", Path::new("/dev/null")),
        };
        self.add(&[Path::new(option), source, path]);
    }
}
