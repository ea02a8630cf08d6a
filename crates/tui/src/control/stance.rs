//! Shift-Tab, `/plan` and `/mode`.

use kioku_protocol::agent::Configure;
use kioku_protocol::turn::Mode;
use kioku_protocol::world::Stance;
use kioku_protocol::{Code, Error};

use crate::app::App;
use crate::picker::{Choice, Picker};

#[derive(Clone, Copy, PartialEq)]
enum Manner {
    Stance(Stance),
    Mode(Mode),
}

const MANNERS: [Manner; 6] = [
    Manner::Stance(Stance::Normal),
    Manner::Stance(Stance::Plan),
    Manner::Stance(Stance::AskBeforeEdits),
    Manner::Mode(Mode::Development),
    Manner::Mode(Mode::Protected),
    Manner::Mode(Mode::Unconfined),
];

impl Manner {
    fn name(self) -> String {
        match self {
            Self::Stance(stance) => stance.to_string(),
            Self::Mode(mode) => mode.to_string(),
        }
    }

    fn meaning(self) -> &'static str {
        match self {
            Self::Stance(Stance::Normal) => "works as configured",
            Self::Stance(Stance::Plan) => "only reads, and proposes a plan",
            Self::Stance(Stance::AskBeforeEdits) => "shows you each edit first",
            Self::Mode(Mode::Development) => "has a sandbox with the network",
            Self::Mode(Mode::Protected) => "has no network, and asks before commands",
            Self::Mode(Mode::Unconfined) => "has no sandbox",
        }
    }
}

impl App {
    pub(super) fn cycle_stance(&mut self) {
        let next = match self.stance() {
            Stance::Normal => Stance::Plan,
            Stance::Plan => Stance::AskBeforeEdits,
            Stance::AskBeforeEdits => Stance::Normal,
        };
        self.adopt(Manner::Stance(next), "");
    }

    /// `/plan TASK` plans that; alone it turns planning on or off.
    pub(crate) fn plan(&mut self, task: &str) {
        let ends = task.is_empty() && self.stance() == Stance::Plan;
        self.adopt(Manner::Stance(if ends { Stance::Normal } else { Stance::Plan }), task);
    }

    pub(crate) fn choose_mode(&mut self, word: &str) {
        if word.is_empty() {
            let held =
                [Some(Manner::Stance(self.stance())), self.agent().and_then(|agent| agent.mode).map(Manner::Mode)];
            let choice = |manner: Manner| {
                let detail = format!("{}{}", manner.meaning(), if held.contains(&Some(manner)) { " ✓" } else { "" });
                Choice::new(&manner.name(), &detail, move |app| app.adopt(manner, ""))
            };
            return self.show(Picker::new("Mode", MANNERS.map(choice).into()));
        }
        match MANNERS.into_iter().filter(|manner| manner.name().starts_with(word)).collect::<Vec<_>>()[..] {
            [manner] => self.adopt(manner, ""),
            _ => self.fail(
                &Error::new(Code::Usage, format!("`{word}` names no one mode"))
                    .hint(format!("Choose from {}.", MANNERS.map(Manner::name).join(", "))),
            ),
        }
    }

    fn stance(&self) -> Stance {
        self.agent().map(|agent| agent.stance).unwrap_or_default()
    }

    /// `task` is sent only once the agent has the new manner.
    fn adopt(&mut self, manner: Manner, task: &str) {
        let Some(agent) = self.world.agents.iter_mut().find(|agent| Some(&agent.channel_id) == self.channel.as_ref())
        else {
            self.composer.restore(task.to_owned().into());
            return self.flash("this channel has no agent yet");
        };
        let mut request = Configure { agent: agent.id.to_string(), ..Configure::default() };
        match manner {
            // A quick second key goes on from this one.
            Manner::Stance(stance) => (request.stance, agent.stance) = (Some(stance), stance),
            Manner::Mode(mode) => request.mode = Some(mode),
        }
        let (task, channel) = (task.to_owned(), self.channel.clone());
        let who = self.agent_among_others().map(|handle| handle + " ").unwrap_or_default();
        self.outbox.changes_under_way += 1;
        self.try_ask(&request, move |app, result| {
            app.outbox.changes_under_way -= 1;
            match &result {
                Ok(_) => app.flash(&format!("{}: {who}{}", manner.name(), manner.meaning())),
                Err(error) => app.fail(error),
            }
            app.refresh_world();
            match result.is_ok() && app.channel == channel {
                _ if task.is_empty() => {}
                true => app.post_for_command(task.into()),
                false => app.composer.restore(task.into()),
            }
            app.send_letters();
        });
    }
}
