//! Which program serves which files, and where it is.

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

/// Looked in before `PATH`, since a project pins the version that understands it.
const PROJECT_FOLDERS: [&str; 3] = ["node_modules/.bin", ".venv/bin", "venv/bin"];

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Definition {
    pub name: String,
    /// A name to look for, or a path from the workspace.
    pub command: PathBuf,
    pub args: Vec<String>,
    /// Without their dots.
    pub extensions: Vec<String>,
    /// Without it, the extension decides.
    pub language_id: Option<String>,
    pub initialization_options: Value,
    /// What `workspace/configuration` is answered from.
    pub settings: Value,
    /// The command that installs it.
    pub install: Option<&'static str>,
}

pub fn built_in() -> Vec<Definition> {
    let define = |name: &str, command: &str, extensions: &str, install, initialization_options| Definition {
        name: name.into(),
        command: command.split(' ').take(1).collect(),
        args: command.split(' ').skip(1).map(Into::into).collect(),
        extensions: extensions.split(' ').map(Into::into).collect(),
        initialization_options,
        install: Some(install),
        ..Definition::default()
    };
    vec![
        define("pyright", "pyright-langserver --stdio", "py pyi", "npm install -g pyright", json!({})),
        define(
            "typescript",
            "typescript-language-server --stdio",
            "ts tsx mts cts js jsx mjs cjs",
            "npm install -g typescript-language-server typescript",
            // The syntax server answers while the project loads, from the one file alone.
            json!({"disableAutomaticTypingAcquisition": true, "tsserver": {"useSyntaxServer": "never"}}),
        ),
        // `cargo check` would have to write to the workspace.
        define(
            "rust-analyzer",
            "rust-analyzer",
            "rs",
            "rustup component add rust-analyzer",
            json!({"checkOnSave": false}),
        ),
        define("gopls", "gopls", "go", "go install golang.org/x/tools/gopls@latest", json!({})),
    ]
}

impl Definition {
    pub fn serves(&self, path: &Path) -> bool {
        path.extension().is_some_and(|extension| self.extensions.iter().any(|own| extension == own.as_str()))
    }

    /// The program, if it is installed.
    pub fn find(&self, workspace: &Path, env: &BTreeMap<String, String>) -> Option<PathBuf> {
        let runs =
            |path: &PathBuf| path.metadata().is_ok_and(|it| it.is_file() && it.permissions().mode() & 0o111 != 0);
        if self.command.components().count() > 1 {
            return Some(workspace.join(&self.command)).filter(runs);
        }
        let path = env.get("PATH").into_iter().flat_map(std::env::split_paths);
        let folders = PROJECT_FOLDERS.into_iter().map(PathBuf::from).chain(path);
        folders.map(|folder| workspace.join(folder).join(&self.command)).find(runs)
    }

    pub(crate) fn how_to_install(&self) -> String {
        match self.install {
            Some(command) => format!("Install it with `{command}`."),
            None => format!("Install it, or correct `command` under [code.servers.{}].", self.name),
        }
    }

    /// These two answer from half a project until they say that it is loaded.
    pub(crate) fn announces_loading(&self) -> bool {
        let program = self.command.file_name().unwrap_or_default().to_string_lossy();
        program.contains("pyright") || program == "rust-analyzer"
    }

    pub(crate) fn language_of<'a>(&'a self, path: &'a Path) -> &'a str {
        let extension = path.extension().and_then(|extension| extension.to_str()).unwrap_or_default();
        self.language_id.as_deref().unwrap_or(match extension {
            "py" | "pyi" => "python",
            "ts" | "mts" | "cts" => "typescript",
            "tsx" => "typescriptreact",
            "js" | "mjs" | "cjs" => "javascript",
            "jsx" => "javascriptreact",
            "rs" => "rust",
            "rb" => "ruby",
            "h" => "c",
            "cc" | "cxx" | "hpp" => "cpp",
            "sh" => "shellscript",
            other => other,
        })
    }
}
