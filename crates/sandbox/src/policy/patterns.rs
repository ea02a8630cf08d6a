//! The user's path patterns. One matches a path and all that is below it.

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};

#[derive(Clone, Debug, Default)]
pub struct Patterns(Vec<Pattern>);

#[derive(Clone, Debug)]
struct Pattern {
    written: String,
    /// The part before the first wildcard.
    base: PathBuf,
    /// For what lies below `base`. None matches everything there.
    glob: Option<GlobMatcher>,
}

impl Patterns {
    /// A pattern starts at `/`, at `~/` or in the workspace, where one without a slash matches at any depth.
    /// The configuration has checked their syntax.
    pub fn new(written: &[String], workspace: &Path, user_home: &Path) -> Self {
        let mut patterns = Vec::new();
        for written in written {
            let text = Path::new(written);
            let (root, rest) = match text.strip_prefix("~") {
                Ok(rest) => (user_home.canonicalize().unwrap_or_else(|_| user_home.into()), rest),
                Err(_) => (workspace.into(), text.strip_prefix(".").unwrap_or(text)),
            };
            let is_literal = |part: &&std::ffi::OsStr| !part.to_string_lossy().contains(['*', '?', '[', '{', '\\']);
            let literal: PathBuf = rest.iter().take_while(is_literal).collect();
            let wild: PathBuf = rest.iter().skip_while(is_literal).collect();
            patterns.push(Pattern::new(written, root.join(literal), &wild.to_string_lossy()));
            let name = written.trim_end_matches('/');
            if !name.contains('/') && !matches!(name, "" | "~" | ".") {
                patterns.push(Pattern::new(written, root, &format!("**/{name}")));
            }
        }
        Self(patterns)
    }

    /// Also matches where the patterns' links lead now. Only for denying, as a planted link would widen a grant.
    pub(super) fn through_links(mut self) -> Self {
        let moved = |pattern: &Pattern| {
            let base = pattern.base.canonicalize().ok().filter(|real| *real != pattern.base)?;
            Some(Pattern { base, ..pattern.clone() })
        };
        let moved: Vec<_> = self.0.iter().filter_map(moved).collect();
        self.0.extend(moved);
        self
    }

    /// The paths that are named without a wildcard.
    pub fn literal(&self) -> impl Iterator<Item = PathBuf> {
        self.0.iter().filter(|pattern| pattern.glob.is_none()).map(|pattern| pattern.base.clone())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The first pattern that matches a resolved path, as the user wrote it.
    pub fn matching(&self, path: &Path) -> Option<&str> {
        self.0.iter().find(|pattern| pattern.matches(path)).map(|pattern| pattern.written.as_str())
    }
}

impl Pattern {
    fn new(written: &str, base: PathBuf, wild: &str) -> Self {
        let glob = (!matches!(wild, "" | "**")).then(|| {
            let build = |text: &str| GlobBuilder::new(text).literal_separator(true).build();
            build(wild).or_else(|_| build(&globset::escape(wild))).ok().map(|glob| glob.compile_matcher())
        });
        Self { written: written.into(), base, glob: glob.flatten() }
    }

    fn matches(&self, path: &Path) -> bool {
        let Ok(below) = path.strip_prefix(&self.base) else { return false };
        let mut candidates = below.ancestors().filter(|part| !part.as_os_str().is_empty());
        self.glob.as_ref().is_none_or(|glob| candidates.any(|part| glob.is_match(part)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_matches_from_its_root_and_all_below() {
        for (pattern, inside, outside) in [
            (".env", "/w/a/.env", "/w/.envrc"),
            ("./.env", "/w/.env", "/w/a/.env"),
            ("*.pem", "/w/a/b.pem", "/else/b.pem"),
            ("keys/", "/w/a/keys/b", "/w/keyset"),
            ("a/*.md", "/w/a/b.md", "/w/a/b/c.md"),
            ("a/**", "/w/a/b/c", "/w/b/a/c"),
            ("~/notes", "/h/notes/a", "/w/notes/a"),
            ("/srv/*/logs", "/srv/a/logs/b", "/srv/a"),
        ] {
            let patterns = Patterns::new(&[pattern.into()], Path::new("/w"), Path::new("/h"));
            assert_eq!([inside, outside].map(|path| patterns.matching(Path::new(path))), [Some(pattern), None]);
        }
    }
}
