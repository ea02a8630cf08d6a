//! Choosing a model: a provider, perhaps a key, one of its models, a test call, and only then saving.

use kioku_protocol::model::{
    ConfiguredModel, Key, ListModels, ListProviders, ListedModel, ProviderChoice, ProviderState, TestModel, UseModel,
};
use kioku_protocol::{Code, Error};

use crate::app::App;
use crate::picker::Choice;
use crate::status::tokens;
use crate::step::Step;

const SUBSCRIPTIONS: &str = "ChatGPT and Claude subscriptions cannot be used here: kioku needs an API key or a local \
                             server. `kioku mcp` brings kioku's tools to those agents instead.";

/// What is chosen so far.
#[derive(Clone)]
struct Source {
    provider: String,
    key: Option<Key>,
    takes_key: bool,
}

impl App {
    /// Opens the first channel, after the choice of a model if none is configured.
    pub(crate) fn first_run(&mut self) {
        self.try_ask(&ConfiguredModel {}, |app, model| match model {
            Ok(None) => app.set_up(),
            // The status line reports settings that cannot be read.
            Ok(Some(_)) | Err(_) => app.open_first_channel(),
        });
    }

    pub(crate) fn set_up(&mut self) {
        self.wait_for("Looking for keys and local servers…", &ListProviders {}, leave, |app, found| match found {
            Ok(providers) => offer_providers(app, providers),
            Err(error) => failed(app, &error, vec![Choice::new("Try again", "", App::set_up)]),
        });
    }
}

fn leave(app: &mut App) {
    if app.channel.is_none() {
        app.open_first_channel();
    }
}

fn offer_providers(app: &mut App, providers: Vec<ProviderChoice>) {
    let source = |it: &ProviderChoice| Source { provider: it.name.clone(), key: None, takes_key: it.takes_key };
    let found = providers.iter().filter(|provider| provider.state != ProviderState::NeedsKey).map(|provider| {
        let source = source(provider);
        Choice::new(&provider.name, &provider.detail, |app| list_models(app, source))
    });
    let keyed = providers.iter().filter(|provider| provider.takes_key).map(|provider| {
        let source = source(provider);
        Choice::new(&provider.name, "", |app| ask_for_key(app, source))
    });
    let keyed = Step::list("Whose key is it?", keyed.collect()).or_else(App::set_up);
    let mut choices: Vec<_> = found.collect();
    let none = if choices.is_empty() { "\nNo key or local server was found." } else { "" };
    choices.push(Choice::new("Paste an API key", "it stays hidden", |app| app.show(keyed)));
    choices.push(Choice::new("Skip", "/setup comes back here", leave));
    app.show(Step::list("Choose a provider", choices).saying(&format!("{SUBSCRIPTIONS}{none}")).or_else(leave));
}

fn ask_for_key(app: &mut App, source: Source) {
    let title = format!("API key for {}", source.provider);
    let field = Step::field(&title, true, move |app, key| list_models(app, Source { key: Some(Key(key)), ..source }));
    app.show(field.saying("Once it has worked, it is saved in a file that only you can read.").or_else(App::set_up));
}

fn list_models(app: &mut App, source: Source) {
    let list = ListModels { provider: source.provider.clone(), key: source.key.clone() };
    app.wait_for(&format!("Asking {} for its models…", source.provider), &list, App::set_up, |app, listed| {
        match listed {
            Ok(models) if models.is_empty() => ask_for_name(app, source, "It lists no models."),
            Ok(models) => offer_models(app, &source, models),
            Err(error) => {
                let retry = source.clone();
                let mut choices = remedies(&source, &error);
                choices.push(by_name(&source));
                choices.push(Choice::new("Try again", "", |app| list_models(app, retry)));
                failed(app, &error, choices);
            }
        }
    });
}

fn offer_models(app: &mut App, source: &Source, models: Vec<ListedModel>) {
    let choice = |model: ListedModel| {
        let window = model.context_window.map(|size| format!("{} context", tokens(size))).unwrap_or_default();
        let source = source.clone();
        Choice::new(&model.id.clone(), &window, |app| test(app, source, model))
    };
    let choices = models.into_iter().map(choice).chain([by_name(source)]).collect();
    app.show(Step::list("Choose a model (type to search)", choices).or_else(App::set_up));
}

fn by_name(source: &Source) -> Choice {
    let source = source.clone();
    Choice::new("Type a model's name", "", |app| ask_for_name(app, source, ""))
}

fn ask_for_name(app: &mut App, source: Source, why: &str) {
    let title = format!("Name of a model at {}", source.provider);
    let field = Step::field(&title, false, |app, id| test(app, source, ListedModel { id, context_window: None }));
    app.show(field.saying(why).or_else(App::set_up));
}

fn test(app: &mut App, source: Source, listed: ListedModel) {
    let model = format!("{}/{}", source.provider, listed.id);
    let trial = TestModel { model: model.clone(), key: source.key.clone() };
    app.wait_for(&format!("Trying {model}…"), &trial, App::set_up, |app, answered| match answered {
        Ok(()) => save(app, UseModel { model, key: source.key, context_window: listed.context_window }),
        Err(error) => {
            let (other, mut choices) = (source.clone(), remedies(&source, &error));
            choices.push(Choice::new("Try again", "", |app| test(app, source, listed)));
            choices.push(Choice::new("Choose another model", "", |app| list_models(app, other)));
            failed(app, &Error { message: format!("Nothing was saved: {}", error.message), ..error }, choices);
        }
    });
}

fn save(app: &mut App, choice: UseModel) {
    let done = format!("Saved {} as your model.", choice.model);
    app.try_ask(&choice, move |app, saved| match saved {
        Ok(()) => {
            app.flash(&done);
            leave(app);
        }
        Err(error) => failed(app, &error, Vec::new()),
    });
}

/// Another key, where this one may be at fault.
fn remedies(source: &Source, error: &Error) -> Vec<Choice> {
    let suspect = error.code == Code::ProviderAuth || (error.code == Code::Config && source.key.is_some());
    let source = Some(source.clone()).filter(|source| suspect && source.takes_key);
    Vec::from_iter(source.map(|source| Choice::new("Paste another key", "", |app| ask_for_key(app, source))))
}

fn failed(app: &mut App, error: &Error, mut choices: Vec<Choice>) {
    choices.push(Choice::new("Choose another provider", "", App::set_up));
    choices.push(Choice::new("Skip", "/setup comes back here", leave));
    app.show(Step::list("That did not work", choices).complaining(&error.to_string()).or_else(leave));
}
