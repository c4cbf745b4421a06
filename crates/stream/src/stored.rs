//! Declaring a model's state, and checking it on load.

use crate::{Error, Result};

/// Declares a struct whose state is checked whenever it is loaded.
///
/// The struct gets `Serialize` and `Deserialize`. Fields in a `transient` block, for caches and
/// scratch space, are not stored and load as their defaults. Loading ends with the struct's own
/// `fn restore(&mut self) -> Result<()>`, which refuses contradictory state and rebuilds caches.
/// The calling crate must depend on `serde`.
///
/// ```
/// stream::stored! {
///     /// Values with a cached sum.
///     pub struct Summed {
///         values: Vec<f64>,
///     }
///     transient {
///         sum: f64,
///     }
/// }
///
/// impl Summed {
///     fn restore(&mut self) -> stream::Result<()> {
///         self.sum = self.values.iter().sum();
///         stream::check_state(self.sum.is_finite(), "a value is not finite")
///     }
/// }
/// ```
#[macro_export]
macro_rules! stored {
    (
        $(#[$meta:meta])*
        $vis:vis struct $name:ident $(<$($param:ident $(: $bound:path)? $(= $default:ty)?),+>)? {
            $($(#[$field_meta:meta])* $field_vis:vis $field:ident: $type:ty,)*
        }
        $(transient {
            $($(#[$cache_meta:meta])* $cache_vis:vis $cache:ident: $cache_type:ty,)*
        })?
    ) => {
        #[derive(::serde::Serialize)]
        $(#[$meta])*
        $vis struct $name $(<$($param $(: $bound)? $(= $default)?),+>)? {
            $($(#[$field_meta])* $field_vis $field: $type,)*
            $($($(#[$cache_meta])* #[serde(skip)] $cache_vis $cache: $cache_type,)*)?
        }

        const _: () = {
            #[derive(::serde::Deserialize)]
            $(#[$meta])*
            pub struct Unchecked $(<$($param $(: $bound)?),+>)? {
                $($(#[$field_meta])* $field: $type,)*
            }

            impl<'de $($(, $param $(: $bound)?)+)?> ::serde::Deserialize<'de>
                for $name $(<$($param),+>)?
            $(where Unchecked<$($param),+>: ::serde::Deserialize<'de>)?
            {
                fn deserialize<De: ::serde::Deserializer<'de>>(
                    deserializer: De,
                ) -> ::core::result::Result<Self, De::Error> {
                    let state: Unchecked $(<$($param),+>)? =
                        ::serde::Deserialize::deserialize(deserializer)?;
                    let mut loaded = Self {
                        $($field: state.$field,)*
                        $($($cache: ::core::default::Default::default(),)*)?
                    };
                    loaded.restore().map_err(::serde::de::Error::custom)?;
                    Ok(loaded)
                }
            }
        };
    };
}

/// Gives [`Error::InvalidState`] with `fault` unless `sound` holds.
pub fn check_state(sound: bool, fault: &'static str) -> Result<()> {
    if sound { Ok(()) } else { Err(Error::InvalidState(fault)) }
}

/// Gives [`Error::InvalidState`] unless there are `len` values and all are finite.
pub fn check_parameters(values: &[f64], len: usize) -> Result<()> {
    check_state(values.len() == len, "a model has too many or too few parameters")?;
    check_state(values.iter().all(|value| value.is_finite()), "a parameter is not finite")
}
