//! A server's definition with its variables filled in.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use kioku_config::McpServer;
use kioku_config::mcp::expand;
use kioku_llm::Network;
use kioku_protocol::{Code, Env, Error, Result};
use url::Url;

const START_TIMEOUT_S: u32 = 30;

pub struct Launch {
    pub(crate) name: String,
    pub(crate) workspace: PathBuf,
    pub(crate) endpoint: Endpoint,
    /// What a process inherits. Another client's, alone, is no reason to start it again.
    pub(crate) inherited: Env,
    pub(crate) network: Network,
    pub(crate) start_timeout: Duration,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Endpoint {
    Process { argv: Vec<String>, env: Env, cwd: PathBuf },
    Http { url: Url, headers: BTreeMap<String, String> },
}

impl Launch {
    /// `env` fills in the variables.
    pub fn new(name: &str, table: &McpServer, workspace: &Path, env: &Env, inherited: Env) -> Result<Self> {
        let endpoint = Endpoint::new(table, workspace, env)
            .map_err(|error| Error { message: format!("the MCP server `{name}`: {}", error.message), ..error })?;
        let seconds = table.start_timeout_s.filter(|seconds| *seconds > 0).unwrap_or(START_TIMEOUT_S);
        Ok(Self {
            name: name.into(),
            workspace: workspace.into(),
            endpoint,
            inherited,
            network: Network::from_env(env),
            start_timeout: Duration::from_secs(seconds.into()),
        })
    }

    pub fn url(&self) -> Option<&Url> {
        if let Endpoint::Http { url, .. } = &self.endpoint { Some(url) } else { None }
    }

    pub(crate) fn error(&self, code: Code, what: impl std::fmt::Display) -> Error {
        Error::new(code, format!("the MCP server `{}` {what}", self.name))
    }
}

impl Endpoint {
    fn new(table: &McpServer, workspace: &Path, env: &Env) -> Result<Self> {
        let all = |written: &BTreeMap<String, String>| -> Result<BTreeMap<_, _>> {
            written.iter().map(|(name, value)| Ok((name.clone(), expand(value, env)?))).collect()
        };
        if let Some(url) = &table.url {
            let url = Url::parse(&expand(url, env)?).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
            let url = url.ok_or_else(|| Error::new(Code::Config, "its `url` is no http:// or https:// address"))?;
            let mut headers: BTreeMap<_, _> =
                all(&table.headers)?.into_iter().map(|(name, value)| (name.to_ascii_lowercase(), value)).collect();
            headers.retain(|_, value| !value.is_empty());
            if let Some(variable) = &table.bearer_token_env {
                headers.insert("authorization".into(), expand(&format!("Bearer ${{{variable}}}"), env)?);
            }
            return Ok(Self::Http { url, headers });
        }
        let word = |written: &String| match written.strip_prefix("~/") {
            Some(rest) => expand(&format!("${{HOME}}/{rest}"), env),
            None => expand(written, env),
        };
        Ok(Self::Process {
            argv: table.command.iter().chain(&table.args).map(word).collect::<Result<_>>()?,
            env: all(&table.env)?,
            cwd: table.cwd.as_ref().map(word).transpose()?.map_or_else(|| workspace.into(), |cwd| workspace.join(cwd)),
        })
    }
}
