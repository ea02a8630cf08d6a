//! Matching commands against rules. In doubt an allow rule does not match, and a deny rule does.

use super::programs::{first_operands, is_assignment, is_option, name, runs_any_code};
use super::shell::Script;

/// Options by which git runs a program of the caller's choice. It accepts them shortened.
const RUNS_A_PROGRAM: [&str; 3] = ["--exec", "--receive-pack", "--upload-pack"];

/// Commands whose next word still names an action rather than its object.
const TWO_LEVELS: [&str; 8] =
    ["gh", "glab", "aws", "gcloud", "docker compose", "docker image", "docker container", "npm run"];

/// Whether every part of `text` starts with one of `prefixes`, and the shell would do nothing besides.
pub fn covers(prefixes: &[String], text: &str) -> bool {
    let starts = |words: &[String], prefix: &String| {
        let wanted = prefix.split_whitespace();
        wanted.clone().eq(words.iter().take(wanted.count().max(1)))
    };
    !prefixes.is_empty()
        && plain_commands(text)
            .is_some_and(|all| all.iter().all(|words| prefixes.iter().any(|prefix| starts(words, prefix))))
}

/// The prefix to offer for "always": the program and its subcommand, or else the whole command.
pub fn suggest(text: &str) -> Option<String> {
    let [words] = <[_; 1]>::try_from(plain_commands(text)?).ok()?;
    let program = &words[0];
    // A script in the workspace is whatever the agent last wrote into it.
    if runs_any_code(program) || program.contains('/') || is_assignment(program) {
        return None;
    }
    let is_action = |word: &&String| !is_option(word) && word.chars().all(|c| c.is_ascii_lowercase() || c == '-');
    let actions = words[1..].iter().take_while(is_action).count();
    let deep = TWO_LEVELS.iter().any(|start| start.split(' ').eq(words.iter().take(start.split(' ').count())));
    let wanted = if deep { 2 } else { 1 };
    let kept = if actions >= wanted { &words[..=wanted] } else { &words[..] };
    kept.iter().all(|word| !word.is_empty() && !word.contains(char::is_whitespace)).then(|| kept.join(" "))
}

/// The rule's options may stand anywhere. Its first other word must be the subcommand, and the rest follow in order.
pub fn forbids(rule: &str, words: &[String]) -> bool {
    let mut wanted = rule.split_whitespace();
    let Some((program, arguments)) = words.split_first() else { return false };
    if wanted.next().map(name) != Some(name(program)) {
        return false;
    }
    let (options, operands): (Vec<_>, Vec<_>) = wanted.partition(|word| is_option(word));
    let has_operands_from = |at: usize| {
        let mut rest = arguments[at..].iter();
        arguments[at] == operands[0] && operands.iter().all(|operand| rest.any(|word| word == operand))
    };
    options.iter().all(|option| has_option(arguments, option))
        && (operands.is_empty() || first_operands(arguments, 0).into_iter().any(has_operands_from))
}

/// `-rf` is also found in `-fr` and in `-r -f`.
fn has_option(arguments: &[String], option: &str) -> bool {
    let letters = |word: &'_ str| word.strip_prefix('-').filter(|rest| !rest.starts_with('-')).map(str::to_owned);
    let given: String = arguments.iter().filter_map(|word| letters(word)).collect();
    arguments.iter().any(|word| word == option || word.split('=').next() == Some(option))
        || letters(option).is_some_and(|wanted| wanted.chars().all(|letter| given.contains(letter)))
}

fn plain_commands(text: &str) -> Option<Vec<Vec<String>>> {
    let script = Script::parse(text)?;
    let runs_a_program = |words: &Vec<String>| {
        let mut options = words.iter().filter_map(|word| word.split('=').next()).filter(|option| option.len() > 2);
        name(&words[0]) == "git" && options.any(|option| RUNS_A_PROGRAM.iter().any(|full| full.starts_with(option)))
    };
    (!script.intricate && !script.commands.is_empty() && !script.commands.iter().any(runs_a_program))
        .then_some(script.commands)
}
