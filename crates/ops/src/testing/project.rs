//! The commands that a project has for checking itself, as its manifests tell.

use kioku_protocol::{Code, Error, Result};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::runners::python_tool;
use super::{Project, words};

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Purpose {
    Typecheck,
    Test,
    Lint,
    Build,
    Package,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
pub enum Manifest {
    #[serde(rename = "package.json")]
    Package,
    Makefile,
    #[serde(rename = "Cargo.toml")]
    Cargo,
    #[serde(rename = "pyproject.toml")]
    Pyproject,
    #[serde(rename = "go.mod")]
    Go,
}

/// What people wrote out comes before what is only a convention. Makefiles are in the order that make tries.
const SOURCES: [(&str, Manifest); 7] = [
    ("package.json", Manifest::Package),
    ("GNUmakefile", Manifest::Makefile),
    ("makefile", Manifest::Makefile),
    ("Makefile", Manifest::Makefile),
    ("Cargo.toml", Manifest::Cargo),
    ("pyproject.toml", Manifest::Pyproject),
    ("go.mod", Manifest::Go),
];

#[derive(PartialEq)]
pub struct Resolved {
    pub argv: Vec<String>,
    pub source: &'static str,
    script: Vec<String>,
    /// All of it, since a script may use the other scripts and the variables there.
    manifest: String,
}

/// A program with its arguments, and the lines of script that it runs.
type Found = Option<(Vec<String>, Vec<String>)>;

impl Resolved {
    /// Follows the command wherever that is shown. It is one line, so that no part of a script reads as a command.
    pub fn comment(&self) -> String {
        let visible = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.to_string() };
        let script: String = self.script.join(" ⏎ ").chars().map(visible).collect();
        format!(" # {}{}{script}", self.source, if script.is_empty() { "" } else { ": " })
    }
}

impl Purpose {
    /// What its script or target may be called.
    fn names(self) -> &'static [&'static str] {
        match self {
            Self::Typecheck => &["typecheck", "type-check", "check-types", "check:types", "tsc"],
            Self::Test => &["test", "tests"],
            Self::Lint => &["lint"],
            Self::Build => &["build", "all"],
            Self::Package => &["package", "pack", "dist"],
        }
    }
}

impl Project {
    pub(super) fn resolve(&self, purpose: Purpose, from: Option<Manifest>) -> Result<Resolved> {
        for (source, kind) in SOURCES {
            if from.is_some_and(|from| from != kind) || !self.has(source) {
                continue;
            }
            let manifest = self.read(source)?;
            let found = match kind {
                Manifest::Package => self.package_script(&parse_package(&manifest)?, purpose),
                Manifest::Makefile => make_target(source, &manifest, purpose),
                Manifest::Cargo => Some((words(cargo(purpose)), Vec::new())),
                Manifest::Pyproject => self.python(&manifest, purpose)?.map(|argv| (argv, Vec::new())),
                Manifest::Go => go(purpose).map(|line| (words(line), Vec::new())),
            };
            if let Some((argv, script)) = found {
                return Ok(Resolved { argv, source, script, manifest });
            }
        }
        let message = format!("{} has no {} command", self.directory.display(), purpose.names()[0]);
        Err(Error::new(Code::NotFound, message).hint(
            "It is looked for in package.json, a Makefile, Cargo.toml, pyproject.toml and go.mod. \
             Give the project's :directory, or use `run`.",
        ))
    }

