//! Telling clients when to look at the workers, the jobs and the unknown outcomes again.

use std::sync::Arc;

use kioku_journal::query;
use kioku_ops::{Seat, Services};
use kioku_protocol::event::EventKind;
use kioku_world::{name, participant};

pub async fn announce_changes(services: Arc<Services>) {
    let (mut live, mut uses) = (services.lisp.live_count(), services.lisp.uses());
    let (mut activity, mut counts) = (services.activity.subscribe(), (0, 0));
    loop {
        tokio::select! {
            _ = live.changed() => {}
            _ = uses.changed() => {}
            _ = activity.changed() => {
                let unresolved = services.store.read(|db| query::unresolved_count(db, None)).unwrap_or(counts.0);
                let now = (unresolved, services.jobs.running(|_| true).len());
                if std::mem::replace(&mut counts, now) == now {
                    continue;
                }
            }
        }
        announce(&services);
    }
}

/// From the human's channel, so that it stays out of the events of a turn.
pub fn announce(services: &Services) {
    if let Ok(seat) = services.store.read(|db| Seat::of(db, &participant::human(db)?.id)) {
        services.world.show(&seat.channel.source(name::HOST, None), EventKind::StatusChanged);
    }
}
