//! Running commands with `--json` in one home, and keeping what they printed.

use std::cell::RefCell;

use kioku_test_support::*;

use crate::cast::Cast;

/// Each wire format has a provider `my-FORMAT`, and a channel and an agent of its own name.
pub const FORMATS: [&str; 3] = ["chat", "responses", "anthropic"];

pub struct Tour {
    pub cast: Cast,
    /// The provider `vectors`, and whatever else a command asks of the web.
    pub site: Site,
    /// Each command line, with each JSON value that it printed.
    pub printed: RefCell<Vec<(String, Value)>>,
}

impl Tour {
    /// Points the home's providers at this tour's own servers.
    pub fn new(home: TestHome) -> Self {
        let (mut cast, site) = (Cast::new(""), Site::default());
        let origin = site.listen();
        cast.home = home.with_env("GITHUB_API_URL", &origin);
        for api in FORMATS {
            let url = cast.model.base_url();
            cast.configure(&format!("[providers.my-{api}]\napi = '{api}'\nbase_url = '{url}'\nretry_delay_ms = 5"));
        }
        cast.configure(&format!("providers.vectors.base_url = '{origin}'"));
        site.put_json("/embeddings", [vectors(1)]);
        Self { cast, site, printed: RefCell::default() }
    }

    /// The last value that the command printed. The line is split as a shell would.
    #[track_caller]
    pub fn run(&self, line: &str) -> Value {
        self.ending_with(0, line)
    }

    #[track_caller]
    pub fn ending_with(&self, status: i32, line: &str) -> Value {
        self.keep(line, self.start(line).wait(), status).pop().unwrap_or_default()
    }

    pub fn start(&self, line: &str) -> Running {
        self.spawn(words(line))
    }

    #[track_caller]
    pub fn keep(&self, line: &str, output: Output, status: i32) -> Vec<Value> {
        assert!(output.code == status, "`kioku {line}` should exit with {status}, but got {output}");
        let values = output.events();
        self.printed.borrow_mut().extend(values.iter().map(|value| (line.to_owned(), value.clone())));
        values
    }

    /// The model takes these steps and says "Done.". No tool call may fail.
    #[track_caller]
    pub fn turn(&self, arguments: &str, steps: impl IntoIterator<Item = Step>) {
        self.model.extend(steps.into_iter().chain([says("Done.")]));
        let line = format!("exec {arguments}");
        for event in self.keep(&line, self.start(&line).wait(), 0) {
            assert!(event["type"] != "tool_end" || event["ok"] == true, "{event:#}");
        }
    }

    /// The field of each item that the command lists.
    #[track_caller]
    pub fn each(&self, line: &str, field: &str) -> Vec<String> {
        items(&self.run(line)).iter().map(|item| text(&item[field]).to_owned()).collect()
    }

    /// The ID of the latest operation whose summary holds `part`.
    #[track_caller]
    pub fn operation(&self, part: &str) -> String {
        let log = self.run("log --limit 1000");
        let found = items(&log).iter().find(|operation| text(&operation["summary"]).contains(part));
        text(&found.unwrap_or_else(|| panic!("no operation mentions {part}: {log:#}"))["op"]).to_owned()
    }
}

impl std::ops::Deref for Tour {
    type Target = Cast;

    fn deref(&self) -> &Cast {
        &self.cast
    }
}

pub fn words(line: &str) -> Vec<String> {
    kioku_tui::split_words(&format!("{line} --json")).unwrap()
}

pub fn vectors(count: usize) -> Value {
    json!({ "data": Vec::from_iter((0..count).map(|index| json!({ "index": index, "embedding": [1, index, 0] }))) })
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("not a string: {value}"))
}

#[track_caller]
pub fn items(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("not an array: {value}"))
}

pub fn says_json(reply: Value) -> Step {
    says(reply.to_string())
}
