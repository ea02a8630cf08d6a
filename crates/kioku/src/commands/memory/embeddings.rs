use clap::{Args, Subcommand};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use kioku_client::Client;
use kioku_config::{Config, OFF};
use kioku_embed::{DEFAULT_EMBEDDER, DEFAULT_RERANKER, Job, Published};
use kioku_protocol::embeddings::{self, AdvanceEmbeddings, EmbeddingsStatus, UseEmbeddings};
use kioku_protocol::text::size;
use kioku_protocol::{Code, Error, Result};

use crate::cli::{Run, subcommands};
use crate::context::Context;

subcommands! {
    /// Search memories by meaning too, with an embedding model
    #[derive(Subcommand)]
    pub enum Embeddings {
        Enable(Enable),
        Disable(Disable),
        Status(Status),
    }
}

/// Download a small model, and embed the memories with it
#[derive(Args)]
pub struct Enable {
    /// The name of a model, a folder such as ./model, or PROVIDER/MODEL, which sends memories to that provider
    #[arg(long)]
    model: Option<String>,
    /// Have a second model reorder the best results, which is slower. Takes a name, a folder or `off`
    #[arg(long, value_name = "MODEL", num_args = 0..=1, default_missing_value = DEFAULT_RERANKER)]
    reranker: Option<String>,
}

/// Search by words alone, and delete the vectors
#[derive(Args)]
pub struct Disable {}

/// Show the models in use, and how many memories have a vector
#[derive(Args)]
pub struct Status {}

impl Run for Enable {
    fn run(self, context: &mut Context) -> Result<u8> {
        let current = Config::load(&context.home()?, None)?.memory;
        let usual = if current.embeddings == OFF { DEFAULT_EMBEDDER } else { &current.embeddings };
        let model = provide(context, self.model.as_deref().unwrap_or(usual), Job::Embed)?;
        let reranker = provide(context, &self.reranker.unwrap_or(current.reranker), Job::Rerank)?;
        let mut client = context.connect()?;
        client.call(&UseEmbeddings { model, reranker })?;
        let status = embed_all(context, &mut client)?;
        context.console.report(&status, describe)
    }
}

impl Run for Disable {
    fn run(self, context: &mut Context) -> Result<u8> {
        let models = context.home()?.cache_dir.join("models");
        let kept =
            if models.exists() { format!(" The downloads stay in {}.", models.display()) } else { String::new() };
        context.ask(&UseEmbeddings { model: None, reranker: None }, |_| format!("Embeddings are off.{kept}"))
    }
}

impl Run for Status {
    fn run(self, context: &mut Context) -> Result<u8> {
        context.ask(&EmbeddingsStatus {}, describe)
    }
}

/// Does now, in sight, what the next search would else have to wait for.
pub(super) fn embed_all(context: &Context, client: &mut Client) -> Result<embeddings::Embeddings> {
    let mut status = client.call(&EmbeddingsStatus {})?;
    let total = status.waiting;
    let bar = progress_bar(context, total.into(), "Embedding {wide_bar} {pos}/{len}, {eta} left");
    while status.waiting > 0 {
        status = client.call(&AdvanceEmbeddings {})?;
        bar.set_position(total.saturating_sub(status.waiting).into());
    }
    Ok(status)
}

/// Downloads what `setting` needs, and returns it as it is to be saved.
fn provide(context: &mut Context, setting: &str, job: Job) -> Result<Option<String>> {
    if setting == OFF {
        return Ok(None);
    }
    let folder = context.directory()?.join(setting);
    let is_remote = job == Job::Embed && kioku_embed::is_remote(setting);
    if is_remote && !folder.is_dir() {
        return Ok(Some(setting.into()));
    }
    kioku_embed::check_support()?;
    let model = match Published::find(setting, job) {
        Ok(model) => model,
        Err(unknown) if setting.is_empty() || !(folder.is_dir() || kioku_embed::is_folder(setting)) => {
            return Err(unknown);
        }
        Err(_) => {
            let missing = |cause| Error::new(Code::Usage, format!("cannot use the folder {setting}: {cause}"));
            return Ok(Some(folder.canonicalize().map_err(missing)?.display().to_string()));
        }
    };
    let cache_dir = context.home()?.cache_dir;
    let bytes = model.missing_bytes(&cache_dir);
    if bytes > 0 {
        context.home()?.create()?;
        context.console.note(&format!("Downloading {} ({})", model.name, size(bytes)));
        let bar = progress_bar(context, bytes, "{wide_bar} {percent}%, {eta} left");
        kioku_embed::download(model, &cache_dir, context.env(), |bytes| bar.inc(bytes))?;
    }
    Ok(Some(model.name.into()))
}

/// Drawn only on a terminal that is this command's own.
fn progress_bar(context: &Context, length: u64, template: &str) -> ProgressBar {
    if context.is_in_client() || length == 0 {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(length).with_style(style).with_finish(ProgressFinish::AndClear)
}

fn describe(status: &embeddings::Embeddings) -> String {
    let reranker = status.reranker.as_deref().unwrap_or(OFF);
    let Some(model) = &status.model else {
        return format!("Embeddings: off; `kioku memory embeddings enable` turns them on\nReranker: {reranker}");
    };
    let (embedded, all) = (status.embedded, status.embedded + status.waiting);
    let rest = if status.waiting > 0 { "; the next search embeds the rest" } else { "" };
    format!("Embeddings: {model}\nReranker: {reranker}\nMemories with a vector: {embedded} of {all}{rest}")
}
