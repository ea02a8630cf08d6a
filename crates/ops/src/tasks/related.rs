//! Telling tests, configuration and source code by their paths. docs/tasks.md states the same rules for users.

use std::path::Path;

const TEST_FOLDERS: &[&str] = &["test", "tests", "__tests__", "spec", "specs", "testdata", "fixtures", "e2e"];
const CONFIG_FOLDERS: &[&str] = &[".cargo", ".config"];
const CONFIG_EXTENSIONS: &[&str] =
    &["toml", "ini", "cfg", "yaml", "yml", "lock", "mk", "cmake", "gradle", "kts", "asd", "csproj", "cabal"];
/// How the names start.
const CONFIG_NAMES: &[&str] = &[
    "package.json",
    "package-lock.json",
    "tsconfig",
    "jsconfig",
    "deno.json",
    "composer.json",
    "go.mod",
    "go.sum",
    "go.work",
    "setup.py",
    "conftest.py",
    "requirements",
    "build.rs",
    "pom.xml",
    "makefile",
    "justfile",
    "gemfile",
    "rakefile",
    "cmakelists.txt",
    "rust-toolchain",
    ".env",
    ".gitignore",
    ".babelrc",
    ".eslintrc",
    ".mocharc",
    ".npmrc",
];
const CODE_EXTENSIONS: &str = "rs py pyi js jsx mjs cjs ts tsx mts cts go c h cc cpp cxx hpp java kt scala cs fs swift m rb \
                               php pl lua sh bash zsh lisp cl el clj scm ex exs erl hs ml zig dart r jl sql vue svelte css";

/// For a test or a configuration file, the folder whose code it concerns.
pub fn home(path: &Path) -> Option<&Path> {
    let is_named = |folder: &Path, names: &[&str]| names.contains(&name(folder).as_str());
    let (parent, name) = (path.parent()?, name(path));
    if let Some(tests) = parent.ancestors().filter(|folder| is_named(folder, TEST_FOLDERS)).last() {
        return tests.parent();
    }
    let is_test =
        name.starts_with("test_") || ["_test.", ".test.", ".spec.", "_spec."].iter().any(|mark| name.contains(mark));
    if is_named(parent, CONFIG_FOLDERS) { parent.parent() } else { (is_test || is_config(path)).then_some(parent) }
}

pub fn is_config(path: &Path) -> bool {
    let name = name(path);
    name.contains(".config.")
        || CONFIG_NAMES.iter().any(|start| name.starts_with(start))
        || name.rsplit_once('.').is_some_and(|(_, extension)| CONFIG_EXTENSIONS.contains(&extension))
}

pub fn is_code(path: &Path) -> bool {
    name(path).rsplit_once('.').is_some_and(|(_, extension)| CODE_EXTENSIONS.split(' ').any(|known| known == extension))
}

fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_or_a_setting_belongs_to_the_folder_that_it_serves() {
        for (path, expected) in [
            ("tests/unit/spec/a.py", Some("")),
            ("packages/b/src/a.test.ts", Some("packages/b/src")),
            ("crates/a/Cargo.toml", Some("crates/a")),
            (".cargo/config.toml", Some("")),
            ("web/vitest.config.ts", Some("web")),
            ("src/contest.py", None),
            ("README.md", None),
        ] {
            assert_eq!(home(Path::new(path)), expected.map(Path::new), "{path}");
        }
    }
}
