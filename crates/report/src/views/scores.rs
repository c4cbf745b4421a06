//! Which mistakes were made, and how sure the model was.

use metrics::{Calibration, CalibrationBin, Confusion};

use crate::document::shortened;
use crate::{Block, Chart, Matrix, Series, Style};

const MOST_CLASSES: usize = 50;

/// The confusion matrix. Beyond 50 classes, the rarer ones are taken together. Nothing if it is empty.
pub fn confusion(confusion: &Confusion, names: &[String]) -> Vec<Block> {
    let mut shown = Vec::from_iter(0..confusion.n_classes());
    if shown.is_empty() {
        return Vec::new();
    }
    shown.sort_by(|&a, &b| confusion.support(b).total_cmp(&confusion.support(a)));
    let others =
        shown.split_off(if shown.len() > MOST_CLASSES { MOST_CLASSES - 1 } else { shown.len() });
    let name = |class: usize| {
        names.get(class).map_or_else(|| class.to_string(), |name| shortened(name, 100))
    };
    shown.sort_by_cached_key(|&class| (name(class).parse::<i64>().ok(), name(class)));
    let mut classes = Vec::from_iter(shown.iter().map(|&class| name(class)));
    classes.extend(others.first().map(|_| format!("{} others", others.len())));
    let place = |class: usize| shown.iter().position(|&own| own == class).unwrap_or(shown.len());
    let mut counts = vec![vec![0.0; classes.len() + 1]; classes.len()];
    for truth in 0..confusion.n_classes() {
        let row = &mut counts[place(truth)];
        row[classes.len()] += confusion.count(truth, None);
        (0..confusion.n_classes())
            .for_each(|class| row[place(class)] += confusion.count(truth, Some(class)));
    }
    let note = "In % of each true class's rows. A dot is less than half a per cent.";
    vec![
        Block::Heading("Confusion matrix".into()),
        Block::Text(note.into()),
        Block::Matrix(Matrix { classes, counts }),
    ]
}

/// What the charts of a calibration call its confidence, its hits, and the first chart.
struct Wording<'a> {
    confidence: &'a str,
    hits: &'a str,
    title: &'a str,
}

/// How often the answers of each confidence were right, and how many there were. Nothing if none.
pub fn calibration(calibration: &Calibration) -> Vec<Block> {
    let Some(error) = calibration.error() else { return Vec::new() };
    let note = format!(
        "Confidence and accuracy lie {:.1} points apart on average, in ten bins.",
        100.0 * error
    );
    let wording =
        Wording { confidence: "confidence", hits: "right", title: "Answers that were right" };
    calibration_blocks(calibration, note, wording)
}

/// The same for the probabilities of a [rare class](metrics::Scores::telling_calibration) of this name.
pub fn rare_calibration(calibration: &Calibration, class: &str) -> Vec<Block> {
    let Some(error) = calibration.error() else { return Vec::new() };
    let class = shortened(class, 40);
    let note = format!(
        "The probability of the class {class} and its share of the rows lie {:.2} points apart on average, in ten bins that are narrower towards 0.",
        100.0 * error
    );
    let title = &format!("Rows that had the class {class}");
    calibration_blocks(
        calibration,
        note,
        Wording { confidence: "probability", hits: "positive", title },
    )
}

fn calibration_blocks(calibration: &Calibration, note: String, wording: Wording<'_>) -> Vec<Block> {
    let total: f64 = calibration.bins().map(|bin| bin.weight).sum();
    let chart = |title: &str, up: &str, share: &dyn Fn(CalibrationBin) -> f64| {
        let points = calibration.bins().map(|bin| [100.0 * bin.confidence, 100.0 * share(bin)]);
        let mut chart = Chart::new(title, format!("{}, %", wording.confidence), format!("{up}, %"));
        chart.across.reach = vec![0.0, 100.0];
        chart.up.reach = vec![0.0];
        chart.series.push(Series::line("model", points.collect()).styled(Style::Marked));
        chart
    };
    let mut reliability = chart(wording.title, wording.hits, &|bin| bin.accuracy);
    let perfect = Series::line("perfect", vec![[0.0; 2], [100.0; 2]]);
    reliability.series.push(perfect.styled(Style::Reference));
    let shares = chart("Answers given", "share of answers", &|bin| bin.weight / total);
    vec![
        Block::Heading("Calibration".into()),
        Block::Text(note),
        Block::Charts(vec![reliability, shares]),
    ]
}
