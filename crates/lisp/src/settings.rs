//! Whose worker it is, and how workers are set up.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use crate::Tool;

#[derive(Clone, Debug)]
pub struct Owner {
    /// Stable across restarts: saved definitions are found by it.
    pub key: String,
    /// How a person knows this owner.
    pub label: String,
}

/// Passed with each use, since the configuration can change. A running worker keeps its SBCL and heap size.
#[derive(Clone, Debug)]
pub struct Settings {
    /// A path, or a name to look up on `search_path`.
    pub sbcl: PathBuf,
    pub search_path: String,
    pub sbcl_home: Option<PathBuf>,
    /// Where the system keeps Common Lisp libraries.
    pub library_dirs: Vec<PathBuf>,
    pub max_workers: usize,
    pub heap_mb: u64,
    pub idle_timeout: Option<Duration>,
    /// How long a paused evaluation waits for a restart to be chosen.
    pub pause_timeout: Duration,
    pub tools: Arc<[Tool]>,
    /// What a new worker must prove that it cannot open: add the workspace and kioku's own folders.
    pub hidden: Vec<PathBuf>,
}

impl Settings {
    /// The defaults, for a client with the environment `env`.
    pub fn new(env: &BTreeMap<String, String>) -> Self {
        let path_in = |name: &str| env.get(name).map(PathBuf::from).filter(|path| path.is_absolute());
        Self {
            sbcl: "sbcl".into(),
            search_path: env.get("PATH").map_or("/usr/local/bin:/usr/bin:/bin", String::as_str).into(),
            sbcl_home: path_in("SBCL_HOME"),
            library_dirs: vec!["/usr/local/share/common-lisp/source".into(), "/usr/share/common-lisp/source".into()],
            max_workers: 32,
            heap_mb: 1024,
            idle_timeout: None,
            pause_timeout: Duration::from_secs(30 * 60),
            tools: Arc::default(),
            hidden: path_in("HOME").into_iter().collect(),
        }
    }
}
