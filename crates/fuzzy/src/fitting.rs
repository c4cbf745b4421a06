//! Weights that are fitted together, as a logistic regression on the rules' strengths.

use std::f64::consts::LN_10;
use std::ops::Range;

use crate::sample::sum;
use crate::{Rule, Sample};

/// What a fitted weight of 1 adds to a class's log odds. Each 0.25 multiplies its odds by ten.
pub const LOG_ODDS_PER_WEIGHT: f64 = 4.0 * LN_10;
/// The log odds are cut off here, so that the odds stay finite.
const MOST_LOG_ODDS: f64 = 500.0;
/// The precision of the prior on a rule's log odds.
const RIDGE: f64 = 1.0;
/// Newton's steps for each rule, whenever the rules change.
const SWEEPS: usize = 2;
/// A further condition must gain this share of what a new rule must.
const SHARE_FOR_A_CONDITION: f64 = 0.3;

/// The rules of all classes on one [`Sample`], revised a class at a time.
///
/// Each class has a rule without conditions, which holds its base rate.
#[derive(Debug)]
pub struct Fit {
    sample: Sample,
    /// Each class's log odds where none of its rules fires.
    bases: Vec<f64>,
    rules: Vec<Vec<Rule>>,
    /// The sum of all classes' odds, on each row.
    totals: Vec<f64>,
}

/// One class against the others, which stay as they are.
struct Contest {
    own: Range<usize>,
    log_odds: Vec<f64>,
    /// The label less the probability on each row, and that probability's variance.
    errors: Vec<f64>,
    variances: Vec<f64>,
}

/// How the log loss changes with a rule's log odds, while the base rate makes up for their mean.
#[derive(Clone, Copy)]
struct Slope {
    descent: f64,
    curvature: f64,
    mean_strength: f64,
}

impl Slope {
    /// What a rule with these log odds saves of the loss, or would at its best.
    fn worth(self, log_odds: f64) -> f64 {
        let best = (log_odds + self.descent / self.curvature).max(0.0);
        0.5 * best * best * self.curvature
    }
}

impl Contest {
    fn refresh(&mut self) {
        self.errors.clone_from(&self.log_odds);
        kernels::sigmoid_all(&mut self.errors);
        self.variances.clear();
        self.variances.extend(self.errors.iter().map(|chance| chance * (1.0 - chance)));
        self.errors.iter_mut().for_each(|error| *error = -*error);
        self.errors[self.own.clone()].iter_mut().for_each(|error| *error += 1.0);
    }

    fn slope(&self, strengths: &[f64], log_odds: f64) -> Slope {
        let total = sum(&self.variances, strengths, |variance, _| variance) + 1.0;
        let shared = kernels::dot(&self.variances, strengths);
        let mean_strength = shared / total;
        let squares =
            sum(&self.variances, strengths, |variance, strength| variance * strength * strength);
        let descent =
            sum(&self.errors, strengths, |error, strength| error * (strength - mean_strength));
        let curvature = squares - shared * mean_strength + RIDGE;
        Slope { descent: descent - RIDGE * log_odds, curvature, mean_strength }
    }

    /// Adds log odds to a rule and to the base.
    fn shift(&mut self, strengths: &[f64], [of_rule, of_base]: [f64; 2]) {
        for (log_odds, strength) in self.log_odds.iter_mut().zip(strengths) {
            *log_odds += of_rule * strength + of_base;
        }
        self.refresh();
    }

    /// Takes Newton's step for one rule and the base, and gives what the rule is worth.
    fn improve(&mut self, (rule, strengths): &mut (Rule, Vec<f64>), base: &mut f64) -> f64 {
        let before = rule.weight * LOG_ODDS_PER_WEIGHT;
        let slope = self.slope(strengths, before);
        let step = (slope.descent / slope.curvature).clamp(-1.5, 1.5);
        rule.weight = ((before + step) / LOG_ODDS_PER_WEIGHT).clamp(0.0, 1.0);
        let of_rule = rule.weight * LOG_ODDS_PER_WEIGHT - before;
        let of_base = self.base_step() - of_rule * slope.mean_strength;
        *base += of_base;
        self.shift(strengths, [of_rule, of_base]);
        slope.worth(before)
    }

    fn base_step(&self) -> f64 {
        let [error, variance] =
            [&self.errors, &self.variances].map(|all| sum(all, all, |one, _| one));
        (error / (variance + 1.0)).clamp(-1.5, 1.5)
    }
}

