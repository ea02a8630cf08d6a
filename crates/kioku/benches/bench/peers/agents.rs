//! How each agent is found, pointed at the scripted model and asked for one turn.
//!
//! A peer keeps its defaults, except that whatever would call home is off: with no network it would only add waiting.

use std::path::PathBuf;
use std::{env, fs};

use kioku_test_support::{Step, TestHome, Value, calls, json, kioku_binary};

/// So that no agent compacts its context.
const WINDOW: u32 = 1_000_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Agent {
    Kioku,
    Codex,
    Pi,
    Opencode,
}

impl Agent {
    /// kioku, then the peers that `KIOKU_BENCH_PEERS` names, by default all.
    pub fn chosen() -> Vec<Self> {
        let names = env::var("KIOKU_BENCH_PEERS").unwrap_or_else(|_| "codex,pi,opencode".into());
        let peers = names.split([',', ' ']).filter(|name| !name.is_empty()).map(|name| {
            let peer =
                [Self::Codex, Self::Pi, Self::Opencode].into_iter().find(|it| it.name().eq_ignore_ascii_case(name));
            peer.unwrap_or_else(|| panic!("KIOKU_BENCH_PEERS names `{name}`; the peers are codex, pi and opencode"))
        });
        [Self::Kioku].into_iter().chain(peers).collect()
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Kioku => "kioku",
            Self::Codex => "Codex",
            Self::Pi => "pi",
            Self::Opencode => "opencode",
        }
    }

    /// A peer's name comes with the version that is installed.
    pub fn title(self) -> String {
        let package = match self {
            Self::Kioku => return self.name().into(),
            Self::Codex => "@openai/codex",
            Self::Pi => "@mariozechner/pi-coding-agent",
            Self::Opencode => "opencode-ai",
        };
        let manifest = fs::read(installed(&format!("{package}/package.json"))).unwrap();
        format!("{} {}", self.name(), serde_json::from_slice::<Value>(&manifest).unwrap()["version"].as_str().unwrap())
    }

    /// A native program is started directly, which spares it the cost of its launcher in Node.js.
    pub fn program(self) -> PathBuf {
        let arch = env::consts::ARCH;
        let npm_arch = if arch == "aarch64" { "arm64" } else { "x64" };
        match self {
            Self::Kioku => kioku_binary(),
            Self::Codex => {
                installed(&format!("@openai/codex-linux-{npm_arch}/vendor/{arch}-unknown-linux-musl/bin/codex"))
            }
            Self::Pi => installed(".bin/pi"),
            Self::Opencode => installed(&format!("opencode-linux-{npm_arch}/bin/opencode")),
        }
    }

    /// Those for one turn without a user interface. The prompt follows.
    pub fn arguments(self) -> &'static [&'static str] {
        match self {
            Self::Kioku => &["exec"],
            Self::Codex => &["exec", "--sandbox", "workspace-write"],
            Self::Pi => &["--provider", "scripted", "--model", "model", "--print"],
            Self::Opencode => &["run"],
        }
    }

    pub fn shell_call(self, command: &str) -> Step {
        match self {
            Self::Kioku => calls("exec", json!({"command": command})),
            Self::Codex => calls("exec_command", json!({"cmd": command})),
            Self::Pi | Self::Opencode => calls("bash", json!({"command": command})),
        }
    }

    /// A home that holds the agent's configuration and nothing else.
    pub fn fresh_home(self, base_url: &str) -> TestHome {
        let home = TestHome::without_model().with_env("SHELL", "/bin/bash");
        match self {
            Self::Kioku => kioku(home, base_url),
            Self::Codex => codex(home, base_url),
            Self::Pi => pi(home, base_url),
            Self::Opencode => opencode(home, base_url),
        }
    }
}

fn installed(path: &str) -> PathBuf {
    let prefix = env::var_os("KIOKU_BENCH_AGENTS_DIR").expect("scripts/bench has installed the peers");
    let path = PathBuf::from(prefix).join("node_modules").join(path);
    assert!(path.exists(), "{} is missing; leave that peer out with KIOKU_BENCH_PEERS", path.display());
    path
}

/// Without the tests' settings and their shared cache. The back end is named so that it cannot fall back unseen.
fn kioku(home: TestHome, base_url: &str) -> TestHome {
    let config = format!(
        "model = 'scripted/model'
         sandbox.backend = 'bubblewrap'
         providers.scripted = {{ api = 'chat', base_url = '{base_url}', context_window = {WINDOW} }}"
    );
    home.write(home.config_file(), config);
    home.with_env("KIOKU_CACHE_DIR", "")
}

fn codex(home: TestHome, base_url: &str) -> TestHome {
    let online = ["api_key_model_discovery", "apps", "daemon_updates", "in_app_updates", "plugins", "remote_plugin"];
    let features = online.map(|feature| format!("{feature} = false")).join(", ");
    let config = format!(
        "model_providers.scripted = {{ name = 'scripted', wire_api = 'responses', base_url = '{base_url}' }}
         model_provider = 'scripted'
         model = 'model'
         model_context_window = {WINDOW}
         features = {{ {features} }}
         analytics.enabled = false
         check_for_update_on_startup = false
         feedback.enabled = false
         otel.metrics_exporter = 'none'"
    );
    home.write(home.user_home().join(".codex/config.toml"), config);
    home
}

fn pi(home: TestHome, base_url: &str) -> TestHome {
    let config = json!({"providers": {"scripted": {
        "api": "openai-completions",
        "apiKey": "unused",
        "baseUrl": base_url,
        "models": [{"id": "model", "contextWindow": WINDOW}],
    }}});
    home.write(home.user_home().join(".pi/agent/models.json"), config.to_string());
    home.with_env("PI_OFFLINE", "1").with_env("PI_SKIP_VERSION_CHECK", "1").with_env("PI_TELEMETRY", "0")
}

fn opencode(home: TestHome, base_url: &str) -> TestHome {
    let config = json!({
        "provider": {"scripted": {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": base_url},
            "models": {"model": {"limit": {"context": WINDOW, "output": 32_000}}},
        }},
        "enabled_providers": ["scripted"],
        "model": "scripted/model",
        "share": "disabled",
    });
    // With the last three it takes its plugin library to be there already, and does not try to fetch it.
    let manifest = json!({"dependencies": {"@opencode-ai/plugin": "*"}});
    let files = [
        ("opencode.json", config),
        ("package-lock.json", json!({"packages": {"": manifest}})),
        ("package.json", manifest),
        ("node_modules/.package-lock.json", json!({})),
    ];
    for (name, content) in files {
        home.write(home.user_home().join(".config/opencode").join(name), content.to_string());
    }
    home.with_env("OPENCODE_DISABLE_AUTOUPDATE", "1")
        .with_env("OPENCODE_DISABLE_DEFAULT_PLUGINS", "1")
        .with_env("OPENCODE_DISABLE_LSP_DOWNLOAD", "1")
        .with_env("OPENCODE_DISABLE_MODELS_FETCH", "1")
        .with_env("npm_config_offline", "true")
}
