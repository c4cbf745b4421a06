//! QIEA-BR, for bits and reals together.

use rand::{Rng as _, RngExt};
use stream::settings::{FRACTION, OPEN_UNIT};
use stream::{Result, Rng, Settings, seeded_rng};

use crate::qubit::{Qubit, Turn};
use crate::search::{comparable, generations};
use crate::space::{Real, is_alive};
use crate::{Individual, Optimiser, Population, Search, Space};

stream::settings! {
    /// QIEA-BR, which is QIEA-R in a space with no bits. A real is drawn from square pulses round the
    /// best solutions' values; the pulses narrow while few children beat their parents.
    pub struct Mixed {
        /// Individuals in a generation.
        population: usize = 10, in 1..=100_000;
        /// Chance that a child's gene is drawn anew.
        observation: f64 = 0.5, in FRACTION;
        /// First width of a pulse, as a share of its real's range.
        width: f64 = 1.0, in FRACTION;
        /// Factor by which the pulses narrow.
        narrowing: f64 = 0.9, in FRACTION;
        /// First chance that a bit is on.
        on: f64 = 0.5, in OPEN_UNIT;
        /// Angle by which a q-bit turns, as a multiple of π.
        turn: f64 = 0.02, in 0.0..=0.5;
        /// Least chance of either value of a bit.
        floor: f64 = 0.02, in 0.0..0.5;
    }
}

/// A [`Mixed`] search under way.
#[derive(Clone, Debug)]
pub struct MixedSearch<'a> {
    settings: Mixed,
    space: &'a Space,
    parents: Population,
    children: Population,
    /// Each parent's loss and place, best first; empty until the first generation is told.
    ranking: Vec<(f64, usize)>,
    /// A row for each rank, whoever holds it.
    qubits: Vec<Qubit>,
    turn: Turn,
    width: f64,
    generations: usize,
    rng: Rng,
}

impl Optimiser for Mixed {
    type Search<'a> = MixedSearch<'a>;

    fn start<'a>(
        &self,
        space: &'a Space,
        starts: &[Individual<'_>],
        evaluations: usize,
        seed: u64,
    ) -> Result<MixedSearch<'a>> {
        self.validate()?;
        let generations = generations(space, starts, evaluations, self.population)?;
        let mut children = Population::new(space, self.population);
        let mut rng = seeded_rng(seed);
        starts.iter().enumerate().for_each(|(index, &start)| children.set(index, start));
        for index in starts.len()..self.population {
            let (bits, reals) = children.get_mut(index);
            bits.fill_with(|| rng.random_bool(self.on));
            for (value, real) in reals.iter_mut().zip(&space.reals) {
                *value = pulse(real, real.low.midpoint(real.high), self.width, rng.random());
            }
        }
        Ok(MixedSearch {
            settings: self.clone(),
            space,
            parents: children.clone(),
            children,
            ranking: Vec::with_capacity(2 * self.population),
            qubits: vec![Qubit::new(self.on); self.population * space.n_bits()],
            turn: Turn::new(self.turn, self.floor),
            width: self.width,
            generations,
            rng,
        })
    }

    fn individuals_held(&self) -> usize {
        self.population.saturating_mul(2)
    }
}

impl Search for MixedSearch<'_> {
    fn ask(&self) -> Option<&Population> {
        (self.generations > 0).then_some(&self.children)
    }

    fn tell(&mut self, losses: &[f64]) -> Result<()> {
        let losses = comparable(losses, self.ask().map(Population::len))?;
        if self.ranking.is_empty() {
            self.ranking.extend(losses.zip(0..));
            self.ranking.sort_by(|a, b| a.0.total_cmp(&b.0));
        } else {
            let pairs = losses.clone().zip(&self.ranking);
            let wins = pairs.filter(|(child, parent)| *child < parent.0).count();
            self.width = one_fifth_rule(&self.settings, self.width, wins);
            self.select(losses);
            self.turn_qubits();
        }
        self.generations -= 1;
        if self.generations > 0 {
            (0..self.children.len()).for_each(|rank| self.observe(rank));
        }
        Ok(())
    }

    fn best(&self) -> (Individual<'_>, f64) {
        let (loss, place) = self.ranking.first().copied().unwrap_or((f64::INFINITY, 0));
        (self.parents.get(place), loss)
    }
}

