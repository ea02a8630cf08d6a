//! The access policy; starts, confines, watches and ends processes.
