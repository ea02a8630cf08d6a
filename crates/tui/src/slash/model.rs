//! `/model` and `/effort`, for the agent in view.

use kioku_protocol::agent::{Configure, Setting};
use kioku_protocol::model::ListModels;
use kioku_protocol::{Code, Error};

use crate::app::App;
use crate::picker::{Choice, Picker};

const DEFAULT: &str = "default";
const EFFORTS: [&str; 8] = [DEFAULT, "none", "minimal", "low", "medium", "high", "xhigh", "max"];

impl App {
    pub(super) fn choose_model(&mut self, model: &str) {
        let Some(agent) = self.agent_to_configure() else { return };
        if !model.is_empty() {
            return self.set(&agent, Setting::Model, model);
        }
        let in_use = self.glance.as_ref().and_then(|glance| glance.model.as_ref()?.split_once('/'));
        let Some(provider) = in_use.map(|(provider, _)| provider.to_owned()) else { return self.set_up() };
        self.flash(&format!("Asking {provider} for its models…"));
        self.try_ask(&ListModels { provider: provider.clone(), key: None }, move |app, listed| {
            app.flash = None;
            let listed = listed.inspect_err(|error| app.fail(error)).unwrap_or_default();
            let names =
                [DEFAULT.into()].into_iter().chain(listed.iter().map(|model| format!("{provider}/{}", model.id)));
            let current = app.agent().and_then(|agent| agent.model.clone());
            let mut choices: Vec<_> =
                names.map(|name| choice(&agent, Setting::Model, &name, current.as_deref())).collect();
            choices.push(Choice::new("another provider", "changes the default", App::set_up));
            app.show(Picker::new(&format!("The model of @{agent}"), choices));
        });
    }

    pub(super) fn choose_effort(&mut self, effort: &str) {
        let Some(agent) = self.agent_to_configure() else { return };
        if !effort.is_empty() {
            return self.set(&agent, Setting::Effort, effort);
        }
        let current = self.agent().and_then(|agent| agent.effort.clone());
        let choices = EFFORTS.map(|effort| choice(&agent, Setting::Effort, effort, current.as_deref()));
        self.show(Picker::new(&format!("How hard @{agent} thinks"), choices.into()));
    }

    fn agent_to_configure(&mut self) -> Option<String> {
        let handle = self.agent().map(|agent| agent.handle.clone());
        if handle.is_none() {
            self.fail(&Error::new(Code::NotFound, "this channel has no agent").hint("/agent new HANDLE makes one."));
        }
        handle
    }

    fn set(&mut self, agent: &str, setting: Setting, value: &str) {
        let mut request = Configure { agent: agent.into(), ..Configure::default() };
        let (name, field) = match setting {
            Setting::Model => ("model", &mut request.model),
            _ => ("effort", &mut request.effort),
        };
        match value {
            DEFAULT => request.reset.push(setting),
            _ => *field = Some(value.into()),
        }
        let value = value.to_owned();
        self.try_ask(&request, move |app, result| match result {
            Ok(agent) => app.note(&format!("The {name} of @{} is now {value}.", agent.handle)),
            Err(error) => app.refuse(format!("/{name} {value}").into(), &error),
        });
    }
}

fn choice(agent: &str, setting: Setting, value: &str, current: Option<&str>) -> Choice {
    let detail = match (value, current.unwrap_or(DEFAULT) == value) {
        (DEFAULT, true) => "as configured; in use",
        (DEFAULT, false) => "as configured",
        (_, true) => "in use",
        (_, false) => "",
    };
    let (agent, chosen) = (agent.to_owned(), value.to_owned());
    Choice::new(value, detail, move |app| app.set(&agent, setting, &chosen))
}
