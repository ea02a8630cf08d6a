//! Typed questions to a back end, and the finite judge.

mod answer;
mod http;
pub mod judge;
mod laya;
mod openai;
pub mod prompt;
mod question;
mod request;
mod systemone;
#[cfg(test)]
mod tests;

pub use answer::{Abstention, Answer, Decided};
use kioku_protocol::{Code, Error};
pub use question::{Choice, Form, Question, UNSURE};
pub use request::Request;
use serde_json::Value;

/// The most that goes to a back end in one request, or comes back.
pub const MAX_BYTES: usize = 256 << 10;

/// For a format that takes only strings.
fn as_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// `fault` is fixed text: no error quotes a reply.
fn malformed(fault: &'static str) -> Error {
    Error::new(Code::DecisionMalformedResponse, format!("the decision back end's reply {fault}"))
        .hint("Check its address and model with `kioku decisions status`.")
}

fn check_request_size(bytes: usize, limit: usize) -> Result<(), Error> {
    if bytes <= limit {
        return Ok(());
    }
    Err(Error::new(Code::DecisionTooLarge, format!("the request has {bytes} bytes, and the limit is {limit}"))
        .hint("Nothing was sent. Give a shorter state, or fewer questions."))
}

fn check_reply_size(bytes: usize) -> Result<(), Error> {
    if bytes <= MAX_BYTES {
        return Ok(());
    }
    Err(Error::new(Code::DecisionTooLarge, format!("the decision back end's reply is over {} KiB", MAX_BYTES >> 10)))
}

/// A refusal by a back end. `how` is its status or its code.
fn refused(code: Code, how: impl std::fmt::Display) -> Error {
    let (what, hint) = match code {
        Code::DecisionAuth => ("did not accept the key", "Check the variable that holds it."),
        Code::DecisionTooLarge => ("found the request too large", "Give a shorter state, or fewer questions."),
        Code::DecisionInvalidInput => ("found the request invalid", "Check the model's name and the questions."),
        Code::DecisionTimeout => ("ran out of time", "Try again, or give a shorter state."),
        Code::DecisionCancelled => ("cancelled the request", "Try again."),
        Code::DecisionUnsupported => ("does not serve this request", "Check its address, model and version."),
        _ => ("is unavailable", "Try again later."),
    };
    Error::new(code, format!("the decision back end {what} ({how})")).hint(hint)
}
