//! Answers, and the checks and gates that turn a back end's numbers into one.

use kioku_config::DecisionBackend;
use kioku_protocol::Result;
use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::{Form, Question, malformed};

/// Keeps a figure that is exactly on a bound from missing it in binary.
const EPSILON: f64 = 1e-9;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Decided {
    pub backend: DecisionBackend,
    pub model: String,
    /// In the order of the questions.
    #[serde(serialize_with = "as_object")]
    pub answers: Vec<(String, Answer)>,
    /// False where the back end may have read only the start of the state.
    #[serde(rename = "verified")]
    pub is_verified: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Answer {
    Choice {
        choice: String,
        /// The back end `model` has none.
        #[serde(skip_serializing_if = "Option::is_none")]
        probability: Option<f64>,
    },
    Noul {
        noul: f64,
    },
    Score {
        score: f64,
    },
    Abstained {
        reason: Abstention,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Abstention {
    /// It chose "cannot tell".
    Insufficient,
    Tie,
    /// It missed the gate.
    Uncertain,
    Refusal,
}

impl Decided {
    pub fn answer(&self, name: &str) -> Option<&Answer> {
        self.answers.iter().find(|(asked, _)| asked == name).map(|(_, answer)| answer)
    }

    /// `None` after an abstention.
    pub fn choice(&self, name: &str) -> Option<&str> {
        if let Answer::Choice { choice, .. } = self.answer(name)? { Some(choice) } else { None }
    }

    /// A noul or a score.
    pub fn number(&self, name: &str) -> Option<f64> {
        match self.answer(name)? {
            Answer::Noul { noul: number } | Answer::Score { score: number } => Some(*number),
            Answer::Choice { .. } | Answer::Abstained { .. } => None,
        }
    }
}

fn as_object<S: Serializer>(answers: &[(String, Answer)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(answers.iter().map(|(name, answer)| (name, answer)))
}

/// What a choice must reach to count.
#[derive(Clone, Copy)]
pub(crate) enum Gate {
    Confidence,
    Probability,
    /// The same, whichever way the figures were rounded to four places. Its `confidence` is ignored.
    RoundedProbability,
}

/// Checks one answer in TypeSafe's shape against its question.
pub(crate) fn read(question: &Question, given: &Value, gate: Gate) -> Result<Answer> {
    let confidence = match (gate, &given["confidence"]) {
        (Gate::RoundedProbability, _) | (_, Value::Null) => None,
        (_, confidence) => Some(within(confidence, 1.0)?),
    };
    match (&question.form, given["type"].as_str()) {
        (Form::Choice { options, unsure }, Some("choice")) => {
            let shares = distribution(given, options.iter().map(|option| option.value.clone()))?;
            let chosen = options.iter().position(|option| given["choice"] == option.value);
            let chosen = chosen.ok_or_else(|| malformed("chooses an option that was not offered"))?;
            let others = shares.iter().enumerate().filter(|(at, _)| *at != chosen);
            let top = shares[chosen];
            let lead = top - others.map(|(_, share)| *share).fold(0.0, f64::max);
            let reaches = |figure: f64, bound: f64| figure + EPSILON >= bound;
            let passes = match gate {
                Gate::Confidence => reaches(confidence.ok_or_else(|| malformed("lacks a confidence"))?, 0.8),
                Gate::Probability => reaches(top, 0.9) && reaches(lead, 0.2),
                Gate::RoundedProbability => reaches(top - 0.00005, 0.9) && reaches(lead - 0.0001, 0.2),
            };
            let reason = match &options[chosen].value {
                _ if lead < -EPSILON => return Err(malformed("chooses an option that is not the likeliest")),
                choice if choice == unsure => Abstention::Insufficient,
                _ if lead < EPSILON => Abstention::Tie,
                _ if !passes => Abstention::Uncertain,
                choice => return Ok(Answer::Choice { choice: choice.clone(), probability: Some(top) }),
            };
            Ok(Answer::Abstained { reason })
        }
        (Form::Noul { .. }, Some("noul")) => Ok(Answer::Noul { noul: within(&given["noul"], 1.0)? }),
        (Form::Score { levels }, Some("score")) => {
            let highest = (levels.len() - 1) as f64;
            let score = within(&given["score"], highest)?;
            let shares = distribution(given, (0..levels.len()).map(|level| level.to_string()))?;
            let expected: f64 = shares.iter().enumerate().map(|(level, share)| level as f64 * share).sum();
            // A share's rounding counts as many times as its level.
            if (score - expected).abs() > slack(levels.len()) * highest {
                return Err(malformed("has a score that its probabilities do not give"));
            }
            Ok(Answer::Score { score })
        }
        _ => Err(malformed("has an answer of the wrong kind")),
    }
}

/// Reads an object that must have one entry for each question and no other.
pub(crate) fn by_name(
    questions: &[Question],
    answers: &Value,
    read: impl Fn(&Question, &Value) -> Result<Answer>,
) -> Result<Vec<(String, Answer)>> {
    let answers = answers.as_object().filter(|answers| answers.len() == questions.len());
    let answer = |question: &Question| {
        let given = answers.and_then(|answers| answers.get(&question.name));
        let given = given.ok_or_else(|| malformed("does not answer exactly the questions asked"))?;
        Ok((question.name.clone(), read(question, given)?))
    };
    questions.iter().map(answer).collect()
}

pub(crate) fn within(number: &Value, most: f64) -> Result<f64> {
    let number = number.as_f64().filter(|number| (0.0..=most).contains(number));
    number.ok_or_else(|| malformed("has a number that is missing or out of range"))
}

/// The probability of each of `keys`, in that order.
fn distribution(given: &Value, keys: impl ExactSizeIterator<Item = String>) -> Result<Vec<f64>> {
    let stated = given["probabilities"].as_object().filter(|stated| stated.len() == keys.len());
    let share = |key: String| {
        let share = stated.and_then(|stated| stated.get(&key));
        within(share.ok_or_else(|| malformed("has probabilities for other options than were asked"))?, 1.0)
    };
    let shares: Vec<f64> = keys.map(share).collect::<Result<_>>()?;
    if (shares.iter().sum::<f64>() - 1.0).abs() > slack(shares.len()) {
        return Err(malformed("has probabilities that do not add up to 1"));
    }
    Ok(shares)
}

/// Allows for `count` probabilities that are rounded to two places.
fn slack(count: usize) -> f64 {
    (0.005 * count as f64 + 0.001).min(0.1) + EPSILON
}
