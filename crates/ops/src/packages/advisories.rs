//! Known vulnerabilities, from a service that speaks OSV's query API.

use std::path::PathBuf;

use kioku_protocol::text::one_line;
use kioku_protocol::{Code, Error, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::project::{Manager, Project, items};
use super::{check_version, web};
use crate::{Call, Kind, Offered, Operation, Output};

const OSV: &str = "https://api.osv.dev";
const MAX_PAGES: usize = 20;
const MAX_SHOWN: usize = 50;
const MAX_LISTED: usize = 10;
const MAX_TEXT_CHARS: usize = 200;

/// Lists the advisories for a version of a package, by default the locked ones. `packages:advisories` calls it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Advisories {
    name: String,
    version: Option<String>,
    manager: Option<Manager>,
    directory: Option<PathBuf>,
}

#[derive(Serialize)]
struct Advisory {
    id: String,
    aliases: Vec<String>,
    summary: Option<String>,
    severity: Option<String>,
    /// Those of the versions asked about.
    affects: Vec<String>,
    fixed: Vec<String>,
}

impl Operation for Advisories {
    const NAME: &str = "package_advisories";
    const PART_OF: &str = "exec";
    const KIND: Kind = Kind::Read;
    const OFFERED: Offered = Offered::Never;

    async fn run(self, call: &Call) -> Result<Output> {
        check_version(self.version.as_deref())?;
        call.require_network("looking up advisories")?;
        let project = Project::find(call, &self.name, self.manager, self.directory.as_deref()).await?;
        let checked = self.version.map_or_else(|| project.locked(), |version| vec![version]);
        let mut all: Vec<Advisory> = Vec::new();
        for version in checked.iter().map(Some).chain(checked.is_empty().then_some(None)) {
            for found in query(call, &project, version).await?.iter().filter_map(|record| describe(&project, record)) {
                let at = all.iter().position(|known| known.id == found.id).unwrap_or_else(|| {
                    all.push(found);
                    all.len() - 1
                });
                all[at].affects.extend(version.cloned());
            }
        }
        let total = all.len();
        all.truncate(MAX_SHOWN);
        Output::json(json!({
            "name": project.package,
            "manager": project.manager,
            "checked": checked,
            "advisories": all,
            "advisories_total": total,
        }))
    }
}

fn ecosystem(manager: Manager) -> &'static str {
    match manager {
        Manager::Npm => "npm",
        Manager::Cargo => "crates.io",
        Manager::Uv => "PyPI",
    }
}

/// An answer that is missing or cut short is an error, so that it is never read as "no advisories".
async fn query(call: &Call, project: &Project, version: Option<&String>) -> Result<Vec<Value>> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Page {
        #[serde(default)]
        vulns: Vec<Value>,
        #[serde(default)]
        next_page_token: String,
    }
    let failed = |why: String| {
        Error::new(Code::Io, format!("the advisory service {why}")).hint("Check the setting `packages.advisory_url`.")
    };
    let service = call.config.packages.advisory_url.as_deref().unwrap_or(OSV);
    let mut body = json!({ "package": { "name": project.package, "ecosystem": ecosystem(project.manager) } });
    if let Some(version) = version {
        body["version"] = json!(version);
    }
    let mut records = Vec::new();
    for _ in 0..MAX_PAGES {
        let page: Page = serde_json::from_str(&web::ask(call, service, "v1/query", Some(&body)).await?)
            .map_err(|cause| failed(format!("did not answer as OSV does: {}", one_line(&cause.to_string(), 200))))?;
        records.extend(page.vulns);
        if page.next_page_token.is_empty() {
            return Ok(records);
        }
        body["page_token"] = page.next_page_token.into();
    }
    Err(failed(format!("has more than {MAX_PAGES} pages for this package")))
}

fn describe(project: &Project, record: &Value) -> Option<Advisory> {
    let text = |value: &Value| value.as_str().map(|text| one_line(text, MAX_TEXT_CHARS));
    let is_ours = |package: &Value| {
        package["ecosystem"] == ecosystem(project.manager)
            && package["name"].as_str().is_some_and(|name| project.manager.canonical(name) == project.package)
    };
    let affected = items(&record["affected"]).filter(|affected| is_ours(&affected["package"]));
    let ranges = affected.flat_map(|affected| items(&affected["ranges"])).filter(|range| range["type"] != "GIT");
    let events = ranges.flat_map(|range| items(&range["events"]));
    record["withdrawn"].is_null().then(|| Advisory {
        id: text(&record["id"]).unwrap_or_default(),
        aliases: items(&record["aliases"]).filter_map(text).take(MAX_LISTED).collect(),
        summary: text(&record["summary"]).or_else(|| text(&record["details"])),
        severity: text(&record["database_specific"]["severity"]).or_else(|| text(&record["severity"][0]["score"])),
        affects: Vec::new(),
        fixed: events.filter_map(|event| text(&event["fixed"])).take(MAX_LISTED).collect(),
    })
}
