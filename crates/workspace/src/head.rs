//! The commit that a repository is on, read without running git.

use std::fs::{File, Metadata};
use std::io::{BufRead, BufReader, Read};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use crate::files::{git_dir, small_text};

/// More than a digest and the longest name of a branch.
const MAX_LINE_BYTES: u64 = 8 << 10;

/// The commit that `HEAD` names. `None` outside git, before the first commit, and with the reftable format.
pub fn head(root: &Path) -> Option<String> {
    Heads::default().read(root)
}

/// Remembers the last look into `packed-refs`, which can be megabytes long.
#[derive(Default)]
pub(crate) struct Heads {
    question: (String, [i64; 3]),
    answer: Option<String>,
}

impl Heads {
    pub fn read(&mut self, root: &Path) -> Option<String> {
        let git = git_dir(root)?;
        let mut commit = small_text(&git.join("HEAD"))?;
        if let Some(name) = commit.strip_prefix("ref:").map(str::trim) {
            let common = small_text(&git.join("commondir")).map_or(git.clone(), |path| git.join(path.trim()));
            commit = small_text(&common.join(name)).or_else(|| self.packed(&common.join("packed-refs"), name))?;
        }
        let commit = commit.trim();
        (matches!(commit.len(), 40 | 64) && commit.bytes().all(|byte| byte.is_ascii_hexdigit())).then(|| commit.into())
    }

    fn packed(&mut self, path: &Path, name: &str) -> Option<String> {
        let metadata = path.metadata().ok().filter(Metadata::is_file)?;
        let question = (name.to_owned(), [metadata.ino() as i64, metadata.ctime(), metadata.ctime_nsec()]);
        if question != self.question {
            let mut file = BufReader::new(File::open(path).ok()?);
            let mut lines = std::iter::from_fn(|| {
                let mut line = String::new();
                file.by_ref().take(MAX_LINE_BYTES).read_line(&mut line).ok()?;
                (line.pop()? == '\n').then_some(line)
            });
            self.answer = lines.find_map(|line| Some(line.strip_suffix(name)?.strip_suffix(' ')?.to_owned()));
            self.question = question;
        }
        self.answer.clone()
    }
}
