//! The files that protected mode's tools refuse for what they are, wherever the policy lets them look.

use std::os::unix::fs::FileExt;
use std::path::Path;

use crate::{Files, sys};

pub(crate) const SQLITE_HEADER: &[u8; 16] = b"SQLite format 3\0";
pub(crate) const DATABASE: &str = "a database file";

const DATABASE_ENDINGS: [&str; 5] = [".db", ".db3", ".sqlite", ".sqlite3", ".duckdb"];
const SIDECAR_ENDINGS: [&str; 4] = ["-wal", "-shm", "-journal", ".wal"];

const CREDENTIAL_NAMES: [&str; 17] = [
    ".aws",
    ".azure",
    ".gnupg",
    ".kube",
    ".ssh",
    ".env",
    ".envrc",
    ".git-credentials",
    ".netrc",
    ".npmrc",
    ".pgpass",
    ".pypirc",
    "credentials.json",
    "id_dsa",
    "id_ecdsa",
    "id_ed25519",
    "id_rsa",
];
const CREDENTIAL_ENDINGS: [&str; 6] = [".env", ".jks", ".key", ".p12", ".pem", ".pfx"];
const TEMPLATE_ENDINGS: [&str; 4] = [".dist", ".example", ".sample", ".template"];

impl Files {
    /// What `path` is, if its name is enough to refuse it.
    pub(crate) fn refused_name(&self, path: &Path) -> Option<&'static str> {
        // Outside the workspace the policy hides credentials, and the user may have opened some on purpose.
        let inside = path.strip_prefix(self.policy.workspace()).unwrap_or(Path::new(""));
        if is_credential_path(inside) {
            return Some("a credential path");
        }
        is_database(path).then_some(DATABASE)
    }
}

/// Whether a path within a workspace is, by its name, an env file or a key, or lies in a folder of credentials.
pub fn is_credential_path(relative: &Path) -> bool {
    relative.iter().any(|name| is_credential(&name.to_string_lossy().to_lowercase()))
}

fn ends_in(name: &str, endings: &[&str]) -> bool {
    endings.iter().any(|ending| name.ends_with(ending))
}

fn is_credential(name: &str) -> bool {
    CREDENTIAL_NAMES.contains(&name)
        || ends_in(name, &CREDENTIAL_ENDINGS)
        || (name.starts_with(".env.") && !ends_in(name, &TEMPLATE_ENDINGS))
}

fn is_database(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let main = SIDECAR_ENDINGS.iter().find_map(|ending| name.strip_suffix(ending));
    ends_in(&main.unwrap_or(&name).to_lowercase(), &DATABASE_ENDINGS)
        || main.is_some_and(|main| has_sqlite_header(&path.with_file_name(main)))
}

fn has_sqlite_header(path: &Path) -> bool {
    let mut head = [0; SQLITE_HEADER.len()];
    path.is_file()
        && sys::open_file(path).is_ok_and(|file| file.read_exact_at(&mut head, 0).is_ok())
        && head == *SQLITE_HEADER
}
