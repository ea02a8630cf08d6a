//! The user's Markdown commands in `.claude/commands`. Expanding one only replaces text.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, Instant};

use kioku_protocol::text::one_line;
use kioku_protocol::{Code, Error, Result};
use kioku_skills::front_matter::{self, Document};
use kioku_skills::{Catalog, Reader};

use crate::app::App;

const FOLDER: &str = ".claude/commands";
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
pub struct Cache(RefCell<Option<Rc<Loaded>>>);

/// What the user's files add to the built-in commands.
pub struct Loaded {
    workspace: PathBuf,
    at: Instant,
    pub commands: Vec<Custom>,
    pub skills: Catalog,
}

impl Cache {
    pub fn forget(&self) {
        self.0.take();
    }
}

impl App {
    pub(super) fn custom(&self) -> Rc<Loaded> {
        let reader @ Reader { workspace, .. } = self.reader();
        let mut loaded = self.slash.custom.0.borrow_mut();
        loaded.take_if(|loaded| loaded.workspace != workspace || loaded.at.elapsed() > FRESH_FOR);
        let load = || {
            let (commands, skills) = (self.load_custom(reader), Catalog::find(reader));
            Rc::new(Loaded { workspace: workspace.into(), at: Instant::now(), commands, skills })
        };
        loaded.get_or_insert_with(load).clone()
    }

    pub(super) fn reader(&self) -> Reader<'_> {
        let workspace = self.channel_in_view().map_or(self.working_directory(), |channel| &channel.workspace);
        let home = self.options.launcher.hello.env.get("HOME").map(Path::new).filter(|home| home.is_absolute());
        Reader::person(workspace, home)
    }

    /// One whose name is taken is called `project:NAME` or `user:NAME`.
    fn load_custom(&self, Reader { workspace, user_home: home, .. }: Reader<'_>) -> Vec<Custom> {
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
    let real = path.canonicalize().map_err(front_matter::unreadable)?;
    if within.is_some_and(|workspace| !real.starts_with(workspace)) {
        return Err("it links out of the workspace".into());
    }
    front_matter::read_text(&real)
}

fn parse(text: &str) -> Result<Template, String> {
    let document = Document::parse(text)?;
    let first_line = document.body.lines().next().ok_or("it holds no prompt")?.trim_start_matches('#');
    let description = document.field("description").unwrap_or_else(|| first_line.into());
    Ok(Template {
        help: help_line(&description, document.field("argument-hint").as_deref()),
        body: document.body.into(),
    })
}

pub fn help_line(description: &str, argument_hint: Option<&str>) -> String {
    one_line(&format!("{description} {}", argument_hint.unwrap_or_default()), MAX_HELP_CHARS)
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
