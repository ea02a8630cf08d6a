//! Where the system, credentials, sockets and tool caches usually are.

use std::path::{Path, PathBuf};

use super::Spec;

/// Programs and libraries: all that a worker sees of the system, with [`WORKER_ETC`].
pub const RUNTIME: &[&str] = &["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store"];
pub const WORKER_ETC: &[&str] = &["/etc/ld.so.cache", "/etc/localtime", "/etc/alternatives"];
pub const SYSTEM: &[&str] = &["/etc", "/opt", "/sys", "/snap", "/run/current-system", "/System", "/Library"];

const SECRETS: &[&str] = &[
    "~/.ssh",
    "~/.gnupg",
    "~/.aws",
    "~/.azure",
    "~/.kube",
    "~/.docker",
    "~/.netrc",
    "~/.pgpass",
    "~/.pypirc",
    "~/.git-credentials",
    "~/.vault-token",
    "~/.password-store",
    "~/.gem/credentials",
    "~/.terraform.d/credentials.tfrc.json",
    "~/.claude/.credentials.json",
    "~/.codex/auth.json",
    "~/.mozilla",
    "~/.local/share/keyrings",
    "~/Library/Keychains",
    "$CARGO_HOME/credentials",
    "$CARGO_HOME/credentials.toml",
    "$XDG_CONFIG_HOME/gh",
    "$GH_CONFIG_DIR/hosts.yml",
    "$XDG_CONFIG_HOME/glab-cli",
    "$XDG_CONFIG_HOME/gcloud",
    "$XDG_CONFIG_HOME/git/credentials",
    "$XDG_CONFIG_HOME/google-chrome",
    "$XDG_CONFIG_HOME/chromium",
    "$XDG_CACHE_HOME/huggingface/token",
    "$XDG_CACHE_HOME/git/credential",
    "/etc/shadow",
    "/etc/gshadow",
    "/etc/ssl/private",
    "/run/secrets",
];

const SOCKETS: &[&str] = &[
    "/run/docker.sock",
    "/run/docker",
    "/run/containerd",
    "/run/podman",
    "/run/libvirt",
    "/run/dbus",
    "/run/systemd/private",
    "/run/snapd.socket",
    "/run/screen",
    "/run/user",
    "/tmp/.X11-unix",
    "$XDG_RUNTIME_DIR",
    "$SSH_AUTH_SOCK",
];

/// Each cache, and the program whose presence is a reason to create it. None of them holds a `bin` folder or settings.
const CACHES: &[(&str, Option<&str>)] = &[
    ("$XDG_CACHE_HOME", Some("sh")),
    ("$XDG_CACHE_HOME/go-build", Some("go")),
    ("$XDG_CACHE_HOME/pip", Some("pip")),
    ("$XDG_CACHE_HOME/uv", Some("uv")),
    ("$CARGO_HOME/registry", Some("cargo")),
    ("$CARGO_HOME/git", Some("cargo")),
    ("$CARGO_HOME/.package-cache", None),
    ("$CARGO_HOME/.package-cache-mutate", None),
    ("$CARGO_TARGET_DIR", Some("cargo")),
    ("$npm_config_cache", Some("npm")),
    ("$GOPATH/pkg", Some("go")),
    ("$GOMODCACHE", Some("go")),
    ("$GOCACHE", Some("go")),
    ("$PIP_CACHE_DIR", Some("pip")),
    ("$UV_CACHE_DIR", Some("uv")),
    ("~/.local/share/pnpm/store", Some("pnpm")),
    ("~/.yarn/berry", None),
    ("~/.bun/install/cache", Some("bun")),
    ("~/.m2/repository", Some("mvn")),
    ("~/.gradle/caches", None),
    ("~/.nuget/packages", Some("dotnet")),
    ("~/Library/Caches", None),
];

