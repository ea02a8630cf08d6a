//! Finding a channel by a part of its name.

use std::cmp::Reverse;

use kioku_protocol::channel::Channel;
use kioku_protocol::text::count;

use crate::app::App;
use crate::picker::{Choice, Picker};

impl App {
    /// Lists every channel, with the likeliest first: Enter alone goes to the latest other one.
    pub fn open_switcher(&mut self) {
        let mut channels: Vec<_> = self.world.all_channels().collect();
        channels.sort_by_key(|channel| {
            let is_aside = channel.one_shot || self.world.is_bare_lobby(channel);
            (channel.archived, is_aside, Some(&channel.id) == self.channel.as_ref(), Reverse(channel.active_at))
        });
        let choice = |channel: &Channel| {
            let id = channel.id.clone();
            Choice::new(&format!("#{}", channel.name), &self.about(channel), move |app| app.open(id))
        };
        let mut choices: Vec<_> = channels.into_iter().map(choice).collect();
        choices.push(Choice::new("New channel", "in this directory", App::make_channel));
        self.show(Picker::new("Channels", choices));
    }

    fn about(&self, channel: &Channel) -> String {
        let busy = self.world.busy().filter(|agent| agent.channel_id == channel.id);
        let mut facts: Vec<_> = busy.map(|agent| format!("@{} {}", agent.handle, agent.status)).collect();
        let others = [
            (Some(&channel.id) == self.channel.as_ref(), "open".into()),
            (channel.mentions > 0, count(channel.mentions as usize, "mention")),
            (channel.unread > 0, format!("{} unread", channel.unread)),
            (channel.archived, "archived".into()),
            (channel.one_shot, "one-shot".into()),
            (channel.cwd != self.options.launcher.hello.directory, channel.cwd.display().to_string()),
        ];
        facts.extend(others.into_iter().filter_map(|(holds, fact)| holds.then_some(fact)));
        facts.join(" · ")
    }
}
