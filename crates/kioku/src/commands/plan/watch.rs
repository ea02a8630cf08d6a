//! The tree while planning runs, and the plan when it has stopped.

use std::io::IsTerminal;

use indicatif::{ProgressBar, ProgressStyle};
use kioku_protocol::event::EventKind;
use kioku_protocol::planning::{NodeState, Plan, PlanState, Progress};
use kioku_protocol::text::printable;
use kioku_protocol::{Method, Result};

use crate::asking::abort_on_interrupt;
use crate::console::Console;
use crate::context::Context;

pub fn watch(context: &mut Context, request: &impl Method<Response = Plan>) -> Result<Plan> {
    let mut client = context.connect()?;
    let (requests, mut tree) = (client.requests(), Tree::default());
    let plan = client.call_watching(request, |event| {
        let progress = match &event.kind {
            EventKind::PlanChanged { progress } => progress,
            EventKind::Notice { text } => return tree.note(&mut context.console, text),
            _ => return,
        };
        // Only now, since a refused request may be followed by a question and a second one.
        if tree.shown.is_empty() {
            abort_on_interrupt(context, requests.clone()).ok();
        }
        tree.show(&mut context.console, progress);
    })?;
    tree.finish(&mut context.console, &plan.progress);
    Ok(plan)
}

pub fn present(context: &mut Context, plan: &Plan) -> Result<u8> {
    context.console.report(plan, Plan::report)?;
    if plan.progress.state == PlanState::Complete {
        let id = &plan.progress.id;
        context.console.note(&format!("\nNothing was changed. `kioku plan task {id}` makes this a task with checks."));
    }
    Ok(context.console.status_of(plan.error.as_ref()))
}

#[derive(Default)]
struct Tree {
    shown: String,
    bar: Option<ProgressBar>,
    /// Where nothing can be redrawn: the nodes that have had their line.
    reported: Vec<usize>,
}

impl Tree {
    fn show(&mut self, console: &mut Console, progress: &Progress) {
        let text = printable(&progress.to_string()).into_owned();
        if let Some(caller) = &console.caller {
            caller.replace_note(&self.shown, &text);
        } else if std::io::stderr().is_terminal() {
            let style = || ProgressStyle::with_template("{msg}").expect("the template is valid");
            let bar = self.bar.get_or_insert_with(|| ProgressBar::no_length().with_style(style()));
            bar.set_message(text.clone());
            bar.force_draw();
        } else {
            if self.shown.is_empty() {
                console.note(&format!("Planning as {}.", progress.id));
            }
            for (index, node) in progress.nodes.iter().enumerate() {
                if matches!(node.state, NodeState::Done | NodeState::Failed) && !self.reported.contains(&index) {
                    self.reported.push(index);
                    console.note(&node.to_string());
                }
            }
        }
        self.shown = text;
    }

    fn note(&self, console: &mut Console, text: &str) {
        match &self.bar {
            Some(bar) => bar.suspend(|| console.note(text)),
            None => console.note(text),
        }
    }

    fn finish(mut self, console: &mut Console, progress: &Progress) {
        if console.caller.is_some() {
            return self.show(console, progress);
        }
        self.bar.inspect(ProgressBar::finish_and_clear);
        console.note(&format!("{progress}\n\n"));
    }
}
