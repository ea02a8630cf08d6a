use std::collections::HashSet;
use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use kioku_import::find;
use kioku_protocol::import::{self, Failed, Imported, ImportedChannel, Program, SkippedIn};
use kioku_protocol::text::count;
use kioku_protocol::{Code, Error, Result};

use crate::cli::Run;
use crate::context::Context;

/// Bring in the histories of Codex, Claude Code and pi as channels that can be continued
#[derive(Args)]
pub struct Import {
    /// Files or folders to read, in place of the programs' usual folders
    paths: Vec<PathBuf>,
    /// Only this program's histories
    #[arg(long, value_name = "PROGRAM", value_parser = program())]
    from: Option<Program>,
    /// Only show what would come in
    #[arg(long)]
    dry_run: bool,
}

fn program() -> impl TypedValueParser<Value = Program> {
    PossibleValuesParser::new(Program::ALL.map(Program::name))
        .try_map(|name| serde_json::from_value::<Program>(name.into()))
}

impl Run for Import {
    fn run(self, context: &mut Context) -> Result<u8> {
        let roots = self.roots(context)?;
        let present: Vec<_> = roots.iter().filter_map(|root| root.canonicalize().ok()).collect();
        let (mut client, mut total, mut seen) = (context.connect()?, Imported::default(), HashSet::new());
        for found in present.iter().flat_map(|root| find::files(root)) {
            match found {
                Err(failed) => total.failed.push(failed),
                Ok(file) if file.to_str().is_none() => {
                    total
                        .failed
                        .push(Failed { file: file.display().to_string(), reason: "its path is not UTF-8".into() });
                }
                Ok(file) if seen.insert(file.clone()) => {
                    let imported = client.call(&import::Import { file, from: self.from, dry_run: self.dry_run })?;
                    if !context.console.json {
                        context.console.report(&imported, details)?;
                    }
                    total += imported;
                }
                Ok(_) => {}
            }
        }
        context.console.report(&total, |total| {
            if seen.is_empty() && total.failed.is_empty() {
                let places: String = roots.iter().map(|root| format!("\n  {}", root.display())).collect();
                return format!("There are no histories in:{places}\nName others with `kioku import PATH`.");
            }
            self.summary(total)
        })?;
        Ok(u8::from(!total.failed.is_empty()))
    }
}

impl Import {
    fn roots(&self, context: &Context) -> Result<Vec<PathBuf>> {
        let directory = context.directory()?;
        if let Some(missing) = self.paths.iter().find(|path| !directory.join(path).exists()) {
            return Err(Error::new(Code::Usage, format!("there is no file or folder {}", missing.display()))
                .hint("With no path, `kioku import` looks in the usual folders."));
        }
        let mut roots = self.paths.clone();
        if roots.is_empty() {
            let programs = Program::ALL.into_iter().filter(|program| self.from.is_none_or(|from| from == *program));
            roots.extend(programs.flat_map(|program| find::usual_folders(program, context.env())));
        }
        Ok(roots.iter().map(|root| directory.join(root)).collect())
    }

    fn summary(&self, total: &Imported) -> String {
        let new = total.channels.iter().filter(|channel| channel.new).count();
        let mut text = format!(
            "{} {}, {} grown; {} with nothing new.",
            if self.dry_run { "Nothing was changed. An import would give" } else { "Imported" },
            count(new, "new channel"),
            total.channels.len() - new,
            count(total.unchanged, "file"),
        );
        if total.deleted > 0 {
            text += &format!("\nLeft out {} that you have deleted here.", count(total.deleted, "session"));
        }
        if new > 0 && !self.dry_run {
            text += "\nGo on with one: kioku exec --channel NAME PROMPT";
        }
        for Failed { file, reason } in &total.failed {
            text += &format!("\nNot imported: {file}: {reason}");
        }
        text
    }
}

fn details(imported: &Imported) -> String {
    let channels = imported.channels.iter().map(|ImportedChannel { name, from, new, messages, warnings, .. }| {
        let (state, messages) = (if *new { "new" } else { "grown" }, count(*messages, "message"));
        let warnings: String = warnings.iter().map(|warning| format!("; {warning}")).collect();
        format!("{state:5}  {from:11}  #{name:32}  {messages}{warnings}\n")
    });
    let skipped = imported.skipped.iter().map(|SkippedIn { file, records }| {
        let (damaged, unknown) = (count(records.damaged, "damaged line"), count(records.unknown, "unknown record"));
        format!("Skipped {damaged} and {unknown} in {}\n", file.display())
    });
    channels.chain(skipped).collect()
}
