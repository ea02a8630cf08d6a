//! `/model` and `/effort`, for the agent in view.

use kioku_protocol::agent::{Configure, Setting};
use kioku_protocol::{Code, Error};

use crate::app::App;
use crate::picker::{Choice, Picker};

const DEFAULT: &str = "default";
const EFFORTS: [&str; 8] = [DEFAULT, "none", "minimal", "low", "medium", "high", "xhigh", "max"];

impl App {
    pub(super) fn choose_model(&mut self, model: &str) {
        let Some(agent) = self.agent_to_configure() else { return };
        self.set(&agent, Setting::Model, model);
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
