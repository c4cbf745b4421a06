//! Whatever text a report is given stays text, in each of its forms.

use metrics::{Friedman, Outcome, Scorer, Timeline};
use report::{Block, Chart, Report, Series, Style, Table, views};

const HOSTILE: &str = "<b a=\"\">&x;\u{1}|[";

fn everywhere() -> Report {
    let text = HOSTILE.to_owned();
    let mut report = Report::new(HOSTILE);
    let mut chart = Chart::new(HOSTILE, HOSTILE, HOSTILE);
    let styles = [Style::Line, Style::Marked, Style::Reference, Style::Dots];
    chart.series = styles
        .map(|style| Series::line(HOSTILE, vec![[1.0, 2.0], [f64::NAN, 0.0]]).styled(style))
        .into();
    let mut scorer = Scorer::default();
    let mut timeline = Timeline::starting_at(0);
    let names = [text.clone(), text.clone()];
    scorer.record(Outcome::new(0, Some(1))).unwrap();
    timeline.figure(HOSTILE);
    report.blocks = vec![
        Block::Heading(text.clone()),
        Block::Text(text.clone()),
        Block::Facts(vec![(text.clone(), text.clone())]),
        Block::Table(Table::new(&names, vec![names.to_vec()])),
        Block::Charts(vec![chart.clone()]),
        Block::Chart(chart),
    ];
    report.blocks.extend(views::confusion(scorer.scores().confusion(), &names));
    report.blocks.extend(views::values(&timeline));
    report.blocks.extend(views::ranks(&Friedman::of(&[[1.0, 2.0]]).unwrap(), &names));
    report
}

#[test]
fn markup_is_escaped_in_html_and_svg() {
    let mut report = everywhere();
    report.blocks.push(Block::Code(HOSTILE.into()));
    let pictures = Vec::from_iter(report.to_markdown("p").pictures.into_values());
    assert!(pictures.len() == 3 && !pictures.concat().contains('\u{1}'));
    for page in pictures.iter().chain([&report.to_html()]) {
        assert!(page.contains("&lt;b a=&quot;&quot;&gt;&amp;x;"));
        assert!(!["<b ", "a=\"\"", "&x;", "NaN"].iter().any(|raw| page.contains(raw)), "{page}");
    }
}

#[test]
fn markup_is_escaped_in_markdown() {
    let text = everywhere().to_markdown("p").text;
    assert_eq!(
        text.matches("<b").count(),
        text.matches("\\<b a=\"\">\\&x; \\|\\[").count(),
        "{text}"
    );
}

#[test]
fn a_thousand_classes_make_a_small_matrix_that_loses_no_row() {
    let mut scorer = Scorer::default();
    (0..1000).for_each(|class| scorer.record(Outcome::new(class, Some(class * 7 % 1000))).unwrap());
    let mut report = Report::new("");
    report.blocks = views::confusion(scorer.scores().confusion(), &[]);
    let page = report.to_html();
    assert!(page.len() < 100_000 && page.contains("951 others") && page.contains("<td>951</td>"));
}
