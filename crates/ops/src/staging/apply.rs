//! Making a candidate real.

use kioku_journal::{IntoError, fields};
use kioku_protocol::journal::OpState;
use kioku_protocol::{Code, Error, Result};
use kioku_workspace::{Capture, Plan};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::shelf::{self, Stored};
use super::{Candidate, Trial, verify};
use crate::{Call, Kind, Offered, Operation, Output};

/// Applies a candidate as one change, if all that was observed is unchanged. `stage:apply` calls it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Apply {
    candidate: String,
    /// Refuse a candidate whose latest result is not a pass.
    require_verified: Option<bool>,
}

impl Operation for Apply {
    const NAME: &str = "stage_apply";
    const PART_OF: &str = "write";
    const KIND: Kind = Kind::Effect;
    const OFFERED: Offered = Offered::Never;

    async fn run(self, call: &Call) -> Result<Output> {
        let (candidate, capture) = shelf::with_capture(call, &self.candidate)?;
        let trial = shelf::latest_trial(call, &candidate.id)?;
        let verified = trial.as_ref().is_some_and(|trial| trial.item.passed);
        if self.require_verified == Some(true) && !verified {
            return Err(Error::new(Code::Denied, format!("{} is not verified", candidate.id))
                .hint("Nothing was changed. Run stage:verify on it until its checks pass."));
        }
        if candidate.item.files.values().any(Option::is_none) {
            call.require_tool("remove")?;
        }
        for (name, digest) in &candidate.item.files {
            let (tool, path) = (if digest.is_some() { "write" } else { "remove" }, call.actor.workspace.join(name));
            crate::hooks::before(call, tool, tool, &json!({ "path": path.to_string_lossy() })).await?;
        }
        let result = trial.as_ref().map(|trial| trial.id.clone());
        let plans = shelf::off_thread(call, move |call| {
            let note = standing(call, &candidate.id, &capture, trial.as_ref());
            plans(call, &candidate.item, capture, note)
        });
        let plans = plans.await?;
        plans.iter().filter_map(|plan| plan.path.parent()).for_each(|folder| call.visit(folder));
        let mut receipt = crate::code::apply_and_check(call, Self::NAME, plans).await?;
        let verified = verified && receipt.state == OpState::Succeeded;
        receipt.details.extend(fields(json!({ "candidate": self.candidate, "verified": verified, "result": result })));
        Output::json(receipt)
    }
}

fn plans(call: &Call, candidate: &Candidate, capture: Capture, note: String) -> Result<Vec<Plan>> {
    let files = call.actor.files();
    files.require_as_captured(&capture).map_err(IntoError::into_error)?;
    let mut plans = Vec::new();
    for (name, digest) in &candidate.files {
        let path = call.actor.workspace.join(name);
        let plan = match digest {
            Some(_) => files.plan_write_exact(path, call.services.staged.bytes(*digest)?),
            None => files.plan_remove(path),
        };
        plans.push(plan.map_err(IntoError::into_error)?);
    }
    if let Some(first) = plans.first_mut() {
        // A question may wait for long, so the capture is checked once more just before the first write.
        first.assume(&files, capture);
        first.notes.push(note);
    }
    Ok(plans)
}

/// What the journal keeps of the evidence for a candidate.
fn standing(call: &Call, candidate: &str, capture: &Capture, trial: Option<&Stored<Trial>>) -> String {
    let Some(Stored { id, item: trial, .. }) = trial else {
        return format!("Not verified: no check has run on {candidate}.");
    };
    if !trial.passed {
        return format!("Not verified: {candidate} did not pass in {id}.");
    }
    let commands: Vec<_> = trial.checks.iter().map(|check| format!("`{}`", check.command)).collect();
    let is_same = verify::survey(call, capture, &trial.shared).is_ok_and(|now| now.stamp() == trial.stamp);
    let caveat = if is_same { "" } else { " Files that were not observed may have changed since." };
    format!("Verified: {candidate} passed {} in {id}.{caveat}", commands.join(", "))
}
