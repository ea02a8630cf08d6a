use clap::Args;
use kioku_protocol::Result;
use kioku_protocol::journal::{Answer, AnswerQuestion};

use crate::cli::Run;
use crate::context::Context;

/// Say yes to a question that `kioku status` lists as waiting
#[derive(Args)]
pub struct Approve {
    id: String,
    /// Also let commands with the question's prefix leave the sandbox in that workspace from now on
    #[arg(long)]
    always: bool,
}

/// Say no to a question that `kioku status` lists as waiting
#[derive(Args)]
pub struct Deny {
    id: String,
}

/// Answer a waiting question with one of its choices, or in your own words
#[derive(Args)]
pub struct Reply {
    id: String,
    text: String,
}

impl Run for Approve {
    fn run(self, context: &mut Context) -> Result<u8> {
        if !self.always {
            return answer(context, self.id, Answer::Approve, "Approved");
        }
        context.ask(&AnswerQuestion { question: self.id, answer: Answer::Always }, |question| {
            let prefix = question.prompt.always.as_deref().unwrap_or_default();
            format!("Approved, and `{prefix}` from now on. `kioku approvals revoke` takes that back.")
        })
    }
}

impl Run for Deny {
    fn run(self, context: &mut Context) -> Result<u8> {
        answer(context, self.id, Answer::Deny, "Denied")
    }
}

impl Run for Reply {
    fn run(self, context: &mut Context) -> Result<u8> {
        answer(context, self.id, Answer::Text(self.text), "Answered")
    }
}

fn answer(context: &mut Context, question: String, answer: Answer, done: &str) -> Result<u8> {
    context.ask(&AnswerQuestion { question, answer }, |question| format!("{done}: {}", question.prompt.text))
}