impl MixedSearch<'_> {
    /// Keeps the best of parents and children, parents first on a tie.
    fn select(&mut self, losses: impl Iterator<Item = f64>) {
        let size = self.parents.len();
        self.ranking.extend(losses.zip(size..));
        self.ranking.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (kept, dropped) = self.ranking.split_at_mut(size);
        let vacancies = dropped.iter().map(|&(_, place)| place).filter(|&place| place < size);
        for ((_, place), vacancy) in
            kept.iter_mut().filter(|(_, place)| *place >= size).zip(vacancies)
        {
            self.parents.set(vacancy, self.children.get(*place - size));
            *place = vacancy;
        }
        self.ranking.truncate(size);
    }

    fn turn_qubits(&mut self) {
        let rows = self.qubits.chunks_exact_mut(self.space.n_bits().max(1));
        for (qubits, &(_, place)) in rows.zip(&self.ranking) {
            let bits = self.parents.get(place).bits;
            for ((qubit, &bit), &gate) in qubits.iter_mut().zip(bits).zip(&self.space.bit_gates) {
                if is_alive(gate, bits) {
                    qubit.turn_towards(bit, self.turn);
                }
            }
        }
    }

    /// Makes the child of the parent with this rank.
    fn observe(&mut self, rank: usize) {
        let Self { space, parents, rng, .. } = self;
        self.children.set(rank, parents.get(self.ranking[rank].1));
        let (bits, reals) = self.children.get_mut(rank);
        let qubits = &self.qubits[rank * bits.len()..];
        let chance = self.settings.observation;
        for_each_chosen(bits.len(), chance, None, rng, |gene, rng| {
            if is_alive(space.bit_gates[gene], bits) {
                bits[gene] = qubits[gene].observe(rng);
            }
        });
        let surely = (!reals.is_empty()).then(|| rng.random_range(0..reals.len()));
        for_each_chosen(reals.len(), chance, surely, rng, |gene, rng| {
            let real = &space.reals[gene];
            if is_alive(real.gate, bits) {
                // One draw picks both the pulse and the place within it.
                let draw = rng.next_u64();
                let owner = ((draw >> 32) * parents.len() as u64) >> 32;
                let place = f64::from(draw as u32) / (1_u64 << 32) as f64;
                reals[gene] =
                    pulse(real, parents.get(owner as usize).reals[gene], self.width, place);
            }
        });
    }
}

/// The value at `place`, from 0 to 1, within a pulse round `centre`.
#[inline]
fn pulse(real: &Real, centre: f64, width: f64, place: f64) -> f64 {
    (centre + (place - 0.5) * width * (real.high - real.low)).max(real.low).min(real.high)
}

fn one_fifth_rule(settings: &Mixed, width: f64, wins: usize) -> f64 {
    match (5 * wins).cmp(&settings.population) {
        std::cmp::Ordering::Less => (width * settings.narrowing).max(1e-9),
        std::cmp::Ordering::Equal => width,
        std::cmp::Ordering::Greater => (width / settings.narrowing).min(1.0),
    }
}

/// Visits, in order, each of `0..len` with this chance, and `surely` in any case.
#[inline]
fn for_each_chosen(
    len: usize,
    chance: f64,
    surely: Option<usize>,
    rng: &mut Rng,
    mut visit: impl FnMut(usize, &mut Rng),
) {
    for first in (0..len).step_by(64) {
        // Compares 64 uniform numbers with the chance at once, a binary digit at a time, which takes
        // about eight draws and no branch for each gene.
        let mut chosen = 0;
        let mut undecided = u64::MAX >> (64 - (len - first).min(64));
        let mut digits = (chance * 2_f64.powi(64)) as u64;
        while undecided != 0 && digits != 0 {
            let digit = ((digits as i64) >> 63) as u64;
            let differing = undecided & rng.next_u64();
            chosen |= differing & digit;
            undecided &= !differing;
            digits <<= 1;
        }
        chosen |= surely.filter(|gene| gene / 64 == first / 64).map_or(0, |gene| 1 << (gene % 64));
        while chosen != 0 {
            visit(first + chosen.trailing_zeros() as usize, rng);
            chosen &= chosen - 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    #[test]
    fn pulses_match_the_worked_example() {
        let real = Real { low: -4.0, high: 4.0, gate: None };
        let values = [1.0, 3.9].map(|centre| pulse(&real, centre, 0.2, 0.75));
        assert_abs_diff_eq!(values[..], [1.4, 4.0], epsilon = 1e-12);
        let widths = [1, 2, 3].map(|wins| one_fifth_rule(&Mixed::default(), 0.2, wins));
        assert_abs_diff_eq!(widths[..], [0.18, 0.2, 0.222222], epsilon = 1e-6);
    }

    #[test]
    fn each_gene_is_chosen_at_the_given_rate() {
        for chance in [0.01, 0.2, 0.5, 1.0] {
            let mut rng = seeded_rng(1);
            let mut shares = [0.0; 70];
            for _ in 0..10_000 {
                for_each_chosen(70, chance, Some(66), &mut rng, |gene, _| shares[gene] += 1e-4);
            }
            let expected: [f64; 70] =
                std::array::from_fn(|gene| if gene == 66 { 1.0 } else { chance });
            assert_abs_diff_eq!(shares[..], expected, epsilon = 0.02);
        }
    }
}
