//! Cells and rows of figures.

use driftlearn::stream::Moments;

/// A number with this many decimals, or a dash for NaN.
pub fn fixed(value: f64, decimals: usize) -> String {
    if value.is_nan() { "-".into() } else { format!("{value:.decimals$}") }
}

/// A figure's mean over the seeds, with its deviation if there are several.
pub fn spread<T>(runs: &[T], decimals: usize, figure: impl Fn(&T) -> Option<f64>) -> String {
    let all: Moments = runs.iter().filter_map(figure).collect();
    match all.weight() as usize {
        0 => "-".into(),
        1 => fixed(all.mean(), decimals),
        _ => format!("{:.decimals$} ± {:.decimals$}", all.mean(), all.sample_variance().sqrt()),
    }
}

/// The same for a share, in %.
pub fn percent_spread<T>(runs: &[T], share: impl Fn(&T) -> Option<f64>) -> String {
    spread(runs, 1, |run| Some(100.0 * share(run)?))
}

pub fn percent(share: f64) -> String {
    fixed(100.0 * share, 1)
}

/// A table row: a name and its cells.
pub fn line(name: &str, cells: impl IntoIterator<Item = String>) -> Vec<String> {
    [name.to_owned()].into_iter().chain(cells).collect()
}
