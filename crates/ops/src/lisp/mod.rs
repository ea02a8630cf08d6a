//! The operations that drive a Lisp worker.

mod eval;
mod host;
mod inputs;
mod look;
mod printed;
mod record;
mod shorten;
mod status;

use std::time::Duration;

use kioku_lisp::{Check, Owner, Settings};
use kioku_protocol::{Code, Error, Result};

pub(crate) use self::record::saved_result;
use crate::table::{Declared, declare};
use crate::{Call, Via};

pub fn operations() -> Vec<Declared> {
    vec![
        declare::<eval::LispEval>(),
        declare::<look::LispInspect>(),
        declare::<look::LispDescribe>(),
        declare::<status::LispStatus>(),
        declare::<eval::LispResume>(),
        declare::<look::LispComplete>(),
    ]
}

/// Starts a worker and proves its confinement, for `kioku doctor`.
pub async fn check_lisp(call: &Call) -> Result<String> {
    let Check { version, libraries, sandbox, notices, .. } = call.services.lisp.check(&settings(call)).await?;
    let libraries = if libraries.is_empty() { "no libraries".into() } else { libraries.join(" and ") };
    let summary = format!("SBCL {version} with {libraries}, confined by {sandbox}");
    Ok([summary].into_iter().chain(notices).collect::<Vec<_>>().join(". "))
}

pub(crate) fn settings(call: &Call) -> Settings {
    let lisp = &call.config.lisp;
    let mut settings = Settings::new(&call.origin.env);
    settings.sbcl.clone_from(&lisp.sbcl);
    settings.max_workers = lisp.max_workers;
    settings.heap_mb = lisp.heap_mb;
    settings.idle_timeout = lisp.idle_timeout_s.map(Duration::from_secs);
    settings.tools = host::tools();
    settings.hidden.extend(call.services.home.private_dirs().into_iter().chain([call.actor.workspace.clone()]));
    settings
}

/// Tells whoever watches, if the caller's next use of Lisp has to wait for the image.
pub async fn announce_lisp_build(call: &Call) {
    if call.services.lisp.needs_build(&call.worker_key(), &settings(call)).await {
        let text = "Building the Lisp image. Only the first use waits for this.".into();
        call.show(kioku_protocol::event::EventKind::Notice { text });
    }
}

fn owner(call: &Call) -> Owner {
    let actor = &call.actor;
    let label = if actor.is_human {
        format!("@{} in {}", actor.handle(), actor.workspace.display())
    } else {
        format!("@{} in #{}", actor.handle(), actor.source.channel)
    };
    Owner { key: call.worker_key(), label }
}

/// Such a call would wait for the very evaluation that makes it.
fn refuse_from_lisp(call: &Call, what: &str) -> Result<()> {
    if call.via == Via::Lisp {
        return Err(Error::new(Code::Denied, format!("an evaluation cannot {what} its own worker."))
            .hint("Call the tool directly."));
    }
    Ok(())
}

/// Models often send an empty string for an argument that they mean to leave out.
pub(crate) fn given(argument: &Option<String>) -> Option<&str> {
    argument.as_deref().filter(|text| !text.trim().is_empty())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::Offered;

    #[test]
    fn the_lisp_tools_keep_to_their_share_of_the_prompt() {
        let tools = operations().into_iter().filter(|tool| tool.offered == Offered::WithLisp);
        let specs =
            tools.map(|tool| json!({ "name": tool.name, "description": tool.doc(), "parameters": tool.schema() }));
        let bytes: usize = specs.map(|spec| spec.to_string().len()).sum();
        assert!(bytes <= 2300, "{bytes} bytes");
    }
}
