//! `driftlearn completions`

use std::io::{self, Write};

use anyhow::Result;
use clap::{Args, Command};
use clap_complete::Shell;

/// Write a script with which a shell completes commands and flags
#[derive(Args)]
#[command(after_help = "Examples:\n  \
    driftlearn completions bash > ~/.local/share/bash-completion/completions/driftlearn\n  \
    driftlearn completions fish > ~/.config/fish/completions/driftlearn.fish")]
pub struct Completions {
    /// The shell
    shell: Shell,
}

impl Completions {
    pub fn execute(self, mut command: Command) -> Result<()> {
        // Written straight to a closed pipe, it would panic.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command, "driftlearn", &mut script);
        Ok(io::stdout().write_all(&script)?)
    }
}
