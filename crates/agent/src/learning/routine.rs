//! The life of one background call: read, record, ask once, and keep the answer only if all still stands.

use kioku_journal::blocking;
use kioku_memory::learning::calls::{self, Entry, Job};
use kioku_memory::{Scope, Writer};
use kioku_ops::memory::{self, workspace_scope};
use kioku_ops::models::{self, Consultation, Purpose};
use kioku_ops::{Call, Work};
use kioku_protocol::learning::{BackgroundCall, CallState};
use kioku_protocol::memory::Saved;
use kioku_protocol::text::count;
use kioku_protocol::{CallId, Code, Error, Result};
use kioku_store::Connection;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::Learner;
use super::facts::{Check, Split};
use super::lesson::Lesson;
use super::review::Review;
use super::sheet::{Sheet, sent_len};

/// Of the whole request.
const MAX_REQUEST_BYTES: usize = 32 << 10;

/// For what a wire format puts around the prompt, the input and the schema.
const ENVELOPE_BYTES: usize = 1024;

/// With room for a model that reasons first.
const MAX_OUTPUT_TOKENS: u64 = 8192;

pub trait Routine: Sized + Send + Sync + 'static {
    const PURPOSE: Purpose;
    const SYSTEM: &'static str;
    /// What a job names.
    type Matter: Send + 'static;
    type Reply: DeserializeOwned + Send;

    fn schema() -> Value;

    /// Writes the input. Returns the job as far as it fitted, or None if there is nothing to ask.
    fn read(db: &Connection, scope: &Scope, matter: Self::Matter, sheet: &mut Sheet<'_>)
    -> Result<Option<(Self, Job)>>;

    /// Does what saving needs and a transaction cannot wait for.
    fn complete(&self, _call: &Call, _reply: &mut Self::Reply) -> impl Future<Output = ()> + Send {
        async {}
    }

    fn save(&self, call: &Call, writer: &Writer<'_>, reply: Self::Reply, tally: &mut Tally) -> Result<()>;
}

/// What became of the things that a reply proposed.
#[derive(Default)]
pub struct Tally {
    saved: usize,
    pub waiting: usize,
    pub to_check: usize,
    pub dropped: usize,
}

impl Tally {
    /// Returns the memory, unless the store refused it.
    pub fn count(&mut self, proposed: Result<Saved>) -> Result<Option<i64>> {
        match &proposed {
            Err(error) if error.code.is_of_the_store() => return Err(error.clone()),
            Ok(saved) if saved.changed && saved.memory.waiting().is_some() => self.waiting += 1,
            Ok(saved) if saved.changed => self.saved += 1,
            _ => self.dropped += 1,
        }
        Ok(proposed.ok().map(|saved| saved.memory.seq))
    }

    fn describe(&self) -> String {
        let parts = [
            (self.saved, "saved"),
            (self.waiting, "to approve"),
            (self.to_check, "to check"),
            (self.dropped, "dropped"),
        ];
        let parts: Vec<_> =
            parts.iter().filter(|part| part.0 > 0).map(|(number, fate)| format!("{number} {fate}")).collect();
        if parts.is_empty() { "nothing to keep".into() } else { parts.join(", ") }
    }
}

impl Learner {
    /// None where there was nothing to ask. An error means that nothing was sent.
    pub(super) async fn perform(
        &self,
        call: &Call,
        job: Job,
        again: Option<&CallId>,
    ) -> Result<Option<BackgroundCall>> {
        let scope = workspace_scope(call);
        self.services.store.read(|db| job.allowance().require(db, &scope, 1))?;
        let sent = match job.clone() {
            Job::Review(stretch) => self.run::<Review>(call, stretch, again).await?,
            Job::Lesson(failures) => self.run::<Lesson>(call, failures, again).await?,
            Job::Split(memories) => self.run::<Split>(call, memories, again).await?,
            Job::Check(claims) => self.run::<Check>(call, claims, again).await?,
        };
        if sent.is_none() {
            self.services.store.write(|db| job.take(db))?;
        }
        Ok(sent)
    }

    async fn run<R: Routine>(
        &self,
        call: &Call,
        matter: R::Matter,
        again: Option<&CallId>,
    ) -> Result<Option<BackgroundCall>> {
        let (store, scope, schema) = (&self.services.store, workspace_scope(call), R::schema());
        let chosen = models::grant(call, None).await?;
        // At two bytes a token or more, the input leaves a quarter of a small window for the answer.
        let window = chosen.context_window.unwrap_or(u32::MAX.into());
        let size = MAX_REQUEST_BYTES.min(window.saturating_add(window / 2) as usize);
        let room = size.saturating_sub(sent_len(R::SYSTEM) + schema.to_string().len() + ENVELOPE_BYTES);
        let (reader, redactor, place) = (store.clone(), call.actor.redactor.clone(), scope.clone());
        let read = blocking(move || {
            let mut sheet = Sheet::new(&redactor, room);
            let read = reader.inspect(|db| R::read(db, &place, matter, &mut sheet));
            read.map(|read| read.map(|(routine, job)| (routine, job, sheet.into_text())))
        });
        let Some((routine, job, input)) = read.await?? else { return Ok(None) };

        let shown = BackgroundCall {
            id: CallId::random(),
            purpose: job.purpose(),
            state: CallState::Held,
            channel: call.seat.channel.name.clone(),
            model: chosen.spec.clone(),
            detail: "kioku stopped before the answer was kept".into(),
            at: kioku_protocol::now(),
        };
        let entry = Entry { shown, channel: call.seat.channel.id.clone(), agent: call.actor.participant.clone(), job };
        let mut call = call.clone();
        call.model = Some(chosen.spec);
        call.actor.cancel = call.actor.cancel.child_token();
        let _flight = Flight::begin(self, &entry.shown.id, &call);
        store.write(|db| {
            let may_go = !call.actor.cancel.is_cancelled()
                && entry.job.stands(db)?
                && again.map_or(Ok(true), |former| calls::close(db, former, CallState::Retried, None))?;
            if may_go {
                entry.open(db, &scope)
            } else {
                Err(Error::new(Code::Cancelled, "the call is no longer wanted"))
            }
        })?;
        store.sync().await?;

        let asked = Consultation {
            purpose: R::PURPOSE,
            role: None,
            system: R::SYSTEM,
            input,
            schema: Some(&schema),
            max_output_tokens: Some(MAX_OUTPUT_TOKENS.min(window / 4) as u32),
            retries: false,
        };
        let kept = match models::consult(&call, asked).await.map(|answer| answer.json::<R::Reply>()) {
            Ok(Ok(reply)) => keep(&call, &entry, &routine, reply).await.map_err(|error| (CallState::Held, error)),
            Ok(Err(error)) => Err((CallState::Failed, error)),
            Err(error) if matches!(error.code, Code::Provider | Code::Cancelled) => Err((CallState::Held, error)),
            Err(error) => Err((CallState::Failed, error)),
        };
        report(&call, &entry, kept)?;
        Ok(Some(store.read(|db| calls::find(db, &scope, entry.shown.id.as_str()))?.shown))
    }
}

/// Closes a call whose answer was not kept, and tells the user what is worth knowing.
fn report(call: &Call, entry: &Entry, kept: Result<Tally, (CallState, Error)>) -> Result<()> {
    let store = &call.services.store;
    let BackgroundCall { id, purpose, .. } = &entry.shown;
    let news = match kept {
        Ok(tally) => (tally.saved + tally.waiting > 0).then(|| {
            let command = if tally.waiting > 0 { "list --pending" } else { "list" };
            let learned = count(tally.saved + tally.waiting, "thing");
            format!("Learned {learned} ({}). See `kioku memory {command}`.", tally.describe())
        }),
        Err((state, error)) => store.write(|db| calls::close(db, id, state, Some(&error.message)))?.then(|| {
            format!(
                "A background {purpose} call {}: {}. `kioku memory retry {id}` sends it again.",
                if state == CallState::Held { "is held" } else { "failed" },
                error.message
            )
        }),
    };
    if let Some(news) = news.filter(|_| !call.actor.is_human) {
        call.notify(news);
    }
    Ok(())
}

/// Saves what the reply proposes and closes the call, both or neither.
async fn keep<R: Routine>(call: &Call, entry: &Entry, routine: &R, mut reply: R::Reply) -> Result<Tally> {
    routine.complete(call, &mut reply).await;
    let _pass = call.services.admission.enter(Work::Request("memory.review"), &call.actor.cancel).await?;
    let saving = memory::write(call, |writer| {
        let (db, id, mut tally) = (writer.db, &entry.shown.id, Tally::default());
        let is_restored = matches!(&entry.job, Job::Review(stretch) if !stretch.is_taken(db)?);
        if is_restored || !entry.job.stands(db)? {
            return entry.dismiss(db, "what it read was withdrawn meanwhile").and(Ok(tally));
        }
        routine.save(call, writer, reply, &mut tally)?;
        match calls::close(db, id, CallState::Done, Some(&tally.describe()))? {
            true => Ok(tally),
            false => Err(Error::new(Code::Cancelled, "the call was dismissed")),
        }
    });
    saving.await
}

/// Shows a call as running for as long as it lives.
struct Flight<'a>(&'a Learner, &'a CallId);

impl<'a> Flight<'a> {
    fn begin(learner: &'a Learner, id: &'a CallId, call: &Call) -> Self {
        learner.in_flight.lock().insert(id.clone(), call.actor.cancel.clone());
        Self(learner, id)
    }
}

impl Drop for Flight<'_> {
    fn drop(&mut self) {
        self.0.in_flight.lock().remove(self.1);
        self.0.services.activity.send_replace(());
    }
}

/// The schema of an object that has exactly these properties, as strict providers want it.
pub fn object(properties: Value) -> Value {
    let names: Vec<_> = properties.as_object().into_iter().flat_map(|fields| fields.keys().cloned()).collect();
    json!({ "type": "object", "properties": properties, "required": names, "additionalProperties": false })
}

pub fn array(items: Value) -> Value {
    json!({ "type": "array", "items": items })
}

pub fn string() -> Value {
    json!({ "type": "string" })
}
