//! One type for each kind of ID.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Without the letters that read like digits, since people type prefixes of these.
const ALPHABET: &[u8] = b"0123456789abcdefghjkmnpqrstvwxyz";
const LENGTH: usize = 12;

macro_rules! random_id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(String);

        impl $name {
            pub fn random() -> Self {
                Self((0..LENGTH).map(|_| char::from(ALPHABET[fastrand::usize(..ALPHABET.len())])).collect())
            }

            /// The same ID for the same digest.
            pub fn from_digest(digest: [u8; 32]) -> Self {
                let letter = |byte: &u8| char::from(ALPHABET[usize::from(*byte) % ALPHABET.len()]);
                Self(digest[..LENGTH].iter().map(letter).collect())
            }

            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl From<String> for $name {
            fn from(id: String) -> Self {
                Self(id)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(&self.0)
            }
        }

        #[cfg(feature = "sql")]
        impl rusqlite::ToSql for $name {
            fn to_sql(&self) -> rusqlite::Result<rusqlite::types::ToSqlOutput<'_>> {
                self.0.to_sql()
            }
        }

        #[cfg(feature = "sql")]
        impl rusqlite::types::FromSql for $name {
            fn column_result(value: rusqlite::types::ValueRef<'_>) -> rusqlite::types::FromSqlResult<Self> {
                String::column_result(value).map(Self)
            }
        }
    };
}

random_id!(
    /// A model call that learns in the background.
    CallId
);
random_id!(ChannelId);
random_id!(CheckpointId);
random_id!(
    /// For a memory that was not imported with an ID of its own.
    MemoryId
);
random_id!(ParticipantId);
random_id!(
    /// An operation in the journal.
    OpId
);
random_id!(
    /// One run of an agent, from a wake until it stops.
    TurnId
);
random_id!(PlanId);
random_id!(QuestionId);
random_id!(ReviewId);
random_id!(TaskId);

/// A message's place among all messages of the world.
pub type MessageId = i64;
