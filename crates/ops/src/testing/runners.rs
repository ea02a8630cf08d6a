//! Each runner's arguments for a choice of tests. A name is text, never a pattern or an option.

use std::path::Path;
use std::sync::LazyLock;

use kioku_journal::IntoError;
use kioku_protocol::{Code, Error, Result};
use regex::Regex;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Project, rust, words};

const MAX_NAME_BYTES: usize = 1000;
const PYTHON_MARKS: [&str; 6] = ["pyproject.toml", "pytest.ini", "conftest.py", "setup.py", "setup.cfg", "tox.ini"];

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Runner {
    Cargo,
    Nextest,
    Pytest,
    Node,
    Vitest,
    Jest,
    Go,
}

pub struct Selection {
    /// A file or a folder in the project. It begins with `./`, so it is no option.
    pub file: Option<String>,
    pub name: Option<String>,
}

impl Selection {
    pub fn new(project: &Project, file: Option<&Path>, name: Option<String>) -> Result<Self> {
        let is_bad = |name: &String| name.is_empty() || name.len() > MAX_NAME_BYTES || name.contains(char::is_control);
        if name.as_ref().is_some_and(is_bad) {
            let message = format!("a test's name is one line of 1 to {MAX_NAME_BYTES} bytes");
            return Err(Error::new(Code::InvalidArgument, message).hint("Leave it out to run all tests."));
        }
        let relative = |file: &Path| {
            let resolve = |path: &Path| project.files.resolve(path).map_err(IntoError::into_error);
            let real = resolve(file)?;
            match real.strip_prefix(resolve(&project.directory)?) {
                Ok(below) if real.exists() => Ok(format!("./{}", below.display())),
                _ => {
                    let message = format!("there is no {} in {}", file.display(), project.directory.display());
                    Err(Error::new(Code::NotFound, message).hint("Name the file relative to the :directory."))
                }
            }
        };
        Ok(Self { file: file.map(relative).transpose()?, name })
    }
}

impl Runner {
    pub fn detect(project: &Project, selection: &Selection) -> Result<Self> {
        let file = selection.file.as_deref().unwrap_or_default();
        Ok(match file {
            _ if file.ends_with(".rs") => Self::Cargo,
            _ if file.ends_with(".py") => Self::Pytest,
            _ if file.ends_with(".go") => Self::Go,
            _ if is_javascript(file) => Self::for_javascript(project)?,
            _ if project.has("Cargo.toml") => Self::Cargo,
            _ if project.has("go.mod") => Self::Go,
            _ if PYTHON_MARKS.iter().any(|mark| project.has(mark)) => Self::Pytest,
            _ if project.has("package.json") => Self::for_javascript(project)?,
            _ => {
                let message = format!("nothing in {} tells which runner to use", project.directory.display());
                return Err(Error::new(Code::NotFound, message).hint(
                    "Give a :file, a :directory, or a :runner: cargo, nextest, pytest, node, vitest, jest or go.",
                ));
            }
        })
    }

    fn for_javascript(project: &Project) -> Result<Self> {
        let Some(path) = project.nearest("package.json") else { return Ok(Self::Node) };
        let package = super::project::parse_package(&project.read(path)?)?;
        let script = package["scripts"]["test"].as_str().unwrap_or_default();
        let known = [("vitest", Self::Vitest), ("jest", Self::Jest), ("--test", Self::Node)];
        let needs = |name: &str| ["devDependencies", "dependencies"].iter().any(|list| package[list][name].is_string());
        let by_script = known.iter().find(|(word, _)| script.contains(word));
        Ok(by_script.or_else(|| known.iter().find(|(name, _)| needs(name))).map_or(Self::Node, |(_, runner)| *runner))
    }

