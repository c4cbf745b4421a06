//! The `--on-error` flag, and telling of what goes wrong with rows.

use clap::{Args, ValueEnum};
use driftlearn::session::Event;
use indicatif::{HumanCount, ProgressBar};

use crate::exit::{tell, warn, with_flags};

const SHOWN: u64 = 10;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Policy {
    Stop,
    Skip,
}

#[derive(Args, Clone, Copy)]
pub struct BadRows {
    /// At a bad row, `stop`, or `skip` it and count it
    #[arg(
        long,
        value_name = "WHAT",
        value_enum,
        default_value = "stop",
        hide_possible_values = true,
        help_heading = "Reading"
    )]
    on_error: Policy,
    #[arg(skip)]
    count: u64,
}

impl BadRows {
    pub fn are_skipped(self) -> bool {
        self.on_error == Policy::Skip
    }

    pub fn hear(&mut self, event: Event<'_>, bar: &ProgressBar) {
        match event {
            Event::Skipped(error) => {
                self.count += 1;
                if self.count <= SHOWN {
                    bar.suspend(|| {
                        tell("warning", &format!("skipped {}", with_flags(&error.notice)))
                    });
                }
            }
            Event::Warning(notice) => bar.suspend(|| warn(notice)),
            Event::Progress(rows) if !bar.is_hidden() => {
                bar.set_message(format!("{} rows", HumanCount(rows)))
            }
            _ => {}
        }
    }

    /// Gives their number.
    pub fn conclude(self) -> u64 {
        if self.count > SHOWN {
            tell("warning", &format!("skipped {} bad rows in all", HumanCount(self.count)));
        }
        self.count
    }
}
