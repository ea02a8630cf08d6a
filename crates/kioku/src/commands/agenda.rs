use clap::builder::PossibleValuesParser;
use clap::{ArgGroup, Args, Subcommand};
use kioku_protocol::agenda::{Item, Status};
use kioku_protocol::turn::CallTool;
use kioku_protocol::{Error, Result};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::cli::{Run, subcommands};
use crate::console::table;
use crate::context::Context;

/// Show or edit the list of items that you share with this workspace's agents
#[derive(Args)]
pub struct Agenda {
    #[command(subcommand)]
    action: Option<Action>,
}

subcommands! {
    #[derive(Subcommand)]
    enum Action {
        List(List),
        Add(Add),
        Set(Set),
        Remove(Remove),
    }
}

impl Run for Agenda {
    fn run(self, context: &mut Context) -> Result<u8> {
        self.action.unwrap_or(Action::List(List {})).run(context)
    }
}

/// Show the items (the default)
#[derive(Args)]
struct List {}

impl Run for List {
    fn run(self, context: &mut Context) -> Result<u8> {
        let items: Vec<Item> = call(context, json!({}), "items")?;
        context.console.report(&items, |items| match items.is_empty() {
            true => "The agenda is empty. `kioku agenda add TEXT` adds an item.".into(),
            false => table(items.iter().map(row)),
        })
    }
}

#[derive(Args)]
struct Fields {
    /// How far it has come
    #[arg(long, value_parser = PossibleValuesParser::new(Status::NAMES))]
    status: Option<String>,
    /// An agent, `human`, or "" for nobody
    #[arg(long, value_name = "HANDLE")]
    owner: Option<String>,
}

/// Add an item
#[derive(Args)]
struct Add {
    text: String,
    #[command(flatten)]
    fields: Fields,
}

impl Run for Add {
    fn run(self, context: &mut Context) -> Result<u8> {
        edit(context, "Added", json!({ "text": self.text, "status": self.fields.status, "owner": self.fields.owner }))
    }
}

/// Change an item. What you leave out stays as it is
#[derive(Args)]
#[command(group = ArgGroup::new("change").args(["text", "status", "owner"]).required(true).multiple(true))]
struct Set {
    id: u32,
    /// Its new text
    #[arg(long)]
    text: Option<String>,
    #[command(flatten)]
    fields: Fields,
}

impl Run for Set {
    fn run(self, context: &mut Context) -> Result<u8> {
        let Self { id, text, fields: Fields { status, owner } } = self;
        edit(context, "Set", json!({ "id": id, "text": text, "status": status, "owner": owner }))
    }
}

/// Remove an item
#[derive(Args)]
struct Remove {
    id: u32,
}

impl Run for Remove {
    fn run(self, context: &mut Context) -> Result<u8> {
        edit(context, "Removed", json!({ "id": self.id, "remove": true }))
    }
}

fn edit(context: &mut Context, verb: &str, arguments: Value) -> Result<u8> {
    let item: Item = call(context, arguments, "item")?;
    context.console.report(&item, |item| {
        let owner = item.owner.as_ref().map(|owner| format!(", @{owner}")).unwrap_or_default();
        format!("{verb} item {} ({}{owner}): {}", item.id, item.status, item.text)
    })
}

/// One field of the operation's result.
fn call<T: DeserializeOwned>(context: &mut Context, arguments: Value, field: &str) -> Result<T> {
    let mut result = context.connect()?.call(&CallTool { name: "agenda".into(), arguments, call_id: None })?;
    serde_json::from_value(result[field].take()).map_err(Error::internal)
}

fn row(item: &Item) -> [String; 4] {
    let owner = item.owner.as_ref().map_or("-".into(), |owner| format!("@{owner}"));
    [item.id.to_string(), item.status.to_string(), owner, item.text.clone()]
}
