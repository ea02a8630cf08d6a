use clap::Args;
use kioku_protocol::Result;
use kioku_protocol::turn::CallTool;
use serde_json::json;

use crate::asking::abort_on_interrupt;
use crate::cli::Run;
use crate::context::Context;

/// Evaluate Lisp in your own worker for this workspace. Needs no model
#[derive(Args)]
pub struct Lisp {
    code: String,
}

impl Run for Lisp {
    fn run(self, context: &mut Context) -> Result<u8> {
        let mut client = context.connect()?;
        abort_on_interrupt(client.requests())?;
        let call = CallTool { name: "lisp_eval".into(), arguments: json!({ "code": self.code }), call_id: None };
        let result = client.call(&call)?;
        context.console.report(&result, |result| result.to_string())?;
        Ok(u8::from(result["status"] != "ok"))
    }
}
