//! Diff review: a model with no tools reads a snapshot of a change, and the host checks where its findings point.

mod changes;
mod part;
mod reviewer;
mod snapshot;

use std::cmp::Reverse;

use kioku_ops::Call;
use kioku_protocol::review::{Review, RunReview};
use kioku_protocol::{Result, ReviewId, now};
use kioku_store::{Json, PathColumn, Sql, params};

use self::snapshot::{Snapshot, working_digest};

/// For each workspace.
const KEPT_REVIEWS: u32 = 20;

pub async fn run(call: &Call, request: &RunReview) -> Result<Review> {
    let Snapshot { files, omitted } = Snapshot::take(call, request).await?;
    let mut review = Review {
        id: ReviewId::random(),
        at: now(),
        workspace: call.actor.workspace.clone(),
        scope: request.scope.clone(),
        model: None,
        files: Vec::new(),
        findings: Vec::new(),
        discarded: Vec::new(),
        omitted,
        memories: Vec::new(),
        warnings: Vec::new(),
        complete: false,
        stale: false,
        failure: None,
    };
    if !files.is_empty() {
        reviewer::examine(call, &files, &mut review).await?;
    }
    review.findings.sort_by_key(|finding| (Reverse(finding.severity), finding.path.clone(), finding.line));
    review.findings.dedup();
    review.omitted.sort_by_key(|omission| (omission.reason, omission.path.clone()));
    review.omitted.dedup();
    review.complete = !review.omitted.iter().any(|omission| omission.reason.is_gap());
    // It has been paid for, so a full disk is no reason to withhold it.
    if let Err(error) = keep(call, &review) {
        review.warnings.push(format!("This review was not kept: {}", error.message));
    }
    with_staleness(call, review).await
}

/// The workspace's review whose ID starts with `prefix`, or else its latest.
pub async fn get(call: &Call, prefix: Option<&str>) -> Result<Option<Review>> {
    let kept = call.services.store.read(|db| {
        let id = match prefix.map(|prefix| kioku_store::expand_id(db, "reviews", "1", "review", prefix)).transpose()? {
            Some(None) => return Ok(None),
            id => id.flatten(),
        };
        let sql = "SELECT body FROM reviews WHERE workspace = ? AND id = coalesce(?, id) ORDER BY seq DESC LIMIT 1";
        db.first(sql, params![PathColumn(&call.actor.workspace), id], |row| row.get::<_, Json<Review>>(0))
    })?;
    match kept {
        Some(Json(review)) => with_staleness(call, review).await.map(Some),
        None => Ok(None),
    }
}

fn keep(call: &Call, review: &Review) -> Result<()> {
    let workspace = || PathColumn(&review.workspace);
    call.services.store.write(|transaction| {
        let sql = "INSERT INTO reviews (id, workspace, body) VALUES (?, ?, ?)";
        transaction.run(sql, params![review.id, workspace(), Json(review)])?;
        let sql = "DELETE FROM reviews WHERE seq IN (
                       SELECT seq FROM reviews WHERE workspace = ? ORDER BY seq DESC LIMIT -1 OFFSET ?)";
        transaction.run(sql, params![workspace(), KEPT_REVIEWS]).map(drop)
    })
}

async fn with_staleness(call: &Call, mut review: Review) -> Result<Review> {
    call.with_files(move |files| {
        for file in &mut review.files {
            file.stale = working_digest(files, &review.workspace.join(&file.path)).as_ref() != Ok(&file.digest);
        }
        for finding in &mut review.findings {
            finding.stale = review.files.iter().any(|file| file.stale && file.path == finding.path);
        }
        review.stale = review.files.iter().any(|file| file.stale);
        Ok(review)
    })
    .await
}
