//! Searching and listing with ripgrep's libraries. The result is the first hits in path order, on every run.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};
use grep_matcher::Matcher;
use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::{BinaryDetection, Searcher, SearcherBuilder, Sink, SinkContext, SinkMatch};
use ignore::{DirEntry, WalkBuilder, WalkState};
use parking_lot::Mutex;
use serde::Serialize;

use crate::ignore_files::IgnoreGuard;
use crate::state::Entry;
use crate::text::{clip, decode, has_cr_endings};
use crate::{Error, ErrorKind, Files, Result, sys};

const MAX_LINE_BYTES: usize = 500;
const MAX_CONTEXT: usize = 100;
/// `globset` panics at one whose regex is too large.
const MAX_GLOB_BYTES: usize = 4096;
/// What one line may take in memory. A file with a longer one counts as unreadable.
const MAX_BUFFER_BYTES: usize = 64 << 20;
const REMARK_BYTES: usize = 200;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Query {
    /// A regular expression, matched against each line. Without one, files are listed.
    pub pattern: Option<String>,
    /// Matches the file's name or, if it has a slash, its path. A leading `!` excludes.
    pub glob: Option<String>,
    /// A directory or a file; by default the caller's directory.
    pub path: Option<PathBuf>,
    pub context: usize,
    pub ignore_case: bool,
    /// The most matching lines, or files, to return.
    pub limit: usize,
}

