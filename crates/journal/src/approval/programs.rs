//! Everything that a command line visibly runs, through wrappers and the scripts that it hands to shells.

use super::shell::Script;

/// Bounds the work on a line that is built to be expensive.
const MAX_BYTES_EXAMINED: usize = 4 << 20;

const SHELLS: &str = "sh bash dash zsh ksh ash fish";
/// Programs and keywords that run their first operand.
const WRAPPERS: &str = "env sudo doas nice ionice nohup setsid stdbuf time timeout xargs parallel command builtin exec \
                        busybox strace ltrace unshare npx bunx uvx trap ! { if then elif else while until do coproc";
/// Those that run their second.
const LATE_WRAPPERS: &str = "flock chroot su runuser taskset chrt function";
/// Those that join their arguments into a script.
const EVALUATORS: &str = "eval watch";
const INTERPRETERS: &str = "python node deno bun ruby perl php lua sbcl awk sed find source . export cd";

#[derive(Default)]
pub struct Reach {
    /// Each has at least one word.
    pub commands: Vec<Vec<String>>,
    /// The files named after `<` and `>`.
    pub redirected: Vec<String>,
    /// Scripts still to be read.
    scripts: Vec<String>,
    /// Text that is a script only if some shell reads its input.
    inputs: Vec<String>,
    shell_reads_input: bool,
    examined: usize,
}

impl Reach {
    /// None if it is too nested to follow.
    pub fn of(text: &str) -> Option<Self> {
        let mut reach = Self { scripts: vec![text.into()], ..Self::default() };
        while let Some(text) = reach.next_script() {
            reach.spend(text.len())?;
            let Script { commands, redirected, inputs, .. } = Script::parse(&text)?;
            reach.redirected.extend(redirected);
            reach.inputs.extend(inputs);
            commands.iter().try_for_each(|words| reach.add(words))?;
        }
        Some(reach)
    }

    fn next_script(&mut self) -> Option<String> {
        self.scripts.pop().or_else(|| self.inputs.pop_if(|_| self.shell_reads_input))
    }

    fn spend(&mut self, bytes: usize) -> Option<()> {
        self.examined += bytes;
        (self.examined <= MAX_BYTES_EXAMINED).then_some(())
    }

    fn add(&mut self, words: &[String]) -> Option<()> {
        let mut pending = vec![words];
        while let Some(words) = pending.pop() {
            self.spend(words.iter().map(|word| word.len() + 1).sum())?;
            let words = &words[words.iter().take_while(|word| is_assignment(word)).count()..];
            let Some((program, arguments)) = words.split_first() else { continue };
            for at in self.wrapped(name(program), arguments) {
                if arguments[at].contains(|c: char| c.is_whitespace() || ";&|($`<>'\"\\".contains(c)) {
                    self.scripts.push(arguments[at].clone());
                }
                pending.push(&arguments[at..]);
            }
            self.commands.push(words.to_vec());
        }
        Some(())
    }

    /// Where among its arguments `program` may have a command or a script to run.
    fn wrapped(&mut self, program: &str, arguments: &[String]) -> Vec<usize> {
        match program {
            "command" if arguments.first().is_some_and(|option| option.eq_ignore_ascii_case("-v")) => {}
            "echo" | "printf" => self.inputs.extend(arguments.iter().map(|text| text.replace("\\n", "\n"))),
            "find" => {
                let runs = |at: &usize| listed("-exec -execdir -ok -okdir", &arguments[at - 1]);
                return (1..arguments.len()).filter(runs).collect();
            }
            _ if listed(SHELLS, program) => {
                self.shell_reads_input |= !arguments.iter().any(|word| is_option(word) && word.ends_with('c'));
                return first_operands(arguments, 0);
            }
            _ if listed(EVALUATORS, program) => {
                let starts = first_operands(arguments, 0).into_iter().take(8);
                self.scripts.extend(starts.map(|at| arguments[at..].join(" ")));
            }
            _ if listed(WRAPPERS, program) => return first_operands(arguments, 0),
            _ if listed(LATE_WRAPPERS, program) => return first_operands(arguments, 1),
            _ => {}
        }
        Vec::new()
    }
}

/// The arguments that may be the first operand, or one of the `more` after it. Without knowing the program, a word
/// that follows an option may be either its value or an operand.
pub fn first_operands(arguments: &[String], mut more: usize) -> Vec<usize> {
    let mut found = Vec::new();
    for (at, word) in arguments.iter().enumerate().filter(|(_, word)| !is_option(word)) {
        found.push(at);
        let may_be_value = at > 0 && is_option(&arguments[at - 1]);
        if !may_be_value && !is_assignment(word) && !word.starts_with(|c: char| c.is_ascii_digit()) {
            let Some(left) = more.checked_sub(1) else { break };
            more = left;
        }
    }
    found
}

/// Whether allowing this program by name would allow anything at all.
pub fn runs_any_code(program: &str) -> bool {
    let unversioned = program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    [SHELLS, WRAPPERS, LATE_WRAPPERS, EVALUATORS, INTERPRETERS]
        .iter()
        .any(|list| listed(list, program) || listed(list, unversioned))
}

/// A program without its folder.
pub fn name(program: &str) -> &str {
    program.rsplit('/').next().unwrap_or(program)
}

pub fn is_option(word: &str) -> bool {
    word.starts_with(['-', '+'])
}

pub fn is_assignment(word: &str) -> bool {
    let is_name = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    word.split_once('=').is_some_and(|(name, _)| is_name(name.trim_end_matches('+')))
}

fn listed(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|entry| entry == word)
}
