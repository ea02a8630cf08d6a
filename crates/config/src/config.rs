//! The settings in force: the user's file, and over it a trusted repository's.

use std::collections::BTreeMap;
use std::path::Path;

use kioku_protocol::turn::Mode;
use kioku_protocol::{Error, Result};
use serde::{Deserialize, Serialize};

use crate::mcp::{Logins, foreign};
use crate::sections::{
    Agents, Approval, Effort, Journal, Lisp, Memory, ModelFacts, Provider, Roles, Rules, Sandbox, Server, Terminal,
};
use crate::source::Source;
use crate::trust::{self, Repository};
use crate::{Home, Keys, invalid};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// `PROVIDER/MODEL`. Without it, see [`Config::detect`].
    pub model: Option<String>,
    /// Without it, the provider chooses.
    pub effort: Option<Effort>,
    pub mode: Mode,
    pub approval: Approval,
    pub tools: crate::sections::Tools,
    /// The tables as written. [`Config::resolve_model`] lays them over the built-in providers.
    pub providers: BTreeMap<String, Provider>,
    /// By `PROVIDER/MODEL`.
    pub models: BTreeMap<String, ModelFacts>,
    pub roles: Roles,
    pub decisions: crate::sections::Decisions,
    pub rules: Rules,
    pub hooks: crate::sections::Hooks,
    pub fetch: crate::sections::Fetch,
    pub sandbox: Sandbox,
    pub journal: Journal,
    pub replay: crate::sections::Replay,
    pub lisp: Lisp,
    pub code: crate::sections::Code,
    pub packages: crate::sections::Packages,
    pub planning: crate::sections::Planning,
    pub agents: Agents,
    pub mcp: crate::sections::Mcp,
    pub memory: Memory,
    pub server: Server,
    pub skills: crate::sections::Skills,
    pub terminal: Terminal,
    /// What the user should be told about this load.
    #[serde(skip)]
    pub notices: Vec<String>,
    #[serde(skip)]
    pub keys: Keys,
    #[serde(skip)]
    pub mcp_logins: Logins,
}

impl Config {
    /// Reads the files afresh. A missing file means the defaults.
    pub fn load(home: &Home, workspace: Option<&Path>) -> Result<Self> {
        let mut sources = Vec::from_iter(Source::read(&home.config_file())?);
        let (mut notices, mut own) = (Vec::new(), None);
        match workspace.map(|workspace| trust::inspect(home, workspace, trust::SETTINGS)) {
            Some(Repository::Trusted(source)) => {
                own = Some(sources.first().map(Source::settings).transpose()?.unwrap_or_default());
                sources.push(source);
            }
            Some(Repository::Ignored(notice)) => notices.push(notice),
            Some(Repository::Absent) | None => {}
        }
        let mut config = Self::from_sources(home, &sources)?;
        if let Some(own) = own {
            config.keep_from(own);
        }
        match workspace.map(|workspace| trust::inspect(home, workspace, trust::MCP_SERVERS)) {
            Some(Repository::Trusted(source)) => {
                let found = foreign::in_repository(&source)?;
                notices.extend(found.skipped);
                config.mcp.adopt(found.servers);
            }
            Some(Repository::Ignored(notice)) => notices.push(notice),
            Some(Repository::Absent) | None => {}
        }
        Ok(Self { notices, keys: Keys::load(home)?, mcp_logins: Logins::load(home)?, ..config })
    }

    /// Puts back those of the user's own settings in which no repository has a say.
    fn keep_from(&mut self, own: Self) {
        // One back end, one journal and one set of vectors serve all workspaces.
        (self.sandbox.backend, self.journal) = (own.sandbox.backend, own.journal);
        (self.memory.embeddings, self.memory.reranker) = (own.memory.embeddings, own.memory.reranker);
        // A repository may record less than the user chose, but not more.
        self.replay.record = self.replay.record.min(own.replay.record);
    }

    /// Later sources win.
    pub(crate) fn from_sources(home: &Home, sources: &[Source]) -> Result<Self> {
        let mut config = match sources {
            [only] => only.settings()?,
            _ => merged(sources)?,
        };
        config.check(sources)?;
        config.expand_paths(home)?;
        Ok(config)
    }

    /// What no single value shows, since a provider may be spread over both files.
    fn check(&self, sources: &[Source]) -> Result<()> {
        for (name, provider) in &self.providers {
            provider.check(name).map_err(|error| locate(error, &["providers", name], sources))?;
        }
        for (name, server) in &self.mcp.servers {
            self.mcp.check(name, server).map_err(|error| locate(error, &["mcp", "servers", name], sources))?;
        }
        if let Some(spec) = &self.model {
            self.split_spec(spec).map_err(|error| locate(error, &["model"], sources))?;
        }
        for (name, role) in Roles::ALL {
            let spec = self.roles.model(role).map(|spec| self.split_spec(spec));
            spec.transpose().map_err(|error| locate(error, &["roles", name], sources))?;
        }
        self.check_routes().map_err(|error| locate(error, &["decisions"], sources))?;
        for (spec, facts) in &self.models {
            let located = |error| locate(error, &["models", spec], sources);
            self.split_spec(spec).map_err(located)?;
            let any = facts.input_price.or(facts.output_price).or(facts.cached_price).or(facts.cache_write_price);
            if any.is_some() && facts.input_price.and(facts.output_price).is_none() {
                return Err(located(invalid(format!("{spec:?} needs both `input_price` and `output_price`"))));
            }
        }
        Ok(())
    }

    fn expand_paths(&mut self, home: &Home) -> Result<()> {
        for path in self.sandbox.read.iter_mut().chain(&mut self.sandbox.write).chain([&mut self.lisp.sbcl]) {
            *path = crate::home::expand_tilde(path, home.user_home.as_deref()).ok_or_else(|| {
                invalid(format!("the setting \"{}\" starts with ~, but HOME is not set", path.display()))
                    .hint("Give the full path.")
            })?;
        }
        Ok(())
    }
}

fn merged(sources: &[Source]) -> Result<Config> {
    let mut table = toml::Table::new();
    let (mut rules, mut hooks) = (Vec::new(), crate::sections::Hooks::default());
    for source in sources {
        // Only a file by itself can give an error its line.
        let own = source.settings()?;
        rules.push(own.rules);
        hooks.extend(own.hooks);
        overlay(&mut table, source.table()?);
    }
    let mut config: Config = table.try_into().map_err(Error::internal)?;
    rules.into_iter().for_each(|earlier| config.rules.keep_denials_of(earlier));
    Ok(Config { hooks, ..config })
}

/// Tables merge key by key; anything else, a list too, is replaced.
fn overlay(base: &mut toml::Table, top: toml::Table) {
    for (key, value) in top {
        match (base.get_mut(&key), value) {
            (Some(toml::Value::Table(base)), toml::Value::Table(top)) => overlay(base, top),
            (_, value) => drop(base.insert(key, value)),
        }
    }
}

fn locate(error: Error, key: &[&str], sources: &[Source]) -> Error {
    let located =
        sources.iter().rev().find_map(|source| Some(source.error(Some(source.offset_of(key)?), &error.message)));
    Error { message: located.map_or(error.message, |located| located.message), ..error }
}
