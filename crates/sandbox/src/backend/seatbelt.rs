//! The macOS `sandbox-exec` command line for a policy. It has never run on macOS.

use std::ffi::OsString;
use std::path::Path;

use crate::policy::{Access, Layout};

const BASE: &str = r#"(version 1)
(deny default)
(allow process-exec process-fork sysctl-read file-read-metadata)
(allow signal process-info* (target same-sandbox))
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom"))
(allow file-read* file-write* (literal "/dev/null") (literal "/dev/zero") (subpath "/dev/fd"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
"#;

const NETWORK: &str = r#"(allow system-socket)
(allow network-bind network-inbound (local ip))
(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
(allow mach-lookup (global-name "com.apple.trustd.agent") (global-name "com.apple.SystemConfiguration.configd"))
"#;

/// Paths go in as parameters, so no name can be read as part of the profile. The last rule that matches wins, and a
/// layout lists a folder before what it holds.
pub fn command(layout: &Layout, offline: bool, temp: Option<&Path>) -> Vec<OsString> {
    let mut words = vec![OsString::from("/usr/bin/sandbox-exec")];
    let mut profile = format!("{BASE}{}", if offline { "" } else { NETWORK });
    let rules = layout.rules.iter().map(|(path, access)| (path.as_path(), *access));
    for (index, (path, access)) in rules.chain(temp.map(|temp| (temp, Access::Write))).enumerate() {
        let mut definition = OsString::from(format!("-DP{index}="));
        definition.push(path);
        words.push(definition);
        let tree = format!(r#"(subpath (param "P{index}"))"#);
        profile += &match access {
            Access::Hidden => format!("(deny file-read* file-write* {tree})\n"),
            Access::Read => format!("(allow file-read* {tree})\n(deny file-write* {tree})\n"),
            Access::Write => format!("(allow file-read* file-write* {tree})\n"),
        };
    }
    words.extend(["-p".into(), profile.into(), "--".into()]);
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn deeper_rules_come_later_and_paths_stay_out_of_the_profile() {
        let mut layout = Layout::default();
        let rules = [("/w\")/.git/hooks", Access::Read), ("/w\")", Access::Write), ("/w\")/state", Access::Hidden)];
        layout.rules.extend(rules.map(|(path, access)| (path.into(), access)));
        let words = command(&layout, true, None);
        assert_eq!(words[1..5], ["-DP0=/w\")", "-DP1=/w\")/.git/hooks", "-DP2=/w\")/state", "-p"]);
        let expected = r#"(allow file-read* file-write* (subpath (param "P0")))
(allow file-read* (subpath (param "P1")))
(deny file-write* (subpath (param "P1")))
(deny file-read* file-write* (subpath (param "P2")))
"#;
        assert_eq!(words[5].to_str().unwrap().strip_prefix(BASE), Some(expected));
        assert!(command(&layout, false, None)[5].to_str().unwrap().contains(NETWORK));
    }
}
