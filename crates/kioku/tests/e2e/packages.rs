//! `kioku.packages`, with the real npm, Cargo and uv, against registries that the tests serve.

use std::path::Path;

use kioku_test_support::*;

use crate::runners::{refusal, value};
use crate::support::*;

const VERSIONS: [&str; 6] = ["1.0.0", "1.10.0", "1.2.0", "2.0.0", "2.1.0", "3.0.0-rc.1"];

/// A project that has locked `left` at 1.0.0, which was all that its registry had then.
struct Fixture {
    home: TestHome,
    site: Site,
    /// The manifest and the lock file.
    files: [&'static str; 2],
}

impl Fixture {
    fn new(
        files: [&'static str; 2],
        lock: &str,
        publish: fn(&Site, &str, &[&str]),
        project: impl FnOnce(TestHome, &str) -> TestHome,
    ) -> Self {
        let site = Site::default();
        let origin = site.listen();
        let home =
            project(TestHome::without_model(), &origin).with_config(&format!("packages.advisory_url = '{origin}'"));
        publish(&site, &origin, &VERSIONS[..1]);
        Running::start(home.program("sh").args(["-c", lock])).wait().success();
        publish(&site, &origin, &VERSIONS);
        Self { home, site, files }
    }

    fn contents(&self) -> [String; 2] {
        self.files.map(|file| self.home.read(file))
    }

    /// What holds for every manager. `requirements` are the manifest's, before and after the move to 2.0.0.
    #[track_caller]
    fn check(&self, options: &str, requirements: [&str; 2]) {
        let (home, before) = (&self.home, self.contents());
        let offer = value(home, &format!("(packages:versions \"left\" {options})"));
        assert_eq!(json!([offer["locked"], offer["latest"]]), json!([["1.0.0"], "2.1.0"]), "{offer}");
        assert_eq!(
            json!(offer["versions"].as_array().unwrap()[1..]),
            json!(["2.1.0", "2.0.0", "1.10.0", "1.2.0", "1.0.0"])
        );

        assert_contains(
            refusal(home, &format!("(packages:update \"left\" :version \"9.0.0\" {options})")),
            "failed (exit code",
        );
        assert_eq!(self.contents(), before);

        let update = value(home, &format!("(packages:update \"left\" :version \"2.0.0\" {options})"));
        assert_eq!(update["moved"], json!([{"name": "left", "from": ["1.0.0"], "to": ["2.0.0"]}]), "{update}");
        assert_eq!(self.contents()[0], before[0].replace(requirements[0], requirements[1]));
        let newest = &log(home).into_iter().find(|operation| operation["op"] == update["op"]).unwrap();
        assert_eq!(newest["changes"].as_array().unwrap().len(), 2, "{newest}");
        home.kioku(["undo", update["op"].as_str().unwrap()]).success();
        assert_eq!(self.contents(), before);

        assert_eq!(value(home, &format!("(packages:update \"left\" {options})"))["locked"], json!(["1.10.0"]));
        assert_eq!(self.contents()[0], before[0]);
        let downloads = [".tgz ", ".tar.gz ", "/download "];
        assert!(!self.site.take_requests().iter().any(|request| downloads.iter().any(|end| request.contains(end))));
    }
}

#[test]
fn npm() {
    let publish = |site: &Site, origin: &str, versions: &[&str]| {
        let release = |version: &str| {
            let dist = json!({"tarball": format!("{origin}/left-{version}.tgz")});
            json!({"name": "left", "version": version, "dist": dist, "scripts": {"install": "exit 1"}})
        };
        let all: Value = versions.iter().map(|version| (*version, release(version))).collect();
        let latest = versions.get(4).unwrap_or(&versions[0]);
        site.put_json("/left", [json!({"name": "left", "versions": all, "dist-tags": {"latest": latest}})]);
    };
    let lock = "npm install --package-lock-only --ignore-scripts --no-audit --no-update-notifier";
    let fixture = Fixture::new(["package.json", "package-lock.json"], lock, publish, |home, origin| {
        let scripts = json!({"preinstall": "exit 1", "prepare": "exit 1", "dependencies": "exit 1"});
        let manifest = json!({"scripts": scripts, "devDependencies": {"left": "^1.0.0"}});
        home.with_file("package.json", format!("{manifest:#}\n").replace('\n', "\r\n"))
            .with_file(".npmrc", format!("registry={origin}\nignore-scripts=false\nprefer-online=true\n"))
    });
    fixture.home.write("node_modules/left/package.json", r#"{"name": "left", "version": "1.0.0"}"#);
    fixture.check("", ["^1.0.0", "^2.0.0"]);
    assert_contains(fixture.home.read("node_modules/left/package.json"), "1.0.0");
    assert!(!fixture.contents()[1].contains("\"link\""));
}

#[test]
fn cargo_in_a_member_that_inherits_the_requirement() {
    let publish = |site: &Site, origin: &str, versions: &[&str]| {
        let line = |version: &str, yanked: bool| {
            let entry = json!({"name": "left", "vers": version, "deps": [], "features": {}, "cksum": "0".repeat(64), "yanked": yanked});
            format!("{entry}\n")
        };
        let page: String = versions.iter().map(|version| line(version, false)).chain([line("4.0.0", true)]).collect();
        site.put("/le/ft/left", "text/plain", page);
        site.put_json("/config.json", [json!({"dl": origin})]);
    };
    let fixture = Fixture::new(["Cargo.toml", "Cargo.lock"], "cargo generate-lockfile", publish, |home, origin| {
        let mirror = format!("source.crates-io.replace-with = 'own'\nsource.own.registry = 'sparse+{origin}/'\n");
        home.with_file(".cargo/config.toml", mirror)
            .with_file(
                "Cargo.toml",
                "\u{feff}[workspace]\r\nmembers = ['app']\r\ndependencies.left = '1.0.0' # why\r\n",
            )
            .with_file(
                "app/Cargo.toml",
                "[package]\nname = 'app'\nedition = '2021'\n[dependencies]\nleft.workspace = true\n",
            )
            .with_file("app/src/lib.rs", "")
    });
    fixture.check(":directory \"app\"", ["1.0.0", "2.0.0"]);
    let (home, form) = (&fixture.home, "(packages:update \"left\")");
    assert_contains(&value(home, form)["note"], "Nothing was changed");
    home.write("Cargo.lock", "version = 4\n<<<<<<< HEAD\n");
    assert_contains(refusal(home, form), "at line 2");
}

#[test]
fn uv() {
    let publish = |site: &Site, origin: &str, versions: &[&str]| {
        let file = |version: &&str| {
            let version = version.replace("-rc.", "rc");
            // The newest has no wheel, so its dependencies are known only to its build script.
            let name = if version.contains("rc") {
                format!("left-{version}.tar.gz")
            } else {
                format!("left-{version}-py3-none-any.whl")
            };
            site.put(
                &format!("/{name}.metadata"),
                "text/plain",
                format!("Metadata-Version: 2.1\nName: left\nVersion: {version}\n"),
            );
            json!({"filename": name, "url": format!("{origin}/{name}"), "hashes": {"sha256": "0".repeat(64)}, "core-metadata": name.ends_with("whl")})
        };
        let page = json!({"meta": {"api-version": "1.0"}, "name": "left", "files": versions.iter().map(file).collect::<Value>()});
        site.put("/simple/left/", "application/vnd.pypi.simple.v1+json", page.to_string());
    };
    let fixture =
        Fixture::new(["pyproject.toml", "uv.lock"], "uv lock --no-python-downloads", publish, |home, origin| {
            let peers = std::env::var_os("KIOKU_PEERS_DIR").expect("run the tests with scripts/test");
            let path = format!("{}:{}", Path::new(&peers).join("uv/bin").display(), std::env::var("PATH").unwrap());
            let project =
                "[project]\nname = 'app'\nversion = '1'\nrequires-python = '>=3.8'\ndependencies = ['Left~=1.0']\n";
            home.with_env("PATH", path).with_file(
                "pyproject.toml",
                format!("{project}[[tool.uv.index]]\nurl = '{origin}/simple'\ndefault = true\n"),
            )
        });
    fixture.check("", ["~=1.0", "~=2.0"]);
    fixture.home.write("pyproject.toml", fixture.contents()[0].replace("~=", ">="));
    assert_contains(refusal(&fixture.home, r#"(packages:update "left" :version "3.0.0rc1")"#), "no usable wheels");
    assert!(!fixture.home.exists(".venv"));
}

#[test]
fn advisories_are_those_of_the_locked_version_and_no_answer_is_an_error() {
    let site = Site::default();
    let home = TestHome::without_model()
        .with_config(&format!("packages.advisory_url = '{}'", site.listen()))
        .with_file("package.json", "\u{feff}{}")
        .with_file("Cargo.toml", "")
        .with_file("Cargo.lock", "[[package]]\r\nname = 'left'\r\nversion = '1.0.0'\r\n");
    let form = r#"(packages:advisories "left")"#;
    assert_contains(refusal(&home, form), "404");

    let affected = |name: &str, fixed: &str| {
        let ranges = json!([{"type": "SEMVER", "events": [{"introduced": "0"}, {"fixed": fixed}]}]);
        json!({"package": {"name": name, "ecosystem": "crates.io"}, "ranges": ranges})
    };
    let record = json!({
        "id": "TEST-1", "aliases": ["TEST-2"], "summary": "Pads\ntoo far", "database_specific": {"severity": "HIGH"},
        "affected": [affected("right", "7.0.0"), affected("left", "1.2.0")],
    });
    let first = json!({"vulns": [{"id": "TEST-0", "withdrawn": "2026-01-01T00:00:00Z"}], "next_page_token": "more"});
    site.put_json("/v1/query", [first, json!({"vulns": [record]}), json!({}), json!({"message": "Sign in"})]);
    let expected = json!([{
        "id": "TEST-1", "aliases": ["TEST-2"], "summary": "Pads too far", "severity": "HIGH",
        "affects": ["1.0.0"], "fixed": ["1.2.0"],
    }]);
    assert_eq!(value(&home, form)["advisories"], expected);
    let asked = r#"{"package":{"name":"left","ecosystem":"crates.io"},"version":"1.0.0","page_token":"more"}"#;
    assert_contains(site.take_requests().last().unwrap(), asked);
    assert_eq!(value(&home, r#"(packages:advisories "left" :version "1.2.0")"#)["advisories_total"], 0);
    assert_contains(refusal(&home, form), "did not answer as OSV does");

    site.take_requests();
    for (form, complaint) in [
        (r#"(packages:advisories "right")"#, "more than one"),
        (r#"(packages:update "right" :manager :cargo)"#, "is not in"),
        (r#"(packages:update "left" :manager :npm)"#, "has no npm-shrinkwrap.json or package-lock.json"),
        (r#"(packages:update "--global")"#, "not a package's name"),
        (r#"(packages:update "left" :version "file:../left")"#, "not a version"),
    ] {
        assert_contains(refusal(&home, form), complaint);
    }
    home.configure("mode = 'protected'");
    for function in ["versions", "advisories", "update"] {
        assert_contains(refusal(&home, &format!("(packages:{function} \"left\")")), "needs the network");
    }
    assert_eq!(site.take_requests(), [""; 0]);
}
