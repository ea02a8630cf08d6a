//! Finding, trying and choosing a model.

use serde::{Deserialize, Serialize};

use crate::wire::methods;

methods! {
    "model.configured": ConfiguredModel => Option<String>;
    "model.providers": ListProviders => Vec<ProviderChoice>;
    "model.list": ListModels => Vec<ListedModel>;
    "model.test": TestModel => ();
    "model.use": UseModel => ();
}

/// An API key on its way to the server. It cannot be printed.
#[derive(Clone, Serialize, Deserialize)]
pub struct Key(pub String);

/// The `model` of the settings. Contacts nothing.
#[derive(Debug, Serialize, Deserialize)]
pub struct ConfiguredModel {}

/// Asks the local servers whether they are there, and leaves out those that are not.
#[derive(Debug, Serialize, Deserialize)]
pub struct ListProviders {}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ProviderChoice {
    pub name: String,
    pub state: ProviderState,
    /// Where its key was found, or its address.
    pub detail: String,
    /// False where a saved key would not be used.
    pub takes_key: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ProviderState {
    Ready,
    /// A built-in local server.
    Local,
    NeedsKey,
}

/// The provider's usual model first, and none that is known not to chat.
#[derive(Serialize, Deserialize)]
pub struct ListModels {
    pub provider: String,
    /// In place of the saved one.
    pub key: Option<Key>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ListedModel {
    pub id: String,
    pub context_window: Option<u64>,
}

/// Makes one short call, and saves nothing but its usage.
#[derive(Serialize, Deserialize)]
pub struct TestModel {
    /// `PROVIDER/MODEL`.
    pub model: String,
    pub key: Option<Key>,
}

/// Saves the model in the user's settings, and the key in the key store.
#[derive(Serialize, Deserialize)]
pub struct UseModel {
    pub model: String,
    pub key: Option<Key>,
    /// As the provider listed it. Saved unless the settings give one.
    pub context_window: Option<u64>,
}
