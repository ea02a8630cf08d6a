use clap::Args;
use kioku_protocol::text::{one_line, size};
use kioku_protocol::{Code, Error, Result};
use kioku_skills::install::{self, File, Offer, Pin, Repository, Source};
use kioku_skills::{Catalog, SHARED_FOLDER, front_matter};
use serde_json::json;

use super::{Places, variable};
use crate::cli::Run;
use crate::console::table;
use crate::context::Context;

const MAX_CHOICES_SHOWN: usize = 30;

/// Install a skill from GitHub or a git URL, pinned to a commit. Shows it first, and runs nothing in it
#[derive(Args)]
pub struct Add {
    /// OWNER/REPO[/FOLDER], a folder's address on GitHub, a git URL or a path
    source: String,
    /// Which skill, if the source has several
    name: Option<String>,
    #[command(flatten)]
    place: Place,
    /// Install it in this workspace, not in your home folder
    #[arg(long)]
    workspace: bool,
    /// Only show it
    #[arg(long)]
    dry_run: bool,
}

/// Where in a repository to look.
#[derive(Args)]
pub struct Place {
    /// A branch, a tag or a whole commit ID
    #[arg(long = "ref", value_name = "REF", requires = "source")]
    revision: Option<String>,
    /// Look only in this folder of the repository
    #[arg(long, value_name = "FOLDER", requires = "source")]
    path: Option<String>,
}

impl Place {
    pub fn fetch(self, context: &mut Context, source: &str) -> Result<(Source, Repository, Vec<Offer>)> {
        let github = variable(context, "GITHUB_SERVER_URL", "https://github.com");
        let mut source = Source::parse(source, github, &context.directory()?)?;
        source.revision = self.revision.or(source.revision);
        if let Some(path) = self.path {
            source.folder = path.split('/').filter(|part| !["", "."].contains(part)).collect::<Vec<_>>().join("/");
        }
        context.console.note(&format!("Fetching {}", source.public_url()));
        let repository = Repository::fetch(&source, context.env(), context.has_terminal())?;
        let offers =
            repository.offers(&source.folder, |warning| context.console.note(&format!("warning: {warning}")))?;
        Ok((source, repository, offers))
    }
}

impl Run for Add {
    fn run(self, context: &mut Context) -> Result<u8> {
        let places = Places::of(context)?;
        let root = if self.workspace { places.workspace.clone() } else { places.home()? };
        let (source, repository, offers) = self.place.fetch(context, &self.source)?;
        let offer = choose(&offers, self.name.as_deref(), &source.folder)?;
        let (name, folder) = (&offer.skill.name, root.join(SHARED_FOLDER).join(&offer.skill.name));
        let files = repository.files(offer, |warning| context.console.note(&format!("warning: {warning}")))?;
        let pin = Pin { url: source.public_url(), path: offer.folder.clone(), commit: repository.commit.clone() };
        let replaced = install::replaceable(&folder)?;

        let mut preview = preview(name, &pin, &files);
        if let Some(old) = replaced {
            preview += &format!("\n\nIt replaces the one from {} at {}.", old.url, old.commit);
        } else if Catalog::find(places.reader()).get(name).is_ok() {
            preview += &format!("\n\nAnother skill here is called `{name}`, and one will hide the other.");
        }
        let paths: Vec<_> = files.iter().map(|file| &file.path).collect();
        let result =
            json!({ "name": name, "folder": folder, "source": pin, "files": paths, "installed": !self.dry_run });
        context.console.note(&preview);
        if self.dry_run {
            return context.console.report(&result, |_| "Nothing was installed.".into());
        }
        match context.confirm(&format!("Install it in {}?", folder.display())) {
            Some(true) => install::install(&folder, &pin, &files)?,
            Some(false) => return Err(Error::new(Code::Denied, "nothing was installed")),
            None => {
                return Err(Error::new(Code::NeedsHuman, "nothing was installed, since nobody could be asked")
                    .hint(format!("To install exactly what is shown, add `--ref {} --yes`.", pin.commit)));
            }
        }
        context.console.report(&result, |_| format!("Installed `{name}` in {}.", folder.display()))
    }
}

/// A skill that is exactly at `folder` comes before those below it.
fn choose<'a>(offers: &'a [Offer], name: Option<&str>, folder: &str) -> Result<&'a Offer> {
    let named: Vec<_> = offers.iter().filter(|offer| name.is_none_or(|name| offer.skill.name == name)).collect();
    let error = match (&named[..], named.iter().find(|offer| offer.folder == folder)) {
        ([offer], _) | (_, Some(offer)) => return Ok(offer),
        _ if offers.is_empty() => {
            return Err(Error::new(Code::NotFound, "no usable skill is there")
                .hint("A skill is a folder with a SKILL.md, and it must be committed."));
        }
        ([], _) => {
            Error::new(Code::NotFound, format!("no skill there is called `{}`", one_line(name.unwrap_or(""), 80)))
        }
        _ => Error::new(Code::Ambiguous, format!("{} skills are there", named.len())),
    };
    let choices = if named.is_empty() { offers.iter().collect() } else { named };
    let rows = choices.iter().take(MAX_CHOICES_SHOWN).map(|offer| [offer.skill.name.clone(), offer.folder.clone()]);
    let more = if choices.len() > MAX_CHOICES_SHOWN { "`kioku skills search --in SOURCE` lists them all." } else { "" };
    Err(error
        .hint(format!("Give a name after the source, or a folder with `--path`:\n{}{more}", table(rows)).trim_end()))
}

/// The facts come last, where they are still on the screen at the question.
fn preview(name: &str, pin: &Pin, files: &[File]) -> String {
    let instructions = files.iter().find(|file| file.path == "SKILL.md");
    let text = instructions.and_then(|file| front_matter::decode(&file.bytes).ok()).unwrap_or_default();
    let quoted: String = text.lines().map(|line| format!("│ {line}\n")).collect();
    let row = |file: &File| {
        [size(file.bytes.len() as u64), format!("{}{}", file.path, if file.executable { " (executable)" } else { "" })]
    };
    format!("{quoted}\n`{name}` from {} at {}\n{}", pin.url, pin.commit, table(files.iter().map(row)).trim_end())
}
