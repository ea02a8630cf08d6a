//! Commands, flags and slash commands, as the binary's own help gives them.

use kioku_test_support::TestHome;

use super::{Facts, needs};
use crate::terminal;

/// Returns the commands that have no subcommands, such as `channel new`, and those that run without one.
pub fn gather(home: &TestHome, facts: &mut Facts) -> Vec<String> {
    let (mut waiting, mut runnable) = (vec![String::new()], Vec::new());
    while let Some(path) = waiting.pop() {
        let help = home.kioku(path.split_whitespace().chain(["-h"])).success().stdout;
        let command = format!("command kioku {path}").trim_end().to_owned();
        let mut position = 0;
        for (heading, entry) in help_entries(&help) {
            let (name, description) = entry.split_once("  ").unwrap_or((&entry, ""));
            let subject = match heading {
                "Commands:" if name == "help" => continue,
                "Commands:" => {
                    waiting.push(format!("{path} {name}").trim_start().into());
                    continue;
                }
                "For every command:" if !path.is_empty() => continue,
                _ if name.ends_with("--help") => continue,
                _ if name.starts_with('-') => flag(&command, name, facts),
                _ => {
                    position += 1;
                    let argument = format!("{command} ${position}");
                    facts.extend(name.ends_with("...").then(|| format!("{argument} repeats")));
                    facts.insert(argument.clone());
                    argument
                }
            };
            let values = description.split("[possible values: ").skip(1).flat_map(|rest| rest.split(']').next());
            facts.extend(values.flat_map(|values| values.split(", ")).map(|value| format!("{subject} = {value}")));
        }
        let usage = help.lines().find_map(|line| line.strip_prefix("Usage: ")).unwrap();
        facts.insert(needs(&command, required(usage)));
        if !usage.ends_with("<COMMAND>") {
            runnable.push(path);
        }
    }
    slash_commands(home, facts);
    runnable
}

/// Each entry with its heading, and with a description on further lines joined to it.
fn help_entries(help: &str) -> Vec<(&str, String)> {
    let (mut heading, mut entries) = ("", Vec::<(&str, String)>::new());
    for line in help.lines() {
        match line.len() - line.trim_start().len() {
            0 => heading = line,
            _ if heading.starts_with("Usage:") => {}
            2 | 6 => entries.push((heading, line.trim().into())),
            _ => entries.last_mut().unwrap().1 += line,
        }
    }
    entries
}

/// Takes a spelling such as `-m, --model <NAME>`, and returns the start of the flag's facts.
fn flag(command: &str, spelling: &str, facts: &mut Facts) -> String {
    let (short, rest) = spelling.split_once(", ").map_or((None, spelling), |(short, rest)| (Some(short), rest));
    let (name, value) = rest.split_once(' ').unwrap_or((rest, ""));
    let flag = format!("{command} {name}");
    facts.extend(short.map(|short| format!("{flag} is also {short}")));
    facts.extend((!value.starts_with('<')).then(|| flag.clone()));
    facts.extend((!value.is_empty()).then(|| format!("{flag} VALUE")));
    flag
}

/// The flags that a usage line demands, and a number for each argument or choice of arguments that it does.
fn required(usage: &str) -> Vec<String> {
    let mut depth = 0;
    let mut words = usage.split(|c| {
        depth += i32::from(matches!(c, '<' | '[')) - i32::from(matches!(c, '>' | ']'));
        c == ' ' && depth == 0
    });
    let (mut needed, mut position) = (Vec::new(), 0);
    while let Some(word) = words.next() {
        if word.starts_with("--") {
            needed.push(word.into());
            words.next();
        } else if word.starts_with('<') {
            position += 1;
            needed.push(format!("${position}"));
        }
    }
    needed
}

fn slash_commands(home: &TestHome, facts: &mut Facts) {
    home.configure("model = 'ollama/none'");
    let terminal = terminal::start(home);
    terminal.resize(150, 100);
    terminal.send_line("/help");
    terminal.wait_for("/help NAME");
    terminal.wait_for("/help  ");
    let screen = terminal.screen();
    let names = screen.lines().filter_map(|line| line.split_whitespace().find(|word| word.starts_with('/')));
    facts.extend(names.filter(|name| name.len() > 1).map(|name| format!("slash {name}")));
}
