//! Every operation, by name.

use std::sync::{LazyLock, OnceLock};

use futures_util::future::BoxFuture;
use kioku_config::Route;
use kioku_llm::ToolSpec;
use kioku_protocol::text::one_line;
use kioku_protocol::{Code, Error, Result};
use serde_json::Value;

use crate::{Call, Kind, Offered, Operation, Output, Via, schema};

static TABLE: LazyLock<Vec<Declared>> = LazyLock::new(|| {
    let mut table = Vec::new();
    table.extend(crate::files::operations());
    table.extend(crate::process::operations());
    table.extend(crate::fetch::operations());
    table.extend(crate::testing::operations());
    table.extend(crate::ci::operations());
    table.extend(crate::packages::operations());
    table.extend(crate::lisp::operations());
    table.extend(crate::code::operations());
    table.extend(crate::tasks::operations());
    table.extend(crate::skills::operations());
    table.extend(crate::agenda::operations());
    table.extend(crate::memory::operations());
    table.extend(crate::staging::operations());
    table.extend(crate::functions::operations());
    table.extend(crate::decisions::operations());
    table.extend(crate::channels::operations());
    table.extend(crate::mcp::operations());
    table.push(declare::<crate::channels::Inbox>());
    table.extend(crate::ask::operations());
    table
});

/// An [`Operation`] with its type erased.
pub struct Declared {
    pub name: &'static str,
    pub kind: Kind,
    pub offered: Offered,
    pub part_of: &'static str,
    describe: fn() -> (String, Value),
    description: OnceLock<(String, Value)>,
    run: fn(Value, &Call) -> BoxFuture<'_, Result<Output>>,
}

pub(crate) fn declare<O: Operation>() -> Declared {
    Declared {
        name: O::NAME,
        kind: O::KIND,
        offered: O::OFFERED,
        part_of: O::PART_OF,
        describe: schema::describe::<O>,
        description: OnceLock::new(),
        run: |arguments, call| Box::pin(async move { parse::<O>(arguments)?.run(call).await }),
    }
}

impl Declared {
    pub fn doc(&self) -> &str {
        &self.description.get_or_init(self.describe).0
    }

    pub fn schema(&self) -> &Value {
        &self.description.get_or_init(self.describe).1
    }
}

pub fn spec(tool: &Declared) -> ToolSpec {
    ToolSpec { name: tool.name.into(), description: tool.doc().into(), schema: tool.schema().clone() }
}

pub fn all() -> &'static [Declared] {
    &TABLE
}

/// The tools of a model on this route.
pub fn offered(route: Route) -> impl Iterator<Item = &'static Declared> {
    all().iter().filter(move |declared| declared.offered.on(route))
}

/// The names that a list of allowed tools is made of.
pub(crate) fn tool_names() -> Vec<&'static str> {
    all().iter().filter(|declared| declared.name == declared.part_of).map(|declared| declared.name).collect()
}

pub fn find(name: &str) -> Option<&'static Declared> {
    all().iter().find(|declared| declared.name == name)
}

/// Runs an operation. Whatever comes back is free of kioku's own keys.
pub async fn run(name: &str, arguments: Value, call: &Call) -> Result<Output> {
    call.fence.iter().try_for_each(|fence| fence.admit(name))?;
    let call = &*crate::tasks::prototype::demand(call);
    let redactor = &call.actor.redactor;
    let (declared, arguments) = match crate::mcp::redirect(name, &arguments, call) {
        Some(redirected) => redirected,
        None => (callable(name, call)?, arguments),
    };
    let admitted = crate::hooks::before(call, declared.part_of, declared.name, &arguments).await?;
    match admitted.after((declared.run)(arguments, call).await).await {
        Ok(output) => Ok(output.without_keys(redactor)),
        Err(Error { code, message, hint }) => Err(Error {
            code,
            message: redactor.without_keys(message).into_owned(),
            hint: hint.map(|hint| redactor.without_keys(hint).into_owned()),
        }),
    }
}

fn callable(name: &str, call: &Call) -> Result<&'static Declared> {
    let may_call = |declared: &Declared| match call.via {
        _ if declared.offered == Offered::ToGuests => call.seat.participant.is_guest(),
        Via::Tool => declared.offered.on(call.route) || crate::mcp::is_finder(declared.name, call),
        Via::Lisp | Via::Client => true,
    };
    match find(name) {
        Some(declared) if may_call(declared) => call.require_tool(declared.part_of).and(Ok(declared)),
        Some(Declared { offered: Offered::WithShell, .. }) => {
            Err(Error::new(Code::Denied, format!("`{name}` is not a tool here: commands go through Lisp"))
                .hint(format!("Call (kioku.tools:{name} …) with `lisp_eval`.")))
        }
        _ => {
            let names: Vec<_> = all()
                .iter()
                .filter(|declared| may_call(declared) && call.may_use(declared.part_of))
                .map(|declared| declared.name)
                .collect();
            Err(Error::new(Code::UnknownTool, format!("there is no tool `{}`", one_line(name, 80)))
                .hint(format!("The tools are: {}.", names.join(", "))))
        }
    }
}

fn parse<O: Operation>(arguments: Value) -> Result<O> {
    serde_path_to_error::deserialize(arguments).map_err(|cause| {
        let field = if cause.path().iter().len() == 0 { String::new() } else { format!("`{}`: ", cause.path()) };
        let message = format!("bad arguments for `{}`: {field}{}", O::NAME, one_line(&cause.inner().to_string(), 400));
        Error::new(Code::InvalidArgument, message).hint("Nothing was run. Call it again with the arguments corrected.")
    })
}

/// A call's arguments in one line for a person.
pub fn summary(arguments: &Value) -> String {
    let telling = ["command", "code", "pattern", "path", "glob", "task", "text", "symbol", "op", "query"];
    let first_string = || arguments.as_object()?.values().find_map(Value::as_str);
    one_line(telling.iter().find_map(|field| arguments[field].as_str()).or_else(first_string).unwrap_or_default(), 160)
}
