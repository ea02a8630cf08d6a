//! The SQLite store: one writer, migrations, backups and transactions.
