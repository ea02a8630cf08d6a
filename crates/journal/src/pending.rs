//! An effect that needs approval and is then one transaction, so that no crash can leave it in doubt.

use kioku_protocol::{Code, Error, Result};
use kioku_store::Transaction;
use serde_json::{Value, json};

use crate::approval::still_due;
use crate::task::pin::{self, Pin};
use crate::{Actor, Journal, Receipt, Refusal, record_within};

/// Admitted and tied to its task. Nothing is stored yet, so dropping it leaves no trace.
pub struct Pending<'a> {
    journal: &'a Journal,
    actor: &'a Actor,
    kind: &'a str,
    summary: &'a str,
    intent: Value,
    pin: Option<Pin>,
}

impl Journal {
    pub fn pend<'a>(
        &'a self,
        actor: &'a Actor,
        kind: &'a str,
        summary: &'a str,
        mut intent: Value,
    ) -> Result<Pending<'a>> {
        self.admit(actor)?;
        let pin = self.pin(actor)?;
        intent["task"] = json!(pin);
        Ok(Pending { journal: self, actor, kind, summary, intent, pin })
    }
}

impl Pending<'_> {
    /// Asks, unless the actor is the person or `approval = "auto"`. `change` returns the receipt's details.
    pub async fn confirm_and_commit(
        self,
        question: &str,
        detail: &str,
        change: impl FnOnce(&Transaction<'_>) -> Result<Value>,
    ) -> Result<Receipt> {
        let Self { journal, actor, kind, summary, intent, pin } = self;
        let answer = if actor.is_human { Ok(()) } else { journal.confirm_unless_auto(actor, question, detail).await };
        if let Err(why) = answer.and_then(|()| still_due(actor, pin.as_ref())) {
            return journal.refuse(actor, kind, summary, intent, why);
        }
        let receipt = journal.store.write(|transaction| {
            let receipt = record_within(transaction, actor, kind, summary, intent, change(transaction)?)?;
            if pin::was_superseded(transaction, &receipt.op)? {
                return Err(Error::new(Code::Cancelled, Refusal::Superseded.explanation()));
            }
            Ok(receipt)
        })?;
        journal.store.sync().await.and(Ok(receipt))
    }
}
