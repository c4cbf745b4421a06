//! `cargo xtask bench`. A suite is one file and one line in [`Suite`].

mod adaptive_knn;
mod all;
mod aomsda;
mod auto;
mod cells;
mod column_changes;
mod detectors;
mod dsscn;
mod endurance;
mod grf;
mod harness;
mod keys;
mod league;
mod multi_stream;
mod neve;
mod overview;
mod peers;
mod python;
mod regressors;
mod scaling;
mod serve;
mod tables;
mod targets;
mod thrfuzzy;
mod timing;
mod transcript;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::{Args, Parser};
use driftlearn::report::Block;

use crate::data::{Cache, catalogue};
use crate::{in_repository, in_target};
use harness::Bench;
use targets::verdict;
use transcript::{Transcript, write_markdown};

/// What `all` runs. The others need Java, Python or Linux.
const ALL: [&str; 12] = [
    "grf",
    "dsscn",
    "aomsda",
    "neve",
    "thrfuzzy",
    "auto",
    "tables",
    "detectors",
    "endurance",
    "scaling",
    "overview",
    "league",
];

/// Compare every model on built-in and cached streams, or reproduce a paper's tables
#[derive(Args)]
#[command(subcommand_value_name = "SUITE", subcommand_help_heading = "Suites")]
pub struct Command {
    #[command(subcommand)]
    suite: Option<Suite>,
    /// Seeds to average over [default: 1 for overview and league, else 3]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=1000))]
    seeds: Option<u64>,
    /// A set that cannot be fetched, such as susy or hepmass; any other name joins overview and league
    #[arg(long, global = true, value_name = "NAME=PATH", value_parser = named_file)]
    data: Vec<(String, PathBuf)>,
    /// Also write each suite's tables to docs/results
    #[arg(long, global = true)]
    docs: bool,
}

fn named_file(text: &str) -> Result<(String, PathBuf), String> {
    let (name, path) = text.split_once('=').ok_or("expected a name, `=` and a path")?;
    std::fs::File::open(path).map_err(|error| format!("{path}: {error}"))?;
    Ok((name.to_lowercase(), path.into()))
}

#[derive(Parser)]
enum Suite {
    /// Every model on short streams, built-in and cached; the default
    Overview,
    /// Every suite but keys, peers, python, regressors and serve, in one report; it goes on where it stopped
    All,
    Aomsda(aomsda::Aomsda),
    Auto(auto::Auto),
    Detectors(detectors::Detectors),
    Dsscn(dsscn::Dsscn),
    Endurance(endurance::Endurance),
    Grf(grf::Grf),
    Keys(keys::Keys),
    League(league::League),
    Neve(neve::Neve),
    Peers(peers::Peers),
    Python(python::Python),
    Regressors(regressors::Regressors),
    Scaling(scaling::Scaling),
    Serve(serve::Serve),
    Tables(tables::Tables),
    Thrfuzzy(thrfuzzy::Thrfuzzy),
}

impl Command {
    pub fn execute(self) -> Result<()> {
        let (name, transcript) = self.run(self.suite.as_ref().unwrap_or(&Suite::Overview))?;
        let page = in_target("bench").join(format!("{name}.html"));
        eprintln!("The report is {}, with Markdown and JSON beside it.", page.display());
        let misses = transcript.misses();
        ensure!(misses.is_empty(), "targets missed: {}", misses.join("; "));
        Ok(())
    }

    fn run(&self, suite: &Suite) -> Result<(&'static str, Transcript)> {
        let seeds = self.seeds.unwrap_or(if matches!(suite, Suite::Overview | Suite::League(_)) {
            1
        } else {
            3
        });
        let bench = Bench::new(seeds, self.data.clone());
        let started = Instant::now();
        let (name, outcome) = match suite {
            Suite::All => return self.run_all(),
            Suite::Overview => ("overview", overview::run_all(&bench)),
            Suite::Aomsda(suite) => ("aomsda", suite.run(&bench)),
            Suite::Auto(suite) => ("auto", suite.run(&bench)),
            Suite::Detectors(suite) => ("detectors", suite.run(&bench)),
            Suite::Dsscn(suite) => ("dsscn", suite.run(&bench)),
            Suite::Endurance(suite) => ("endurance", suite.run(&bench)),
            Suite::Grf(suite) => ("grf", suite.run(&bench)),
            Suite::Keys(suite) => ("keys", suite.run(&bench)),
            Suite::League(suite) => ("league", suite.run(&bench)),
            Suite::Neve(suite) if suite.full => ("neve-grid", suite.run_grid(&bench)),
            Suite::Neve(suite) => ("neve", suite.run(&bench)),
            Suite::Peers(suite) => ("peers", suite.run(&bench)),
            Suite::Python(suite) => ("python", suite.run(&bench)),
            Suite::Regressors(suite) => ("regressors", suite.run(&bench)),
            Suite::Scaling(suite) => ("scaling", suite.run(&bench)),
            Suite::Serve(suite) => ("serve", suite.run(&bench)),
            Suite::Tables(suite) => ("tables", suite.run(&bench)),
            Suite::Thrfuzzy(suite) => ("thrfuzzy", suite.run(&bench)),
        };
        let mut transcript = outcome.and_then(|()| bench.conclude())?;
        transcript.add(Block::Text(format!(
            "Written by `cargo xtask bench {}` in {:.0} s on {} core(s) of {} with {}. ± is the deviation over the seeds.",
            name.replace("-grid", " --full"),
            started.elapsed().as_secs_f64(),
            rayon::current_num_threads(),
            std::env::consts::ARCH,
            driftlearn::kernels::simd_level(),
        )))?;
        let verdict = format!("Verdict: {}.", verdict(&transcript.targets));
        transcript.add_to_report(Block::Text(verdict))?;
        transcript.report.title = format!("Results: {name}");
        transcript.page.title.clone_from(&transcript.report.title);
        transcript.write_all(&in_target("bench"), name)?;
        // These pages are for the real tables, and `orders` must not replace them.
        let lacks_tables = match suite {
            Suite::Tables(tables) => tables.folder.is_none(),
            Suite::Peers(peers) => peers.folder.is_none(),
            _ => false,
        };
        if self.docs && !lacks_tables {
            write_markdown(&transcript.page, &in_repository("docs/results"), name)?;
        }
        Ok((name, transcript))
    }

    fn run_all(&self) -> Result<(&'static str, Transcript)> {
        let cached = catalogue().iter().map(|set| Cache::default().path(&set.name));
        let files = cached
            .chain(self.data.iter().map(|given| given.1.clone()))
            .chain([std::env::current_exe()?]);
        let ages =
            Vec::from_iter(files.map(|path| path.metadata().and_then(|file| file.modified()).ok()));
        let stamp = format!("{:?}", (self.seeds, &self.data, self.docs, ages));
        let mut all = all::run_all(&ALL, &in_target("bench/unfinished"), &stamp, |name| {
            eprintln!("Running {name}.");
            Ok(self.run(&Suite::try_parse_from(["bench", name])?)?.1)
        })?;
        all.report.title = "Results".into();
        all.write_all(&in_target("bench"), "all")?;
        Ok(("all", all))
    }
}
