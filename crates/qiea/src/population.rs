//! Solutions, alone and in generations.

use crate::Space;

/// One solution's genes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Individual<'a> {
    /// Its bits.
    pub bits: &'a [bool],
    /// Its reals.
    pub reals: &'a [f64],
}

impl<'a> Individual<'a> {
    /// A solution with these genes.
    pub fn new(bits: &'a [bool], reals: &'a [f64]) -> Self {
        Self { bits, reals }
    }
}

/// A fixed number of solutions in one space.
#[derive(Clone, Debug, PartialEq)]
pub struct Population {
    len: usize,
    widths: [usize; 2],
    bits: Vec<bool>,
    reals: Vec<f64>,
}

impl Population {
    /// `len` individuals whose genes are all off or 0.
    pub fn new(space: &Space, len: usize) -> Self {
        let widths @ [bits, reals] = [space.n_bits(), space.reals.len()];
        Self { len, widths, bits: vec![false; len * bits], reals: vec![0.0; len * reals] }
    }

    /// The number of individuals.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// One individual. Panics if there is no such one.
    #[inline]
    pub fn get(&self, index: usize) -> Individual<'_> {
        let [bits, reals] = self.widths;
        Individual {
            bits: &self.bits[index * bits..][..bits],
            reals: &self.reals[index * reals..][..reals],
        }
    }

    /// One individual's bits and reals, to be changed. Panics if there is no such one.
    #[inline]
    pub fn get_mut(&mut self, index: usize) -> (&mut [bool], &mut [f64]) {
        let [bits, reals] = self.widths;
        (&mut self.bits[index * bits..][..bits], &mut self.reals[index * reals..][..reals])
    }

    /// Overwrites one individual. Panics if there is no such one, or if the genes do not fit.
    #[inline]
    pub fn set(&mut self, index: usize, individual: Individual<'_>) {
        let (bits, reals) = self.get_mut(index);
        bits.copy_from_slice(individual.bits);
        reals.copy_from_slice(individual.reals);
    }

    /// The individuals in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Individual<'_>> {
        (0..self.len).map(|index| self.get(index))
    }
}
