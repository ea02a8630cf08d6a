//! What a lock file holds.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::Value;

use super::project::{Manager, items};
use super::version::Version;

/// Each package's versions, and where each came from.
#[derive(Default)]
pub struct Lock(BTreeMap<String, BTreeMap<String, Value>>);

#[derive(Serialize)]
pub struct Moved {
    name: String,
    from: Vec<String>,
    to: Vec<String>,
}

impl Lock {
    pub fn of(manager: Manager, file: &Value) -> Self {
        let mut lock = Self::default();
        match (manager, file["packages"].as_object()) {
            (Manager::Npm, Some(packages)) => {
                for (place, entry) in packages {
                    let Some((_, folder)) = place.rsplit_once("node_modules/") else { continue };
                    lock.add(entry["name"].as_str().unwrap_or(folder), entry);
                }
            }
            (Manager::Npm, None) => lock.add_nested(file),
            _ => items(&file["package"]).for_each(|entry| lock.add(entry["name"].as_str().unwrap_or_default(), entry)),
        }
        lock
    }

    /// npm's first format.
    fn add_nested(&mut self, parent: &Value) {
        for (name, entry) in parent["dependencies"].as_object().into_iter().flatten() {
            self.add(name, entry);
            self.add_nested(entry);
        }
    }

    fn add(&mut self, name: &str, entry: &Value) {
        if let Some(version) = entry["version"].as_str() {
            self.0.entry(name.into()).or_default().insert(version.into(), entry["source"].clone());
        }
    }

    /// Oldest first.
    pub fn versions(&self, name: &str) -> Vec<String> {
        let mut versions: Vec<_> = self.0.get(name).into_iter().flat_map(BTreeMap::keys).cloned().collect();
        versions.sort_by_cached_key(|version| Version::of(version));
        versions
    }

    pub fn has(&self, name: &str, version: &str) -> bool {
        self.versions(name).iter().any(|locked| Version::of(locked) == Version::of(version))
    }

    pub fn source(&self, name: &str) -> &Value {
        self.0.get(name).and_then(|versions| versions.values().next()).unwrap_or(&Value::Null)
    }

    pub fn moved_to(&self, after: &Self) -> Vec<Moved> {
        let names: BTreeSet<_> = self.0.keys().chain(after.0.keys()).collect();
        let all = names.into_iter().map(|name| Moved {
            name: name.clone(),
            from: self.versions(name),
            to: after.versions(name),
        });
        all.filter(|moved| moved.from != moved.to).collect()
    }
}
