//! Seeded damage to valid input, for each parser that is kioku's own. See docs/stress.md.

mod frames;
mod histories;
mod mutate;
mod requests;
mod streams;
mod texts;

use fastrand::Rng;

use crate::support::number_from_env;

/// Runs `round` with one seed after another: `usual` of them, times `KIOKU_FUZZ_FACTOR`.
fn rounds(usual: u64, mut round: impl FnMut(&mut Rng)) {
    for seed in 0..usual * number_from_env("KIOKU_FUZZ_FACTOR").unwrap_or(1) {
        let run = std::panic::AssertUnwindSafe(|| round(&mut Rng::with_seed(seed)));
        assert!(std::panic::catch_unwind(run).is_ok(), "round {seed} failed");
    }
}