impl Default for Query {
    fn default() -> Self {
        Self { pattern: None, glob: None, path: None, context: 0, ignore_case: false, limit: 1000 }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Match {
    pub path: String,
    pub line: u64,
    /// Without its ending. A long line is cut down to the part around the match.
    pub text: String,
    pub is_context: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Hits {
    Files(Vec<String>),
    Lines(Vec<Match>),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Found {
    pub hits: Hits,
    /// Whether there were more hits than the limit.
    pub truncated: bool,
    /// How many files and folders could not be read.
    pub unreadable: usize,
}

impl Files {
    /// Looks at hidden files too, but not at ignored or binary ones, at `.git`, or through links.
    pub fn search(&self, query: &Query) -> Result<Found> {
        let root = self.admit(&self.absolute(query.path.as_deref().unwrap_or(Path::new(".")))?, true)?;
        Entry::at(&root)?.ok_or_else(|| self.not_found(&root))?;
        let search = Search {
            files: self,
            matcher: query.pattern.as_deref().map(|pattern| matcher(pattern, query.ignore_case)).transpose()?,
            glob: query.glob.as_deref().filter(|glob| !glob.is_empty()).map(Glob::new).transpose()?,
            firsts: Mutex::new(Firsts { limit: query.limit.max(1), ..Firsts::default() }),
            limit: query.limit.max(1),
            root: &root,
        };
        let guard = IgnoreGuard::for_walk_of(&root)?;
        let (mut walk, filter) = (WalkBuilder::new(&root), guard.clone());
        walk.hidden(false).require_git(false).current_dir(&self.cwd).filter_entry(move |entry| filter.admits(entry));
        walk.build_parallel().run(|| {
            let (search, mut searcher) = (&search, searcher(query.context.min(MAX_CONTEXT)));
            Box::new(move |entry| search.visit(entry, &mut searcher))
        });
        guard.check()?;
        Ok(search.firsts.into_inner().finish(self, query.pattern.is_some()))
    }
}

impl Found {
    /// The hits as at most `max_bytes` of text, under a heading for each file. Context lines have `-` for `:`.
    pub fn render(&self, max_bytes: usize) -> String {
        let rows: Vec<String> = match &self.hits {
            Hits::Files(paths) => paths.iter().map(|path| format!("{}\n", path.replace('\n', "\\n"))).collect(),
            Hits::Lines(lines) => (0..lines.len()).map(|index| row(&lines[..index], &lines[index])).collect(),
        };
        let (mut text, mut truncated) = (String::new(), self.truncated);
        for row in &rows {
            if text.len() + row.len() + REMARK_BYTES > max_bytes {
                truncated = true;
                break;
            }
            text.push_str(row);
        }
        if rows.is_empty() {
            text.push_str("[Nothing found. Ignored files are left out unless `path` names them.]\n");
        }
        if truncated {
            text.push_str("[There is more. Narrow the search with `pattern`, `glob` or `path`.]\n");
        }
        if self.unreadable > 0 {
            text.push_str(&format!("[{} files or folders could not be read.]\n", self.unreadable));
        }
        text
    }
}

fn row(earlier: &[Match], hit: &Match) -> String {
    let line = format!("{}{}{}\n", hit.line, if hit.is_context { '-' } else { ':' }, hit.text);
    match earlier.last() {
        Some(previous) if previous.path == hit.path => line,
        previous => format!("{}{}\n{line}", if previous.is_some() { "\n" } else { "" }, hit.path.replace('\n', "\\n")),
    }
}

fn matcher(pattern: &str, ignore_case: bool) -> Result<RegexMatcher> {
    let mut builder = RegexMatcherBuilder::new();
    builder.case_insensitive(ignore_case).multi_line(true).crlf(true).line_terminator(Some(b'\n'));
    builder.build(pattern).map_err(|cause| {
        Error::new(ErrorKind::Invalid, format!("the pattern is not a usable regular expression: {cause}"))
            .hint("Put a backslash before a literal ( [ { . * + or ?. A pattern matches within one line.")
    })
}

fn searcher(context: usize) -> Searcher {
    let mut builder = SearcherBuilder::new();
    builder.binary_detection(BinaryDetection::quit(0)).heap_limit(Some(MAX_BUFFER_BYTES));
    builder.before_context(context).after_context(context).build()
}

struct Glob {
    matcher: GlobMatcher,
    excludes: bool,
}

impl Glob {
    fn new(text: &str) -> Result<Self> {
        if text.len() > MAX_GLOB_BYTES {
            return Err(Error::new(ErrorKind::TooLarge, format!("a glob has at most {MAX_GLOB_BYTES} bytes"))
                .hint("Use a wider one, or several."));
        }
        let body = text.strip_prefix('!').unwrap_or(text);
        let anywhere = if body.trim_end_matches('/').contains('/') { "" } else { "**/" };
        let inside = if body.ends_with('/') { "**" } else { "" };
        let whole = format!("{anywhere}{}{inside}", body.trim_start_matches("./"));
        let glob = GlobBuilder::new(&whole).literal_separator(true).build().map_err(|cause| {
            Error::new(ErrorKind::Invalid, format!("{text:?} is not a glob: {}", cause.kind()))
                .hint("Examples: `*.rs`, `src/**/*.{ts,tsx}`, `!*.lock`.")
        })?;
        Ok(Self { matcher: glob.compile_matcher(), excludes: text.starts_with('!') })
    }

    /// People write a glob from the searched folder, from their own or from the top, so each is tried.
    fn admits(&self, path: &Path, root: &Path, cwd: &Path) -> bool {
        let mut spellings = [root, cwd].into_iter().filter_map(|base| path.strip_prefix(base).ok());
        let absolute = (path == root || self.matcher.glob().glob().starts_with('/')) && self.matcher.is_match(path);
        (absolute || spellings.any(|spelling| self.matcher.is_match(spelling))) != self.excludes
    }
}

struct Search<'a> {
    files: &'a Files,
    root: &'a Path,
    matcher: Option<RegexMatcher>,
    glob: Option<Glob>,
    limit: usize,
    firsts: Mutex<Firsts>,
}

impl Search<'_> {
    fn visit(&self, entry: Result<DirEntry, ignore::Error>, searcher: &mut Searcher) -> WalkState {
        let Ok(entry) = entry else {
            self.firsts.lock().unreadable += 1;
            return WalkState::Continue;
        };
        let (path, Some(kind)) = (entry.path(), entry.file_type()) else { return WalkState::Continue };
        let is_git = entry.depth() > 0 && entry.file_name() == ".git";
        if is_git || !self.files.may_read(path) || self.firsts.lock().is_past(path) {
            return WalkState::Skip;
        }
        if kind.is_dir() || self.glob.as_ref().is_some_and(|glob| !glob.admits(path, self.root, &self.files.cwd)) {
            return WalkState::Continue;
        }
        match &self.matcher {
            None => self.firsts.lock().add(path, 1, Vec::new()),
            Some(matcher) if kind.is_file() => match self.search_file(path, matcher, searcher) {
                Ok((0, _)) => {}
                Ok((count, lines)) => self.firsts.lock().add(path, count, lines),
                Err(_) => self.firsts.lock().unreadable += 1,
            },
            Some(_) => {}
        }
        WalkState::Continue
    }

    fn search_file(
        &self,
        path: &Path,
        matcher: &RegexMatcher,
        searcher: &mut Searcher,
    ) -> io::Result<(usize, Vec<Line>)> {
        let file = sys::open_file(path)?;
        let mut sink = Lines { matcher, limit: self.limit, count: 0, lines: Vec::new(), with_lf: None };
        if self.files.is_protected()
            && (self.files.refused_name(path).is_some() || self.files.admit_file(path, &file).is_err())
        {
            return Ok((0, Vec::new()));
        }
        searcher.search_file(matcher, &file, &mut sink)?;
        if let Some(text) = sink.with_lf.take() {
            searcher.search_slice(matcher, &text, &mut sink)?;
        }
        Ok((sink.count, sink.lines))
    }
}

struct Line {
    number: u64,
    text: String,
    is_context: bool,
}

/// Collects one file's lines, up to one match more than the limit.
struct Lines<'a> {
    matcher: &'a RegexMatcher,
    limit: usize,
    count: usize,
    lines: Vec<Line>,
    /// A file with CR endings matches as one line. This is that line with LF endings, to be searched again.
    with_lf: Option<Vec<u8>>,
}

impl Lines<'_> {
    fn push(&mut self, number: Option<u64>, bytes: &[u8], is_context: bool) {
        let bytes = bytes.strip_suffix(b"\n").unwrap_or(bytes);
        let bytes = bytes.strip_suffix(b"\r").unwrap_or(bytes);
        let text = if bytes.len() <= MAX_LINE_BYTES { decode(bytes) } else { self.around_match(bytes) };
        self.lines.push(Line { number: number.unwrap_or_default(), text, is_context });
    }

