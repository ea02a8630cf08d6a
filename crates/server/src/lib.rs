//! The socket, the lifecycle and the running agents.
