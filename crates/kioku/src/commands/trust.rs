use clap::Args;
use kioku_protocol::Result;
use serde_json::json;

use crate::cli::Run;
use crate::context::Context;

/// Let this repository's .kioku/config.toml and .mcp.json apply, until they change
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
            let applies = |path: &std::path::PathBuf| format!("{} now applies. ", path.display());
            let files: String = kioku_config::trust(&home, &workspace)?.iter().map(applies).collect();
            files + "After any change it needs `kioku trust` again."
        };
        context.console.report(&json!({ "workspace": workspace, "trusted": !self.revoke }), |_| said)
    }
}
