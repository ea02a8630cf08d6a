//! Trying each part of the installation for real.

use std::time::Duration;

use kioku_config::Route as LispRoute;
use kioku_journal::{IntoError, blocking};
use kioku_ops::Call;
use kioku_protocol::server::{Doctor, Finding};
use kioku_protocol::{Code, Error, Result};
use kioku_sandbox::{Drive, Exit, Spawn};

use super::{Handle, Route, route};
use crate::session::Asked;

const TIMEOUT: Duration = Duration::from_secs(60);

pub(super) fn routes() -> Vec<Route> {
    vec![route::<Doctor>()]
}

impl Handle for Doctor {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<Vec<Finding>> {
        let mut findings = vec![finding("store", store(asked).await), finding("histories", histories(asked).await)];
        match asked.human_call() {
            Err(error) => findings.push(finding("configuration", Err(error))),
            Ok(call) => findings.extend([
                finding("configuration", Ok(configuration(&call))),
                finding("sandbox", sandbox(&call).await),
                finding("lisp", lisp(&call).await),
                finding("model", model(asked, &call).await),
            ]),
        }
        for failed in findings.iter_mut().filter(|finding| !finding.ok) {
            failed.hint.get_or_insert_with(|| remedy(&failed.name).into());
        }
        Ok(findings)
    }
}

pub(super) fn finding(name: &str, result: Result<String>) -> Finding {
    match result {
        Ok(detail) => Finding { name: name.into(), ok: true, detail, hint: None },
        Err(Error { message, hint, .. }) => Finding { name: name.into(), ok: false, detail: message, hint },
    }
}

/// For a failure whose error knows no better one.
fn remedy(check: &str) -> &'static str {
    match check {
        "configuration" => "Correct that setting in config.toml.",
        "sandbox" => "Install bubblewrap, and allow unprivileged user namespaces.",
        "lisp" => "Install SBCL, or name it with `lisp.sbcl` in config.toml.",
        "model" => "Check `model`, and its provider's `base_url` and key, in config.toml.",
        _ => "Stop the server and put back a copy of kioku.db from the backups folder beside it.",
    }
}

async fn store(asked: &Asked) -> Result<String> {
    let store = asked.services().store.clone();
    blocking(move || store.check().map(|()| store.path().display().to_string())).await?
}

async fn histories(asked: &Asked) -> Result<String> {
    let store = asked.services().store.clone();
    blocking(move || super::repair::check(&store)).await?
}

fn configuration(call: &Call) -> String {
    let file = call.services.home.config_file();
    let state = if file.exists() { file.display().to_string() } else { format!("defaults; no {}", file.display()) };
    std::iter::once(state).chain(call.config.notices.clone()).collect::<Vec<_>>().join(". ")
}

async fn sandbox(call: &Call) -> Result<String> {
    let argv = ["/bin/sh", "-c", "exit 0"];
    let spawn = Spawn::new("doctor", (*call.actor.policy).clone(), argv, call.actor.directory.clone());
    let child = call.services.supervisor.spawn(spawn).await.map_err(IntoError::into_error)?;
    let backend = child.backend();
    let finished = kioku_sandbox::drive(child, Drive { timeout: Some(TIMEOUT), ..Drive::default() }, |_| {}).await;
    if finished.exit != Exit::Code(0) {
        let message = format!("a trivial command failed under {backend}: {}", finished.output.text());
        return Err(Error::new(Code::SandboxUnavailable, message));
    }
    let choice = kioku_ops::backend_choice(&call.config);
    let notice = blocking(move || kioku_sandbox::probe(choice).ok()?.notice).await?;
    Ok(notice.map_or_else(|| backend.to_string(), |notice| format!("{backend}. {notice}")))
}

async fn lisp(call: &Call) -> Result<String> {
    if call.config.lisp.route == LispRoute::Off {
        return Ok("off".into());
    }
    kioku_ops::check_lisp(call).await
}

async fn model(asked: &Asked, call: &Call) -> Result<String> {
    super::model::test(asked, &call.config, None).await.map(|spec| format!("{spec} answered"))
}
