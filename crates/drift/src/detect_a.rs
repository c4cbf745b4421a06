//! DetectA: has any class moved or changed its shape between two blocks of rows?

use spread::Covariance;
use stream::settings::OPEN_UNIT;
use stream::{
    Batch, Centres, Moments, Result, Rows, Settings, check_class, check_complete, check_parameters,
    check_state, heap_bytes,
};

use crate::TwoSample;

/// Rows of a class that the reference lacks which are an alarm by themselves.
const NEW_CLASS_ROWS: usize = 5;
const MOST_ASSIGNMENTS: usize = 20;

stream::settings! {
    /// The block detector of Escovedo, Koshiyama, Abs da Cruz and Vellasco (2018). It runs the tests
    /// of [`TwoSample`] on each class, and takes complete, numeric rows.
    ///
    /// `alpha` holds for independent Gaussian rows; heavy tails raise many more alarms.
    pub struct DetectA {
        /// Chance of a false alarm on a pair of blocks.
        alpha: f64 = 0.05, in OPEN_UNIT;
        /// Share of the reference that clustering must label rightly before unlabelled rows are tested.
        trust: f64 = 0.9, in 0.0..=1.0;
    }
    paper Self::default().trust(0.0);
}

/// What the tests make of two blocks.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Verdict {
    /// Whether the blocks differ.
    pub alarm: bool,
    /// The least p-value times the number of tests, at most 1; 0 for a new class.
    pub p_value: f64,
}

/// What can be told of a block before its labels come.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Foresight {
    /// Whether its clusters differ from the reference's.
    pub verdict: Verdict,
    /// Each row's pseudo-label: the class that seeded its cluster.
    pub guesses: Vec<usize>,
    /// How far each cluster has moved.
    pub shift: Shift,
}

impl DetectA {
    /// Compares two labelled blocks. A class that vanishes, or a change of the classes' shares, is no
    /// alarm. Fails on a bad setting or row.
    pub fn reactive(&self, reference: &Batch, block: &Batch) -> Result<Verdict> {
        self.check(reference, block.rows())?;
        self.compare((reference.rows(), reference.labels()), (block.rows(), block.labels()))
    }

    /// Clusters an unlabelled block from the reference's class means, and compares the clusters.
    ///
    /// It gives `None` if the reference has one class, or classes that are not clusters. It cannot see
    /// labels that swap. Fails on a bad setting or row.
    pub fn proactive(&self, reference: &Batch, rows: Rows<'_>) -> Result<Option<Foresight>> {
        self.check(reference, rows)?;
        let width = rows.width();
        let classes = distinct(reference.labels());
        if classes.len() < 2 {
            return Ok(None);
        }
        let spread = |feature| reference.rows().column(feature).collect::<Moments>().spread();
        let scales =
            Vec::from_iter((0..width).map(|feature| spread(feature).map_or(0.0, f64::recip)));
        let origin = reference.rows().row(0);
        let class_means = |rows, labels: &[usize]| {
            let mut means = Centres::at(width, classes.iter().map(|_| origin))?;
            means.move_to_means(rows, |centre, row| f64::from(labels[row] == classes[centre]));
            Ok::<_, stream::Error>(means)
        };
        let known = scaled(reference.rows(), &scales)?;
        let seeds = class_means(known.rows(), reference.labels())?;

        let mut own = reference.labels().to_vec();
        if self.trust > 0.0 {
            own = cluster(&mut seeds.clone(), known.rows(), &classes);
            let agreeing = own.iter().zip(reference.labels()).filter(|(a, b)| a == b).count();
            if (agreeing as f64) < self.trust * own.len() as f64 {
                return Ok(None);
            }
        }
        let mut centres = seeds;
        let guesses = cluster(&mut centres, scaled(rows, &scales)?.rows(), &classes);
        let verdict = self.compare((reference.rows(), &own), (rows, &guesses))?;

        let before = class_means(reference.rows(), reference.labels())?;
        let mut after = before.clone();
        after.move_to_means(rows, |centre, row| f64::from(guesses[row] == classes[centre]));
        let ends = after.rows().values().iter().zip(before.rows().values());
        let shift = Shift { scales, centres, moves: ends.map(|(to, from)| to - from).collect() };
        Ok(Some(Foresight { verdict, guesses, shift }))
    }

