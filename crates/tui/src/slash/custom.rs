//! The user's Markdown commands in `.claude/commands`. Expanding one only replaces text.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, Instant};

use kioku_protocol::text::one_line;
use kioku_protocol::{Code, Error, Result};

use crate::app::App;

const FOLDER: &str = ".claude/commands";
const MAX_FILE_BYTES: u64 = 256 << 10;
/// These bound the walk, whatever links it meets.
const MAX_ENTRIES: usize = 2000;
const MAX_DEPTH: usize = 5;
const MAX_HELP_CHARS: usize = 100;
/// Completion asks at every key.
const FRESH_FOR: Duration = Duration::from_secs(5);

pub struct Custom {
    pub name: String,
    path: PathBuf,
    /// Or what is wrong with the file.
    template: Result<Template, String>,
}

#[derive(Debug, PartialEq)]
struct Template {
    help: String,
    body: String,
}

#[derive(Default)]
pub struct Cache(RefCell<Option<Loaded>>);

struct Loaded {
    workspace: PathBuf,
    at: Instant,
    commands: Rc<[Custom]>,
}

impl Cache {
    pub fn forget(&self) {
        self.0.take();
    }
}

impl App {
    pub(super) fn custom_commands(&self) -> Rc<[Custom]> {
        let workspace = self.channel_in_view().map_or(self.working_directory(), |channel| &channel.workspace);
        let mut loaded = self.slash.custom.0.borrow_mut();
        loaded.take_if(|loaded| loaded.workspace != workspace || loaded.at.elapsed() > FRESH_FOR);
        let load =
            || Loaded { workspace: workspace.into(), at: Instant::now(), commands: self.load_custom(workspace).into() };
        loaded.get_or_insert_with(load).commands.clone()
    }

    /// One whose name is taken is called `project:NAME` or `user:NAME`.
    fn load_custom(&self, workspace: &Path) -> Vec<Custom> {
        let home = self.options.launcher.hello.env.get("HOME").map(Path::new).filter(|home| home.is_absolute());
        let project = Some(workspace).filter(|_| home != Some(workspace));
        let mut taken: Vec<_> = super::built_in(self).map(|(name, _)| name).collect();
        taken.extend(super::ALIASES.map(|alias| alias.0.into()));
        let mut commands = Vec::new();
        // A repository's link must not put one of the user's other files in a prompt.
        for (scope, root, within) in [("project", project, project), ("user", home, None)] {
            let mut files = Vec::new();
            root.inspect(|root| walk(&root.join(FOLDER), &[], &mut { MAX_ENTRIES }, &mut files));
            files.sort();
            for (name, path) in files {
                let name = if taken.contains(&name) { format!("{scope}:{name}") } else { name };
                taken.push(name.clone());
                commands.push(Custom { name, template: read(&path, within).and_then(|text| parse(&text)), path });
            }
        }
        commands
    }
}

/// By its whole name, or by the last part where only one has that.
pub fn find<'a>(commands: &'a [Custom], name: &str) -> Option<&'a Custom> {
    let mut by_ending = commands.iter().filter(|command| command.name.rsplit(':').next() == Some(name));
    commands
        .iter()
        .find(|command| command.name == name)
        .or_else(|| by_ending.next().filter(|_| by_ending.next().is_none()))
}

impl Custom {
    pub fn help(&self) -> String {
        self.template
            .as_ref()
            .map_or_else(|why| format!("warning: {why} ({})", self.path.display()), |it| it.help.clone())
    }

    pub fn expand(&self, arguments: &str) -> Result<String> {
        self.template.as_ref().map(|template| expand(&template.body, arguments)).map_err(|why| {
            Error::new(Code::Config, format!("/{} cannot be used: {why}", self.name))
                .hint(format!("Mend {}.", self.path.display()))
        })
    }
}

fn walk(folder: &Path, parents: &[&str], entries_left: &mut usize, files: &mut Vec<(String, PathBuf)>) {
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let Some(left) = entries_left.checked_sub(1) else { return };
        *entries_left = left;
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy().replace(char::is_whitespace, "-"));
        match name.rsplit_once('.') {
            _ if name.starts_with('.') => {}
            _ if path.is_dir() && parents.len() < MAX_DEPTH => {
                walk(&path, &[parents, &[&name]].concat(), entries_left, files)
            }
            Some((stem, ending)) if ending.eq_ignore_ascii_case("md") => {
                files.push(([parents, &[stem]].concat().join(":"), path))
            }
            _ => {}
        }
    }
}

