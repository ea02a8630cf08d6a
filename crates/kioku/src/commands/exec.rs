use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::TypedValueParser;
use kioku_protocol::event::EventKind;
use kioku_protocol::turn::{self, Executed, Mode, Target, TurnOptions};
use kioku_protocol::{Code, Error, Result};
use serde::Serialize;
use serde_json::Value;

use crate::asking::{Asker, abort_on_interrupt};
use crate::cli::Run;
use crate::context::Context;
use crate::input;
use crate::progress::Progress;

/// Run one turn with no UI. The reply goes to standard output, progress to standard error
#[derive(Args)]
pub struct Exec {
    /// What to do. `-` or piped input adds standard input
    prompt: Vec<String>,
    /// Work in this channel, made with an agent if it is missing
    #[arg(long, value_name = "NAME")]
    channel: Option<String>,
    /// Work in the latest channel here
    #[arg(long = "continue", short = 'c', conflicts_with = "channel")]
    latest: bool,
    /// The model for this turn
    #[arg(long, short, value_name = "PROVIDER/MODEL")]
    model: Option<String>,
    /// The confinement for this turn
    #[arg(long, value_parser = mode_parser())]
    mode: Option<Mode>,
    #[command(flatten)]
    attachments: input::Attachments,
    /// Go on until this command succeeds; fail after 3 fruitless rounds in a row, or 25 in all
    #[arg(long, value_name = "CMD")]
    check: Option<String>,
    /// Make the reply JSON that fits this JSON Schema
    #[arg(long, value_name = "FILE")]
    output_schema: Option<PathBuf>,
    /// Fail after this many model calls
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    max_steps: Option<u64>,
    /// Fail after this many tokens, input and output together
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    max_tokens: Option<u64>,
}

pub fn mode_parser() -> impl TypedValueParser<Value = Mode> {
    super::agent::one_of(["development", "protected", "unconfined"])
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "turn_end")]
struct LastEvent<'a> {
    #[serde(flatten)]
    executed: &'a Executed,
}

impl Run for Exec {
    fn run(self, context: &mut Context) -> Result<u8> {
        let request = self.request(context)?;
        let mut client = context.connect()?;
        abort_on_interrupt(context, client.requests())?;
        let mut progress = Progress::new(Asker::new(context, client.requests()));
        let console = &mut context.console;
        let mut task_report = None;
        let executed = client.call_watching(&request, |event| match &event.kind {
            EventKind::TaskChanged { task } if !console.json => task_report = Some(task.report()),
            // It is printed after the reply.
            EventKind::Message { message } if task_report.as_ref() == Some(&message.text) => {}
            _ => progress.show(console, &event),
        })?;
        if console.json {
            console.print_json(&LastEvent { executed: &executed });
        } else {
            console.print(&executed.end.text);
            match &executed.end.task {
                Some(task) if request.options.output_schema.is_some() => console.note(&task.report()),
                Some(task) => console.print(&format!("\n{}", task.report())),
                None => {}
            }
            executed.end.error.as_ref().map(|error| console.fail(error));
        }
        Ok(executed.end.exit_status())
    }
}

impl Exec {
    fn request(self, context: &mut Context) -> Result<turn::Exec> {
        let attachments = self.attachments.read(context)?;
        let output_schema = self.output_schema.as_deref().map(|path| schema(context, path)).transpose()?;
        let Self { model, mode, max_steps, max_tokens, check, .. } = self;
        let (text, own_lines) = prompt(context, &self.prompt)?;
        Ok(turn::Exec {
            text,
            own_lines,
            attachments,
            target: self.channel.map_or(if self.latest { Target::Latest } else { Target::New }, Target::Named),
            options: TurnOptions { model, mode, output_schema, max_steps, max_tokens, check },
        })
    }
}

/// The text, and how many of its lines were not piped in.
fn prompt(context: &mut Context, arguments: &[String]) -> Result<(String, Option<u32>)> {
    let words: Vec<_> = arguments.iter().map(String::as_str).filter(|word| *word != "-").collect();
    let reads_input = words.len() < arguments.len() || input::is_piped();
    let piped = if reads_input { input::standard_input(context)? } else { String::new() };
    let words = words.join(" ");
    let own_lines = input::is_piped().then(|| words.lines().count() as u32);
    match (words, piped) {
        (words, piped) if words.trim().is_empty() && piped.trim().is_empty() => {
            Err(Error::new(Code::Usage, "there is no prompt")
                .hint("Give one, as in `kioku exec \"fix the failing test\"`."))
        }
        (words, piped) if piped.trim().is_empty() => Ok((words, None)),
        (words, piped) if words.is_empty() => Ok((piped, own_lines)),
        // In a fence, an `@name` in the input mentions nobody.
        (words, piped) => Ok((format!("{words}\n\n{}", kioku_protocol::text::fenced(&piped)), own_lines)),
    }
}

fn schema(context: &Context, path: &Path) -> Result<Value> {
    serde_json::from_str(&input::text_file(context, path)?)
        .map_err(|cause| Error::new(Code::Usage, format!("{} is not JSON: {cause}", path.display())))
}
