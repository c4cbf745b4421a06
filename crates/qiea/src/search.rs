//! The contract of every optimiser.

use stream::settings::check_range;
use stream::{Error, Result};

use crate::{Individual, Population, Space};

/// Settings from which any number of searches can be started.
pub trait Optimiser: Send + Sync {
    /// A search under way.
    type Search<'a>: Search + Send + Sync;

    /// Starts a search of at most so many evaluations, whose first generation includes `starts`.
    ///
    /// Fails on a bad setting, a budget below one generation, or starts that do not fit.
    fn start<'a>(
        &self,
        space: &'a Space,
        starts: &[Individual<'_>],
        evaluations: usize,
        seed: u64,
    ) -> Result<Self::Search<'a>>;

    /// The most individuals that a search holds at once, by which a caller can bound its memory.
    fn individuals_held(&self) -> usize;
}

/// A minimisation that hands out a generation at a time, and is told how each individual did.
pub trait Search {
    /// The generation to evaluate, which stays the same until it is answered; `None` once the budget
    /// is spent.
    fn ask(&self) -> Option<&Population>;

    /// Takes one loss for each individual that was asked about. NaN counts as the worst.
    ///
    /// Fails, and changes nothing, if there are more or fewer.
    fn tell(&mut self, losses: &[f64]) -> Result<()>;

    /// The best individual so far and its loss, which is infinite before the first is known.
    fn best(&self) -> (Individual<'_>, f64);

    /// Spends the whole budget on `loss`, and gives the [`best`](Self::best).
    fn minimise(
        &mut self,
        mut loss: impl FnMut(Individual<'_>) -> f64,
    ) -> Result<(Individual<'_>, f64)>
    where
        Self: Sized,
    {
        let mut losses = Vec::new();
        while let Some(generation) = self.ask() {
            losses.clear();
            losses.extend(generation.iter().map(&mut loss));
            self.tell(&losses)?;
        }
        Ok(self.best())
    }
}

/// The number of generations that a budget buys, once the starts are known to fit.
pub(crate) fn generations(
    space: &Space,
    starts: &[Individual<'_>],
    evaluations: usize,
    population: usize,
) -> Result<usize> {
    check_range("evaluations", evaluations, population..)?;
    check_range("starts", starts.len(), ..=population)?;
    starts.iter().try_for_each(|&start| space.check(start))?;
    Ok(evaluations / population)
}

/// The losses with NaN made the worst, if there is one for each individual asked about.
pub(crate) fn comparable(
    losses: &[f64],
    asked: Option<usize>,
) -> Result<impl Iterator<Item = f64> + Clone> {
    if asked != Some(losses.len()) {
        let expected =
            asked.map_or("none, as the search is over".into(), |asked| asked.to_string());
        return Err(Error::setting("number of losses", expected, losses.len()));
    }
    // Adding 0 makes the two zeros one.
    Ok(losses.iter().map(|&loss| if loss.is_nan() { f64::INFINITY } else { loss + 0.0 }))
}
