//! The model, and what kioku asks first: for every agent, and for those of the channel in view.

use kioku_protocol::Result;
use kioku_protocol::agent::{Configure, Setting};
use kioku_protocol::model::{ConfiguredModel, ListModels, ListProviders, ProviderState, UseModel};
use kioku_protocol::settings::{Authority, GetAuthority, SetAuthority};
use kioku_protocol::world::Agent;
use maud::{Markup, html};

use crate::parts::{hidden, select};
use crate::visit::{Fields, Visit};

/// The first is only for an agent.
const MODES: [(&str, &str); 4] = [
    ("", "As above"),
    ("protected", "Protected: no network"),
    ("development", "Development: a sandbox with the network"),
    ("unconfined", "Unconfined: no sandbox"),
];
const STANCES: [(&str, &str); 3] =
    [("normal", "Normal"), ("ask-before-edits", "Ask before edits"), ("plan", "Only plan")];
const APPROVALS: [(&str, &str); 2] = [("false", "Ask me"), ("true", "Automatic, inside the sandbox")];
const OVERRULED: &str = "Saved, but this repository's own configuration overrules it here.";

pub fn show(visit: &mut Visit) -> Result<Markup> {
    let (model, authority) = (visit.call(&ConfiguredModel {})?, visit.call(&GetAuthority {})?);
    let (providers, provider) = (visit.call(&ListProviders {})?, visit.query.get("provider").map(str::to_owned));
    let listed = provider.map(|name| (visit.call(&ListModels { provider: name.clone(), key: None }), name));
    Ok(html! {
        h2 { "Model" }
        section.card {
            form.row method="post" action=(visit.link("use-model")) {
                label { span { "Default model" } input name="model" value=[model] required placeholder="PROVIDER/MODEL"; }
                button.primary { "Use this model" }
            }
            p.tabs {
                span.meta { "List the models of" }
                @for provider in providers.iter().filter(|provider| provider.state != ProviderState::NeedsKey) {
                    a href=(visit.link_with("settings", &[("provider", &provider.name)])) { (provider.name) }
                }
            }
            @match listed {
                Some((Ok(models), provider)) => ul.list.models {
                    @for model in models {
                        li {
                            form.spread method="post" action=(visit.link("use-model")) {
                                button name="model" value={ (provider) "/" (model.id) } { (model.id) }
                                @if let Some(tokens) = model.context_window {
                                    (hidden("context_window", tokens)) span.meta { (tokens) " tokens" }
                                }
                            }
                        }
                    }
                },
                Some((Err(error), _)) => p.problem { (error) },
                None => {},
            }
        }
        h2 { "Approval" }
        form.card method="post" action=(visit.link("set-authority")) {
            (hidden("shown", serde_json::json!(authority)))
            div.row {
                (select("Mode", "mode", &MODES[1..], &authority.mode.to_string()))
                (select("Approval", "auto_approve", &APPROVALS, &authority.auto_approve.to_string()))
            }
            div.spread {
                label.check { input type="checkbox" name="confirm_edits" checked[authority.confirm_edits]; "Ask before each edit" }
                button.primary { "Save approval" }
            }
        }
        @for agent in visit.residents() { (own_settings(visit, &agent)) }
    })
}

fn own_settings(visit: &Visit, agent: &Agent) -> Markup {
    html! {
        h2 { "@" (agent.handle) " in #" (agent.channel) }
        form.card.row method="post" action=(visit.link("set-agent")) {
            (hidden("agent", &agent.id))
            label { span { "Own model" } input name="model" value=[&agent.model] placeholder="As above"; }
            (select("Own mode", "mode", &MODES, &agent.mode.map(|mode| mode.to_string()).unwrap_or_default()))
            (select("Stance", "stance", &STANCES, &agent.stance.to_string()))
            button.primary { "Save agent" }
        }
    }
}

pub fn use_model(visit: &mut Visit, form: &Fields) -> Result<String> {
    let model = form.text("model")?.trim().to_owned();
    visit.call(&UseModel { model: model.clone(), key: None, context_window: form.value("context_window")? })?;
    let holds = visit.call(&ConfiguredModel {})?.as_ref() == Some(&model);
    Ok(visit.saying("settings", &if holds { format!("The default model is {model}.") } else { OVERRULED.into() }))
}

/// Saves only what was changed in the form, so that a repository's values never become the user's unasked.
pub fn set_authority(visit: &mut Visit, form: &Fields) -> Result<String> {
    let (shown, confirm_edits): (Authority, _) = (form.required("shown")?, form.get("confirm_edits").is_some());
    let wanted =
        Authority { mode: form.required("mode")?, auto_approve: form.required("auto_approve")?, confirm_edits };
    let changes = SetAuthority {
        mode: (wanted.mode != shown.mode).then_some(wanted.mode),
        auto_approve: (wanted.auto_approve != shown.auto_approve).then_some(wanted.auto_approve),
        confirm_edits: (confirm_edits != shown.confirm_edits).then_some(confirm_edits),
    };
    let report = match visit.call(&changes)? == wanted {
        true => "Saved. It holds from the next turn.",
        false => "Saved, but what holds here is shown below: the repository or another client has set it otherwise.",
    };
    Ok(visit.saying("settings", report))
}

pub fn set_agent(visit: &mut Visit, form: &Fields) -> Result<String> {
    let agent = visit.call(&Configure {
        agent: form.text("agent")?,
        model: form.get("model").map(|model| model.trim().into()),
        mode: form.value("mode")?,
        stance: form.value("stance")?,
        reset: vec![Setting::Model, Setting::Mode],
        ..Configure::default()
    })?;
    Ok(visit.saying("settings", &format!("Saved. @{} has it from its next step.", agent.handle)))
}
