//! The key store: a private file with a table for each provider. A key in the environment wins over it.

use std::collections::BTreeMap;

use kioku_protocol::Result;

use crate::source::Source;
use crate::{Home, edit, file, invalid};

const MAX_KEY_BYTES: usize = 8192;

/// The saved keys, by provider.
#[derive(Clone, Default, PartialEq)]
pub struct Keys(BTreeMap<String, String>);

impl Keys {
    pub(crate) fn load(home: &Home) -> Result<Self> {
        let Some(source) = Source::read(&home.keys_file())? else { return Ok(Self::default()) };
        let mut keys = Self::default();
        for (provider, entry) in source.table()? {
            let Some(Ok(key)) = entry.get("key").and_then(toml::Value::as_str).map(checked) else {
                let error = source.error(source.offset_of(&[&provider]), "this entry has no usable `key`");
                return Err(error.hint("Correct or remove it. An entry is [PROVIDER], and below it key = \"…\"."));
            };
            keys.0.insert(provider, key.to_owned());
        }
        Ok(keys)
    }

    pub(crate) fn insert(&mut self, provider: &str, key: &str) -> Result<()> {
        self.0.insert(provider.to_owned(), checked(key)?.to_owned());
        Ok(())
    }

    pub(crate) fn get(&self, provider: &str) -> Option<&str> {
        self.0.get(provider).map(String::as_str)
    }

    pub(crate) fn values(&self) -> impl Iterator<Item = &String> {
        self.0.values()
    }
}

impl std::fmt::Debug for Keys {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_set().entries(self.0.keys()).finish()
    }
}

/// Replaces the provider's entry, and leaves the others.
pub fn save_key(home: &Home, provider: &str, key: &str) -> Result<()> {
    let entry = toml::Table::from_iter([("key".to_owned(), checked(key)?.into())]);
    change(home, |entries| drop(entries.insert(provider.into(), entry.into())))
}

/// Says whether the provider had an entry.
pub fn forget_key(home: &Home, provider: &str) -> Result<bool> {
    if home.keys_file().exists() { change(home, |entries| entries.remove(provider).is_some()) } else { Ok(false) }
}

fn change<T>(home: &Home, apply: impl FnOnce(&mut toml::Table) -> T) -> Result<T> {
    let (_lock, path) = (edit::lock(home)?, home.keys_file());
    let mut entries = Source::read(&path)?.map(|source| source.table()).transpose()?.unwrap_or_default();
    let outcome = apply(&mut entries);
    file::write_private(&path, entries.to_string().as_bytes()).and(Ok(outcome))
}

fn checked(key: &str) -> Result<&str> {
    let key = key.trim();
    if key.is_empty() || key.len() > MAX_KEY_BYTES || !key.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Err(
            invalid("that is not an API key, which is one word of plain characters").hint("Copy the key again.")
        );
    }
    Ok(key)
}