fn read(path: &Path, within: Option<&Path>) -> Result<String, String> {
    let unreadable = |cause| format!("it cannot be read: {cause}");
    let (real, metadata) = (path.canonicalize().map_err(unreadable)?, path.metadata().map_err(unreadable)?);
    if within.is_some_and(|workspace| !real.starts_with(workspace)) {
        return Err("it links out of the workspace".into());
    }
    if !metadata.is_file() || metadata.len() > MAX_FILE_BYTES {
        return Err(format!("it is not a file of at most {} KiB", MAX_FILE_BYTES >> 10));
    }
    match encoding_rs::UTF_8.decode(&std::fs::read(real).map_err(unreadable)?) {
        (text, _, false) if !text.contains('\0') => Ok(text.replace("\r\n", "\n").replace('\r', "\n")),
        _ => Err("it is not UTF-8 or UTF-16 text".into()),
    }
}

/// Front matter is seldom valid YAML (`argument-hint: [a] [b]`), so only its lines are looked at.
fn parse(text: &str) -> Result<Template, String> {
    let lines: Vec<_> = text.trim().lines().collect();
    let is_fence = |line: &&str| line.trim_end() == "---";
    let (front, body) = match lines.split_first() {
        Some((first, rest)) if is_fence(first) => {
            let end = rest.iter().position(is_fence).ok_or("its front matter has no closing `---`")?;
            (&rest[..end], &rest[end + 1..])
        }
        _ => (&[][..], &lines[..]),
    };
    let body = body.join("\n").trim().to_owned();
    let first_line = body.lines().next().ok_or("it holds no prompt")?.trim_start_matches('#');
    let description = field(front, "description").unwrap_or_else(|| first_line.into());
    let help = format!("{description} {}", field(front, "argument-hint").unwrap_or_default());
    Ok(Template { help: one_line(&help, MAX_HELP_CHARS), body })
}

fn field(front: &[&str], key: &str) -> Option<String> {
    let (at, start) =
        front.iter().enumerate().find_map(|(at, line)| Some((at, line.strip_prefix(key)?.strip_prefix(':')?)))?;
    let more = front[at + 1..].iter().copied().take_while(|line| line.starts_with([' ', '\t']));
    let value =
        [start.trim()].into_iter().filter(|start| !start.starts_with(['>', '|'])).chain(more).collect::<String>();
    let unquoted = ['"', '\''].into_iter().find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote));
    Some(unquoted.unwrap_or(&value).into())
}

/// In one pass, so that an argument is never expanded itself. Arguments that have no place go at the end.
fn expand(body: &str, arguments: &str) -> String {
    let words = super::split_words(arguments).unwrap_or_else(|| arguments.split_whitespace().map(Into::into).collect());
    let (mut pieces, mut has_place) = (body.split('$'), false);
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let digits = piece.len() - piece.trim_start_matches(|c: char| c.is_ascii_digit()).len();
        let (value, rest) = match (piece.strip_prefix("ARGUMENTS"), piece[..digits].parse::<usize>()) {
            (Some(rest), _) => (arguments, rest),
            (_, Ok(number @ 1..=9)) => (words.get(number - 1).map_or("", String::as_str), &piece[digits..]),
            _ => ("$", piece),
        };
        has_place |= rest.len() < piece.len();
        text.extend([value, rest]);
    }
    if has_place || arguments.is_empty() { text } else { format!("{text}\n\n{arguments}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arguments_are_put_in_once() {
        assert_eq!(expand("$2|$1|$3|$ARGUMENTS|$HOME $50", "#7 '$1 b'"), "$1 b|#7||#7 '$1 b'|$HOME $50");
        assert_eq!(expand("Explain $2", "it's this"), "Explain this");
        assert_eq!(expand("Review.", "only src"), "Review.\n\nonly src");
    }

    #[test]
    fn front_matter_gives_the_help() {
        let help = |text| parse(text).map(|template| template.help);
        assert_eq!(
            help("\n--- \ndescription: \"Fix: it\"\nargument-hint: [a] [b]\n---\nx").unwrap(),
            "Fix: it [a] [b]"
        );
        assert_eq!(help("---\ndescription: >-\n  One\n  two\nmodel: m\n---\nx").unwrap(), "One two");
        assert_eq!(help("# Title\n\n---\nx").unwrap(), "Title");
        assert!(help("---\ndescription: x\nbody").is_err() && help("---\n---\n").is_err());
    }
}
