//! What can be asked, and how much of it each back end takes.

use std::collections::BTreeSet;

use kioku_config::DecisionBackend;
use kioku_protocol::{Code, Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The usual name of the option that means "cannot tell".
pub const UNSURE: &str = "unsure";

const MAX_QUESTIONS: usize = 64;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Question {
    pub name: String,
    /// A string, an object or an array, as a description is too.
    pub instructions: Value,
    #[serde(flatten)]
    pub form: Form,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Form {
    /// `unsure` names the option that means "cannot tell".
    Choice { options: Vec<Choice>, unsure: String },
    /// The chance of yes. Either answer may be described.
    Noul { yes: Option<Value>, no: Option<Value> },
    /// The expected level, from 0.
    Score { levels: Vec<Value> },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    pub value: String,
    pub description: Option<Value>,
}

impl Question {
    /// Each option with its description. [`UNSURE`] is added unless it is among them.
    pub fn choice(
        name: impl Into<String>,
        instructions: impl Into<String>,
        options: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>,
    ) -> Self {
        let option =
            |value: String, text: String| Choice { value, description: (!text.is_empty()).then(|| text.into()) };
        let mut options: Vec<_> = options.into_iter().map(|(value, text)| option(value.into(), text.into())).collect();
        if options.iter().all(|option| option.value != UNSURE) {
            options.push(option(UNSURE.into(), "Cannot tell".into()));
        }
        Self::new(name, instructions, Form::Choice { options, unsure: UNSURE.into() })
    }

    pub fn noul(name: impl Into<String>, instructions: impl Into<String>) -> Self {
        Self::new(name, instructions, Form::Noul { yes: None, no: None })
    }

    pub fn score(
        name: impl Into<String>,
        instructions: impl Into<String>,
        levels: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        let levels = levels.into_iter().map(|level| Value::String(level.into())).collect();
        Self::new(name, instructions, Form::Score { levels })
    }

    fn new(name: impl Into<String>, instructions: impl Into<String>, form: Form) -> Self {
        Self { name: name.into(), instructions: Value::String(instructions.into()), form }
    }

    fn check(&self, backend: DecisionBackend) -> Result<()> {
        let (max_options, max_levels) = match backend {
            DecisionBackend::Nimble => (26, 26),
            DecisionBackend::Laya => (32, 0),
            _ => (255, 10),
        };
        let descriptions: Vec<&Value> = match &self.form {
            Form::Choice { options, unsure } => {
                check_count(options.len(), 2, max_options, "options in a choice, \"cannot tell\" among them")?;
                require(are_distinct(options.iter().map(|it| &it.value)), "each option needs a name of its own")?;
                require(options.iter().any(|it| it.value == *unsure), "`unsure` must name one of the options")?;
                options.iter().filter_map(|option| option.description.as_ref()).collect()
            }
            _ if backend == DecisionBackend::Laya => {
                return Err(Error::new(Code::DecisionUnsupported, "Laya answers only choices")
                    .hint("Nothing was sent. Ask it as a choice."));
            }
            Form::Noul { yes, no } => yes.iter().chain(no).collect(),
            Form::Score { levels } => {
                check_count(levels.len(), 2, max_levels, "levels in a score")?;
                levels.iter().collect()
            }
        };
        require(
            descriptions.into_iter().chain([&self.instructions]).all(is_content),
            "instructions and descriptions must each be a string, an object or an array",
        )
    }
}

pub(crate) fn check(backend: DecisionBackend, state: &Value, questions: &[Question]) -> Result<()> {
    require(is_content(state), "the state must be a string, an object or an array")?;
    check_count(questions.len(), 1, MAX_QUESTIONS, "questions")?;
    require(are_distinct(questions.iter().map(|it| &it.name)), "each question needs a name of its own")?;
    questions.iter().try_for_each(|question| question.check(backend))
}

fn is_content(value: &Value) -> bool {
    matches!(value, Value::String(_) | Value::Object(_) | Value::Array(_))
}

fn are_distinct<'a>(mut names: impl Iterator<Item = &'a String>) -> bool {
    let mut seen = BTreeSet::new();
    names.all(|name| !name.trim().is_empty() && seen.insert(name))
}

fn check_count(count: usize, least: usize, most: usize, what: &str) -> Result<()> {
    let fault = format!("this back end takes from {least} to {most} {what}, not {count}");
    let code = if count > most { Code::DecisionTooLarge } else { Code::DecisionInvalidInput };
    require((least..=most).contains(&count), &fault).map_err(|error| Error { code, ..error })
}

fn require(holds: bool, otherwise: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::new(Code::DecisionInvalidInput, otherwise).hint("Nothing was sent.")) }
}
