//! The questions that a syntax tree answers.

use std::sync::Arc;
use std::time::Instant;

use kioku_code::{GoOn, Item, Language, Position, Role, Stopped, Syntax, SyntaxError, Text};
use kioku_journal::{blocking, fields};
use kioku_protocol::Result;
use kioku_protocol::text::one_line;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::answers::session;
use super::{Answer, Snapshot, Status, Target, answer};
use crate::{Call, Kind, Offered, Operation, Output};

const MAX_NAME_UNITS: usize = 200;
const MAX_PREVIEW_CHARS: usize = 120;

pub struct Parsed {
    syntax: Syntax,
    items: Vec<Item>,
    first_error: Option<SyntaxError>,
}

impl Parsed {
    fn of(language: Language, text: &Text, go_on: GoOn) -> Result<Self, Stopped> {
        let syntax = Syntax::parse(language, text, go_on)?;
        Ok(Self {
            items: syntax.items(text, go_on)?,
            first_error: syntax.errors(text, go_on)?.into_iter().next(),
            syntax,
        })
    }
}

/// Returns the declarations of a file that are not local. `code:outline` calls it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Outline {
    snapshot: Target,
    offset: Option<usize>,
}

impl Operation for Outline {
    const NAME: &str = "code_outline";
    const PART_OF: &str = "read";
    const KIND: Kind = Kind::Read;
    const OFFERED: Offered = Offered::Never;

    async fn run(self, call: &Call) -> Result<Output> {
        let (offset, limit) = (self.offset, call.config.code.max_outline_entries);
        from_tree(call, self.snapshot, move |snapshot, parsed| {
            Ok(page(&snapshot.text, parsed.items.iter().filter(|item| item.is_in_outline()), offset, limit))
        })
        .await
    }
}

/// Returns the declarations, calls or imports of a file. `code:query` calls it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Query {
    snapshot: Target,
    kind: Sought,
    /// Only those of exactly this name.
    name: Option<String>,
    offset: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Sought {
    Declarations,
    Calls,
    Imports,
}

impl Operation for Query {
    const NAME: &str = "code_query";
    const PART_OF: &str = "read";
    const KIND: Kind = Kind::Read;
    const OFFERED: Offered = Offered::Never;

    async fn run(self, call: &Call) -> Result<Output> {
        let (Self { snapshot, kind, name, offset }, limit) = (self, call.config.code.max_captures);
        let role = match kind {
            Sought::Declarations => Role::Declaration,
            Sought::Calls => Role::Call,
            Sought::Imports => Role::Import,
        };
        from_tree(call, snapshot, move |Snapshot { text, language, .. }, parsed| {
            let is_named = |item: &Item| match (&name, text.slice(item.name.clone())) {
                (Some(name), its) if *language == Some(Language::CommonLisp) => name.eq_ignore_ascii_case(its),
                (name, its) => name.as_ref().is_none_or(|name| name == its),
            };
            Ok(page(text, parsed.items.iter().filter(|item| item.role == role && is_named(item)), offset, limit))
        })
        .await
    }
}

/// Returns the declarations around a position, innermost first. `code:enclosing` calls it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Enclosing {
    snapshot: Target,
    line: u32,
    character: u32,
}

impl Operation for Enclosing {
    const NAME: &str = "code_enclosing";
    const PART_OF: &str = "read";
    const KIND: Kind = Kind::Read;
    const OFFERED: Offered = Offered::Never;

    async fn run(self, call: &Call) -> Result<Output> {
        let (Self { snapshot, line, character }, limit) = (self, call.config.code.max_captures);
        from_tree(call, snapshot, move |snapshot, parsed| {
            let (text, byte) = (&snapshot.text, snapshot.offset(Position { line, character })?);
            let holds = |item: &&Item| item.role == Role::Declaration && item.whole.contains(&byte);
            let mut around = parsed.items.iter().rev().filter(holds);
            let items: Vec<_> = around.by_ref().take(limit).map(|item| entry(text, item)).collect();
            let node =
                parsed.syntax.node_at(byte).map(|(kind, bytes)| json!({ "type": kind, "range": text.range(bytes) }));
            let answer = Answer::ok(json!({ "items": items, "node": node }));
            Ok(if around.next().is_some() {
                answer.lacking("the outermost are past `code.max_captures`.")
            } else {
                answer
            })
        })
        .await
    }
}

/// Answers off the runtime's threads. What is read from a broken file is partial.
async fn from_tree(
    call: &Call,
    target: Target,
    read: impl FnOnce(&Snapshot, &Parsed) -> Result<Answer> + Send + 'static,
) -> Result<Output> {
    answer(call, target, call.config.code.structural_timeout(), |snapshot, deadline| async move {
        let Some(language) = snapshot.language else {
            let why = "there is no grammar for this kind of file. `code:capabilities` lists those that have one.";
            return Ok(Answer::without(Status::Unsupported, why));
        };
        let session = session(call)?;
        let (kept, cancel, subject) = (session.tree_of(&snapshot), call.actor.cancel.clone(), snapshot.clone());
        let is_new = kept.is_none();
        let work = move || {
            let go_on = || Instant::now() < deadline && !cancel.is_cancelled();
            let parsed = kept.map_or_else(|| Parsed::of(language, &subject.text, &go_on).map(Arc::new), Ok)?;
            Ok((read(&subject, &parsed), parsed))
        };
        let (answer, parsed) = match blocking(work).await? {
            Ok((answer, parsed)) => (answer?, parsed),
            Err(Stopped) if call.actor.cancel.is_cancelled() => return Ok(Answer::cancelled()),
            Err(Stopped) => {
                let why = "parsing ran past `code.structural_timeout_ms` or `code.evaluation_timeout_ms`.";
                return Ok(Answer::without(Status::Timeout, why));
            }
        };
        if is_new {
            session.keep_tree(snapshot.clone(), parsed.clone());
        }
        let Some(error) = &parsed.first_error else { return Ok(answer) };
        let Position { line, character } = snapshot.text.position(error.bytes.start);
        Ok(answer.lacking(format!("there is a syntax error at line {line}, character {character}: {}.", error.message)))
    })
    .await
}

fn page<'a>(text: &Text, items: impl Iterator<Item = &'a Item> + Clone, offset: Option<usize>, limit: usize) -> Answer {
    let (offset, total) = (offset.unwrap_or(0), items.clone().count());
    let items: Vec<_> = items.skip(offset).take(limit).map(|item| entry(text, item)).collect();
    let next = Some(offset + items.len()).filter(|next| *next < total);
    let data = Value::from_iter([
        ("items", items.into()),
        ("total", json!(total)),
        ("offset", json!(offset)),
        ("next_offset", json!(next)),
    ]);
    match next {
        Some(_) => Answer::partial(data, "there are more. Ask again with `next_offset` as the offset."),
        None => Answer::ok(data),
    }
}

fn entry(text: &Text, item: &Item) -> Value {
    let first_line = text.head(item.head..item.whole.end, MAX_NAME_UNITS).split(['\r', '\n']).next();
    let entry = json!({
        "kind": item.kind,
        "name": text.head(item.name.clone(), MAX_NAME_UNITS),
        "container": item.container.clone().map(|name| text.head(name, MAX_NAME_UNITS)),
        "depth": (item.role == Role::Declaration).then_some(item.depth),
        "preview": first_line.map(|line| one_line(line, MAX_PREVIEW_CHARS)),
        "range": text.range(item.whole.clone()),
        "name_range": text.range(item.name.clone()),
    });
    fields(entry).into()
}
