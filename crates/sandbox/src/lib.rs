//! The access policy; starts, confines, watches and ends processes.

mod policy;

pub use policy::{Denial, Mode, Places, Policy, Write, nearest_existing};
