//! Keeping a memory of old rows small, and in line with the present.

use rand::RngExt;
use stream::{Batch, Centres, Result, Rng};

use crate::nearest::Nearest;
use crate::window::Window;

/// The greatest squared distance to a neighbour that agrees with a row's class; `None` if none does.
pub(crate) fn reach(nearest: &Nearest<'_>, rows: &Window, class: usize) -> Option<f64> {
    nearest.found().filter(|&(_, slot)| rows.label(slot) == class).last().map(|found| found.0)
}

impl Window {
    /// Removes those of a present row's nearest here that have another class and lie within its
    /// `reach`. Each comes with its squared distance.
    pub(crate) fn clean(&mut self, nearest: &[[f64; 2]], class: usize, reach: f64) {
        let mut below = self.len();
        // From the last slot down, so that a removal moves no row that is still to go.
        while let Some(slot) = (nearest.iter().filter(|[distance, _]| *distance <= reach))
            .map(|&[_, slot]| slot as usize)
            .filter(|&slot| slot < below && self.label(slot) != class)
            .max()
        {
            self.swap_remove(slot);
            below = slot;
        }
    }

    /// Replaces each class's rows with half as many cluster centres.
    pub(crate) fn compress(&mut self, rng: &mut Rng) -> Result<()> {
        let mut classes = Vec::<Batch<()>>::new();
        let mut x = Vec::new();
        for slot in 0..self.len() {
            classes.resize(classes.len().max(self.label(slot) + 1), Batch::new(self.width()));
            x.clear();
            x.extend(self.row(slot));
            classes[self.label(slot)].push(&x, ())?;
        }
        self.retain(|_| false);
        for (class, points) in classes.iter().enumerate().filter(|(_, points)| !points.is_empty()) {
            halve(points, rng)?.rows().iter().for_each(|centre| self.push(centre, class));
        }
        Ok(())
    }
}

/// The seeds of k-means++, each moved once to the mean of its points; with two points a cluster,
/// further rounds would change little.
fn halve(points: &Batch<()>, rng: &mut Rng) -> Result<Centres> {
    let rows = points.rows();
    let mut laid_out = Window::new(points.rows().width(), points.len());
    rows.iter().for_each(|x| laid_out.push(x, 0));
    let mut seeds = Vec::new();
    let mut nearest = vec![(f64::INFINITY, 0); rows.len()];
    let mut distances = Vec::new();
    let mut next = Some(rng.random_range(0..rows.len()));
    while let Some(seed) = next.filter(|_| seeds.len() < (rows.len() / 2).max(1)) {
        laid_out.distances(rows.row(seed), &mut distances);
        for (nearest, &distance) in
            nearest.iter_mut().zip(&distances).filter(|(nearest, distance)| **distance < nearest.0)
        {
            *nearest = (distance, seeds.len());
        }
        seeds.push(rows.row(seed));
        let mut mark = rng.random::<f64>() * nearest.iter().map(|nearest| nearest.0).sum::<f64>();
        next = nearest.iter().position(|nearest| {
            mark -= nearest.0;
            mark < 0.0
        });
    }
    let mut centres = Centres::at(rows.width(), seeds)?;
    centres.move_to_means(rows, |centre, point| f64::from(nearest[point].1 == centre));
    Ok(centres)
}
