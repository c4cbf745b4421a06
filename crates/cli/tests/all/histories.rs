//! Thirty days of orders and late labels, on which everything goes wrong that can, end as a clean history.
//!
//! `DRIFTLEARN_HISTORIES=1000 cargo test -p driftlearn-cli histories -- --nocapture` plays more of them.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use driftlearn::stream::seeded_rng;
use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};

use crate::common::{Folder, orders, outcome, part, split_labels};

const DAYS: usize = 30;
const DAILY_ROWS: usize = 40;
const LABEL_DELAY_DAYS: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Mishap {
    /// The file is not yet all there.
    Growing,
    /// It comes through a pipe, whose writer dies.
    InputPipeCloses,
    OutputPipesClose,
    Signal(&'static str),
    FullDisk,
    Rerun,
    EarlierFileAgain,
    Undo,
    /// A file with other content is learned by mistake, and taken back.
    BadDay,
}

const BEFORE_SUCCESS: [Mishap; 10] = [
    Mishap::Growing,
    Mishap::Growing,
    Mishap::InputPipeCloses,
    Mishap::OutputPipesClose,
    Mishap::Signal("KILL"),
    Mishap::Signal("KILL"),
    Mishap::Signal("TERM"),
    Mishap::Signal("INT"),
    Mishap::Signal("HUP"),
    Mishap::FullDisk,
];
const AFTER_SUCCESS: [Mishap; 4] =
    [Mishap::Rerun, Mishap::EarlierFileAgain, Mishap::Undo, Mishap::BadDay];

/// The one command. The budget keeps it quick, and the saves come often enough to be hit.
fn command(file: &str) -> String {
    format!(
        "run {file} --target fraud --id order --max-memory 1MB --checkpoint model --checkpoint-every 16 --predictions {file}.out"
    )
}

/// Each file's name and content, in the order in which they come.
fn files() -> Vec<(String, String)> {
    let (rows, labels) = split_labels(&orders(DAYS * DAILY_ROWS));
    let of_day = |table: &str, day: usize| part(table, day * DAILY_ROWS..(day + 1) * DAILY_ROWS);
    let mut files = Vec::new();
    for day in 0..DAYS {
        if let Some(labelled) = day.checked_sub(LABEL_DELAY_DAYS) {
            files.push((format!("labels-{labelled}.csv"), of_day(&labels, labelled)));
        }
        files.push((format!("orders-{day}.csv"), of_day(&rows, day)));
    }
    files
}

struct History<'a, R> {
    folder: Folder,
    files: &'a [(String, String)],
    rng: R,
    /// How long the last good run took.
    span: Duration,
    log: Vec<(usize, Mishap, bool)>,
}

