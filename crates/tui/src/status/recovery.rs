//! The recovery view: stop, recover, inspect and abandon, none of which needs a model.

use kioku_protocol::glance::{Health, Recovery, Remedy};
use kioku_protocol::journal::{OpState, Operation, OperationDetail, Show};
use kioku_protocol::text::{one_line, tail};
use kioku_protocol::undo::Abandon;

use crate::app::App;
use crate::picker::Choice;
use crate::step::Step;

const MAX_WORKERS_SHOWN: usize = 5;
const MAX_SECTION_BYTES: usize = 4 << 10;

impl App {
    pub(crate) fn open_recovery(&mut self) {
        self.in_a_channel(|app| app.remedy(None));
    }

    fn remedy(&mut self, action: Option<Remedy>) {
        let Some(channel) = self.channel.clone() else { return };
        let title = if action == Some(Remedy::Stop) { "Stopping…" } else { "Looking…" };
        self.wait_for(
            title,
            &Recovery { channel, action },
            |_| {},
            move |app, health| match health {
                Ok(health) => app.show(overview(health, action)),
                Err(error) => app.fail(&error),
            },
        );
    }
}

fn overview(Health { stopped, mut workers, unresolved, recent }: Health, done: Option<Remedy>) -> Step {
    let mut lines = Vec::from_iter(stopped.map(|stopped| stopped.describe()));
    if done == Some(Remedy::Recover) && !workers.iter().any(|worker| worker.failed) {
        lines.push("Recovered. A stopped worker starts afresh at its next use.".into());
    }
    if workers.is_empty() {
        lines.push("No Lisp worker has started here.".into());
    }
    workers.sort_by_key(|worker| !worker.failed);
    lines.extend(
        (workers.iter().take(MAX_WORKERS_SHOWN))
            .map(|worker| format!("Worker of @{}: {}, generation {}", worker.owner, worker.state, worker.generation)),
    );
    if workers.len() > MAX_WORKERS_SHOWN {
        lines.push(format!("and {} more", workers.len() - MAX_WORKERS_SHOWN));
    }
    let mut choices: Vec<_> = unresolved.into_iter().map(operation).collect();
    choices.push(Choice::new("Recover", "let crashed workers start afresh", |app| app.remedy(Some(Remedy::Recover))));
    if !recent.is_empty() {
        let list = Step::list("Latest operations", recent.into_iter().map(operation).collect());
        choices.push(Choice::new("Inspect", "the latest operations", |app| app.show(list.or_else(App::open_recovery))));
    }
    choices.push(Choice::new("Stop", "every turn, job and evaluation here", |app| app.remedy(Some(Remedy::Stop))));
    Step::list("Recovery", choices).saying(&lines.join("\n"))
}

fn operation(operation: Operation) -> Choice {
    let label = format!("{} {}", operation.state, one_line(&operation.summary, 40));
    Choice::new(&label, &format!("@{} {}", operation.agent, operation.op), move |app| {
        let op = operation.op.to_string();
        if operation.state != OpState::Unknown {
            return inspect(app, op);
        }
        let (title, inspected) = (format!("Operation {op}"), op.clone());
        let choices = vec![
            Choice::new("Inspect", "its receipt, changes and output", |app| inspect(app, inspected)),
            Choice::new("Abandon", "close it, with a note", |app| abandon(app, op)),
        ];
        let words = format!("kioku cannot tell what came of: {}", operation.summary);
        app.show(Step::list(&title, choices).saying(&words).or_else(App::open_recovery));
    })
}

fn inspect(app: &mut App, op: String) {
    app.ask(&Show { op }, |app, detail| app.note(&describe(&detail)));
}

fn describe(OperationDetail { operation, receipt, diff, output, .. }: &OperationDetail) -> String {
    let Operation { op, kind, state, agent, channel, summary, command, changes, .. } = operation;
    let mut lines = vec![format!("{op}: {kind} by @{agent} in #{channel}, {state}")];
    lines.push(command.as_ref().unwrap_or(summary).clone());
    lines.extend(receipt.iter().map(|(name, value)| format!("{name}: {}", one_line(&value.to_string(), 200))));
    lines.extend(changes.iter().map(|change| format!("{} {}", change.state, change.path)));
    for (name, text) in output.iter().map(|(name, text)| (name.as_str(), text)).chain([("diff", diff)]) {
        let end = if text.len() > MAX_SECTION_BYTES {
            format!(" (the end; `kioku show {op}` has all)")
        } else {
            String::new()
        };
        lines.extend((!text.is_empty()).then(|| format!("{name}{end}:\n{}", tail(text, MAX_SECTION_BYTES).trim_end())));
    }
    lines.join("\n")
}

fn abandon(app: &mut App, op: String) {
    let field = Step::field("What did you check, and find?", false, |app, note| {
        app.ask(&Abandon { op, note }, |app, operation| app.flash(&format!("Abandoned {}.", operation.op)));
    });
    app.show(field.saying("It is closed as neither a success nor a failure.").or_else(App::open_recovery));
}
