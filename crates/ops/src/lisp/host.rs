//! The table of operations, as a worker sees it.

use std::sync::{Arc, LazyLock};

use futures_util::future::BoxFuture;
use kioku_lisp::{Host, Tool};
use kioku_protocol::{OpId, Result};
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::look::LispComplete;
use crate::{Call, Operation, Output, Via, table};

pub fn tools() -> Arc<[Tool]> {
    static TOOLS: LazyLock<Arc<[Tool]>> = LazyLock::new(|| {
        let declared = table::all()
            .iter()
            .filter(|declared| declared.name != LispComplete::NAME && declared.offered != crate::Offered::ToGuests);
        declared.map(|it| Tool { name: it.name.into(), doc: it.doc().into(), schema: it.schema().clone() }).collect()
    });
    TOOLS.clone()
}

/// Runs an evaluation's calls with its owner's authority, and records them as parts of it.
pub struct EvaluationHost(Call);

impl EvaluationHost {
    pub fn new(call: &Call, evaluation: &OpId) -> Self {
        let mut call = call.clone();
        call.via = Via::Lisp;
        call.code = Some(Arc::default());
        (call.actor.parent, call.actor.repeat_key) = (Some(evaluation.clone()), None);
        Self(call)
    }

    pub fn nested_call(&self) -> Call {
        let mut call = self.0.clone();
        call.actor.generation = Some(call.services.lisp.generation(&call.worker_key()));
        call
    }
}

impl Host for EvaluationHost {
    fn call<'a>(&'a self, name: &'a str, arguments: Value, cancel: CancellationToken) -> BoxFuture<'a, Result<Value>> {
        let mut call = self.nested_call();
        call.actor.cancel = cancel;
        let work = async move { table::run(name, arguments, &call).await.map(Output::into_value) };
        Box::pin(self.0.services.tasks.track_future(work))
    }

    fn awaits_person(&self) -> bool {
        self.0.gate().questions.is_waiting(&self.0.actor.participant)
    }
}