impl<R: Rng> History<'_, R> {
    fn play(&mut self, chance_of_mishap: f64) {
        for (number, (name, content)) in self.files.iter().enumerate() {
            let mut arrived = 0;
            while self.rng.random_bool(chance_of_mishap) {
                let mishap = *BEFORE_SUCCESS.choose(&mut self.rng).unwrap();
                let is_partial = matches!(mishap, Mishap::Growing | Mishap::InputPipeCloses);
                let least = if is_partial { arrived } else { content.len() };
                arrived = self.rng.random_range(least..=content.len());
                self.folder.write(name, &content[..arrived]);
                let has_failed = self.go_wrong(mishap, name, &content[..arrived]);
                self.log.push((number, mishap, has_failed));
            }
            self.folder.write(name, content);
            self.succeed(&command(name));
            if self.rng.random_bool(chance_of_mishap / 2.0) {
                let mishap = *AFTER_SUCCESS.choose(&mut self.rng).unwrap();
                self.go_back(mishap, number);
                self.log.push((number, mishap, false));
            }
        }
    }

    fn succeed(&mut self, arguments: &str) {
        let started = Instant::now();
        let (code, _, errors) = self.folder.run(arguments);
        assert_eq!(code, 0, "{arguments}: {errors}\n{:?}", self.log);
        self.span = started.elapsed();
    }

    /// Says whether the command failed.
    fn go_wrong(&mut self, mishap: Mishap, name: &str, content: &str) -> bool {
        let mut run = self.folder.command(&command(name));
        run.stdout(Stdio::null()).stderr(Stdio::null());
        let status = match mishap {
            Mishap::InputPipeCloses => {
                fs::remove_file(self.folder.path(name)).unwrap();
                std::os::unix::fs::symlink("/dev/stdin", self.folder.path(name)).unwrap();
                let mut child = run.stdin(Stdio::piped()).spawn().unwrap();
                child.stdin.take().unwrap().write_all(content.as_bytes()).unwrap();
                let status = child.wait();
                fs::remove_file(self.folder.path(name)).unwrap();
                status
            }
            Mishap::OutputPipesClose => {
                let (_, closed) = std::io::pipe().unwrap();
                run.stdout(closed.try_clone().unwrap()).stderr(closed).status()
            }
            Mishap::Signal(signal) => {
                // The shell is started beforehand, so that its own start-up does not delay the signal.
                let mut shell = Command::new("sh");
                shell.args(["-c", &format!("read process; kill -s {signal} $process")]);
                let mut shell = shell.stdin(Stdio::piped()).spawn().unwrap();
                let mut child = run.spawn().unwrap();
                std::thread::sleep(self.span.mul_f64(self.rng.random()));
                writeln!(shell.stdin.take().unwrap(), "{}", child.id()).unwrap();
                shell.wait().unwrap();
                child.wait()
            }
            Mishap::FullDisk => {
                // A limit on the size of files fails a write as a full disk does.
                let size = self.folder.path("model").metadata().map_or(0, |file| file.len());
                let blocks = [1, 2, size / 1024, size / 512 + self.rng.random_range(0..16)];
                let blocks = blocks.choose(&mut self.rng).unwrap();
                let script = format!("ulimit -f {blocks}; exec driftlearn {}", command(name));
                return outcome(self.folder.shell(&script).output().unwrap()).0 != 0;
            }
            _ => run.status(),
        };
        !status.unwrap().success()
    }

    fn go_back(&mut self, mishap: Mishap, number: usize) {
        let again = match mishap {
            Mishap::EarlierFileAgain => self.rng.random_range(0..=number),
            _ => number,
        };
        if mishap == Mishap::BadDay {
            let (_, rows) = self.files.last().unwrap();
            self.folder.write("bad.csv", rows.replace("ord-", "bad-"));
            self.succeed(&command("bad.csv"));
        }
        if matches!(mishap, Mishap::Undo | Mishap::BadDay) {
            self.succeed("undo --checkpoint model");
        }
        self.succeed(&command(&self.files[again].0));
    }

    /// The checkpoint, and then each file's predictions.
    fn results(&self) -> Vec<Vec<u8>> {
        let predictions =
            self.files.iter().map(|(name, _)| self.folder.bytes(&format!("{name}.out")));
        [self.folder.state("model")].into_iter().chain(predictions).collect()
    }
}

#[test]
#[expect(clippy::print_stdout, reason = "a long run is reported by its tally")]
fn any_history_ends_with_the_checkpoint_and_the_predictions_of_a_clean_one() {
    let count = std::env::var("DRIFTLEARN_HISTORIES").map_or(4, |count| count.parse().unwrap());
    let files = files();
    let play = |seed: u64, chance_of_mishap: f64| {
        let folder = Folder::with("");
        let rng = seeded_rng(seed);
        let span = Duration::from_millis(20);
        let mut history = History { folder, files: &files, rng, span, log: Vec::new() };
        history.play(chance_of_mishap);
        history
    };
    let clean = play(0, 0.0);
    assert_eq!(
        clean.folder.json("inspect model")["late_labels"]["matched"],
        (DAYS - LABEL_DELAY_DAYS) * DAILY_ROWS
    );
    let clean = clean.results();
    let check = |seed: u64| {
        let history = play(seed, 0.4);
        let differing = history.results().iter().zip(&clean).position(|(own, clean)| own != clean);
        assert_eq!(differing, None, "seed {seed}: {:?}", history.log);
        let left =
            ["saving", "keeping", "lock"].map(|name| history.folder.path(&format!("model.{name}")));
        assert!(!left.iter().any(|path| path.exists()), "seed {seed}");
        history.log
    };
    let halves = std::thread::scope(|scope| {
        let half = |first: u64| {
            scope.spawn(move || Vec::from_iter((first..=count).step_by(2).flat_map(check)))
        };
        [1, 2].map(half).map(|half| half.join().unwrap())
    });
    let mut tally = BTreeMap::<Mishap, (u64, u64)>::new();
    for (_, mishap, has_failed) in halves.concat() {
        let (all, failed) = tally.entry(mishap).or_default();
        *all += 1;
        *failed += u64::from(has_failed);
    }
    println!("{count} histories; each mishap, with the runs that it made fail: {tally:?}");
    assert!(tally[&Mishap::FullDisk].1 > 0 && tally[&Mishap::Signal("KILL")].1 > 0);
}
