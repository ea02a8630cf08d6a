use clap::Args;
use kioku_protocol::server::{self, Finding};
use kioku_protocol::{Code, Error, Result};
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
        if context.has_terminal() && !context.console.json && !self.repair {
            context.console.note("Checking. This includes one short call to the model, which may take a while.");
        }
        let findings = match context.connect() {
            Ok(mut client) if self.repair => client.call(&server::Repair {})?,
            Ok(mut client) => client.call(&server::Doctor {})?,
            Err(error) if error.code == Code::Usage => return Err(error),
            Err(error) => vec![no_server(error)],
        };
        let ok = findings.iter().all(|finding| finding.ok);
        context.console.report(&json!({ "ok": ok, "checks": findings }), |_| findings.iter().map(line).collect())?;
        Ok(u8::from(!ok))
    }
}

/// The server makes every other check, and does not start on a store that it cannot open.
fn no_server(Error { code, message, hint, .. }: Error) -> Finding {
    let name = if matches!(code, Code::Store | Code::StoreTooNew) { "store" } else { "server" };
    let remedy = "Check that kioku's data folder is yours and has room, and see server.log there.";
    Finding { name: name.into(), ok: false, detail: message, hint: hint.or_else(|| Some(remedy.into())) }
}

fn line(Finding { name, ok, detail, hint }: &Finding) -> String {
    let text = std::iter::once(detail).chain(hint).flat_map(|text| text.lines()).collect::<Vec<_>>();
    format!("{} {name:14}{}\n", if *ok { '✓' } else { '✗' }, text.join(&format!("\n{:16}", "")))
}
