//! Which repository on GitHub the workspace is.

use kioku_protocol::text::one_line;
use kioku_protocol::{Code, Error, Result};

use crate::Call;
use crate::worktree::Git;

#[derive(Debug, PartialEq)]
pub struct Repository {
    pub host: String,
    /// `OWNER/NAME`.
    pub path: String,
}

impl Repository {
    /// That of the remote `wanted`, or else of `origin` or the only remote.
    pub async fn of(call: &Call, wanted: Option<&str>) -> Result<Self> {
        // Only the repository's own file, which agents cannot write: an included one could be any tracked file.
        let settings = Git(call.clone()).read(&["config", "--local", "--no-includes", "--list"]).await;
        let settings = settings.map_err(|error| error.hint("CI runs are looked up by a git repository's remote."))?;
        let remotes: Vec<_> =
            settings.iter().filter_map(|line| line.strip_prefix("remote.")?.split_once(".url=")).collect();
        let name = match (wanted, &remotes[..]) {
            (Some(name), _) | (None, &[(name, _)]) => name,
            _ => "origin",
        };
        let Some((_, url)) = remotes.iter().find(|(known, _)| *known == name) else {
            return Err(Error::new(Code::NotFound, format!("this repository has no remote `{}`", one_line(name, 80)))
                .hint("Name one that `git remote` lists with :remote."));
        };
        Self::parse(url).ok_or_else(|| {
            Error::new(Code::InvalidArgument, format!("the address of the remote `{name}` is not HOST/OWNER/NAME"))
                .hint("Name a remote that is on GitHub with :remote.")
        })
    }

    fn parse(url: &str) -> Option<Self> {
        let (authority, path) = match url.split_once("://") {
            Some((_, rest)) => rest.split_once('/')?,
            None => url.split_once(':')?,
        };
        let host = authority.rsplit('@').next()?.split(':').next()?.to_ascii_lowercase();
        let host = if matches!(&*host, "ssh.github.com" | "www.github.com") { "github.com".into() } else { host };
        let path = path.trim_matches('/');
        let path = path.strip_suffix(".git").unwrap_or(path);
        let (owner, name) = path.split_once('/')?;
        let is_plain = |word: &&str| {
            !word.trim_matches('.').is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        [&*host, owner, name].iter().all(is_plain).then(|| Self { host, path: path.into() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_each_spelling_of_an_address_and_nothing_else() {
        for url in [
            "https://github.com/acme/app",
            "https://user:word@GitHub.com/acme/app.git/",
            "git@github.com:acme/app.git",
            "ssh://git@ssh.github.com:443/acme/app.git",
        ] {
            let expected = Repository { host: "github.com".into(), path: "acme/app".into() };
            assert_eq!(Repository::parse(url), Some(expected), "{url}");
        }
        for url in ["../app", "file:///acme/app", "https://github.com/../app", "github.com:a/b/c", "github.com:a/b?c"] {
            assert_eq!(Repository::parse(url), None, "{url}");
        }
    }
}
