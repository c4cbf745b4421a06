//! Settings: plain structs with a default, a range and a description for each field.

use std::fmt::Display;
use std::ops::{Bound, RangeBounds};

use serde::{Serialize, de::DeserializeOwned};

use crate::{Error, MAX_MAGNITUDE, Result};

/// A range of real numbers whose ends may be left out.
pub type Interval = (Bound<f64>, Bound<f64>);

/// Above 0 and at most [`MAX_MAGNITUDE`].
pub const POSITIVE: Interval = (Bound::Excluded(0.0), Bound::Included(MAX_MAGNITUDE));
/// From 0 to [`MAX_MAGNITUDE`].
pub const NON_NEGATIVE: Interval = (Bound::Included(0.0), Bound::Included(MAX_MAGNITUDE));
/// Within [`MAX_MAGNITUDE`] of 0.
pub const FINITE: Interval = (Bound::Included(-MAX_MAGNITUDE), Bound::Included(MAX_MAGNITUDE));
/// Above 0 and below 1.
pub const OPEN_UNIT: Interval = (Bound::Excluded(0.0), Bound::Excluded(1.0));
/// Above 0 and at most 1.
pub const FRACTION: Interval = (Bound::Excluded(0.0), Bound::Included(1.0));

/// What [`settings!`](crate::settings!) gives a struct, so that a registry can list and set it.
pub trait Settings: Clone + Default + Serialize + DeserializeOwned {
    /// The name and the description of each field.
    const KEYS: &'static [(&'static str, &'static str)];

    /// Refuses a field that is outside its range.
    fn validate(&self) -> Result<()>;

    /// The settings as the method's paper has them; the defaults, unless they depart from it. A
    /// system's parts have settings of their own, and its blueprint's `paper` gives those too.
    fn paper() -> Self {
        Self::default()
    }

    /// The settings under another name than `default` and `paper`, if they have one.
    fn preset(_name: &str) -> Option<Self> {
        None
    }
}

/// Declares a settings struct that can gain fields without breaking its users.
///
/// Each field has a default, may have a range, and gets a setter of the same name. A trailing
/// `check` names a function for rules that span fields, `paper` gives [`Settings::paper`], and
/// `preset` gives [`Settings::preset`]. The calling crate must depend on `serde`.
///
/// Stored settings that lack a field load with its default.
///
/// ```
/// use stream::Settings;
///
/// stream::settings! {
///     /// How a window is kept.
///     pub struct WindowSettings {
///         /// Rows kept.
///         rows: usize = 100, in 1..;
///         /// Whether old rows count less.
///         fade: bool = false;
///     }
/// }
///
/// let refusal = WindowSettings::default().rows(0).validate().unwrap_err();
/// assert_eq!(refusal.to_string(), "`rows` must be at least 1, got 0");
/// ```
#[macro_export]
macro_rules! settings {
    (
        $(#[$meta:meta])*
        $vis:vis struct $name:ident {
            $($(#[doc = $doc:literal])+ $field:ident: $type:ty = $default:expr $(, in $range:expr)?;)*
        }
        $(check $check:path;)?
        $(paper $paper:expr;)?
        $(preset $preset_name:literal => $preset:expr;)*
    ) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq, ::serde::Serialize, ::serde::Deserialize)]
        #[serde(default, deny_unknown_fields)]
        #[non_exhaustive]
        $vis struct $name {
            $(
                $(#[doc = $doc])+
                #[doc = concat!("\n\nDefault: `", stringify!($default), "`.")]
                pub $field: $type,
            )*
        }

        #[allow(clippy::derivable_impls)]
        impl ::core::default::Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        #[allow(dead_code, clippy::wrong_self_convention)]
        impl $name {
            $(
                $(#[doc = $doc])+
                #[must_use]
                pub fn $field(mut self, $field: $type) -> Self {
                    self.$field = $field;
                    self
                }
            )*
        }

        impl $crate::Settings for $name {
            const KEYS: &'static [(&'static str, &'static str)] =
                &[$((stringify!($field), concat!($($doc),+).trim_ascii())),*];

            fn validate(&self) -> $crate::Result<()> {
                $($($crate::settings::check_range(stringify!($field), self.$field, $range)?;)?)*
                $($check(self)?;)?
                Ok(())
            }

            $(fn paper() -> Self {
                $paper
            })?

            fn preset(_name: &str) -> Option<Self> {
                None$(.or_else(|| (_name == $preset_name).then(|| $preset)))*
            }
        }
    };
}

/// Refuses a setting that is outside `range`, saying what it may be.
pub fn check_range<T: PartialOrd + Display>(
    name: &'static str,
    value: T,
    range: impl RangeBounds<T>,
) -> Result<()> {
    if range.contains(&value) {
        return Ok(());
    }
    let describe = |end: Bound<&T>, closed: &str, open: &str| match end {
        Bound::Included(limit) => Some(format!("{closed} {}", short(limit))),
        Bound::Excluded(limit) => Some(format!("{open} {}", short(limit))),
        Bound::Unbounded => None,
    };
    let low = describe(range.start_bound(), "at least", "above");
    let high = describe(range.end_bound(), "at most", "below");
    let expected: Vec<String> = low.into_iter().chain(high).collect();
    Err(Error::setting(name, expected.join(" and "), short(&value)))
}

fn short(number: &impl Display) -> String {
    let text = number.to_string();
    match text.parse::<f64>() {
        Ok(value) if text.len() > 15 => format!("{value:e}"),
        _ => text,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_states_the_range_and_the_value() {
        let message = |value, range| check_range("rate", value, range).unwrap_err().to_string();
        assert_eq!(message(1.0, OPEN_UNIT), "`rate` must be above 0 and below 1, got 1");
        assert_eq!(message(f64::NAN, POSITIVE), "`rate` must be above 0 and at most 1e19, got NaN");
    }
}
