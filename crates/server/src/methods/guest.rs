//! Other programs, which call tools as participants of their own.

use std::sync::{Arc, Weak};

use kioku_ops::{Call, Kind, MAX_RESULT_BYTES, Offered, Output, Seat, table};
use kioku_protocol::event::EventKind;
use kioku_protocol::guest::{CallAsGuest, Called, Join, ListTools, Tool};
use kioku_protocol::text::head;
use kioku_protocol::{Code, Error, ParticipantId, Result};
use kioku_store::Connection;
use kioku_world::{Change, Channel, Participant, channel, delivery, name, participant, timeline};

use super::turn::while_connected;
use super::{Handle, Route, route};
use crate::feed::Feed;
use crate::session::Asked;

/// Leaves a handle room for the number of a namesake.
const MAX_PROGRAM_BYTES: usize = 24;

const REMINDER: &str = "Messages wait for you. Call `inbox`.";

pub(super) fn routes() -> Vec<Route> {
    vec![route::<ListTools>(), route::<Join>(), route::<CallAsGuest>()]
}

impl Handle for ListTools {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<Vec<Tool>> {
        // A mistake in the settings is reported by each call, where the client shows it.
        let configured = asked.config().unwrap_or_default().lisp.route;
        let route = self.guest.and_then(|guest| call_of(&guest, asked).ok()).map_or(configured, |call| call.route);
        let offered = table::all().iter().filter(|it| it.offered.on(route) || it.offered == Offered::ToGuests);
        let describe = |declared: &table::Declared| Tool {
            name: declared.name.into(),
            description: declared.doc().into(),
            schema: declared.schema().as_object().cloned().unwrap_or_default(),
            only_reads: declared.kind == Kind::Read,
        };
        Ok(offered.map(describe).collect())
    }
}

impl Handle for Join {
    async fn handle(self, asked: &Asked) -> Result<ParticipantId> {
        let stem = name::free_handle(head(&self.program, MAX_PROGRAM_BYTES), |_| Ok(false))?;
        let mut seated = asked.server.guests.lock();
        seated.retain(|_, session| session.upgrade().is_some_and(|session| !session.closed.is_cancelled()));
        let own = Arc::downgrade(&asked.session);
        let is_vacant = |id: &ParticipantId| seated.get(id).is_none_or(|session| Weak::ptr_eq(session, &own));
        let id = asked.services().world.change(|change| {
            if let Some(former) = self.former.filter(|id| is_vacant(id) && guest_seat(change, id).is_ok()) {
                return Ok(former);
            }
            for guest in participant::agents_in(change, &asked.workspace)? {
                if guest.is_guest()
                    && is_namesake(&guest.handle, &stem)
                    && is_vacant(&guest.id)
                    && channel::get(change, &guest.channel)?.directory == asked.directory
                {
                    return Ok(guest.id);
                }
            }
            create(change, &stem, asked)
        })?;
        seated.insert(id.clone(), own);
        Ok(id)
    }
}

fn is_namesake(handle: &str, stem: &str) -> bool {
    handle == stem || handle.rsplit_once('-').is_some_and(|(start, end)| start == stem && end.parse::<u64>().is_ok())
}

fn create(change: &Change<'_>, stem: &str, asked: &Asked) -> Result<ParticipantId> {
    let name = participant::free_name_with_channel(change, stem)?;
    let home = channel::create(change, Channel::new(&name, &asked.directory, &asked.workspace))?;
    let guest = Participant { kind: participant::Kind::Guest, ..Participant::agent(name, &home) };
    Ok(participant::create(change, guest)?.id)
}

fn guest_seat(db: &Connection, id: &ParticipantId) -> Result<Seat> {
    let seat = Seat::of(db, id)?;
    if !seat.participant.is_guest() {
        return Err(Error::new(Code::Denied, format!("@{} is not a guest", seat.participant.handle)));
    }
    Ok(seat)
}

fn call_of(guest: &ParticipantId, asked: &Asked) -> Result<Call> {
    asked.call_from(asked.services().store.read(|db| guest_seat(db, guest))?, None)
}

impl Handle for CallAsGuest {
    async fn handle(self, asked: &Asked) -> Result<Called> {
        let (Self { guest, name, arguments }, services) = (self, asked.services());
        let call = call_of(&guest, asked)?;
        let (source, id) = (&call.actor.source, &call.actor.call);
        let mut feed = Feed::open(services, None)?;
        feed.channel = Some(source.channel_id.clone());
        asked.follow(feed);

        let mut shown = arguments.clone();
        call.actor.redactor.remove_secrets(&mut shown);
        let summary = table::summary(&shown);
        services
            .world
            .record(source, EventKind::ToolStart { call: id.clone(), name: name.clone(), summary, arguments: shown })?;
        let result = while_connected(table::run(&name, arguments, &call), &call, asked).await;
        let output = result.unwrap_or_else(|error| Output::error(&error));
        let op = match &output {
            Output::Json(value) => value["op"].as_str().map(|op| op.to_owned().into()),
            _ => None,
        };
        let (ok, (text, image)) = (output.went_well(), output.into_text());
        let ended = EventKind::ToolEnd { call: id.clone(), name, ok, result: kioku_agent::preview(&text), op };
        let has_mail = services.world.change(|change| {
            timeline::record(change, source, ended)?;
            delivery::any_for(change, &guest)
        })?;
        let reminder = (has_mail && text.len() + REMINDER.len() <= MAX_RESULT_BYTES).then(|| REMINDER.into());
        Ok(Called { ok, text, image, reminder })
    }
}
