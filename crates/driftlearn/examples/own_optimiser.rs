//! An optimiser of your own in NEVE.

mod trial;

use driftlearn::drift::DetectA;
use driftlearn::neve::NeveSettings;
use driftlearn::qiea::{Individual, Mixed, Optimiser, Population, Search, Space};
use driftlearn::stream::rand::RngExt;
use driftlearn::stream::{Rng, seeded_rng};
use driftlearn::{Error, Result};
use serde::{Deserialize, Serialize};

/// Changes a few genes of the best solution so far, and keeps the change if it is no worse.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct HillClimbing {
    share: f64,
}

struct Climb<'a> {
    space: &'a Space,
    share: f64,
    left: usize,
    best: (Population, f64),
    next: Population,
    rng: Rng,
}

impl Optimiser for HillClimbing {
    type Search<'a> = Climb<'a>;

    fn start<'a>(
        &self,
        space: &'a Space,
        starts: &[Individual<'_>],
        evaluations: usize,
        seed: u64,
    ) -> Result<Climb<'a>> {
        let next = Population::new(space, 1);
        let rng = seeded_rng(seed);
        let best = (next.clone(), f64::INFINITY);
        let mut climb = Climb { space, share: self.share, left: evaluations, best, next, rng };
        match starts.first() {
            Some(&start) => space.check(start).map(|()| climb.next.set(0, start))?,
            None => climb.redraw(1.0),
        }
        Ok(climb)
    }

    fn individuals_held(&self) -> usize {
        2
    }
}

impl Climb<'_> {
    fn redraw(&mut self, share: f64) {
        let (bits, reals) = self.next.get_mut(0);
        for bit in bits {
            *bit ^= self.rng.random::<f64>() < share / 2.0;
        }
        for (real, bounds) in reals.iter_mut().zip(self.space.bounds()) {
            if self.rng.random::<f64>() < share {
                *real = self.rng.random_range(bounds);
            }
        }
    }
}

impl Search for Climb<'_> {
    fn ask(&self) -> Option<&Population> {
        (self.left > 0).then_some(&self.next)
    }

    fn tell(&mut self, losses: &[f64]) -> Result<()> {
        let (&[loss], 1..) = (losses, self.left) else {
            return Err(Error::setting("number of losses", self.left.min(1), losses.len()));
        };
        if loss <= self.best.1 {
            self.best.0.set(0, self.next.get(0));
            self.best.1 = loss;
        }
        self.next.set(0, self.best.0.get(0));
        self.redraw(self.share);
        self.left -= 1;
        Ok(())
    }

    fn best(&self) -> (Individual<'_>, f64) {
        (self.best.0.get(0), self.best.1)
    }
}

fn main() -> trial::Outcome {
    let networks = HillClimbing { share: 0.05 };
    let votes = Mixed::default();
    trial::score_and_resume(&NeveSettings::default().with_parts(
        networks,
        votes,
        DetectA::default(),
    ))?;
    Ok(())
}
