use clap::{Args, Subcommand};
use kioku_client::{Client, Endpoint};
use kioku_protocol::server::{self, Hello, ServerInfo};
use kioku_protocol::{Code, Env, Error, Result};
use serde_json::json;

use crate::cli::{Run, subcommands};
use crate::context::Context;

subcommands! {
    /// Look at or stop the background server
    #[derive(Subcommand)]
    pub enum Server {
        Status(Status),
        Stop(Stop),
        #[command(hide = true)]
        Run(Serve),
    }
}

/// Say whether the server is running. Starts none
#[derive(Args)]
pub struct Status {}

/// Stop the server, and with it all turns, jobs and Lisp workers
#[derive(Args)]
pub struct Stop {}

/// Be the server. Clients run this
#[derive(Args)]
pub struct Serve {
    home: String,
}

impl Run for Status {
    fn run(self, context: &mut Context) -> Result<u8> {
        let server = join(context)?.map(|(_, server)| server);
        report(context, server.as_ref(), "The server is not running.")
    }
}

impl Run for Stop {
    fn run(self, context: &mut Context) -> Result<u8> {
        let Some((client, _)) = join(context)? else { return report(context, None, "The server was not running.") };
        Endpoint::stop(client, &server::Stop { only_if_idle: false })?;
        report(context, None, "The server has stopped.")
    }
}

impl Run for Serve {
    fn run(self, _: &mut Context) -> Result<u8> {
        let home =
            serde_json::from_str(&self.home).map_err(|cause| Error::new(Code::Usage, format!("bad home: {cause}")))?;
        #[cfg(target_env = "gnu")]
        give_back_large_blocks();
        kioku_server::run(home).map(|()| 0)
    }
}

/// Left alone, glibc raises these limits to the largest block freed so far, and the server stays as large as it has been.
#[cfg(target_env = "gnu")]
fn give_back_large_blocks() {
    // SAFETY: there is no other thread yet, and these only tune the allocator.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 1 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 2 << 20);
    }
}

/// Without an environment, so that it sets no waiting work going.
fn join(context: &Context) -> Result<Option<(Client, ServerInfo)>> {
    let hello = Hello { directory: context.directory()?, env: Env::new(), attended: false };
    Endpoint::new(&context.home()?.run_dir).join(&hello)
}

fn report(context: &mut Context, server: Option<&ServerInfo>, otherwise: &str) -> Result<u8> {
    let (pid, version) = server.map(|server| (server.pid, &server.build.version)).unzip();
    context.console.report(&json!({ "running": server.is_some(), "pid": pid, "version": version }), |_| match server {
        Some(ServerInfo { pid, build }) => format!("The server is running: pid {pid}, version {}.", build.version),
        None => otherwise.into(),
    })
}
