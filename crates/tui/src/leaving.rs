//! Quitting, suspending and signals. None of them stops any work.

use kioku_protocol::text::count;
use rustix::process::{Signal, kill_current_process_group};
use signal_hook::consts::{SIGCONT, SIGWINCH};

use crate::app::App;

pub struct Farewell {
    /// To print once the terminal is restored.
    pub text: String,
    pub status: u8,
}

impl App {
    pub fn quit(&mut self) {
        self.mark_read();
        let mut text = self.parting_words();
        for unconfirmed in self.outbox.texts() {
            text += &format!("\nThe server has not confirmed this message:\n{unconfirmed}");
        }
        self.farewell.get_or_insert(Farewell { text, status: 0 });
    }

    pub fn on_signal(&mut self, signal: i32) {
        match signal {
            // The next frame finds the new size.
            SIGWINCH => {}
            // After a stop that we could not see coming, the shell has had the terminal.
            SIGCONT => self.with_screen(|_, screen| screen.repaint()),
            _ => {
                self.quit();
                self.farewell.iter_mut().for_each(|farewell| farewell.status = 128 + signal as u8);
            }
        }
    }

    /// Where no shell could bring us back, the system ignores the signal.
    pub(crate) fn suspend(&mut self) {
        self.with_screen(|_, screen| Ok(screen.step_aside(|| kill_current_process_group(Signal::TSTP))??));
    }

    fn parting_words(&self) -> String {
        let back = "Run `kioku` to come back";
        let jobs = self.glance.as_ref().map_or(0, |glance| glance.jobs);
        match self.world.busy().collect::<Vec<_>>()[..] {
            _ if !self.link.is_up() => format!("The server is not running. {back}."),
            [] if jobs > 0 => {
                format!("Still running here: {}. {back}, or `kioku cancel` to stop all.", count(jobs, "job"))
            }
            [] => format!("Leaving stops nothing: the server keeps your channels and jobs. {back}."),
            [agent] => format!(
                "@{} is still {} in #{}. {back}, or `kioku agent interrupt {0}` to stop it.",
                agent.handle, agent.status, agent.channel
            ),
            ref busy => {
                format!(
                    "{} are still working. {back}, or `kioku cancel` to stop those here.",
                    count(busy.len(), "agent")
                )
            }
        }
    }
}