    fn around_match(&self, bytes: &[u8]) -> String {
        let found = self.matcher.find(bytes).ok().flatten().map_or(0, |found| found.start());
        let start = found.saturating_sub(MAX_LINE_BYTES / 4);
        let window = &bytes[start..bytes.len().min(start + MAX_LINE_BYTES)];
        let text = String::from_utf8_lossy(window);
        let [before, after] = [start > 0, start + window.len() < bytes.len()].map(|cut| if cut { "…" } else { "" });
        format!("{before}{}{after}", clip(text.trim_matches(char::REPLACEMENT_CHARACTER), MAX_LINE_BYTES))
    }
}

impl Sink for Lines<'_> {
    type Error = io::Error;

    fn matched(&mut self, _: &Searcher, found: &SinkMatch<'_>) -> io::Result<bool> {
        if found.line_number() == Some(1) && has_cr_endings(found.bytes()) {
            self.with_lf = Some(found.bytes().iter().map(|&byte| if byte == b'\r' { b'\n' } else { byte }).collect());
            return Ok(false);
        }
        self.count += 1;
        self.push(found.line_number(), found.bytes(), false);
        Ok(self.count <= self.limit)
    }

    fn context(&mut self, _: &Searcher, context: &SinkContext<'_>) -> io::Result<bool> {
        self.push(context.line_number(), context.bytes(), true);
        Ok(true)
    }
}

/// The files that hold the first `limit` hits in path order, and one hit more to show that there are more.
#[derive(Default)]
struct Firsts {
    limit: usize,
    count: usize,
    files: BTreeMap<PathBuf, (usize, Vec<Line>)>,
    unreadable: usize,
}

impl Firsts {
    /// Whether nothing at or under `path` can be among the first hits any more.
    fn is_past(&self, path: &Path) -> bool {
        self.count > self.limit && self.files.last_key_value().is_some_and(|(last, _)| path > last.as_path())
    }

    fn add(&mut self, path: &Path, count: usize, lines: Vec<Line>) {
        self.count += count;
        self.files.insert(path.to_owned(), (count, lines));
        while let Some(last) = self.files.last_entry().filter(|last| self.count - last.get().0 > self.limit) {
            self.count -= last.remove().0;
        }
    }

    fn finish(self, files: &Files, has_pattern: bool) -> Found {
        let (truncated, unreadable) = (self.count > self.limit, self.unreadable);
        if !has_pattern {
            let paths = self.files.keys().take(self.limit).map(|path| files.display(path)).collect();
            return Found { hits: Hits::Files(paths), truncated, unreadable };
        }
        let (mut matches, mut left) = (Vec::new(), self.limit);
        for (path, (_, lines)) in self.files {
            let path = files.display(&path);
            let mut previous = None;
            for Line { number, text, is_context } in lines {
                // Once the limit is reached, only the context that follows the last match still belongs.
                if left == 0 && !(is_context && previous == Some(number - 1)) {
                    break;
                }
                left -= usize::from(!is_context);
                previous = Some(number);
                matches.push(Match { path: path.clone(), line: number, text, is_context });
            }
        }
        Found { hits: Hits::Lines(matches), truncated, unreadable }
    }
}
