//! Figures over time, in memory that does not grow with the stream.

/// Beyond this many periods, neighbours merge and a period lasts twice as long.
const MOST_PERIODS: usize = 200;
const FIRST_SPAN: u64 = 10;
const MOST_FIGURES: usize = 100;

/// The sum and the number of some values, or their weight if they have weights.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    sum: f64,
    count: f64,
}

impl Tally {
    /// The number of values.
    pub fn count(self) -> f64 {
        self.count
    }

    /// Their mean; undefined if there are none.
    pub fn mean(self) -> Option<f64> {
        crate::ratio(self.sum, self.count)
    }
}

impl std::iter::Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), |a, b| Self { sum: a.sum + b.sum, count: a.count + b.count })
    }
}

/// Where in a stream something happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Moment {
    /// The row.
    pub row: u64,
    /// The stream's clock at that row, in seconds since 1970, if it has one.
    pub time: Option<i64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Events {
    alarms: u64,
    first_alarm: Option<Moment>,
    /// The clock at the period's last row.
    time: Option<i64>,
}

impl Events {
    fn then(self, later: Self) -> Self {
        let first_alarm = self.first_alarm.or(later.first_alarm);
        Self { alarms: self.alarms + later.alarms, first_alarm, time: later.time }
    }
}

/// Up to 100 named figures and the alarms of a stream, in up to 200 periods of equally many rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Timeline {
    first_row: u64,
    rows: u64,
    span: u64,
    figures: Vec<(String, Vec<Tally>)>,
    /// One for each period.
    events: Vec<Events>,
}

impl Timeline {
    /// A timeline whose first row will have this number.
    pub fn starting_at(first_row: u64) -> Self {
        Self { first_row, rows: 0, span: FIRST_SPAN, figures: Vec::new(), events: Vec::new() }
    }

    /// The number of a figure, which is added if it is new; `None` if it is one too many.
    pub fn figure(&mut self, name: &str) -> Option<usize> {
        self.figures.iter().position(|figure| figure.0 == name).or_else(|| {
            (self.figures.len() < MOST_FIGURES).then_some(())?;
            self.figures.push((name.into(), vec![Tally::default(); self.events.len()]));
            Some(self.figures.len() - 1)
        })
    }

    /// Goes on to the next row, and says whether that opens a period.
    #[inline]
    pub fn next_row(&mut self) -> bool {
        let opens = self.rows == self.span * self.events.len() as u64;
        if opens {
            self.open_period();
        }
        self.rows += 1;
        opens
    }

    #[cold]
    fn open_period(&mut self) {
        if self.events.len() == MOST_PERIODS {
            self.span *= 2;
            self.events = self.events.chunks(2).map(|pair| pair[0].then(pair[1])).collect();
            for (_, tallies) in &mut self.figures {
                *tallies = tallies.chunks(2).map(|pair| pair.iter().copied().sum()).collect();
            }
        }
        let time = self.events.last().and_then(|last| last.time);
        self.events.push(Events { time, ..Events::default() });
        self.figures.iter_mut().for_each(|(_, tallies)| tallies.push(Tally::default()));
    }

    /// Adds a value of a figure at the current row. One that is not finite is passed over, and so is
    /// one before the first row or of no figure.
    #[inline]
    pub fn add(&mut self, figure: usize, value: f64) {
        self.add_weighted(figure, value, 1.0);
    }

    /// The same for a value that counts `weight` times.
    #[inline]
    pub fn add_weighted(&mut self, figure: usize, value: f64, weight: f64) {
        let tally = self.figures.get_mut(figure).and_then(|(_, tallies)| tallies.last_mut());
        if let Some(tally) = tally.filter(|_| value.is_finite()) {
            *tally = Tally { sum: tally.sum + weight * value, count: tally.count + weight };
        }
    }

    /// Gives the current row its time, in seconds since 1970.
    #[inline]
    pub fn set_time(&mut self, time: i64) {
        if let Some(events) = self.events.last_mut() {
            events.time = Some(time);
        }
    }

    /// The number of the row that would come next.
    #[inline]
    pub fn end(&self) -> u64 {
        self.first_row + self.rows
    }

    /// The time at the end of a row's period, or of the last.
    pub fn time_at(&self, row: u64) -> Option<i64> {
        let period = row.saturating_sub(self.first_row) / self.span;
        self.events.get(period as usize).or(self.events.last())?.time
    }

    /// Takes the times of another timeline of the same rows, unless it has its own.
    pub fn date_by(&mut self, other: &Self) {
        if self.events.iter().any(|events| events.time.is_some()) {
            return;
        }
        let ends = Vec::from_iter(self.ends());
        for (events, end) in self.events.iter_mut().zip(ends) {
            events.time = other.time_at(end.row);
            if let Some(alarm) = &mut events.first_alarm {
                alarm.time = events.time;
            }
        }
    }

    /// Notes an alarm at the current row.
    pub fn alarm(&mut self) {
        if let Some(events) = self.events.last_mut() {
            let row = self.first_row + self.rows - 1;
            events.alarms += 1;
            events.first_alarm.get_or_insert(Moment { row, time: events.time });
        }
    }

    /// The rows in a period.
    #[inline]
    pub fn span(&self) -> u64 {
        self.span
    }

    /// The numbers of each period's rows.
    pub fn periods(&self) -> impl ExactSizeIterator<Item = std::ops::Range<u64>> {
        let boundary = |period: usize| self.first_row + self.rows.min(period as u64 * self.span);
        (0..self.events.len()).map(move |period| boundary(period)..boundary(period + 1))
    }

    /// Each figure's name, and its values in each period.
    pub fn figures(&self) -> impl ExactSizeIterator<Item = (&str, &[Tally])> {
        self.figures.iter().map(|(name, tallies)| (name.as_str(), tallies.as_slice()))
    }

    /// The number of alarms in each period.
    pub fn alarms(&self) -> impl ExactSizeIterator<Item = u64> {
        self.events.iter().map(|events| events.alarms)
    }

    /// The first alarm in each period that has one.
    pub fn first_alarms(&self) -> impl Iterator<Item = Moment> {
        self.events.iter().filter_map(|events| events.first_alarm)
    }

    /// The rows of those.
    pub fn alarm_rows(&self) -> impl Iterator<Item = u64> {
        self.first_alarms().map(|alarm| alarm.row)
    }

    /// The last row of each period.
    pub fn ends(&self) -> impl ExactSizeIterator<Item = Moment> {
        let ends = self.periods().zip(&self.events);
        ends.map(|(rows, events)| Moment { row: rows.end - 1, time: events.time })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn periods_lengthen_and_nothing_is_lost() {
        let mut timeline = Timeline::starting_at(7);
        for row in 0..1_000_001 {
            timeline.next_row();
            let figure = timeline.figure(if row < 500 { "early" } else { "late" }).unwrap();
            timeline.add(figure, f64::from(row));
            if [30, 900].contains(&row) {
                timeline.alarm();
            }
        }
        assert_eq!((timeline.span(), timeline.periods().last()), (5120, Some(998_407..1_000_008)));
        let [early, late] = [0, 1].map(|figure| timeline.figures().nth(figure).unwrap().1);
        assert_eq!(
            [early[0].mean(), early[1].mean(), late[1].mean()],
            [Some(249.5), None, Some(7679.5)]
        );
        assert_eq!(late.iter().copied().sum::<Tally>().count(), 999_501.0);
        assert_eq!(Vec::from_iter(timeline.alarms().take(2)), [2, 0]);
        assert_eq!(timeline.alarm_rows().next(), Some(37));
    }
}
