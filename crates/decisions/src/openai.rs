//! The format of OpenAI Decisions.

use kioku_protocol::Result;
use serde_json::{Map, Value, json};

use crate::answer::{self, Gate};
use crate::{Abstention, Answer, Choice, Form, Question, as_text, malformed};

/// A JSON state goes as text, which every version of the service takes.
pub fn body(model: &str, state: &Value, questions: &[Question]) -> Value {
    json!({ "model": model, "input": as_text(state), "questions": Vec::from_iter(questions.iter().map(written)) })
}

fn written(Question { name, instructions, form }: &Question) -> Value {
    let mut instructions = as_text(instructions);
    match form {
        Form::Choice { options, .. } => {
            let choices = options.iter().map(|Choice { value, description }| match description {
                Some(description) => json!({ "value": value, "description": as_text(description) }),
                None => json!({ "value": value }),
            });
            json!({ "name": name, "type": "choice", "instructions": instructions, "choices": Vec::from_iter(choices) })
        }
        Form::Noul { yes, no } => {
            for (truth, criterion) in [("True", yes), ("False", no)] {
                instructions.extend(criterion.iter().map(|text| format!("\n{truth}: {}", as_text(text))));
            }
            json!({ "name": name, "type": "predicate", "instructions": instructions })
        }
        Form::Score { levels } => {
            let levels = Vec::from_iter(levels.iter().map(|level| json!({ "label": as_text(level) })));
            json!({ "name": name, "type": "score", "instructions": instructions, "levels": levels })
        }
    }
}

pub fn answers(questions: &[Question], reply: &Value) -> Result<Vec<(String, Answer)>> {
    let answers = reply["answers"].as_array().filter(|answers| answers.len() == questions.len());
    let answer = |(at, question): (usize, &Question)| {
        let given = answers.map(|answers| &answers[at]).filter(|given| given["name"] == question.name);
        let given = given.ok_or_else(|| malformed("does not answer exactly the questions asked"))?;
        Ok((question.name.clone(), read(question, given)?))
    };
    questions.iter().enumerate().map(answer).collect()
}

/// Restates the answer in TypeSafe's shape, so that one set of checks serves both.
fn read(question: &Question, given: &Value) -> Result<Answer> {
    let restated = match given["type"].as_str() {
        Some("refusal") => return Ok(Answer::Abstained { reason: Abstention::Refusal }),
        Some("predicate") => json!({ "type": "noul", "noul": given["probability"] }),
        Some("choice" | "score") => {
            let mut shares = Map::new();
            for share in given["probabilities"].as_array().into_iter().flatten() {
                if shares.insert(as_text(&share["value"]), share["probability"].clone()).is_some() {
                    return Err(malformed("gives one option two probabilities"));
                }
            }
            let mut restated = given.clone();
            restated["probabilities"] = shares.into();
            restated
        }
        _ => Value::Null,
    };
    answer::read(question, &restated, Gate::Probability)
}
