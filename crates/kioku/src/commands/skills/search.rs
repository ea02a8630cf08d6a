use std::time::Duration;

use clap::Args;
use kioku_llm::{Client, Network};
use kioku_protocol::text::one_line;
use kioku_protocol::{Code, Env, Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::json;
use url::Url;

use super::add::Place;
use super::{DESCRIPTION_CHARS, variable};
use crate::cli::Run;
use crate::console::table;
use crate::context::Context;

const TOPIC: &str = "topic:agent-skills";
const TIMEOUT: Duration = Duration::from_secs(30);
const MAX_ANSWER_BYTES: usize = 4 << 20;

/// Find repositories of skills on GitHub, or the skills in one repository
#[derive(Args)]
pub struct Search {
    #[arg(required_unless_present = "source")]
    words: Vec<String>,
    /// Look in this repository, named as for `add`
    #[arg(long = "in", value_name = "SOURCE")]
    source: Option<String>,
    #[command(flatten)]
    place: Place,
}

#[derive(Deserialize)]
struct Answer {
    items: Vec<Hit>,
}

#[derive(Serialize, Deserialize)]
struct Hit {
    #[serde(rename(deserialize = "full_name"))]
    repository: String,
    description: Option<String>,
    #[serde(default, rename(deserialize = "stargazers_count"))]
    stars: u64,
}

impl Run for Search {
    fn run(self, context: &mut Context) -> Result<u8> {
        let query = self.words.join(" ");
        let Some(source) = self.source else { return search_github(context, &query) };
        let (_, repository, offers) = self.place.fetch(context, &source)?;
        let found = kioku_skills::matching(&offers, &query, |offer| &offer.skill);
        let described = found.iter().map(|it| {
            json!({ "name": it.skill.name, "description": it.skill.description, "path": it.folder, "commit": repository.commit })
        });
        let rows = found.iter().map(|it| [it.skill.name.clone(), one_line(&it.skill.description, DESCRIPTION_CHARS)]);
        context.console.report(&described.collect::<Vec<_>>(), |_| match found.is_empty() {
            true => "No skill there matches.".into(),
            false => table(rows) + "`kioku skills add SOURCE NAME` shows one, and asks before it installs it.",
        })
    }
}

fn search_github(context: &mut Context, query: &str) -> Result<u8> {
    let api = variable(context, "GITHUB_API_URL", "https://api.github.com").trim_end_matches('/');
    let parameters = [("q", format!("{query} {TOPIC}")), ("per_page", "20".into())];
    let url = Url::parse_with_params(&format!("{api}/search/repositories"), parameters)
        .map_err(|cause| Error::new(Code::Config, format!("GITHUB_API_URL is not an address: {cause}")))?;
    let runtime = kioku_os::single_thread_runtime().map_err(|cause| Error::io("start the runtime", cause))?;
    let hits = runtime.block_on(ask(url, context.env())).map_err(|why| {
        Error::new(Code::Io, format!("could not search GitHub: {}", one_line(&why.to_string(), 300)))
            .hint("Try again in a minute, or look in a repository that you know with `--in SOURCE`.")
    })?;
    let row = |hit: &Hit| {
        let description = one_line(hit.description.as_deref().unwrap_or_default(), DESCRIPTION_CHARS);
        [one_line(&hit.repository, 140), format!("★ {}", hit.stars), description]
    };
    context.console.report(&hits, |hits| match hits.is_empty() {
        true => "No repository of skills matches.".into(),
        false => table(hits.iter().map(row)) + "`kioku skills search --in OWNER/REPO` lists the skills in one.",
    })
}

async fn ask(url: Url, env: &Env) -> Result<Vec<Hit>, Box<dyn std::error::Error>> {
    let http = Client::new().http(&Network::from_env(env), &url).await?;
    let request = http.get(url).timeout(TIMEOUT).header("accept", "application/vnd.github+json");
    let mut response = request.header("user-agent", concat!("kioku/", env!("CARGO_PKG_VERSION"))).send().await?;
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        body.extend_from_slice(&chunk);
        if body.len() > MAX_ANSWER_BYTES {
            return Err("its answer is too long".into());
        }
    }
    if !response.status().is_success() {
        let said: serde_json::Value = serde_json::from_slice(&body).unwrap_or_default();
        return Err(format!("{} {}", response.status(), said["message"].as_str().unwrap_or_default()).into());
    }
    Ok(serde_json::from_slice::<Answer>(&body).map_err(|cause| format!("its answer is not a list: {cause}"))?.items)
}
