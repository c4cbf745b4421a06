//! The one grammar behind models, detectors and streams, and how its keys become settings.

mod entry;
mod keys;
mod sweep;
mod syntax;

pub use entry::Description;
pub(crate) use entry::{Checked, Entry, Resolved, entry, resolve_one, unknown_name};
pub use keys::Key;
pub(crate) use keys::{describe, settings};
pub(crate) use sweep::expand;
pub(crate) use syntax::{Part, parse};

/// Why a spec was refused. Its text names the valid choices.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SpecError(pub(crate) String);

impl From<SpecError> for stream::Error {
    fn from(error: SpecError) -> Self {
        Self::setting("spec", "valid", error)
    }
}

/// Stores a spec as its text with every key spelled out, so that it keeps its meaning if a default
/// changes, and compares specs by that text. The type needs `FromStr` and `in_full`.
macro_rules! stored_as_text {
    ($spec:ident) => {
        impl serde::Serialize for $spec {
            fn serialize<S: serde::Serializer>(
                &self,
                serializer: S,
            ) -> std::result::Result<S::Ok, S::Error> {
                serializer.serialize_str(&self.in_full())
            }
        }

        impl<'de> serde::Deserialize<'de> for $spec {
            fn deserialize<D: serde::Deserializer<'de>>(
                deserializer: D,
            ) -> std::result::Result<Self, D::Error> {
                <String as serde::Deserialize>::deserialize(deserializer)?
                    .parse()
                    .map_err(serde::de::Error::custom)
            }
        }

        impl PartialEq for $spec {
            fn eq(&self, other: &Self) -> bool {
                self.in_full() == other.in_full()
            }
        }

        impl std::fmt::Debug for $spec {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, "{}({self})", stringify!($spec))
            }
        }
    };
}
pub(crate) use stored_as_text;
