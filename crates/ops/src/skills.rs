//! The `skill` operation, and the skills that a caller has.

use std::path::{Path, PathBuf};

use kioku_config::{Config, Home, Route};
use kioku_journal::blocking;
use kioku_protocol::{Code, Error, Result};
use kioku_skills::{Catalog, Reader, Scope, sync};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::output::{FIELD_BUDGET, Page};
use crate::table::{Declared, declare};
use crate::{Call, Kind, Operation, Output, Via};

const MAX_MATCHES: usize = 20;
const MATCH_CHARS: usize = 300;

pub(crate) fn operations() -> [Declared; 1] {
    [declare::<LoadSkill>()]
}

/// Loads the skill `name`, or a `file` of it. `query` searches all skills.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct LoadSkill {
    name: Option<String>,
    file: Option<PathBuf>,
    query: Option<String>,
    offset: Option<usize>,
}

impl Operation for LoadSkill {
    const NAME: &str = "skill";
    const KIND: Kind = Kind::Read;

    async fn run(self, call: &Call) -> Result<Output> {
        let call = call.clone();
        blocking(move || self.answer(&call)).await?.map(Output::Text)
    }
}

impl LoadSkill {
    fn answer(self, call: &Call) -> Result<String> {
        let (catalog, offset) = (catalog(call), self.offset.unwrap_or(0));
        let Some(name) = self.name.filter(|name| !name.trim().is_empty()) else {
            return Ok(search(&catalog, &self.query.unwrap_or_default(), offset));
        };
        let skill = catalog.get(&name)?;
        let text = match self.file.filter(|file| !file.as_os_str().is_empty()) {
            // One that the user has invoked may well refer to its files.
            Some(file) if !file.ends_with("SKILL.md") => as_caller(call, |reader| skill.file(reader, &file))?,
            _ if !skill.for_model && !call.actor.is_human => {
                return Err(Error::new(Code::Denied, format!("only the user can invoke the skill `{}`", skill.name)));
            }
            Some(file) => as_caller(call, |reader| skill.file(reader, &file))?,
            None => as_caller(call, |reader| skill.instructions(reader))?,
        };
        // Before it is cut, since a key that spans two pages would not be recognised.
        let text = call.actor.redactor.without_keys(text);
        let page = Page::of(&text, offset, None, if call.via == Via::Lisp { usize::MAX } else { FIELD_BUDGET });
        let more = page.next_offset.map(|next| format!("\n[It goes on: call again with `offset` {next}.]"));
        Ok(format!("{}{}", page.text, more.unwrap_or_default()))
    }
}

fn search(catalog: &Catalog, query: &str, offset: usize) -> String {
    let mut found = kioku_skills::matching(&catalog.skills, query, |skill| skill);
    found.retain(|skill| skill.for_model);
    let mut lines: Vec<_> = found.iter().skip(offset).take(MAX_MATCHES).map(|skill| skill.line(MATCH_CHARS)).collect();
    let next = offset + lines.len();
    if next < found.len() {
        lines.push(format!("[{} more: call again with `offset` {next}.]", found.len() - next));
    }
    if lines.is_empty() { "No skill matches.".into() } else { lines.join("\n") }
}

/// Read from the disk at each call.
pub fn catalog(call: &Call) -> Catalog {
    let mut catalog = as_caller(call, |reader| Catalog::find_again(reader, &call.services.skills));
    if call.route == Route::Off || !call.may_use("lisp_eval") {
        catalog.skills.retain(|skill| (skill.scope, skill.name.as_str()) != (Scope::Bundled, "lisp"));
    }
    catalog
}

/// The user's own skills are open even in protected mode, unless they lie where an agent could have put them.
pub(crate) fn as_caller<T>(call: &Call, work: impl FnOnce(Reader<'_>) -> T) -> T {
    let (policy, workspace) = (&call.actor.policy, &call.actor.workspace);
    let is_out_of_reach = !policy.user_home().starts_with(workspace);
    let may_read = |path: &Path, is_users: bool| match is_users && is_out_of_reach && !path.starts_with(workspace) {
        true => policy.denied().matching(path).is_none(),
        false => policy.may_read(path).is_ok(),
    };
    work(Reader { workspace, user_home: Some(policy.user_home()), may_read: &may_read })
}

/// For `skills.sync`. Nothing that goes wrong here keeps the server from starting.
pub(crate) fn sync_at_start(home: &Home, config: &Config) {
    let Some(user_home) = home.user_home.as_deref().filter(|_| config.skills.sync) else { return };
    for outcome in sync::run(user_home, &[], sync::Goal::Deploy) {
        outcome.reason.inspect(|why| tracing::warn!("{} was not synced: {why}", outcome.path.display()));
    }
}
