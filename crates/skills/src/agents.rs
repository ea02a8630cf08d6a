//! Agent definitions: Markdown files that each name a kind of child, in Claude Code's format.

use std::path::{Path, PathBuf};

use kioku_protocol::text::one_line;

use crate::catalog::entries;
use crate::front_matter::Document;
use crate::{Reader, Scope, Warning};

const FOLDERS: [&str; 2] = [".kioku/agents", ".claude/agents"];
const MAX_FILES: usize = 500;
const MAX_DEPTH: usize = 3;
const MAX_NAME_CHARS: usize = 64;

/// As written: its tools and its model may have another program's names.
#[derive(Debug, Clone, PartialEq)]
pub struct Definition {
    pub name: String,
    pub description: String,
    pub prompt: String,
    pub model: Option<String>,
    pub read_only: bool,
    /// Without it, all.
    pub tools: Option<Vec<String>>,
    pub disallowed_tools: Vec<String>,
    pub path: PathBuf,
}

#[derive(Debug, Default)]
pub struct Definitions {
    /// Of two with one name, the workspace's hides the user's, and kioku's folder hides the other.
    pub usable: Vec<Definition>,
    pub warnings: Vec<Warning>,
}

impl Definitions {
    pub fn find(reader: Reader<'_>) -> Self {
        let mut found = Self::default();
        let workspace = Some(reader.workspace).filter(|workspace| reader.user_home != Some(*workspace));
        for (scope, root) in [(Scope::Workspace, workspace), (Scope::User, reader.user_home)] {
            for folder in root.iter().flat_map(|root| FOLDERS.map(|folder| root.join(folder))) {
                let (mut files, mut entries_left) = (Vec::new(), MAX_FILES);
                if walk(&folder, 1, &mut entries_left, &mut files).is_none() {
                    let message = format!("only its first {MAX_FILES} entries were looked at");
                    found.warnings.push(Warning { path: folder.clone(), message, skipped: false });
                }
                files.into_iter().for_each(|path| found.take(reader, scope, &folder, path));
            }
        }
        found
    }

    pub fn get(&self, name: &str) -> Option<&Definition> {
        self.usable.iter().find(|definition| definition.name.eq_ignore_ascii_case(name.trim()))
    }

    fn take(&mut self, reader: Reader<'_>, scope: Scope, folder: &Path, path: PathBuf) {
        match reader.read(scope, folder, &path).and_then(|text| Definition::parse(&text, &path)) {
            Ok(definition) if self.get(&definition.name).is_none() => self.usable.push(definition),
            Ok(_) => {}
            Err(message) => self.warnings.push(Warning { path, message, skipped: true }),
        }
    }
}

impl Definition {
    fn parse(text: &str, path: &Path) -> Result<Self, String> {
        let document = Document::parse(text)?;
        let description =
            document.field("description").ok_or("it does not begin with front matter that has a `description`")?;
        let name =
            document.field("name").unwrap_or_else(|| path.file_stem().unwrap_or_default().to_string_lossy().into());
        let mut read_only = document.field("permissionMode").is_some_and(|mode| mode.eq_ignore_ascii_case("plan"));
        for key in ["read_only", "read-only", "readonly"].into_iter().filter(|key| document.field(key).is_some()) {
            read_only |= document.flag(key).ok_or_else(|| format!("its `{key}` must be true or false"))?;
        }
        Ok(Self {
            name: one_line(&name, MAX_NAME_CHARS),
            description,
            prompt: document.body.into(),
            model: document.field("model"),
            read_only,
            tools: document.list("tools").filter(|tools| tools != &["*"]),
            disallowed_tools: document.list("disallowedTools").unwrap_or_default(),
            path: path.into(),
        })
    }
}

/// None if the entries ran out.
fn walk(folder: &Path, depth: usize, entries_left: &mut usize, files: &mut Vec<PathBuf>) -> Option<()> {
    for path in entries(folder) {
        *entries_left = entries_left.checked_sub(1)?;
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md")) {
            files.extend((!path.ends_with("README.md")).then_some(path));
        } else if depth < MAX_DEPTH {
            walk(&path, depth + 1, entries_left, files)?;
        }
    }
    Some(())
}
