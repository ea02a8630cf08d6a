//! The `agenda` operation.

use kioku_protocol::agenda::Status;
use kioku_protocol::{Code, Error, Result};
use kioku_world::agenda::{self, Edit, Editor};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::table::{Declared, declare};
use crate::{Call, Kind, Operation, Output};

pub(crate) fn operations() -> [Declared; 1] {
    [declare::<Agenda>()]
}

/// Lists the workspace's shared agenda, adds `text`, or changes item `id`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Agenda {
    id: Option<u32>,
    text: Option<String>,
    #[schemars(with = "Option<String>", extend("enum" = Status::NAMES))]
    status: Option<Status>,
    /// A handle
    owner: Option<String>,
    #[serde(default)]
    remove: bool,
}

impl Operation for Agenda {
    const NAME: &str = "agenda";
    const KIND: Kind = Kind::Effect;

    async fn run(self, call: &Call) -> Result<Output> {
        let (services, actor) = (&call.services, &call.actor);
        let repository = &kioku_workspace::repository_root(&actor.workspace);
        let text = self.text.as_ref().map(|text| actor.redactor.without_keys(text));
        let edit = Edit { text: text.as_deref(), status: self.status, owner: self.owner.as_deref() };
        let sets_a_field = edit.text.is_some() || edit.status.is_some() || edit.owner.is_some();
        if self.id.is_none() && !sets_a_field && !self.remove {
            return Output::json(json!({ "items": services.store.read(|db| agenda::items(db, repository))? }));
        }
        let receipt = services.world.change(|change| {
            let editor =
                Editor { change, repository, participant: &call.seat.participant, channel: &call.seat.channel };
            let before = self.id.map(|id| agenda::get(change, repository, id)).transpose()?;
            let (verb, item) = match &before {
                Some(item) if self.remove => editor.remove(item).map(|()| ("remove", item.clone()))?,
                Some(item) if sets_a_field => ("set", editor.set(item, &edit)?),
                None if edit.text.is_some() && !self.remove => ("add", editor.add(&edit)?),
                _ => {
                    return Err(Error::new(Code::InvalidArgument, "that names no change to the agenda")
                        .hint("Give `text` to add an item, or `id` with `text`, `status`, `owner` or `remove`."));
                }
            };
            let summary = format!("{verb} item {} ({}): {}", item.id, item.status, item.text);
            let (intent, details) = (json!({ "before": before }), json!({ "item": item }));
            kioku_journal::record_within(change, actor, Self::NAME, &summary, intent, details)
        })?;
        services.store.sync().await?;
        Output::json(receipt)
    }
}