    pub fn argv(self, project: &Project, selection: &Selection) -> Result<Vec<String>> {
        let javascript = |program: &str, options: &str, name_option: &str, file_option: Option<&str>| {
            let mut argv = vec![project.nearest(&format!("node_modules/.bin/{program}")).unwrap_or(program.into())];
            argv.extend(words(options));
            // The group keeps a name such as `12` from being read as a number.
            argv.extend(selection.name.iter().map(|name| format!("{name_option}=(?:{})", literal(name))));
            if let Some(file) = &selection.file {
                argv.extend(file_option.filter(|_| project.directory.join(file).is_file()).map(String::from));
                argv.push(file.clone());
            }
            argv
        };
        Ok(match self {
            Self::Cargo => rust::cargo(project, selection)?,
            Self::Nextest => rust::nextest(project, selection)?,
            Self::Pytest => pytest(project, selection)?,
            Self::Node => javascript("node", "--test --test-reporter=tap", "--test-name-pattern", None),
            Self::Vitest => javascript("vitest", "run --reporter=verbose", "--testNamePattern", None),
            Self::Jest => javascript("jest", "--verbose", "--testNamePattern", Some("--runTestsByPath")),
            Self::Go => go(project, selection)?,
        })
    }
}

pub fn is_javascript(file: &str) -> bool {
    matches!(file.rsplit_once('.'), Some((_, "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts")))
}

/// A pattern for JavaScript and Go that matches just this text.
fn literal(text: &str) -> String {
    text.chars().flat_map(|c| r"\^$.*+?()[]{}|/".contains(c).then_some('\\').into_iter().chain([c])).collect()
}

/// A Python tool from the project's virtual environment, or else from the `PATH`.
pub fn python_tool(project: &Project, name: &str) -> String {
    [".venv", "venv"].iter().find_map(|env| project.nearest(&format!("{env}/bin/{name}"))).unwrap_or(name.into())
}

fn pytest(project: &Project, Selection { file, name }: &Selection) -> Result<Vec<String>> {
    // `-k` takes an expression, which has no way to quote.
    let is_word = |name: &str| {
        name.chars().all(|c| c.is_alphanumeric() || "_-+.[]".contains(c)) && !matches!(name, "and" | "or" | "not")
    };
    let mut argv = vec![python_tool(project, "pytest"), "-v".into()];
    match (file, name) {
        (_, None) => argv.extend(file.clone()),
        (_, Some(name)) if is_word(name) => argv.extend(file.clone().into_iter().chain([format!("-k={name}")])),
        (Some(file), Some(name)) => argv.push(format!("{file}::{name}")),
        (None, Some(name)) => {
            return Err(Error::new(Code::InvalidArgument, format!("pytest cannot search for the text {name:?}"))
                .hint("Give one word of the name, or the :file and the whole name."));
        }
    }
    Ok(argv)
}

fn go(project: &Project, Selection { file, name }: &Selection) -> Result<Vec<String>> {
    static TEST: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)^func ((?:Test|Example|Fuzz)\w*)\(").expect("the pattern is valid"));
    let mut levels: Vec<_> = name.iter().flat_map(|name| name.split('/')).map(literal).collect();
    let mut package = format!("{}/...", file.as_deref().unwrap_or(".").trim_end_matches('/'));
    if let Some(file) = file.as_deref().filter(|file| file.ends_with(".go")) {
        // Go runs packages, so a file stands for the tests that it declares.
        let (source, wanted) = (project.read(file)?, name.as_deref().and_then(|name| name.split('/').next()));
        let declared = TEST.captures_iter(&source).map(|found| found[1].to_owned());
        let tests: Vec<_> = declared.filter(|test| test.contains(wanted.unwrap_or_default())).collect();
        levels = [format!("^({})$", tests.join("|"))].into_iter().chain(levels.into_iter().skip(1)).collect();
        package = file.rsplit_once('/').map_or(".", |(folder, _)| folder).into();
    }
    let mut argv = words("go test -v -count=1");
    argv.extend((!levels.is_empty()).then(|| format!("-run={}", levels.join("/"))));
    argv.push(package);
    Ok(argv)
}
