"""scripts/run, in a checkout whose `kioku` is a few lines, because a release build of the real one takes minutes."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from evals.driver import ROOT
from evals.task import write_files

CHECKOUT = {
    "Cargo.toml": '[package]\nname = "kioku"\nversion = "0.1.0"\nedition = "2024"\n[workspace]\n',
    "Cargo.lock": 'version = 4\n[[package]]\nname = "kioku"\nversion = "0.1.0"\n',
    "src/main.rs": """fn main() {
        let arguments: Vec<_> = std::env::args().skip(1).collect();
        let input = std::io::read_to_string(std::io::stdin()).unwrap();
        println!("{} {arguments:?} {input}", std::env::current_dir().unwrap().display());
        std::process::exit(3);
    }""",
}


class RunTest(unittest.TestCase):
    def setUp(self) -> None:
        self.scratch = Path(tempfile.mkdtemp(prefix="kioku run ")).resolve()
        self.addCleanup(shutil.rmtree, self.scratch)
        write_files(self.scratch / "checkout", CHECKOUT)
        shutil.copytree(ROOT / "scripts", self.scratch / "checkout/scripts")
        self.caller = self.scratch / "caller"
        write_files(self.caller, {".cargo/config.toml": '[build]\nrustc = "not-for-kioku"\n'})
        (self.caller / "link").symlink_to("../checkout/scripts/run")

    def run_link(self) -> subprocess.CompletedProcess[str]:
        variables = {name: value for name, value in os.environ.items() if name != "CARGO_TARGET_DIR"}
        command = ["./link", "exec", "two words"]
        return subprocess.run(command, cwd=self.caller, env=variables, input="piped", capture_output=True, text=True)

    def test_kioku_gets_the_callers_directory_arguments_and_streams(self) -> None:
        first, second = self.run_link(), self.run_link()
        for done in (first, second):
            self.assertEqual((done.returncode, done.stdout), (3, f'{self.caller} ["exec", "two words"] piped\n'))
        self.assertIn("Compiling", first.stderr)
        # Another Cargo on this machine may hold the package cache.
        self.assertEqual([line for line in second.stderr.splitlines() if "Blocking" not in line], [])

    def test_a_failed_build_does_not_run_the_old_binary(self) -> None:
        self.assertEqual(self.run_link().returncode, 3)
        write_files(self.scratch / "checkout", {"src/main.rs": "broken"})
        done = self.run_link()
        self.assertEqual((done.returncode, done.stdout), (101, ""))
