//! Significance levels, and the bound that they give.

use stream::{Error, Result};

/// Refuses levels at which drift would come before its warning.
pub(crate) fn check_levels(warning: f64, drift: f64) -> Result<()> {
    if warning >= drift {
        Ok(())
    } else {
        Err(Error::setting("warning", "at least `drift`", warning))
    }
}

/// How far an average of values in 0 to 1 can stray at significance `level`, given the sum of the
/// squared weights of its values (1/n for a plain average).
#[inline]
pub(crate) fn hoeffding_bound(squared_weights: f64, level: f64) -> f64 {
    (squared_weights * -libm::log(level) / 2.0).sqrt()
}
