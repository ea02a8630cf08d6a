use clap::Args;
use kioku_protocol::Result;
use kioku_protocol::server::{self, Finding};
use serde_json::json;

use crate::cli::Run;
use crate::context::Context;

/// Try the store, the sandbox, SBCL and the model, and say how to mend each
#[derive(Args)]
pub struct Doctor {
    /// Only check the stored histories, and mend what can be mended after a backup
    #[arg(long)]
    repair: bool,
}

impl Run for Doctor {
    fn run(self, context: &mut Context) -> Result<u8> {
        let mut client = context.connect()?;
        let findings = if self.repair { client.call(&server::Repair {})? } else { client.call(&server::Doctor {})? };
        let ok = findings.iter().all(|finding| finding.ok);
        context.console.report(&json!({ "ok": ok, "checks": findings }), |_| findings.iter().map(line).collect())?;
        Ok(u8::from(!ok))
    }
}

fn line(Finding { name, ok, detail, hint }: &Finding) -> String {
    let text = std::iter::once(detail).chain(hint).flat_map(|text| text.lines()).collect::<Vec<_>>();
    format!("{} {name:14}{}\n", if *ok { '✓' } else { '✗' }, text.join(&format!("\n{:16}", "")))
}
