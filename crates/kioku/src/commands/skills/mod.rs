//! `kioku skills`. None of it needs the server.

mod add;
mod search;
mod sync;

use std::path::PathBuf;

use clap::{Args, Subcommand};
use kioku_protocol::text::one_line;
use kioku_protocol::{Code, Error, Result};
use kioku_skills::{Catalog, Reader, Skill, install};
use serde::Serialize;
use serde_json::{Value, json};

use crate::cli::{Run, subcommands};
use crate::console::table;
use crate::context::Context;

const DESCRIPTION_CHARS: usize = 80;

/// List, install and share skills
#[derive(Args)]
pub struct Skills {
    #[command(subcommand)]
    action: Option<Action>,
}

subcommands! {
    #[derive(Subcommand)]
    enum Action {
        List(List),
        Show(Show),
        Sync(sync::SyncSkills),
        Search(search::Search),
        Add(add::Add),
        Remove(Remove),
    }
}

/// Show the skills that apply here, and warn of those that are malformed
#[derive(Args, Default)]
struct List {
    /// Only those with any of these, best first
    words: Vec<String>,
}

/// Print a skill's instructions as an agent gets them
#[derive(Args)]
struct Show {
    name: String,
    /// Print this file of the skill instead
    file: Option<PathBuf>,
}

/// Delete a skill that `kioku skills add` installed, unless you have changed it
#[derive(Args)]
struct Remove {
    name: String,
}

struct Places {
    workspace: PathBuf,
    user_home: Option<PathBuf>,
}

impl Places {
    fn of(context: &Context) -> Result<Self> {
        Ok(Self { workspace: kioku_workspace::find_root(&context.directory()?), user_home: context.home()?.user_home })
    }

    fn reader(&self) -> Reader<'_> {
        Reader::person(&self.workspace, self.user_home.as_deref())
    }

    fn home(&self) -> Result<PathBuf> {
        let unset = || Error::new(Code::Config, "HOME is not set to an absolute path").hint("Set it, and try again.");
        self.user_home.clone().ok_or_else(unset)
    }
}

impl Run for Skills {
    fn run(self, context: &mut Context) -> Result<u8> {
        self.action.unwrap_or_else(|| Action::List(List::default())).run(context)
    }
}

impl Run for List {
    fn run(self, context: &mut Context) -> Result<u8> {
        let catalog = Catalog::find(Places::of(context)?.reader());
        catalog.warnings.iter().for_each(|warning| context.console.note(&format!("warning: {warning}")));
        let found = kioku_skills::matching(&catalog.skills, &self.words.join(" "), |skill| skill);
        let row = |it: &&Skill| [it.name.clone(), word(it.scope), one_line(&it.description, DESCRIPTION_CHARS)];
        let described: Vec<_> = found.iter().map(|skill| describe(skill)).collect();
        context.console.report(&described, |_| match found.is_empty() {
            true => "No skill here matches. `kioku skills search` looks on GitHub.".into(),
            false => table(found.iter().map(row)),
        })
    }
}

impl Run for Show {
    fn run(self, context: &mut Context) -> Result<u8> {
        let places = Places::of(context)?;
        let catalog = Catalog::find(places.reader());
        let skill = named(&catalog, &self.name)?;
        let text = match &self.file {
            Some(file) => skill.file(places.reader(), file)?,
            None => skill.instructions(places.reader())?,
        };
        let mut described = describe(skill);
        described["text"] = text.as_str().into();
        context.console.report(&described, |_| text)
    }
}

impl Run for Remove {
    fn run(self, context: &mut Context) -> Result<u8> {
        let catalog = Catalog::find(Places::of(context)?.reader());
        let skill = named(&catalog, &self.name)?;
        let folder = skill.folder().ok_or_else(|| {
            Error::new(Code::InvalidArgument, format!("`{}` is built into kioku", skill.name))
                .hint("A skill of yours with that name hides it. `kioku skills sync --remove` deletes its copies.")
        })?;
        let removed = json!({ "name": skill.name, "folder": folder, "source": install::remove(folder)? });
        context.console.report(&removed, |_| format!("Removed {}.", folder.display()))
    }
}

fn named<'a>(catalog: &'a Catalog, name: &str) -> Result<&'a Skill> {
    catalog.get(name).map_err(|error| match error.hint {
        Some(_) => error,
        None => error.hint("`kioku skills list` shows those that there are."),
    })
}

fn describe(skill: &Skill) -> Value {
    let mut value = serde_json::to_value(skill).unwrap_or_default();
    value["source"] = json!(skill.folder().and_then(install::pin_of));
    value
}

/// As it is spelled in JSON.
fn word(variant: impl Serialize) -> String {
    json!(variant).as_str().unwrap_or_default().into()
}

fn variable<'a>(context: &'a Context, name: &str, default: &'a str) -> &'a str {
    context.env().get(name).map(|value| value.trim()).filter(|value| !value.is_empty()).unwrap_or(default)
}
