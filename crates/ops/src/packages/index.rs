//! Where Cargo and uv would look for a package. Neither has a command that lists its versions.

use std::path::PathBuf;

use kioku_protocol::{Code, Error, Result};
use serde_json::Value;

use super::project::{Project, items, read};
use crate::Call;

const CRATES_IO: &str = "https://index.crates.io";
/// How a lock file names crates.io, whichever mirror was used.
const CRATES_IO_SOURCE: &str = "registry+https://github.com/rust-lang/crates.io-index";
const PYPI: &str = "https://pypi.org/simple";
const MAX_REPLACEMENTS: usize = 8;

pub fn of_cargo(call: &Call, project: &Project) -> Result<String> {
    let unlisted = || {
        Error::new(Code::InvalidArgument, format!("`{}` does not come from a sparse registry", project.package))
            .hint("Versions cannot be listed for git sources, git indexes and vendored folders.")
    };
    let sparse = |address: &str| address.strip_prefix("sparse+").map(String::from).ok_or_else(unlisted);
    if let Some(source) = project.lock.source(&project.package).as_str().filter(|source| *source != CRATES_IO_SOURCE) {
        return sparse(source);
    }
    let folders = project.directory.ancestors().map(|folder| folder.join(".cargo"));
    let folders = folders.chain([user_folder(call, "CARGO_HOME", ".cargo")]);
    let files = existing(call, folders.flat_map(|folder| ["config", "config.toml"].map(|name| folder.join(name))))?;
    let setting = |table: &str, name: &str, key: &str| files.iter().find_map(|file| file[table][name][key].as_str());
    let names = std::iter::successors(Some("crates-io"), |name| setting("source", name, "replace-with"));
    let Some(name) = names.take(MAX_REPLACEMENTS).skip(1).last() else { return Ok(CRATES_IO.into()) };
    let variable = format!("CARGO_REGISTRIES_{}_INDEX", name.to_uppercase().replace('-', "_"));
    let address = setting("source", name, "registry").or(call.origin.env.get(&variable).map(String::as_str));
    sparse(address.or(setting("registries", name, "index")).unwrap_or_default())
}

/// In the order in which uv tries them.
pub fn of_uv(call: &Call, project: &Project) -> Result<Vec<String>> {
    let variable = |name: &str| call.origin.env.get(name).map(String::as_str).filter(|value| !value.is_empty());
    let above = project.directory.ancestors().take_while(|folder| folder.starts_with(&call.actor.workspace));
    let own = above.flat_map(|folder| ["uv.toml", "pyproject.toml"].map(|name| folder.join(name)));
    let files = existing(call, own.chain([user_folder(call, "XDG_CONFIG_HOME", ".config").join("uv/uv.toml")]))?;
    let tables = || files.iter().map(|file| file.pointer("/tool/uv").unwrap_or(file));
    let indexes = |default: bool| {
        let all = tables().flat_map(|table| items(&table["index"])).filter(|index| index["explicit"] != true);
        all.filter(move |index| (index["default"] == true) == default).filter_map(|index| index["url"].as_str())
    };
    let named = ["UV_INDEX", "UV_EXTRA_INDEX_URL"].into_iter().filter_map(variable).flat_map(str::split_whitespace);
    let named =
        named.map(|index| index.split_once('=').filter(|(name, _)| !name.contains(':')).map_or(index, |(_, url)| url));
    let default = variable("UV_DEFAULT_INDEX").or(variable("UV_INDEX_URL")).or(indexes(true).next());
    let default = default.or(tables().find_map(|table| table["index-url"].as_str())).unwrap_or(PYPI);
    let extra = tables().flat_map(|table| items(&table["extra-index-url"])).filter_map(Value::as_str);
    Ok(match project.lock.source(&project.package)["registry"].as_str() {
        Some(locked) => vec![locked.into()],
        None => named.chain(indexes(false)).chain(extra).chain([default]).map(String::from).collect(),
    })
}

fn user_folder(call: &Call, variable: &str, usual: &str) -> PathBuf {
    call.origin.env.get(variable).map_or_else(|| call.actor.policy.user_home().join(usual), PathBuf::from)
}

fn existing(call: &Call, paths: impl Iterator<Item = PathBuf>) -> Result<Vec<Value>> {
    paths.filter(|path| path.is_file()).map(|path| read(call, &path)).collect()
}
