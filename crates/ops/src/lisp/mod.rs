//! The operations that drive a Lisp worker.

use crate::table::Declared;

pub fn operations() -> Vec<Declared> {
    Vec::new()
}

/// Starts a worker and proves its confinement, for `kioku doctor`.
pub async fn check_lisp(call: &crate::Call) -> kioku_protocol::Result<String> {
    let settings =
        kioku_lisp::Settings { sbcl: call.config.lisp.sbcl.clone(), ..kioku_lisp::Settings::new(&call.origin.env) };
    Ok(call.services.lisp.check(&settings).await?.version)
}
