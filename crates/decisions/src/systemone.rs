//! TypeSafe's format, which Nimble speaks too and whose questions and answers Laya borrows.

use kioku_protocol::Result;
use serde_json::{Map, Value, json};

use crate::answer::{self, Gate};
use crate::{Answer, Choice, Form, Question};

pub fn questions(questions: &[Question]) -> Value {
    questions.iter().map(|question| (question.name.clone(), written(question))).collect()
}

fn written(Question { instructions, form, .. }: &Question) -> Value {
    let (kind, criteria): (_, Value) = match form {
        Form::Choice { options, .. } => {
            let described = |Choice { value, description }: &Choice| {
                (value.clone(), description.clone().unwrap_or_else(|| value.as_str().into()))
            };
            ("choice", options.iter().map(described).collect())
        }
        Form::Noul { yes: None, no: None } => return json!({ "type": "noul", "instructions": instructions }),
        Form::Noul { yes, no } => {
            let given = [("true", yes), ("false", no)].into_iter();
            ("noul", Map::from_iter(given.filter_map(|(key, text)| Some((key.to_owned(), text.clone()?)))).into())
        }
        Form::Score { levels } => ("score", levels.clone().into()),
    };
    json!({ "type": kind, "instructions": instructions, "criteria": criteria })
}

pub fn answers(questions: &[Question], reply: &Value, gate: Gate) -> Result<Vec<(String, Answer)>> {
    answer::by_name(questions, &reply["answers"], |question, given| answer::read(question, given, gate))
}

/// Whether the body of a 400 says so. `detail` may be an object, a string or a list.
pub fn has_too_many_tokens(body: &Value) -> bool {
    let says_so = |detail: &Value| {
        detail["error_type"].as_str().or(detail.as_str()).is_some_and(|text| text.contains("max_tokens_exceeded"))
    };
    says_so(&body["detail"]) || body["detail"].as_array().is_some_and(|details| details.iter().any(says_so))
}