    fn package_script(&self, package: &Value, purpose: Purpose) -> Found {
        let locks = [("pnpm", "pnpm-lock.yaml"), ("yarn", "yarn.lock"), ("bun", "bun.lock"), ("bun", "bun.lockb")];
        let declared = package["packageManager"].as_str().and_then(|name| name.split('@').next());
        let uses = |name: &str, lock: &str| declared.map_or_else(|| self.nearest(lock).is_some(), |own| own == name);
        let manager = locks.iter().find(|(name, lock)| uses(name, lock)).map_or("npm", |(name, _)| *name);
        let line = |name: &str| Some(format!("{name}: {}", package["scripts"][name].as_str()?));
        let lines = |names: [&str; 3]| names.into_iter().filter_map(line).collect::<Vec<_>>();
        match purpose.names().iter().find(|name| line(name).is_some()) {
            Some(name) => Some((
                words(&format!("{manager} run {name}")),
                lines([&format!("pre{name}"), name, &format!("post{name}")]),
            )),
            None if purpose == Purpose::Package && package["version"].is_string() && manager != "bun" => {
                Some((words(&format!("{manager} pack")), lines(["prepack", "prepare", "postpack"])))
            }
            None => None,
        }
    }

    fn python(&self, manifest: &str, purpose: Purpose) -> Result<Option<Vec<String>>> {
        let manifest: toml::Table = manifest.parse().map_err(|cause| malformed("pyproject.toml", cause))?;
        let configured = |tool: &str, files: &[&str]| {
            manifest.get("tool").and_then(|tools| tools.get(tool)).is_some() || files.iter().any(|file| self.has(file))
        };
        let mut argv = words(match purpose {
            Purpose::Test => "pytest -v",
            Purpose::Typecheck if configured("mypy", &["mypy.ini", ".mypy.ini"]) => "mypy .",
            Purpose::Typecheck if configured("pyright", &["pyrightconfig.json"]) => "pyright",
            Purpose::Lint if configured("ruff", &["ruff.toml", ".ruff.toml"]) => "ruff check .",
            Purpose::Lint if configured("flake8", &[".flake8"]) => "flake8",
            Purpose::Typecheck | Purpose::Lint => return Ok(None),
            _ if !manifest.contains_key("build-system") => return Ok(None),
            _ if self.nearest("uv.lock").is_some() => "uv build",
            _ => "python3 -m build",
        });
        argv[0] = python_tool(self, &argv[0]);
        Ok(Some(argv))
    }
}

pub fn parse_package(text: &str) -> Result<Value> {
    serde_json::from_str(text).map_err(|cause| malformed("package.json", cause))
}

fn malformed(file: &str, cause: impl std::fmt::Display) -> Error {
    Error::new(Code::InvalidArgument, format!("{file} cannot be read: {cause}")).hint("Correct it, and try again.")
}

fn make_target(file: &str, makefile: &str, purpose: Purpose) -> Found {
    purpose.names().iter().find_map(|name| {
        let (mut rule, mut inside) = (Vec::new(), false);
        for line in makefile.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#')) {
            let continues = inside && rule.last().is_some_and(|last: &String| last.ends_with('\\'));
            if !line.starts_with('\t') && !continues {
                inside = line.split_once(':').is_some_and(|(targets, rest)| {
                    let is_variable = targets.contains('=') || rest.trim_start_matches(':').starts_with('=');
                    !is_variable && targets.split_whitespace().any(|target| target == *name)
                });
            }
            rule.extend(inside.then(|| line.trim().to_owned()));
        }
        let file = if file == "Makefile" { String::new() } else { format!("-f {file} ") };
        (!rule.is_empty()).then(|| (words(&format!("make {file}{name}")), rule))
    })
}

fn cargo(purpose: Purpose) -> &'static str {
    match purpose {
        Purpose::Typecheck => "cargo check --all-targets",
        Purpose::Test => "cargo test --no-fail-fast",
        Purpose::Lint => "cargo clippy --all-targets",
        Purpose::Build => "cargo build",
        Purpose::Package => "cargo package --allow-dirty",
    }
}

fn go(purpose: Purpose) -> Option<&'static str> {
    match purpose {
        Purpose::Typecheck | Purpose::Lint => Some("go vet ./..."),
        Purpose::Test => Some("go test -v ./..."),
        Purpose::Build => Some("go build ./..."),
        Purpose::Package => None,
    }
}
