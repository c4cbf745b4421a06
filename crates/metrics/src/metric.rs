//! The scores by which models can be ranked.

use std::str::FromStr;

use stream::{Error, Result};

use crate::Scores;

/// One figure of a set of [`Scores`].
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
}

impl Metric {
    /// All of them.
    pub const ALL: [Self; 8] = [
        Self::Accuracy,
        Self::AveragePrecision,
        Self::Auc,
        Self::LogLoss,
        Self::Kappa,
        Self::BalancedAccuracy,
        Self::GMean,
        Self::MacroF1,
    ];

    /// Accuracy, unless that would favour a model that never names the rare class.
    pub fn suited_to(scores: &Scores) -> Self {
        if scores.is_positive_rare() {
            Self::AveragePrecision
        } else if scores.is_positive_usual() {
            Self::Auc
        } else {
            Self::Accuracy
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
        }
    }

    /// Its value, if that is defined.
    pub fn of(self, scores: &Scores) -> Option<f64> {
        match self {
            Self::Accuracy => scores.accuracy(),
            Self::AveragePrecision => scores.average_precision(),
            Self::Auc => scores.auc(),
            Self::LogLoss => scores.log_loss(),
            Self::Kappa => scores.kappa(),
            Self::BalancedAccuracy => scores.confusion().balanced_accuracy(),
            Self::GMean => scores.confusion().g_mean(),
            Self::MacroF1 => scores.confusion().macro_f1(),
        }
    }

    /// What answers drawn at random would score on the same rows, for a metric of the positive class.
    pub fn by_guessing(self, scores: &Scores) -> Option<f64> {
        let rate = scores.search().curve().positive_rate()?;
        match self {
            Self::AveragePrecision => Some(rate),
            Self::Auc => Some(0.5),
            _ => None,
        }
    }

    /// A value with the sign by which more is better.
    pub fn merit(self, value: f64) -> f64 {
        if self == Self::LogLoss { -value } else { value }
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
