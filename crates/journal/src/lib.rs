//! The effect gate: intents, outcomes, receipts and recovery.
