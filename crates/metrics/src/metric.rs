//! The scores by which models can be ranked.

use std::str::FromStr;

use stream::{Error, Result, TaskKind};

use crate::{NumberScores, Scores};

/// One figure of a set of [`Scores`] or [`NumberScores`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Metric {
    /// The share of rows predicted rightly.
    Accuracy,
    /// The average precision of the positive class.
    AveragePrecision,
    /// The area under its ROC curve.
    Auc,
    /// The log loss, of which less is better.
    LogLoss,
    /// Cohen's kappa.
    Kappa,
    /// The mean recall of the classes.
    BalancedAccuracy,
    /// Their geometric mean.
    GMean,
    /// The mean F1 of the classes.
    MacroF1,
    /// The mean absolute error of a number, of which less is better.
    Mae,
    /// The root of its mean squared error, of which less is better.
    Rmse,
    /// The share of its variance that is explained.
    R2,
}

/// Scores from which a [`Metric`] can be read.
pub trait Measured {
    /// Its value, if that is defined for these rows and their task.
    fn measure(&self, metric: Metric) -> Option<f64>;

    /// The one by which their models are best ranked.
    fn usual_metric(&self) -> Metric;

    /// What answers that know nothing of the features would score by it, each with its name.
    fn references(&self, metric: Metric) -> Vec<(&'static str, Option<f64>)>;

    /// All of them, if they are those of classes.
    fn of_classes(&self) -> Option<&Scores> {
        None
    }
}

impl Measured for Scores {
    fn of_classes(&self) -> Option<&Scores> {
        Some(self)
    }

    fn measure(&self, metric: Metric) -> Option<f64> {
        match metric {
            Metric::Accuracy => self.accuracy(),
            Metric::AveragePrecision => self.average_precision(),
            Metric::Auc => self.auc(),
            Metric::LogLoss => self.log_loss(),
            Metric::Kappa => self.kappa(),
            Metric::BalancedAccuracy => self.confusion().balanced_accuracy(),
            Metric::GMean => self.confusion().g_mean(),
            Metric::MacroF1 => self.confusion().macro_f1(),
            Metric::Mae | Metric::Rmse | Metric::R2 => None,
        }
    }

    /// Accuracy, unless that would favour a model that never names the rare class.
    fn usual_metric(&self) -> Metric {
        if self.is_positive_rare() {
            Metric::AveragePrecision
        } else if self.is_positive_usual() {
            Metric::Auc
        } else {
            Metric::Accuracy
        }
    }

    fn references(&self, metric: Metric) -> Vec<(&'static str, Option<f64>)> {
        match (metric, self.search().curve().positive_rate()) {
            (Metric::Accuracy, _) => vec![
                ("no-change baseline", self.no_change_accuracy()),
                ("majority baseline", self.majority_accuracy()),
            ],
            (Metric::AveragePrecision, Some(rate)) => vec![("guessing", Some(rate))],
            (Metric::Auc, Some(_)) => vec![("guessing", Some(0.5))],
            _ => Vec::new(),
        }
    }
}

impl Measured for NumberScores {
    fn measure(&self, metric: Metric) -> Option<f64> {
        match metric {
            Metric::Mae => self.mae(),
            Metric::Rmse => self.rmse(),
            Metric::R2 => self.r2(),
            _ => None,
        }
    }

    fn usual_metric(&self) -> Metric {
        Metric::Mae
    }

    fn references(&self, metric: Metric) -> Vec<(&'static str, Option<f64>)> {
        if metric != Metric::Mae {
            return Vec::new();
        }
        vec![("last baseline", self.last_mae()), ("mean baseline", self.mean_mae())]
    }
}

impl Metric {
    /// All of them.
    pub const ALL: [Self; 11] = [
        Self::Accuracy,
        Self::AveragePrecision,
        Self::Auc,
        Self::LogLoss,
        Self::Kappa,
        Self::BalancedAccuracy,
        Self::GMean,
        Self::MacroF1,
        Self::Mae,
        Self::Rmse,
        Self::R2,
    ];

    /// The task whose answers it scores.
    pub fn task(self) -> TaskKind {
        match self {
            Self::Mae | Self::Rmse | Self::R2 => TaskKind::Regress,
            _ => TaskKind::Classify,
        }
    }

    /// Its name in JSON, by which it is also parsed.
    pub fn key(self) -> &'static str {
        self.names()[0]
    }

    /// Its name in a sentence.
    pub fn name(self) -> &'static str {
        self.names()[1]
    }

    fn names(self) -> [&'static str; 2] {
        match self {
            Self::Accuracy => ["accuracy", "accuracy"],
            Self::AveragePrecision => ["average_precision", "average precision"],
            Self::Auc => ["auc", "AUC"],
            Self::LogLoss => ["log_loss", "log loss"],
            Self::Kappa => ["kappa", "kappa"],
            Self::BalancedAccuracy => ["balanced_accuracy", "balanced accuracy"],
            Self::GMean => ["g_mean", "G-mean"],
            Self::MacroF1 => ["macro_f1", "macro F1"],
            Self::Mae => ["mae", "MAE"],
            Self::Rmse => ["rmse", "RMSE"],
            Self::R2 => ["r2", "R²"],
        }
    }

    /// Its value, if that is defined.
    pub fn of(self, scores: &(impl Measured + ?Sized)) -> Option<f64> {
        scores.measure(self)
    }

    /// A value with the sign by which more is better.
    pub fn merit(self, value: f64) -> f64 {
        if matches!(self, Self::LogLoss | Self::Mae | Self::Rmse) { -value } else { value }
    }

    /// Whether it is about the positive class, and so needs one.
    pub fn needs_positive(self) -> bool {
        matches!(self, Self::AveragePrecision | Self::Auc)
    }
}

/// From its key, in any letter case, and with `-` for `_`.
impl FromStr for Metric {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let key = text.to_lowercase().replace(['-', ' '], "_");
        let keys = || format!("one of {}", Self::ALL.map(Self::key).join(", "));
        let found = Self::ALL.into_iter().find(|metric| metric.key() == key);
        found.ok_or_else(|| Error::setting("metric", keys(), text))
    }
}
