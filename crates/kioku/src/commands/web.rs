use clap::Args;
use kioku_protocol::Result;
use kioku_protocol::server::Vouch;
use kioku_web::{Listening, Options};

use crate::cli::Run;
use crate::context::Context;

/// Serve the web page on this machine, until Ctrl-C
#[derive(Args)]
pub struct Web {
    /// The port on 127.0.0.1; by default a free one
    #[arg(long, default_value_t = 0, hide_default_value = true)]
    port: u16,
    /// Also admit connections whose process cannot be traced, such as those of `ssh -L`
    #[arg(long)]
    tunnel: bool,
}

impl Run for Web {
    fn run(self, context: &mut Context) -> Result<u8> {
        context.connect()?.call(&Vouch::default())?;
        let mut launcher = context.launcher()?;
        launcher.hello.attended = true;
        let workspace = kioku_workspace::find_root(&launcher.hello.directory);
        let page = Listening::on(self.port, Options { launcher, workspace, admits_untraced: self.tunnel })?;
        context.console.report(&serde_json::json!({ "url": page.url() }), |_| page.url())?;
        if !context.console.json {
            context.console.note("Open this address, and keep it to yourself: it acts as you. Ctrl-C ends it.");
        }
        page.serve().map(|()| 0)
    }
}
