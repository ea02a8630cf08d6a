use clap::Args;
use kioku_protocol::Result;
use serde_json::json;

use crate::cli::Run;
use crate::context::Context;

/// Let this repository's .kioku/config.toml apply, until it changes
#[derive(Args)]
pub struct Trust {
    /// Stop trusting it
    #[arg(long)]
    revoke: bool,
}

impl Run for Trust {
    fn run(self, context: &mut Context) -> Result<u8> {
        let (home, workspace) = (context.home()?, kioku_workspace::find_root(&context.directory()?));
        home.create()?;
        let said = if self.revoke {
            kioku_config::untrust(&home, &workspace)?;
            format!("The settings of {} no longer apply.", workspace.display())
        } else {
            format!(
                "{} now applies. After any change it needs `kioku trust` again.",
                kioku_config::trust(&home, &workspace)?.display()
            )
        };
        context.console.report(&json!({ "workspace": workspace, "trusted": !self.revoke }), |_| said)
    }
}
