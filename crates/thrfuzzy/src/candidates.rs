//! From rows to the cells that they fall in, and from a class's cells to candidate rules.

use fuzzy::{Clusterer, Partition, Rule, nearest_term};
use stream::{Batch, Result, Rng, Rows};

/// Each row's term for each feature; none where a category is missing.
pub(crate) struct Cells {
    width: usize,
    terms: Vec<Option<u32>>,
}

impl Cells {
    pub(crate) fn of(rows: Rows<'_>, partitions: &[Partition]) -> Self {
        let values = rows.values().iter().zip(partitions.iter().cycle());
        let terms = values.map(|(&value, partition)| nearest_term(partition.position(value)));
        Self { width: rows.width(), terms: terms.collect() }
    }

    fn row(&self, row: usize) -> &[Option<u32>] {
        &self.terms[row * self.width..][..self.width]
    }

    /// Sorts some rows by their cells, and gives those of each distinct cell.
    pub(crate) fn group<'a>(
        &'a self,
        rows: &'a mut [usize],
    ) -> impl Iterator<Item = &'a [usize]> + Clone {
        rows.sort_unstable_by_key(|&row| self.row(row));
        rows.chunk_by(|&a, &b| self.row(a) == self.row(b))
    }

    /// At most `count` rules for a class: the cells of its `rows` that lie nearest to their centres.
    pub(crate) fn candidates(
        &self,
        (rows, class): (&mut [usize], usize),
        [count, terms]: [usize; 2],
        clusterer: &impl Clusterer,
        rng: &mut Rng,
    ) -> Result<Vec<Rule>> {
        let mut points = Batch::with_capacity(self.width, rows.len());
        let mut point = Vec::new();
        let groups = self.group(rows);
        for group in groups.clone() {
            // Codes wrap round, so that a feature with many categories weighs no more than any other.
            let coordinate = |term: &Option<u32>| f64::from(term.unwrap_or(0) % terms as u32);
            point.clear();
            point.extend(self.row(group[0]).iter().map(coordinate));
            points.push(&point, group.len() as f64)?;
        }
        let rule = |group: &[usize]| {
            let terms = self.row(group[0]).iter().enumerate();
            let mut conditions = Vec::with_capacity(self.width);
            conditions.extend(terms.filter_map(|(feature, term)| term.map(|term| (feature, term))));
            Rule::new(conditions, class, 0.0)
        };
        if points.len() <= count {
            return Ok(groups.map(rule).collect());
        }
        let centres = clusterer.cluster(&points, count, rng)?;
        let groups = Vec::from_iter(groups);
        Ok(centres
            .rows()
            .iter()
            .take(count)
            .map(|centre| rule(groups[points.rows().nearest(centre)]))
            .collect())
    }
}
