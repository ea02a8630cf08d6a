//! Finding, trying and choosing a model.

use serde::{Deserialize, Serialize};

use crate::Error;
use crate::wire::methods;

methods! {
    "model.configured": ConfiguredModel => Option<String>;
    "model.providers": ListProviders => Vec<ProviderChoice>;
    "model.list": ListModels => Vec<ListedModel>;
    "model.test": TestModel => ();
    "model.use": UseModel => ();
    "model.select": SelectModel => Selected;
    "model.login_options": GetLoginOptions => LoginOptions;
    "model.login": LogIn => LoggedIn;
    "model.logout": LogOut => LoggedOut;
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

/// Looks the model up in its provider's list, makes one short call, and only then saves it as the user's.
#[derive(Debug, Serialize, Deserialize)]
pub struct SelectModel {
    pub model: String,
    /// In place of the listed one and the settings'.
    pub context_window: Option<u32>,
    /// Takes a name that the list lacks.
    pub unlisted: bool,
    /// False contacts nothing.
    pub check: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Selected {
    pub model: String,
    pub context_window: Option<u64>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct GetLoginOptions {
    pub provider: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct LoginOptions {
    /// The variable that is set, and wins over a saved key.
    pub overridden_by: Option<String>,
    /// Where the provider gives out codes, if it does.
    pub oauth_page: Option<String>,
}

/// Saves a key in the key store.
#[derive(Serialize, Deserialize)]
pub struct LogIn {
    pub provider: String,
    pub credential: Credential,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Credential {
    /// With `check`, it is not saved if the provider refuses to list its models for it.
    Key { key: Key, check: bool },
    /// An OAuth code and its PKCE verifier, for which the provider gives a key.
    Code { code: Key, verifier: Key },
}

#[derive(Debug, Serialize, Deserialize)]
pub struct LoggedIn {
    pub provider: String,
    pub overridden_by: Option<String>,
    /// Why the key could not be tried.
    pub check_failure: Option<Error>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct LogOut {
    pub provider: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct LoggedOut {
    pub provider: String,
    /// False if no key was saved.
    pub removed: bool,
    /// The variable that still gives the provider a key.
    pub overridden_by: Option<String>,
}
