//! Running commands, in the foreground and as jobs.

pub(crate) mod exec;
mod input;
mod jobs;
pub(crate) mod live;
mod own;
mod program;
pub(crate) mod report;
mod result;

pub(crate) use exec::{directory, duration, shell_argv, start, start_if};
pub use jobs::Jobs;
pub(crate) use own::run_own;
pub(crate) use program::{Location, quote, scratch_folder};
pub(crate) use report::{ending, of_command};

use crate::table::{Declared, declare};

pub fn operations() -> Vec<Declared> {
    vec![
        declare::<exec::Exec>(),
        declare::<result::GetResult>(),
        declare::<program::RunCommand>(),
        declare::<program::CollectJob>(),
    ]
}