/// The variables that name places, each with its default under the user's home.
const VARIABLES: &[(&str, Option<&str>)] = &[
    ("CARGO_HOME", Some(".cargo")),
    ("CARGO_TARGET_DIR", None),
    ("GH_CONFIG_DIR", None),
    ("GOCACHE", None),
    ("GOMODCACHE", None),
    ("GOPATH", Some("go")),
    ("PATH", None),
    ("PIP_CACHE_DIR", None),
    ("SSH_AUTH_SOCK", None),
    ("TMPDIR", None),
    ("TMUX_TMPDIR", None),
    ("UV_CACHE_DIR", None),
    ("XDG_CACHE_HOME", Some(".cache")),
    ("XDG_CONFIG_HOME", Some(".config")),
    ("XDG_RUNTIME_DIR", None),
    ("npm_config_cache", Some(".npm")),
];

pub fn variables() -> impl Iterator<Item = &'static str> {
    VARIABLES.iter().map(|(name, _)| *name)
}

impl Spec {
    pub(super) fn temp_dirs(&self) -> impl Iterator<Item = PathBuf> {
        ["/tmp", "/var/tmp", "$TMPDIR"].into_iter().filter_map(|place| self.expand(place))
    }

    /// Where a command's temporary files go.
    pub(crate) fn temp_dir(&self) -> PathBuf {
        let dir = self.expand("$TMPDIR").unwrap_or_else(|| "/tmp".into());
        dir.canonicalize().unwrap_or(dir)
    }

    /// A tool could not make its own cache in the sandbox, where the folder around it is read-only.
    pub(super) fn create_caches(&self) {
        let search = self.env.get("PATH").map_or("/usr/bin:/bin", String::as_str);
        let installed = |program: &str| std::env::split_paths(search).any(|dir| dir.join(program).is_file());
        for (place, program) in CACHES {
            let missing = self.expand(place).filter(|dir| !dir.starts_with(&self.workspace) && !dir.exists());
            if let Some(dir) = missing.filter(|_| self.user_home.is_dir() && program.is_some_and(installed)) {
                // Without it the tool fails or runs with no cache, just as it would outside.
                let _ = crate::backend::make_private(&dir);
            }
        }
    }

    pub(super) fn caches(&self) -> impl Iterator<Item = PathBuf> {
        CACHES.iter().filter_map(|(place, _)| self.expand(place))
    }

    pub(super) fn secrets(&self) -> impl Iterator<Item = PathBuf> {
        SECRETS.iter().filter_map(|place| self.expand(place))
    }

    pub(super) fn sockets(&self) -> impl Iterator<Item = PathBuf> {
        let tmux = format!("tmux-{}", rustix::process::getuid().as_raw());
        let tmux = self.expand("$TMUX_TMPDIR").unwrap_or_else(|| "/tmp".into()).join(tmux);
        SOCKETS.iter().filter_map(|place| self.expand(place)).chain([tmux])
    }

    /// npm keeps mirrors and tokens in one file, and needs the mirrors, so it is a secret only when it holds a token.
    pub(super) fn npmrc(&self) -> (PathBuf, bool) {
        let path = self.user_home.join(".npmrc");
        let text = small_text(&path).unwrap_or_default();
        let secret =
            text.lines().any(|line| (line.contains("_auth") || line.contains("_password")) && !line.contains("${"));
        (path, secret)
    }

    /// The first of a list such as `GOPATH`. A place that holds the whole home is a mistake, and would open or hide it.
    fn expand(&self, place: &str) -> Option<PathBuf> {
        let (head, rest) = place.split_once('/').unwrap_or((place, ""));
        let base = match head.strip_prefix('$') {
            Some(name) => self.variable(name)?,
            None if head == "~" => self.user_home.clone(),
            None => return Some(place.into()),
        };
        let path = if rest.is_empty() { base } else { base.join(rest) };
        (path.is_absolute() && !self.user_home.starts_with(&path)).then_some(path)
    }

    fn variable(&self, name: &str) -> Option<PathBuf> {
        let given = self.env.get(name).and_then(|value| std::env::split_paths(value).next());
        given.filter(|path| path.is_absolute()).or_else(|| {
            let (_, default) = VARIABLES.iter().find(|(known, _)| *known == name)?;
            Some(self.user_home.join((*default)?))
        })
    }
}

pub(super) fn small_text(path: &Path) -> Option<String> {
    Some(String::from_utf8_lossy(&crate::small_file(path)?).into_owned())
}
