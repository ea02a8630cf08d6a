//! OAuth for a server at an address.

use std::path::Path;
use std::process::{Command, Stdio};

use clap::Args;
use kioku_config::McpServer;
use kioku_config::mcp::Logins;
use kioku_mcp::{Launch, oauth};
use kioku_protocol::{Code, Env, Error, Result};
use serde_json::json;
use url::Url;

use crate::cli::Run;
use crate::context::Context;

/// Log in to a server with your browser
#[derive(Args)]
pub struct Login {
    name: String,
    /// Your own client's ID, for a server that registers none
    #[arg(long, value_name = "ID")]
    client_id: Option<String>,
    /// Ask for this scope in place of those that the server suggests
    #[arg(long)]
    scope: Vec<String>,
    /// The loopback port that the browser comes back to
    #[arg(long)]
    port: Option<u16>,
}

impl Run for Login {
    fn run(self, context: &mut Context) -> Result<u8> {
        if context.is_in_client() {
            return Err(Error::new(Code::Usage, "a login waits for your browser")
                .hint(format!("Run `kioku mcp login {}` in another terminal.", self.name)));
        }
        let (home, url) = (context.home()?, address_of(context, &self.name)?);
        home.create()?;
        let options = oauth::Options { client_id: self.client_id, scopes: self.scope, port: self.port.unwrap_or(0) };
        let runtime = kioku_os::single_thread_runtime().map_err(Error::internal)?;
        runtime.block_on(oauth::log_in(&home, &url, options, |page| {
            context.console.pass_on(&format!("Open this address to log in:\n{page}\n"), true);
            if context.has_terminal() {
                let opener = if cfg!(target_os = "macos") { "open" } else { "xdg-open" };
                // The address is on the screen, should this fail.
                Command::new(opener)
                    .arg(page)
                    .stdin(Stdio::null())
                    .stdout(Stdio::null())
                    .stderr(Stdio::null())
                    .spawn()
                    .ok();
            }
        }))?;
        context
            .console
            .report(&json!({ "name": self.name, "logged_in": true }), |_| format!("Logged in to `{}`.", self.name))
    }
}

/// Forget a server's login
#[derive(Args)]
pub struct Logout {
    name: String,
}

impl Run for Logout {
    fn run(self, context: &mut Context) -> Result<u8> {
        let existed = Logins::save(&context.home()?, address_of(context, &self.name)?.as_str(), None)?;
        let said = format!("{} `{}`.", if existed { "Logged out of" } else { "There was no login to" }, self.name);
        context.console.report(&json!({ "name": self.name, "logged_in": false }), |_| said)
    }
}

fn address_of(context: &Context, name: &str) -> Result<Url> {
    let config = super::manage::settings(context)?;
    let server = config.mcp.servers.get(name).ok_or_else(|| {
        Error::new(Code::NotFound, format!("there is no MCP server {name:?}")).hint("`kioku mcp list` shows them.")
    })?;
    address(context, name, server)
}

pub(super) fn address(context: &Context, name: &str, server: &McpServer) -> Result<Url> {
    let bare = McpServer { url: server.url.clone(), ..McpServer::default() };
    Launch::new(name, &bare, Path::new("/"), context.env(), Env::new())?.url().cloned().ok_or_else(|| {
        Error::new(Code::Usage, format!("the MCP server `{name}` has no `url` to log in to"))
            .hint("A command takes its token from its `env` table.")
    })
}
