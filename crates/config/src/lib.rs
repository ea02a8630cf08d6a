//! Finds, parses, checks and edits settings.
