//! The flags that say what the columns are, wherever the rows come from.

use clap::Args;
use driftlearn::sources::{DateOrder, Decimal, ReadOptions};

#[derive(Args)]
#[command(next_help_heading = "Reading")]
pub struct ColumnFlags {
    /// The label column, by name or by number from 1 [default: the last]
    #[arg(long, value_name = "COL")]
    target: Option<String>,
    /// Columns to leave out, separated by commas
    #[arg(long, value_name = "COLS", value_delimiter = ',')]
    ignore: Vec<String>,
    /// Columns to read as categories, even if they hold numbers
    #[arg(long, value_name = "COLS", value_delimiter = ',')]
    nominal: Vec<String>,
    /// Columns to read as words [default: those with several words a cell]
    #[arg(long, value_name = "COLS", value_delimiter = ',')]
    text: Vec<String>,
    /// The column with the rows' clock, for lengths of time and dated charts; it may hold Unix times
    #[arg(long, value_name = "COL")]
    time: Option<String>,
    /// The order in a date such as 01/02/2024: `dmy` or `mdy` [default: inferred]
    #[arg(long, value_name = "ORDER", value_parser = dates)]
    dates: Option<DateOrder>,
    /// Further marks of a missing value, separated by commas, such as -999,unknown
    #[arg(long, value_name = "MARKS", value_delimiter = ',', allow_hyphen_values = true)]
    missing: Vec<String>,
    /// Take a cell that cannot be read for a bad row, and not for a missing value
    #[arg(long)]
    strict: bool,
    /// The decimal mark: `point` or `comma` [default: inferred]
    #[arg(long, value_name = "MARK", value_parser = decimal)]
    decimal: Option<Decimal>,
}

fn decimal(text: &str) -> Result<Decimal, &'static str> {
    match text {
        "point" | "." => Ok(Decimal::Point),
        "comma" | "," => Ok(Decimal::Comma),
        _ => Err("expected `point` or `comma`"),
    }
}

fn dates(text: &str) -> Result<DateOrder, &'static str> {
    match text {
        "dmy" => Ok(DateOrder::Dmy),
        "mdy" => Ok(DateOrder::Mdy),
        _ => Err("expected `dmy` or `mdy`"),
    }
}

impl ColumnFlags {
    pub fn options(&self) -> ReadOptions {
        let mut options = ReadOptions::default();
        options.target.clone_from(&self.target);
        options.ignore.clone_from(&self.ignore);
        options.nominal.clone_from(&self.nominal);
        options.text.clone_from(&self.text);
        options.time.clone_from(&self.time);
        options.missing.clone_from(&self.missing);
        options.dates = self.dates;
        options.strict = self.strict;
        options.decimal = self.decimal;
        options
    }
}
