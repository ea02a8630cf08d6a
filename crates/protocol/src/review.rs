//! A model's review of a diff. Paths are relative to the workspace.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::text::count;
use crate::wire::methods;
use crate::{Error, Millis, ReviewId};

/// How a message begins that hands a finding to an agent.
pub const HANDOVER: &str = "A model's review reported this. Check whether it is right, and fix it if so.";

methods! {
    "review.run": RunReview => Review;
    "review.get": GetReview => Option<Review>;
}

/// Answers when the review is over. It is stopped if the client leaves.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct RunReview {
    pub scope: Scope,
    /// Whether files that git does not track are read.
    pub untracked: bool,
    /// Only these files and folders, relative to the client's directory. To name an untracked file is to choose it.
    pub paths: Vec<PathBuf>,
    /// The channel whose model reviews where the `check` role names none.
    pub channel: Option<String>,
    /// In place of either.
    pub model: Option<String>,
}

/// A kept review of this workspace, with `stale` as it is now.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct GetReview {
    /// A unique prefix. Without it, the latest.
    pub id: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", content = "revision", rename_all = "snake_case")]
pub enum Scope {
    #[default]
    Uncommitted,
    Staged,
    Unstaged,
    Turn,
    Base(String),
    Commit(String),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Review {
    pub id: ReviewId,
    pub at: Millis,
    pub workspace: PathBuf,
    pub scope: Scope,
    /// None where there was nothing to ask about.
    pub model: Option<String>,
    /// Those of which the model has reviewed all or some.
    pub files: Vec<ReviewedFile>,
    /// The most severe first.
    pub findings: Vec<Finding>,
    /// What the model said of places that it was not shown.
    pub discarded: Vec<Finding>,
    pub omitted: Vec<Omission>,
    /// The IDs of those that the model was given.
    pub memories: Vec<String>,
    pub warnings: Vec<String>,
    /// No omission [is a gap](Reason::is_gap).
    pub complete: bool,
    /// Some reviewed file is stale.
    pub stale: bool,
    /// Why some part got no answer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<Error>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ReviewedFile {
    pub path: String,
    /// Of its text after the change. None if that deleted it.
    pub digest: Option<String>,
    /// The working tree holds another text.
    pub stale: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub severity: Severity,
    pub path: String,
    pub line: usize,
    /// The change removed the line, so `line` counts in the old file.
    #[serde(default)]
    pub removed: bool,
    /// The line's text.
    #[serde(default)]
    pub quote: String,
    pub title: String,
    #[serde(default)]
    pub detail: String,
    #[serde(default)]
    pub stale: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Low,
    Medium,
    High,
    Critical,
}

/// A file that the model did not see, or not whole.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Omission {
    pub path: String,
    pub reason: Reason,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Failed,
    Limit,
    TooLarge,
    Unreadable,
    Conflict,
    Untracked,
    Credential,
    Secret,
    Denied,
    Binary,
    Link,
    Submodule,
    NotKept,
    SameText,
}

impl Reason {
    /// Whether the file should have been reviewed, unlike one that is left out on purpose.
    pub fn is_gap(self) -> bool {
        matches!(self, Self::Failed | Self::Limit | Self::TooLarge | Self::Unreadable | Self::Conflict)
    }

    pub fn explanation(self) -> &'static str {
        match self {
            Self::Failed => "no usable answer from the model",
            Self::Limit => "past the limits of one review; name paths to review them",
            Self::TooLarge => "the file, or a line of it, is too large",
            Self::Unreadable => "could not be read",
            Self::Conflict => "in a merge conflict",
            Self::Untracked => "untracked; --untracked reads them",
            Self::Credential => "env files and keys",
            Self::Secret => "only the secrets in them",
            Self::Denied => "closed to models",
            Self::Binary => "binary",
            Self::Link => "links",
            Self::Submodule => "other repositories",
            Self::NotKept => "no copy was kept",
            Self::SameText => "no line of text changed",
        }
    }
}

impl Review {
    /// "2 findings in 5 files (staged changes)".
    pub fn headline(&self) -> String {
        let files = count(self.files.len(), "file");
        match self.findings.len() {
            _ if self.files.is_empty() => format!("Nothing was reviewed ({})", self.scope),
            0 => format!("No findings in {files} ({})", self.scope),
            findings => format!("{} in {files} ({})", count(findings, "finding"), self.scope),
        }
    }

    /// The message that hands a finding to an agent. The model's words are quoted, so that they mention nobody.
    pub fn handover(&self, finding: &Finding) -> String {
        let Finding { severity, title, quote, detail, .. } = finding;
        let said = format!("{severity}: {title}\n{}/{}\n{quote}\n{detail}", self.workspace.display(), finding.place());
        let quoted: String = said.lines().map(|line| format!("\n> {line}")).collect();
        let moved = if finding.stale { " The file has changed since it was reviewed." } else { "" };
        format!("{HANDOVER}{moved}\n{quoted}")
    }
}

impl Finding {
    pub fn place(&self) -> String {
        format!("{}:{}{}", self.path, self.line, if self.removed { " (removed)" } else { "" })
    }

    /// "high: Off by one (stale)".
    pub fn heading(&self) -> String {
        format!("{}: {}{}", self.severity, self.title, if self.stale { " (stale)" } else { "" })
    }
}

impl Severity {
    pub const ALL: [Self; 4] = [Self::Low, Self::Medium, Self::High, Self::Critical];
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Uncommitted => f.write_str("uncommitted changes"),
            Self::Staged => f.write_str("staged changes"),
            Self::Unstaged => f.write_str("unstaged changes"),
            Self::Turn => f.write_str("the last turn"),
            Self::Base(branch) => write!(f, "commits since {branch}"),
            Self::Commit(commit) => write!(f, "commit {commit}"),
        }
    }
}
