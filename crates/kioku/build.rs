//! Link options for a release build that keep each process small. Each is used only if it works with this linker and
//! this C library. docs/performance.md says what they save.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

/// The functions that a usual run calls, in the order of their first calls. `scripts/order-code` writes it. The kernel
/// maps code 64 KiB or more at a time, so scattered functions would make most of the program resident.
const ORDER: &str = "code-order.txt";

fn main() {
    println!("cargo::rerun-if-changed={ORDER}");
    let var = |name| env::var(name).unwrap_or_default();
    if var("PROFILE") != "release" || var("CARGO_CFG_TARGET_OS") != "linux" || var("HOST") != var("TARGET") {
        return;
    }
    let order = Path::new(&var("CARGO_MANIFEST_DIR")).join(ORDER);
    let options = [
        format!("-Wl,--no-warn-symbol-ordering,--symbol-ordering-file={}", order.display()),
        "-Wl,-z,pack-relative-relocs".into(),
    ];
    for option in options.iter().filter(|option| works(option, &PathBuf::from(var("OUT_DIR")))) {
        println!("cargo::rustc-link-arg-bin=kioku={option}");
    }
}

/// Whether an empty program links with `option`, without a warning, and runs.
fn works(option: &str, folder: &Path) -> bool {
    let (source, program) = (folder.join("probe.rs"), folder.join("probe"));
    fs::write(&source, "#![deny(linker_messages)] fn main() {}").expect("a writable OUT_DIR");
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
    rustc.args(flags.split('\x1f').filter(|flag| !flag.is_empty()));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.arg(format!("-Clink-arg={option}")).arg(source).arg("-o").arg(&program);
    let succeeds = |command: &mut Command| command.stderr(Stdio::null()).status().is_ok_and(|status| status.success());
    succeeds(&mut rustc) && succeeds(&mut Command::new(program))
}
