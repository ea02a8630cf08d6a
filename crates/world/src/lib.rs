//! Channels, participants, messages and delivery.
