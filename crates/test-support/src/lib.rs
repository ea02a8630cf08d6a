//! A scripted model server and a temporary home for tests.
