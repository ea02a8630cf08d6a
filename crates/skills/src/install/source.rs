//! The ways to name a repository of skills.

use std::path::Path;

use kioku_protocol::text::one_line;
use kioku_protocol::{Code, Error, Result};

use crate::SKILL_FILE;

#[derive(Debug, PartialEq)]
pub struct Source {
    pub url: String,
    /// A branch, a tag or a whole commit ID. By default, the repository's own branch.
    pub revision: Option<String>,
    /// Where in the repository to look. Empty for everywhere.
    pub folder: String,
}

impl Source {
    /// `github` is the address that `OWNER/REPO` is on, and a relative path starts at `directory`.
    pub fn parse(text: &str, github: &str, directory: &Path) -> Result<Self> {
        let (text, github) = (text.trim(), github.trim_end_matches('/'));
        let whole = |url: String| Ok(Self { url, revision: None, folder: String::new() });
        let wrong = || {
            Err(Error::new(Code::Usage, format!("`{}` names no repository", one_line(text, 200))).hint(
                "Give OWNER/REPO, the address of a folder on GitHub, a git URL, or a path that starts with ./ or /.",
            ))
        };
        let page = [github, "github.com"].into_iter().find_map(|host| text.strip_prefix(host)?.strip_prefix('/'));
        let path = match page {
            _ if text.starts_with('-') || text.contains(char::is_control) => return wrong(),
            _ if text.starts_with(['.', '/']) => {
                let path = directory.join(text).canonicalize();
                return whole(
                    path.map_err(|cause| Error::io(format_args!("find {text}"), cause))?.display().to_string(),
                );
            }
            Some(page) => page.split(['?', '#']).next().unwrap_or(page),
            None if text.contains(':') => return whole(text.into()),
            None => text,
        };
        let parts: Vec<_> = path.split('/').filter(|part| !part.is_empty()).collect();
        let [owner, repository, rest @ ..] = &parts[..] else { return wrong() };
        let (revision, folder) = match rest {
            ["tree" | "blob", revision, folder @ ..] if page.is_some() => (Some((*revision).into()), folder),
            _ => (None, rest),
        };
        let folder = folder.strip_suffix(&[SKILL_FILE]).unwrap_or(folder).join("/");
        Ok(Self { url: format!("{github}/{owner}/{}", repository.trim_end_matches(".git")), revision, folder })
    }

    /// For showing and storing: a web address may hold a token.
    pub fn public_url(&self) -> String {
        let Some((scheme @ ("http" | "https"), rest)) = self.url.split_once("://") else { return self.url.clone() };
        let authority = rest.split('/').next().unwrap_or(rest);
        format!("{scheme}://{}", &rest[authority.rfind('@').map_or(0, |at| at + 1)..])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_source_is_read_as_people_paste_it() {
        let parse = |text| Source::parse(text, "https://hub.test/", Path::new("/"));
        for (text, url, revision, folder) in [
            ("o/r", "https://hub.test/o/r", None, ""),
            ("o/r/skills/pdf/", "https://hub.test/o/r", None, "skills/pdf"),
            ("https://hub.test/o/r.git", "https://hub.test/o/r", None, ""),
            ("https://hub.test/o/r/blob/v1/pdf/SKILL.md?plain=1", "https://hub.test/o/r", Some("v1"), "pdf"),
            ("git@other.test:o/r.git", "git@other.test:o/r.git", None, ""),
        ] {
            let meant = Source { url: url.into(), revision: revision.map(Into::into), folder: folder.into() };
            assert_eq!(parse(text).unwrap(), meant);
        }
        assert!(["pdf", "", "--upload-pack=a:b"].into_iter().all(|text| parse(text).is_err()));
        assert_eq!(parse("https://me:token@other.test/a@b").unwrap().public_url(), "https://other.test/a@b");
    }
}
