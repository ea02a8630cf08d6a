//! What every command starts from: its directory, its home, its console and the way to the server.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use kioku_client::{Client, Endpoint, Launcher};
use kioku_config::Home;
use kioku_protocol::server::Hello;
use kioku_protocol::{Code, Env, Error, Method, Result};

use crate::cli::Global;
use crate::console::Console;

pub struct Context {
    pub console: Console,
    pub global: Global,
    env: Env,
}

impl Context {
    pub fn new(console: Console, global: Global) -> Self {
        let readable = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
            name.into_string().ok().zip(value.into_string().ok())
        };
        Self { console, global, env: std::env::vars_os().filter_map(readable).collect() }
    }

    pub fn env(&self) -> &Env {
        &self.env
    }

    pub fn home(&self) -> Result<Home> {
        Home::locate(&self.env)
    }

    /// With its links resolved, so that each directory has one name.
    pub fn directory(&self) -> Result<PathBuf> {
        let named = self.global.directory.as_deref().unwrap_or(Path::new("."));
        let unusable = |why: String| {
            Error::new(Code::Usage, format!("cannot work in {}: {why}", named.display()))
                .hint("Name a directory with `-C DIR`.")
        };
        match named.canonicalize() {
            Ok(path) if !path.is_dir() => Err(unusable("it is not a directory".into())),
            Ok(path) if path.to_str().is_none() => Err(unusable("its path is not UTF-8".into())),
            result => result.map_err(|cause| unusable(cause.to_string())),
        }
    }

    /// Whether this is a slash command. Then the terminal and the signals are the client's, and must be left alone.
    pub fn is_in_client(&self) -> bool {
        self.console.caller.is_some()
    }

    /// Whether a person is there to be prompted on standard input.
    pub fn has_terminal(&self) -> bool {
        !self.is_in_client() && std::io::stdin().is_terminal() && std::io::stderr().is_terminal()
    }

    /// Asks yes or no at the terminal, unless `--yes` was given. None where nobody can be asked.
    pub fn confirm(&mut self, question: &str) -> Option<bool> {
        if self.global.yes {
            return Some(true);
        }
        if let Some(caller) = &self.console.caller {
            return Some(caller.confirm(question));
        }
        if !self.has_terminal() {
            return None;
        }
        self.console.pass_on(&format!("{question} [y/N] "), true);
        let mut line = String::new();
        std::io::stdin().read_line(&mut line).ok();
        Some(matches!(line.trim().to_lowercase().as_str(), "y" | "yes"))
    }

    pub fn launcher(&self) -> Result<Launcher> {
        let (directory, home) = (self.directory()?, self.home()?);
        home.create()?;
        let home_json = serde_json::to_string(&home).map_err(Error::internal)?;
        Ok(Launcher {
            endpoint: Endpoint::new(&home.run_dir),
            hello: Hello { directory, env: self.env.clone(), attended: self.has_terminal() || self.is_in_client() },
            server_arguments: vec!["server".into(), "run".into(), home_json],
        })
    }

    /// Starts the server if there is none.
    pub fn connect(&mut self) -> Result<Client> {
        let client = self.launcher()?.connect(|notice| self.console.note(notice))?;
        self.console.caller.as_ref().map(|caller| caller.abort_on_escape(client.requests())).transpose()?;
        Ok(client)
    }

    /// For a command that is one request.
    pub fn ask<M: Method>(&mut self, method: &M, for_people: impl FnOnce(&M::Response) -> String) -> Result<u8> {
        let response = self.connect()?.call(method)?;
        self.console.report(&response, for_people)
    }
}