impl Fit {
    /// Starts from rules that were fitted earlier, if any. Those of a class that the sample lacks are dropped.
    pub fn new(sample: Sample, earlier: impl IntoIterator<Item = Rule>) -> Self {
        let classes = sample.shares().len();
        let totals = vec![0.0; sample.len()];
        let mut fit =
            Self { sample, bases: vec![0.0; classes], rules: vec![Vec::new(); classes], totals };
        for rule in earlier.into_iter().filter(|rule| rule.class < classes) {
            let own = &mut fit.rules[rule.class];
            if rule.conditions.is_empty() {
                fit.bases[rule.class] = rule.weight * LOG_ODDS_PER_WEIGHT;
            } else if own.iter().all(|other| other.conditions != rule.conditions) {
                own.push(rule);
            }
        }
        for class in fit.classes() {
            let odds = fit.odds(class);
            kernels::add_scaled(&mut fit.totals, 1.0, &odds);
        }
        fit
    }

    /// The classes that the sample has.
    pub fn classes(&self) -> Vec<usize> {
        (0..self.bases.len()).filter(|&class| !self.sample.rows_of(class).is_empty()).collect()
    }

    fn log_odds(&self, class: usize) -> Vec<f64> {
        let mut log_odds = vec![self.bases[class]; self.sample.len()];
        for rule in &self.rules[class] {
            let strengths = self.sample.strengths_of(&rule.conditions);
            kernels::add_scaled(&mut log_odds, rule.weight * LOG_ODDS_PER_WEIGHT, &strengths);
        }
        log_odds
    }

    fn odds(&self, class: usize) -> Vec<f64> {
        let mut odds = self.log_odds(class);
        odds.iter_mut().for_each(|odds| *odds = odds.clamp(-MOST_LOG_ODDS, MOST_LOG_ODDS));
        kernels::exp_all(&mut odds);
        odds
    }

    /// Refits a class's weights, and lets the candidates, cut to `longest` conditions unless that is 0,
    /// compete for `most` places. A rule stays until it is useless, or a candidate is clearly better.
    /// Panics on a class or feature that the sample lacks.
    pub fn revise(&mut self, class: usize, candidates: Vec<Rule>, [most, longest]: [usize; 2]) {
        let mut contest = self.take_out(class);
        let mut base = self.bases[class];
        let with_strengths = |rule: Rule| {
            let strengths = self.sample.strengths_of(&rule.conditions);
            (rule, strengths)
        };
        let mut rules = Vec::from_iter(self.rules[class].drain(..).map(with_strengths));
        let mut refit = |rules: &mut Vec<(Rule, Vec<f64>)>, contest: &mut Contest| {
            let step = contest.base_step();
            base += step;
            contest.log_odds.iter_mut().for_each(|log_odds| *log_odds += step);
            contest.refresh();
            let mut worths = Vec::new();
            for _ in 0..SWEEPS {
                worths =
                    rules.iter_mut().rev().map(|rule| contest.improve(rule, &mut base)).collect();
            }
            worths.reverse();
            worths
        };
        let mut worths = refit(&mut rules, &mut contest);

        // What the Bayesian information criterion asks of one more parameter.
        let chance = 0.5 * kernels::ln(self.sample.len() as f64);
        for mut rule in candidates {
            let (gain, strengths) = shorten(&self.sample, &contest, &mut rule, longest, chance);
            let is_new = rules.iter().all(|(other, _)| other.conditions != rule.conditions);
            let weakest = (0..worths.len()).min_by(|&a, &b| worths[a].total_cmp(&worths[b]));
            let loser = weakest.filter(|_| rules.len() >= most);
            if is_new && gain > chance + loser.map_or(0.0, |loser| worths[loser]) {
                if let Some(loser) = loser {
                    let (old, strengths) = rules.remove(loser);
                    contest.shift(&strengths, [-old.weight * LOG_ODDS_PER_WEIGHT, 0.0]);
                }
                rule.weight = 0.0;
                rules.push((rule, strengths));
                worths = refit(&mut rules, &mut contest);
            }
        }
        let kept = rules.into_iter().zip(worths).filter(|(_, worth)| *worth > 0.0);
        self.rules[class] = kept.map(|((rule, _), _)| rule).collect();
        self.bases[class] = base;
        let odds = self.odds(class);
        kernels::add_scaled(&mut self.totals, 1.0, &odds);
    }

