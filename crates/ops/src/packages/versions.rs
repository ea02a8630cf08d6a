//! The versions that a package's registry offers.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use kioku_protocol::{Code, Error, Result};
use kioku_sandbox::Policy;
use regex::Regex;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::project::{Manager, Project, items};
use super::version::Version;
use super::{check_version, index, web};
use crate::process::run_own;
use crate::{Call, Kind, Offered, Operation, Output};

const DEFAULT_LIMIT: usize = 30;
const NPM_TIMEOUT: Duration = Duration::from_secs(120);

/// Lists a package's versions, newest first. `packages:versions` calls it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Versions {
    name: String,
    manager: Option<Manager>,
    directory: Option<PathBuf>,
    limit: Option<usize>,
}

#[derive(Default)]
struct Offer {
    /// Yanked versions are left out.
    versions: Vec<String>,
    /// Where the publisher says which it is.
    latest: Option<String>,
}

impl Operation for Versions {
    const NAME: &str = "package_versions";
    const PART_OF: &str = "exec";
    const KIND: Kind = Kind::Effect;
    const OFFERED: Offered = Offered::Never;

    async fn run(self, call: &Call) -> Result<Output> {
        call.require_network("looking up a package")?;
        let project = Project::find(call, &self.name, self.manager, self.directory.as_deref()).await?;
        let Offer { mut versions, latest } = match project.manager {
            Manager::Npm => from_npm(call, &project).await?,
            Manager::Cargo => from_sparse_index(call, &project).await?,
            Manager::Uv => from_simple_index(call, &project).await?,
        };
        let is_version = |text: &String| check_version(Some(text)).is_ok();
        versions.retain(is_version);
        versions.sort_by_cached_key(|version| Reverse(Version::of(version)));
        let latest = latest.filter(is_version);
        let latest = latest.or_else(|| versions.iter().find(|version| Version::of(version).is_stable()).cloned());
        let total = versions.len();
        versions.truncate(self.limit.unwrap_or(DEFAULT_LIMIT));
        Output::json(json!({
            "name": project.package,
            "manager": project.manager,
            "locked": project.locked(),
            "latest": latest,
            "versions": versions,
            "versions_total": total,
        }))
    }
}

fn unreadable(project: &Project) -> Error {
    Error::new(Code::Io, format!("the registry's answer for `{}` is not a list of versions", project.package))
        .hint("Check which registry the project's settings name.")
}

async fn from_npm(call: &Call, project: &Project) -> Result<Offer> {
    let mut call = call.clone();
    call.actor.policy = Arc::new(Policy::clone(&call.actor.policy).read_only());
    let argv = ["npm", "view", &project.package, "versions", "dist-tags", "--json", "--no-update-notifier"];
    let ran = run_own(&call, &argv, &project.directory, call.command_env(), NPM_TIMEOUT).await?;
    let printed: Value = serde_json::from_str(&ran.output).map_err(|_| unreadable(project))?;
    let fields = printed.get(0).unwrap_or(&printed);
    let versions = match &fields["versions"] {
        Value::String(only) => vec![only.clone()],
        many => Vec::deserialize(many).map_err(|_| unreadable(project))?,
    };
    Ok(Offer { versions, latest: fields["dist-tags"]["latest"].as_str().map(String::from) })
}

async fn from_sparse_index(call: &Call, project: &Project) -> Result<Offer> {
    #[derive(Deserialize)]
    struct Release {
        vers: String,
        #[serde(default)]
        yanked: bool,
    }
    let name = project.package.to_ascii_lowercase();
    let path = match name.len() {
        length @ ..=2 => format!("{length}/{name}"),
        3 => format!("3/{}/{name}", &name[..1]),
        _ => format!("{}/{}/{name}", &name[..2], &name[2..4]),
    };
    let page = web::ask(call, &index::of_cargo(call, project)?, &path, None).await?;
    let mut offer = Offer::default();
    for release in serde_json::Deserializer::from_str(&page).into_iter::<Release>() {
        let release = release.map_err(|_| unreadable(project))?;
        offer.versions.extend((!release.yanked).then_some(release.vers));
    }
    Ok(offer)
}

async fn from_simple_index(call: &Call, project: &Project) -> Result<Offer> {
    let mut page = Err(unreadable(project));
    for index in index::of_uv(call, project)? {
        page = web::ask(call, &index, &format!("{}/", project.package), None).await;
        if !page.as_ref().is_err_and(|error| error.code == Code::NotFound) {
            break;
        }
    }
    let files = files_of(&page?);
    if files.is_empty() {
        return Err(unreadable(project));
    }
    let offered = files.iter().filter(|(_, yanked)| !yanked).filter_map(|(file, _)| version_of(file));
    let unique: BTreeMap<_, _> = offered.map(|version| (Version::of(version), version.to_owned())).collect();
    Ok(Offer { versions: unique.into_values().collect(), latest: None })
}

/// Each file of a project's page, in JSON or HTML, and whether it is yanked.
fn files_of(page: &str) -> Vec<(String, bool)> {
    if let Ok(page) = serde_json::from_str::<Value>(page) {
        let file = |file: &Value| {
            Some((file["filename"].as_str()?.into(), file["yanked"] == true || file["yanked"].is_string()))
        };
        return items(&page["files"]).filter_map(file).collect();
    }
    let link = Regex::new(r#"<[aA] ((?:[^>"]|"[^"]*")*)>([^<]+)<"#).expect("a valid pattern");
    link.captures_iter(page).map(|link| (link[2].trim().into(), link[1].contains("data-yanked"))).collect()
}

fn version_of(file: &str) -> Option<&str> {
    if file.ends_with(".whl") {
        return file.split('-').nth(1);
    }
    [".tar.gz", ".tar.bz2", ".zip"].iter().find_map(|ending| file.strip_suffix(ending))?.rsplit('-').next()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_an_index_that_serves_only_html() {
        let page = "<a href=\"x\" data-requires-python=\">=3\">my-lib-1.0.tar.gz</a><br>\n\
                    <a href=\"y\" data-yanked=\"\">\n  my_lib-2.0-py3-none-any.whl\n</a>";
        let files = files_of(page);
        let read: Vec<_> = files.iter().map(|(file, yanked)| (version_of(file), *yanked)).collect();
        assert_eq!(read, [(Some("1.0"), false), (Some("2.0"), true)]);
    }
}