    fn check(&self, reference: &Batch, rows: Rows<'_>) -> Result<()> {
        self.validate()?;
        reference.labels().iter().try_for_each(|&class| check_class(class))?;
        let width = reference.rows().width();
        let found = rows.width();
        if found != width {
            return Err(stream::Error::WrongWidth { expected: width, found });
        }
        reference.rows().iter().chain(rows.iter()).try_for_each(|x| check_complete(x, width))
    }

    fn compare(
        &self,
        before: (Rows<'_>, &[usize]),
        after: (Rows<'_>, &[usize]),
    ) -> Result<Verdict> {
        let mut tests = 0.0;
        let mut least = 1.0_f64;
        for class in distinct(after.1) {
            let [first, second] = [before, after].map(|(rows, labels)| {
                let mut sample = Covariance::new(rows.width());
                sample.add_rows(
                    rows.iter().zip(labels).filter(|row| *row.1 == class).map(|row| row.0),
                );
                sample
            });
            if first.count() == 0.0 && second.count() >= NEW_CLASS_ROWS as f64 {
                return Ok(Verdict { alarm: true, p_value: 0.0 });
            }
            for p_value in TwoSample::test(&first, &second)?.p_values() {
                (tests, least) = (tests + 1.0, least.min(p_value));
            }
        }
        let p_value = (least * f64::max(tests, 1.0)).min(1.0);
        Ok(Verdict { alarm: p_value < self.alpha, p_value })
    }
}

fn distinct(labels: &[usize]) -> Vec<usize> {
    let mut classes = labels.to_vec();
    classes.sort_unstable();
    classes.dedup();
    classes
}

fn scale<'a>(x: impl Iterator<Item = &'a mut f64>, scales: &[f64]) {
    // The bound keeps squared distances finite when the reference hardly varies.
    x.zip(scales.iter().cycle())
        .for_each(|(value, scale)| *value = (*value * scale).clamp(-1e100, 1e100));
}

fn scaled(rows: Rows<'_>, scales: &[f64]) -> Result<Batch<()>> {
    let mut copy = Batch::from_rows(rows, vec![(); rows.len()])?;
    scale(copy.values_mut().iter_mut(), scales);
    Ok(copy)
}

/// K-means. It leaves the centres that made the last assignment, and gives each row its centre's class.
fn cluster(centres: &mut Centres, rows: Rows<'_>, classes: &[usize]) -> Vec<usize> {
    let mut nearest = Vec::from_iter(rows.iter().map(|x| centres.nearest(x)));
    for _ in 1..MOST_ASSIGNMENTS {
        if centres.move_to_means(rows, |centre, row| f64::from(nearest[row] == centre)) == 0.0 {
            break;
        }
        nearest.iter_mut().zip(rows.iter()).for_each(|(nearest, x)| *nearest = centres.nearest(x));
    }
    nearest.into_iter().map(|centre| classes[centre]).collect()
}

stream::stored! {
    /// The clusters of a block, and how far each lies from its class in the reference.
    #[derive(Clone, Debug)]
    pub struct Shift {
        scales: Vec<f64>,
        centres: Centres,
        moves: Vec<f64>,
    }
}

impl Shift {
    /// The number of features.
    pub fn width(&self) -> usize {
        self.scales.len()
    }

    /// Replaces `out` with `x` moved back by the shift of its cluster. Fails on a bad row.
    pub fn undo(&self, x: &[f64], out: &mut Vec<f64>) -> Result<()> {
        check_complete(x, self.width())?;
        x.clone_into(out);
        scale(out.iter_mut(), &self.scales);
        let moves = &self.moves[self.centres.nearest(out) * x.len()..];
        out.iter_mut().zip(x).zip(moves).for_each(|((out, x), moved)| *out = x - moved);
        Ok(())
    }

    /// The bytes held on the heap.
    pub fn heap_bytes(&self) -> usize {
        heap_bytes(&self.scales) + self.centres.heap_bytes() + heap_bytes(&self.moves)
    }

    fn restore(&mut self) -> Result<()> {
        check_parameters(&self.scales, self.centres.rows().width())?;
        check_parameters(&self.moves, self.centres.rows().values().len())?;
        check_state(!self.centres.rows().is_empty(), "a shift has no clusters")
    }
}
