//! Why an input is not learned, though it can be read.

use std::fmt;

use columns::{listed, quoted};

/// Why an input is not learned, though it can be read.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Refusal {
    /// It repeats rows of learned inputs, other than by starting with the whole of one.
    #[non_exhaustive]
    Overlap {
        /// Their names, the latest first.
        inputs: Vec<String>,
        /// An estimate of the rows that it repeats; 0 if there is none.
        rows: u64,
        /// A line by which that had shown, if one is known.
        line: Option<u64>,
        /// Whether the first of them is the session's last input.
        is_of_last: bool,
    },
    /// None of its labels is a known class.
    #[non_exhaustive]
    Strangers {
        /// Its first few labels.
        labels: Vec<String>,
        /// The known classes.
        classes: Vec<String>,
    },
    /// None of its labels has the id of a row that waits.
    #[non_exhaustive]
    UnknownIds {
        /// The id of its first label.
        id: String,
        /// The rows that wait.
        waiting: u64,
    },
    /// None of its rows can be read.
    #[non_exhaustive]
    EveryRowIsBad {
        /// What is wrong with the first.
        first_fault: String,
    },
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Overlap { inputs, rows, line, .. } => {
                let amount = if *rows > 1 { format!("about {rows} rows") } else { "rows".into() };
                let names = inputs.iter().take(3).map(|name| format!("`{name}`"));
                let names = Vec::from_iter(names).join(", ");
                write!(f, "it overlaps what is already learned: it repeats {amount} of {names}")?;
                if inputs.len() > 3 {
                    write!(f, " and {} more inputs", inputs.len() - 3)?;
                }
                line.map_or(Ok(()), |line| write!(f, ", as shows by line {line}"))
            }
            Self::Strangers { labels, classes } => write!(
                f,
                "none of its labels, such as {}, is among the classes so far, which are {}",
                listed(labels),
                listed(classes)
            ),
            Self::UnknownIds { id, waiting: 0 } => write!(
                f,
                "every label's id is unknown, such as {}, and no row waits for one: the rows must come before their labels, with the same id column",
                quoted(id)
            ),
            Self::UnknownIds { id, waiting } => write!(
                f,
                "every label's id is unknown, such as {}, though {waiting} rows wait: the ids may be spelled otherwise, or their rows have expired or are yet to come",
                quoted(id)
            ),
            Self::EveryRowIsBad { first_fault } => {
                write!(f, "every row is bad and was skipped; the first: {first_fault}")
            }
        }
    }
}
