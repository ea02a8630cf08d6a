//! Finds, reads, deploys and installs skills.
