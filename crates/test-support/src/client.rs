//! Speaking the protocol to a home's server, with no client process in between.

use std::ffi::OsStr;
use std::path::Path;

use kioku_client::{Client, Endpoint};
use kioku_config::Home;
use kioku_protocol::Env;
use kioku_protocol::server::Hello;

use crate::TestHome;

impl TestHome {
    /// The environment that the home gives kioku.
    pub fn environment(&self) -> Env {
        let text = |text: &OsStr| text.to_str().map(str::to_owned);
        self.program("env").get_envs().filter_map(|(name, value)| text(name).zip(text(value?))).collect()
    }

    /// A client in the workspace. The server must be running.
    pub fn connect(&self) -> Client {
        self.connect_in(&self.workspace())
    }

    pub fn connect_in(&self, directory: &Path) -> Client {
        let hello = Hello { directory: directory.into(), env: self.environment(), attended: false };
        let endpoint = Endpoint::new(&Home::locate(&hello.env).unwrap().run_dir);
        endpoint.join(&hello).unwrap().expect("the server is running").0
    }
}