    /// Takes a class's odds out of the totals, and sets it against the rest.
    fn take_out(&mut self, class: usize) -> Contest {
        let odds = self.odds(class);
        for (total, own) in self.totals.iter_mut().zip(odds) {
            // Rounding can swallow the others, and there may be none.
            *total = (*total - own).max(1e-9 * *total);
        }
        let mut rest = self.totals.clone();
        kernels::ln_all(&mut rest);
        let mut log_odds = self.log_odds(class);
        kernels::add_scaled(&mut log_odds, -1.0, &rest);
        let own = self.sample.rows_of(class);
        let mut contest = Contest { own, log_odds, errors: Vec::new(), variances: Vec::new() };
        contest.refresh();
        contest
    }

    /// The rules. If the sample `lacks_a_class`, all of its own are made far likelier than that.
    pub fn into_rules(self, lacks_a_class: bool) -> Vec<Rule> {
        let classes = self.classes();
        let bases = || classes.iter().map(|&class| self.bases[class]);
        let headroom =
            if lacks_a_class { kernels::ln(self.sample.len() as f64 + 1.0) } else { 0.0 };
        let lowest = bases().fold(f64::INFINITY, f64::min) - headroom;
        let zero = lowest.max(bases().fold(f64::NEG_INFINITY, f64::max) - LOG_ODDS_PER_WEIGHT);
        let mut rules = Vec::new();
        for (&class, base) in classes.iter().zip(bases()) {
            let weight = ((base - zero) / LOG_ODDS_PER_WEIGHT).clamp(0.0, 1.0);
            rules.push(Rule::new(Vec::new(), class, weight));
            rules.extend(self.rules[class].iter().cloned());
        }
        rules
    }
}

/// Keeps the conditions of a candidate that gain most, and gives the gain and the strengths.
fn shorten(
    sample: &Sample,
    contest: &Contest,
    rule: &mut Rule,
    longest: usize,
    chance: f64,
) -> (f64, Vec<f64>) {
    let mut strengths = sample.strengths_of(if longest == 0 { &rule.conditions } else { &[] });
    if longest == 0 {
        return (contest.slope(&strengths, 0.0).worth(0.0), strengths);
    }
    let mut kept = Vec::new();
    let mut trial = Vec::new();
    let mut reached = 0.0;
    while kept.len() < longest {
        let gains = rule.conditions.iter().enumerate().map(|(place, &condition)| {
            trial.clone_from(&strengths);
            sample.join_into(condition, &mut trial);
            (place, contest.slope(&trial, 0.0).worth(0.0))
        });
        let least = if kept.is_empty() { 0.0 } else { reached + SHARE_FOR_A_CONDITION * chance };
        let best = gains.max_by(|a, b| a.1.total_cmp(&b.1));
        let Some((place, gain)) = best.filter(|best| best.1 > least) else { break };
        let condition = rule.conditions.remove(place);
        sample.join_into(condition, &mut strengths);
        kept.push(condition);
        reached = gain;
    }
    kept.sort_unstable();
    kept.shrink_to_fit();
    rule.conditions = kept;
    (reached, strengths)
}

#[test]
fn fitted_weights_give_the_odds_of_a_rare_class() {
    use stream::{Batch, Connective};

    // One row in 100 has the class in category 0, and one in 5 in category 1.
    let mut rows = Batch::new(1);
    for row in 0..20_000 {
        let category = u32::from(row >= 15_000);
        rows.push(&[category.into()], usize::from(row % [100, 5][category as usize] == 0)).unwrap();
    }
    let mut rules = Vec::new();
    for _ in 0..5 {
        let sample =
            Sample::new(&rows, &[crate::Partition::categories()], Connective::Product).unwrap();
        let mut fit = Fit::new(sample, rules);
        fit.revise(0, Vec::new(), [2, 1]);
        fit.revise(1, vec![Rule::new(vec![(0, 1)], 1, 0.0)], [2, 1]);
        rules = fit.into_rules(false);
    }
    let log_odds = Vec::from_iter(rules.iter().map(|rule| rule.weight * LOG_ODDS_PER_WEIGHT));
    let expected = [99.0_f64.ln(), 0.0, (99.0_f64 / 4.0).ln()];
    approx::assert_abs_diff_eq!(log_odds[..], expected, epsilon = 0.05);
}
