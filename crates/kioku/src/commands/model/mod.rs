//! Finding and choosing a model.

mod login;

use clap::{Args, Subcommand};
use kioku_protocol::model::{
    ConfiguredModel, ListModels, ListProviders, ListedModel, ProviderState, SelectModel, Selected,
};
use kioku_protocol::text::one_line;
use kioku_protocol::{Error, Result};
use serde::Serialize;

use crate::cli::{Run, subcommands};
use crate::console::table;
use crate::context::Context;

subcommands! {
    /// List and choose models, and save providers' keys
    #[derive(Subcommand)]
    pub enum Model {
        List(List),
        Use(Use),
        Login(login::Login),
        Logout(login::Logout),
    }
}

/// Ask providers for their models and context sizes
#[derive(Args)]
pub struct List {
    /// By default, each that has a key, needs none or is running here
    provider: Option<String>,
}

#[derive(Serialize)]
struct Listing {
    /// The `model` of the settings.
    current: Option<String>,
    providers: Vec<Offer>,
}

#[derive(Serialize)]
struct Offer {
    name: String,
    needs_key: bool,
    models: Vec<ListedModel>,
    error: Option<Error>,
}

impl Run for List {
    fn run(self, context: &mut Context) -> Result<u8> {
        let mut client = context.connect()?;
        let mut listing = Listing { current: client.call(&ConfiguredModel {})?, providers: Vec::new() };
        let wanted = match &self.provider {
            Some(name) => vec![(name.clone(), false)],
            None => {
                let known = client.call(&ListProviders {})?.into_iter();
                known.map(|it| (it.name, it.state == ProviderState::NeedsKey)).collect()
            }
        };
        for (name, needs_key) in wanted {
            let mut offer = Offer { name, needs_key, models: Vec::new(), error: None };
            match (!needs_key).then(|| client.call(&ListModels { provider: offer.name.clone(), key: None })) {
                Some(Ok(models)) => offer.models = models,
                Some(Err(error)) if self.provider.is_some() => return Err(with_manual_entry(error, &offer.name)),
                Some(Err(error)) => offer.error = Some(with_manual_entry(error, &offer.name)),
                None => {}
            }
            listing.providers.push(offer);
        }
        context.console.report(&listing, describe)
    }
}

fn with_manual_entry(error: Error, provider: &str) -> Error {
    let manual = format!("If it has no list, name one: `kioku model use {provider}/MODEL --context-window TOKENS`.");
    let hint = error.hint.iter().chain([&manual]).cloned().collect::<Vec<_>>().join("\n");
    error.hint(hint)
}

fn describe(Listing { current, providers }: &Listing) -> String {
    let (mut rows, mut remarks, mut keyless) = (Vec::new(), Vec::new(), Vec::new());
    for Offer { name, needs_key, models, error } in providers {
        rows.extend(models.iter().map(|model| {
            let spec = format!("{name}/{}", model.id);
            let mark = if Some(&spec) == current.as_ref() { "in use" } else { "" };
            [one_line(&spec, 200), model.context_window.map_or("unknown".into(), |size| size.to_string()), mark.into()]
        }));
        match error {
            Some(error) => remarks.push(error.to_string()),
            None if *needs_key => keyless.push(name.as_str()),
            None if models.is_empty() => remarks.push(format!("{name} lists no models.")),
            None => {}
        }
    }
    if !keyless.is_empty() {
        remarks.push(format!("No key for {}. Save one with `kioku model login PROVIDER`.", keyless.join(", ")));
    }
    let heading = (!rows.is_empty()).then(|| ["MODEL", "CONTEXT", ""].map(String::from));
    format!("{}\n{}", table(heading.into_iter().chain(rows)), remarks.join("\n")).trim().to_owned()
}

/// Try a model, and make it the default if it answers
#[derive(Args)]
pub struct Use {
    #[arg(value_name = "PROVIDER/MODEL")]
    model: String,
    /// Its context size, where the provider gives none or a wrong one
    #[arg(long, value_name = "TOKENS", value_parser = clap::value_parser!(u32).range(1..))]
    context_window: Option<u32>,
    /// Take a name that the provider's list lacks, such as an alias or an Azure deployment
    #[arg(long)]
    unlisted: bool,
    /// Save it without contacting the provider
    #[arg(long)]
    no_check: bool,
}

impl Run for Use {
    fn run(self, context: &mut Context) -> Result<u8> {
        let Self { model, context_window, unlisted, no_check } = self;
        let mut client = context.connect()?;
        let selected = client.call(&SelectModel { model, context_window, unlisted, check: !no_check })?;
        if let Some(other) = client.call(&ConfiguredModel {})?.filter(|model| *model != selected.model) {
            context.console.note(&format!("Here, the repository's settings choose {other} instead."));
        }
        context.console.report(&selected, |Selected { model, context_window }| match context_window {
            Some(tokens) => format!("Using {model}, with a context of {tokens} tokens."),
            None => format!("Using {model}. Its context size is unknown; give it with `--context-window TOKENS`."),
        })
    }
}
