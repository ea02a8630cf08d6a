mod embeddings;
mod learning;
mod look;
mod save;
mod transfer;

use clap::Subcommand;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde::de::DeserializeOwned;

use crate::cli::subcommands;

subcommands! {
    /// Save, search and forget what agents remember from one conversation to the next
    #[derive(Subcommand)]
    pub enum Memory {
        Add(save::Add),
        List(look::List),
        Search(look::Search),
        Show(look::Show),
        Explain(look::Explain),
        Edit(save::Edit),
        Approve(save::Approve),
        Reject(save::Reject),
        Forget(save::Forget),
        Import(transfer::Import),
        Export(transfer::Export),
        Exclude(learning::Exclude),
        Calls(learning::Calls),
        Retry(learning::Retry),
        Dismiss(learning::Dismiss),
        Reason(learning::Reason),
        #[command(subcommand)]
        Embeddings(embeddings::Embeddings),
    }
}

/// Parses one of an enum's stored names.
fn one_of<T: DeserializeOwned + Clone + Send + Sync + 'static>(
    names: &'static [&str],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(names.iter().copied()).try_map(|name| serde_json::from_value::<T>(name.into()))
}
