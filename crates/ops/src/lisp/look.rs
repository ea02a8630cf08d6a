//! The operations that look at results and at the image, and evaluate nothing.

use kioku_journal::query;
use kioku_lisp::Pool;
use kioku_protocol::{Code, Error, Result};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{given, owner, record, settings};
use crate::output::{FIELD_BUDGET, Page};
use crate::{Call, Kind, Offered, Operation, Output, Via};

const SKILL: &str = include_str!("../../../../skills/lisp/SKILL.md");

/// Pages a saved Lisp result (`op`) or a live value (`ref`).
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LispInspect {
    op: Option<String>,
    section: Option<Section>,
    /// A JSON pointer.
    pointer: Option<String>,
    /// In characters.
    offset: Option<usize>,
    limit: Option<usize>,
    #[serde(rename = "ref")]
    reference: Option<String>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Section {
    Result,
    Value,
    Stdout,
    Stderr,
    Changes,
}

impl Operation for LispInspect {
    const NAME: &str = "lisp_inspect";
    const KIND: Kind = Kind::Read;
    const OFFERED: Offered = Offered::WithLisp;

    async fn run(self, call: &Call) -> Result<Output> {
        let mut part = match (given(&self.op), given(&self.reference)) {
            (Some(prefix), _) => {
                let store = &call.services.store;
                let op = store.read(|db| query::resolve_own(db, &call.actor.participant, prefix))?;
                let part = self.select(store.read(|db| record::saved_result(db, &op))?)?;
                crate::tasks::prototype::note_inspection(call, &op)?;
                part
            }
            (None, Some(reference)) => {
                follow(call.services.lisp.inspect_ref(&call.worker_key(), reference).await?, given(&self.pointer))?
            }
            (None, None) => {
                return Err(Error::new(Code::InvalidArgument, "give the `op` or the `ref` of a result")
                    .hint("`lisp_status` lists your evaluations."));
            }
        };
        // A page could end in the middle of a key, which would then go unrecognised.
        call.actor.redactor.remove_keys(&mut part);
        let text = if let Value::String(text) = part { text } else { part.to_string() };
        let budget = if call.via == Via::Lisp { usize::MAX } else { FIELD_BUDGET };
        Output::json(Page::of(&text, self.offset.unwrap_or(0), self.limit, budget))
    }
}

impl LispInspect {
    fn select(&self, mut result: Value) -> Result<Value> {
        let pointer = given(&self.pointer);
        let (name, absent) = match self.section {
            // With no section named, a pointer may as well be meant for the value.
            None if pointer.is_some_and(|at| result.pointer(at).is_none() && result["value"].pointer(at).is_some()) => {
                ("value", Value::Null)
            }
            None | Some(Section::Result) => return follow(result, pointer),
            Some(Section::Value) => ("value", Value::Null),
            Some(Section::Stdout) => ("stdout", json!("")),
            Some(Section::Stderr) => ("stderr", json!("")),
            Some(Section::Changes) => ("changes", json!([])),
        };
        let section = result.get_mut(name).map_or(absent, Value::take);
        // The pointers in a shortened result start at the result, and are often given together with a section.
        let within = |at: &'_ str| at.strip_prefix('/')?.strip_prefix(name).map(str::to_owned);
        let within = pointer.filter(|at| section.pointer(at).is_none()).and_then(within);
        follow(section, within.as_deref().or(pointer))
    }
}

fn follow(mut value: Value, pointer: Option<&str>) -> Result<Value> {
    let Some(pointer) = pointer else { return Ok(value) };
    value.pointer_mut(pointer).map(Value::take).ok_or_else(|| {
        Error::new(Code::NotFound, format!("nothing is at the pointer `{pointer:.200}`"))
            .hint("A pointer is keys and indexes, each after a slash: /value/items/0.")
    })
}

/// Maps the Lisp API, or documents a package or symbol.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LispDescribe {
    symbol: Option<String>,
}

impl Operation for LispDescribe {
    const NAME: &str = "lisp_describe";
    const KIND: Kind = Kind::Read;
    const OFFERED: Offered = Offered::WithLisp;

    async fn run(self, call: &Call) -> Result<Output> {
        if given(&self.symbol).is_some_and(|name| name.trim().eq_ignore_ascii_case("examples")) {
            return Ok(Output::Text(SKILL.split_once("\n---\n").map_or(SKILL, |(_, body)| body).trim().into()));
        }
        let symbol = given(&self.symbol);
        if let Some(tools) = crate::mcp::describe(call, symbol.unwrap_or_default()).await {
            return tools.map(Output::Text);
        }
        let (owner, settings) = (owner(call), settings(call));
        let mut text = unless_cancelled(call, |pool| pool.describe(&owner, &settings, symbol)).await?;
        if let Some(name) = symbol.filter(|_| text.starts_with("Nothing is called")) {
            text.extend(crate::mcp::matches_for(call, name).await);
        }
        Ok(Output::Text(text))
    }
}

/// Lists the Lisp names that start with `prefix`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LispComplete {
    prefix: String,
}

impl Operation for LispComplete {
    const NAME: &str = "lisp_complete";
    const KIND: Kind = Kind::Read;
    const OFFERED: Offered = Offered::Never;

    async fn run(self, call: &Call) -> Result<Output> {
        let (owner, settings) = (owner(call), settings(call));
        Output::json(unless_cancelled(call, |pool| pool.complete(&owner, &settings, &self.prefix)).await?)
    }
}

/// A first use builds the image, which takes too long to sit through after Ctrl-C.
async fn unless_cancelled<'a, T, F: Future<Output = Result<T>>>(
    call: &'a Call,
    ask: impl FnOnce(&'a Pool) -> F,
) -> Result<T> {
    let answer = call.actor.cancel.run_until_cancelled(ask(&call.services.lisp)).await;
    answer.unwrap_or_else(|| Err(Error::new(Code::Cancelled, "cancelled")))
}
