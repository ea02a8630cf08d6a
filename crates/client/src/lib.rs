//! Connects to the server, starting it if needed.
