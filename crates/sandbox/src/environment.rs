use std::collections::BTreeMap;

/// Editors fail rather than accept, so that nothing is saved that nobody wrote. Git's is the exception: it takes the
/// prepared message, which lets a rebase or merge go on, and git refuses an empty one by itself.
const OVERRIDES: &[(&str, &str)] = &[
    ("EDITOR", "false"),
    ("VISUAL", "false"),
    ("GIT_EDITOR", "true"),
    ("GIT_SEQUENCE_EDITOR", "true"),
    ("PAGER", "cat"),
    ("GIT_PAGER", "cat"),
    ("GH_PAGER", "cat"),
    ("MANPAGER", "cat"),
    ("SYSTEMD_PAGER", "cat"),
    ("AWS_PAGER", ""),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GIT_ASKPASS", ""),
    ("GCM_INTERACTIVE", "never"),
    ("GH_PROMPT_DISABLED", "1"),
    ("SSH_ASKPASS_REQUIRE", "never"),
    ("PIP_NO_INPUT", "1"),
    ("DEBIAN_FRONTEND", "noninteractive"),
    ("TERM", "dumb"),
    ("NO_COLOR", "1"),
];

const REMOVED: &[&str] =
    &["SSH_ASKPASS", "SUDO_ASKPASS", "GPG_TTY", "GH_EDITOR", "HGEDITOR", "JJ_EDITOR", "SVN_EDITOR", "KUBE_EDITOR"];

/// Changes a command's environment so that no editor, pager or prompt waits for a person.
pub fn non_interactive(env: &mut BTreeMap<String, String>) {
    env.retain(|name, _| !REMOVED.contains(&name.as_str()));
    env.extend(OVERRIDES.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())));
}
