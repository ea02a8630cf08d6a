//! A source tree of any size.

use kioku_test_support::TestHome;

/// 25 files to a module and 1,000 to a package, each with contents of its own.
pub fn populate(home: &TestHome, files: usize) {
    for number in 0..files {
        let line = |line| format!("pub fn item_{number}(value: u32) -> u32 {{ value + {line} }}\n");
        let path = format!("package_{}/module_{}/file_{number}.rs", number / 1000, number / 25);
        home.write(path, (0..30).map(line).collect::<String>());
    }
    // Or the first sync that is measured would pay for these writes.
    rustix::fs::sync();
}
