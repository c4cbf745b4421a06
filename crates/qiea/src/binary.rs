//! QIEA-B, for bits alone.

use stream::settings::check_range;
use stream::{Result, Rng, Settings, seeded_rng};

use crate::qubit::{Qubit, Turn};
use crate::search::{comparable, generations};
use crate::space::is_alive;
use crate::{Individual, Optimiser, Population, Search, Space};

stream::settings! {
    /// QIEA-B, after Han and Kim (2002). Each individual's q-bits turn towards the best string that it
    /// remembers. Its space must have no reals.
    pub struct Binary {
        /// Individuals in a generation.
        population: usize = 10, in 1..=100_000;
        /// Angle by which a q-bit turns, as a multiple of π.
        turn: f64 = 0.01, in 0.0..=0.5;
        /// Least chance of either value of a bit.
        floor: f64 = 0.01, in 0.0..0.5;
        /// Generations after which all individuals remember the best string of any.
        migration: usize = 20, in 1..;
    }
}

/// A [`Binary`] search under way.
#[derive(Clone, Debug)]
pub struct BinarySearch<'a> {
    space: &'a Space,
    observed: Population,
    remembered: Population,
    losses: Vec<f64>,
    qubits: Vec<Qubit>,
    turn: Turn,
    migration: usize,
    told: usize,
    generations: usize,
    rng: Rng,
}

impl Optimiser for Binary {
    type Search<'a> = BinarySearch<'a>;

    fn start<'a>(
        &self,
        space: &'a Space,
        starts: &[Individual<'_>],
        evaluations: usize,
        seed: u64,
    ) -> Result<BinarySearch<'a>> {
        self.validate().and(check_range("reals", space.reals.len(), ..=0))?;
        let mut search = BinarySearch {
            space,
            observed: Population::new(space, self.population),
            remembered: Population::new(space, self.population),
            losses: vec![f64::INFINITY; self.population],
            qubits: vec![Qubit::new(0.5); self.population * space.n_bits()],
            turn: Turn::new(self.turn, self.floor),
            migration: self.migration,
            told: 0,
            generations: generations(space, starts, evaluations, self.population)?,
            rng: seeded_rng(seed),
        };
        search.observe();
        starts.iter().enumerate().for_each(|(index, &start)| search.observed.set(index, start));
        Ok(search)
    }

    fn individuals_held(&self) -> usize {
        self.population.saturating_mul(2)
    }
}

impl BinarySearch<'_> {
    fn observe(&mut self) {
        for (index, qubits) in self.qubits.chunks_exact(self.space.n_bits().max(1)).enumerate() {
            let bits = self.observed.get_mut(index).0;
            for (gene, qubit) in qubits.iter().enumerate() {
                if is_alive(self.space.bit_gates[gene], bits) {
                    bits[gene] = qubit.observe(&mut self.rng);
                }
            }
        }
    }
}

impl Search for BinarySearch<'_> {
    fn ask(&self) -> Option<&Population> {
        (self.told < self.generations).then_some(&self.observed)
    }

    fn tell(&mut self, losses: &[f64]) -> Result<()> {
        for (index, loss) in comparable(losses, self.ask().map(Population::len))?.enumerate() {
            let observed = self.observed.get(index);
            if loss <= self.losses[index] {
                self.remembered.set(index, observed);
                self.losses[index] = loss;
            }
            let pairs = observed.bits.iter().zip(self.remembered.get(index).bits);
            for (qubit, (seen, &best)) in
                self.qubits[index * self.space.n_bits()..].iter_mut().zip(pairs)
            {
                if *seen != best {
                    qubit.turn_towards(best, self.turn);
                }
            }
        }
        self.told += 1;
        if self.told.is_multiple_of(self.migration) {
            let (best, loss) = self.best();
            let bits = best.bits.to_vec();
            self.losses.fill(loss);
            (0..losses.len())
                .for_each(|index| self.remembered.get_mut(index).0.copy_from_slice(&bits));
        }
        self.observe();
        Ok(())
    }

    fn best(&self) -> (Individual<'_>, f64) {
        let places = 0..self.losses.len();
        let place = places.min_by(|&a, &b| self.losses[a].total_cmp(&self.losses[b])).unwrap_or(0);
        (self.remembered.get(place), self.losses[place])
    }
}
