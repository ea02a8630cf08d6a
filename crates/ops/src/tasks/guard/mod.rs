//! The guard at the start of a task: whether the agent's reading is what the user said.

mod words;

use kioku_journal::Refusal;
use kioku_protocol::journal::Prompt;
use kioku_protocol::task::Task;
use kioku_protocol::{Code, Error, Result};
use kioku_world::delegation;
use serde_json::{Value, json};

use super::current;
use super::plan::Plan;
use crate::Call;
use crate::decisions::judge::{Problem, Verdict};
use crate::decisions::{self, Decided, Question, Use};

const AGREES: &str = "agrees";
const CONFLICTS: &str = "conflicts";

/// Each question's name, and what it compares.
const ASPECTS: [(&str, &str); 4] = [
    ("action", "the action: what is to be done, such as explain, fix, add or delete"),
    ("target", "the target: which files, parts or things it is done to"),
    ("constraints", "the constraints: what the user requires or rules out. If the user set none, it agrees"),
    ("latest_answer", "the user's latest answer or correction. If there is none, it agrees"),
];

/// What the reading was made from, and must still be true of when the task begins.
#[derive(PartialEq)]
struct Revisions {
    /// The newest message of the user's that the agent has yet to read, or 0.
    message: i64,
    task: String,
}

/// For a new task, and for a new Goal of one that goes on. A child's task follows from its parent's words instead.
pub async fn check(call: &Call, former: Option<&Task>, plan: &Plan) -> Result<()> {
    if !decisions::is_on(call, Use::TaskGuard) {
        return Ok(());
    }
    let Some(reading) = plan.reading(former) else { return Ok(()) };
    if call.services.store.read(|db| delegation::of(db, &call.actor.participant))?.is_some() {
        return Ok(());
    }
    let read = Revisions { message: 0, task: task_revision(call)? };
    let decided = match compare(call, &reading).await {
        Err(error) if error.code == Code::DecisionCancelled => return Err(interrupted()),
        Err(error) => return unavailable(call, &error.message),
        Ok(decided) if !decided.is_verified => return unavailable(call, "the back end may have read only a part"),
        Ok(decided) => decided,
    };
    let now = Revisions { message: words::newest_unread(call)?, task: task_revision(call)? };
    let aspects = |choice| {
        let names = ASPECTS.iter().map(|(name, _)| *name).filter(|name| decided.choice(name) == choice);
        names.collect::<Vec<_>>().join(", ").replace('_', " ")
    };
    match problem(&decided, &read, &now)?.judge()?.verdict {
        Verdict::Entailed => Ok(()),
        Verdict::Refuted if read != now => {
            Err(Error::new(Code::Conflict, "the user has written again, or changed the task, since you read it")
                .hint("The task was not stated. Read what is new, and state it again."))
        }
        Verdict::Refuted => {
            Err(blocked(format!("it conflicts with the user's words ({})", aspects(Some(CONFLICTS))), &reading))
        }
        Verdict::Undetermined => confirm(call, &reading, &aspects(None)).await,
        Verdict::Inconsistent | Verdict::ResourceLimit => unavailable(call, "the judge reached no verdict"),
    }
}

async fn compare(call: &Call, reading: &str) -> Result<Decided> {
    let questions = ASPECTS.map(|(name, aspect)| {
        let text = format!("Compare the agent's reading of its task with the user's own words, on {aspect}.");
        Question::choice(name, text, [(AGREES, "The reading agrees"), (CONFLICTS, "The reading conflicts")])
    });
    let mut state = json!({ "conversation": words::conversation(call)?, "agent_reading": reading });
    call.actor.redactor.remove_secrets(&mut state);
    decisions::ask(call, Use::TaskGuard, state, &questions).await
}

/// An abstention leaves its variable free.
fn problem(decided: &Decided, read: &Revisions, now: &Revisions) -> Result<Problem> {
    let (mut variables, mut constraints, mut claims) = (serde_json::Map::new(), Vec::new(), Vec::new());
    let mut add = |name: &str, mut values: Vec<Value>, known: Option<Value>| {
        let is = |value: &Value| json!({ "eq": [{ "var": name }, value] });
        claims.push(is(&values[0]));
        constraints.extend(known.as_ref().map(is));
        values.dedup();
        variables.insert(name.into(), values.into());
    };
    for (name, _) in ASPECTS {
        add(name, vec![AGREES.into(), CONFLICTS.into()], decided.choice(name).map(Value::from));
    }
    add("message_revision", vec![json!(read.message), json!(now.message)], Some(json!(now.message)));
    add("task_revision", vec![json!(read.task), json!(now.task)], Some(json!(now.task)));
    let problem = json!({ "variables": variables, "constraints": constraints, "claim": { "and": claims } });
    serde_json::from_value(problem).map_err(Error::internal)
}

async fn confirm(call: &Call, reading: &str, open: &str) -> Result<()> {
    let text = format!("Is this the task that you meant? The guard could not tell ({open}).");
    let prompt = Prompt { text, detail: reading.into(), ..Prompt::default() };
    let why = match call.gate().questions.confirm(&call.actor, prompt).await {
        Ok(_) => return Ok(()),
        Err(Refusal::Cancelled) => return Err(interrupted()),
        Err(Refusal::Unavailable | Refusal::TimedOut) => {
            format!("the guard could not tell whether it is what was meant ({open}), and nobody was there to ask")
        }
        Err(_) => "the user did not confirm it".into(),
    };
    Err(blocked(why, reading))
}

fn task_revision(call: &Call) -> Result<String> {
    Ok(current(call)?.map_or("none".into(), |task| format!("{} {} {}", task.id, task.revision, task.generation)))
}

/// It ends the turn, since outside protected mode the agent could go on without a task.
fn blocked(why: String, reading: &str) -> Error {
    let goal = reading.lines().next().unwrap_or_default();
    Error::new(Code::NeedsHuman, format!("the task was not begun: {why}. {goal}"))
        .hint("Say again what you want. `task_guard = false` under [decisions.uses] switches the guard off.")
}

fn unavailable(call: &Call, why: &str) -> Result<()> {
    call.notify(format!("The task guard is unavailable, so this task was not compared with your words: {why}."));
    Ok(())
}

fn interrupted() -> Error {
    Error::new(Code::Cancelled, "interrupted before the task was begun")
}
