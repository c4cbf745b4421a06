//! What a solution is made of.

use std::ops::RangeInclusive;

use stream::settings::{FINITE, check_range};
use stream::{Error, Result};

use crate::Individual;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Real {
    pub(crate) low: f64,
    pub(crate) high: f64,
    pub(crate) gate: Option<usize>,
}

/// The genes of a solution: some bits, and some bounded reals.
///
/// A gene may have a *gate*, an earlier bit. While that is off, the gene is left as it is. A real
/// that is switched off at a bad value seldom comes back, so start gates mostly on.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Space {
    pub(crate) bit_gates: Vec<Option<usize>>,
    pub(crate) reals: Vec<Real>,
}

impl Space {
    /// A space with no genes yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// The same, with room for this many.
    pub fn with_capacity(bits: usize, reals: usize) -> Self {
        Self { bit_gates: Vec::with_capacity(bits), reals: Vec::with_capacity(reals) }
    }

    /// Appends `count` bits. Fails if the gate is not a bit that is already there.
    pub fn add_bits(&mut self, count: usize, gate: Option<usize>) -> Result<()> {
        self.check_gate(gate)?;
        self.bit_gates.extend(std::iter::repeat_n(gate, count));
        Ok(())
    }

    /// Appends `count` reals. Fails on such a gate too, and on bounds that are reversed or not finite.
    pub fn add_reals(
        &mut self,
        count: usize,
        bounds: RangeInclusive<f64>,
        gate: Option<usize>,
    ) -> Result<()> {
        let (low, high) = bounds.into_inner();
        check_range("lower bound", low, FINITE)?;
        check_range("upper bound", high, low..=stream::MAX_MAGNITUDE)?;
        self.check_gate(gate)?;
        self.reals.extend(std::iter::repeat_n(Real { low, high, gate }, count));
        Ok(())
    }

    /// The number of bits.
    pub fn n_bits(&self) -> usize {
        self.bit_gates.len()
    }

    /// The bounds of each real.
    pub fn bounds(&self) -> impl ExactSizeIterator<Item = RangeInclusive<f64>> {
        self.reals.iter().map(|real| real.low..=real.high)
    }

    /// Refuses an individual with another number of genes, or with a real out of bounds.
    pub fn check(&self, individual: Individual<'_>) -> Result<()> {
        for (expected, found) in
            [(self.n_bits(), individual.bits.len()), (self.reals.len(), individual.reals.len())]
        {
            if expected != found {
                return Err(Error::setting("genes", expected, found));
            }
        }
        let mut reals = individual.reals.iter().zip(self.bounds());
        reals.try_for_each(|(&value, bounds)| check_range("gene", value, bounds))
    }

    fn check_gate(&self, gate: Option<usize>) -> Result<()> {
        gate.map_or(Ok(()), |gate| check_range("gate", gate, ..self.n_bits()))
    }
}

#[inline]
pub(crate) fn is_alive(gate: Option<usize>, bits: &[bool]) -> bool {
    gate.is_none_or(|gate| bits[gate])
}
