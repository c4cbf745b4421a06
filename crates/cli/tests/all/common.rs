use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::ops::Range;
use std::path::PathBuf;
use std::process::{Child, ChildStdin, Command, Output, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use driftlearn::checkpoint;
use rand::RngExt;
use serde_json::Value;
use tempfile::TempDir;

/// A folder to run the binary in. Its file `in.csv` is also standard input.
pub struct Folder(TempDir);

impl Folder {
    pub fn with(data: &str) -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("in.csv", data);
        folder
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_driftlearn"));
        command.current_dir(&self.0).args(arguments.split(' '));
        command.stdin(fs::File::open(self.0.path().join("in.csv")).unwrap());
        command
    }

    /// The exit code, standard output and standard error.
    pub fn run(&self, arguments: &str) -> (i32, String, String) {
        outcome(self.command(arguments).output().unwrap())
    }

    pub fn json(&self, arguments: &str) -> Value {
        let (code, out, errors) = self.run(&format!("{arguments} --json"));
        assert_eq!((code, errors.as_str()), (0, ""));
        serde_json::from_str(&out).unwrap()
    }

    /// The message of a command that must fail with this code.
    pub fn refusal(&self, arguments: &str, code: i32) -> String {
        let (found, _, errors) = self.run(arguments);
        assert_eq!((found, errors.matches("error:").count()), (code, 1), "{arguments}: {errors}");
        errors
    }

    /// The standard output of a command that must succeed.
    pub fn out(&self, arguments: &str) -> String {
        let (code, out, errors) = self.run(arguments);
        assert_eq!(code, 0, "{arguments}: {errors}");
        out
    }

    /// As [`run`](Self::run), with these bytes through a pipe.
    pub fn pipe(&self, arguments: &str, bytes: impl AsRef<[u8]>) -> (i32, String, String) {
        let mut command = self.command(arguments);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let mut input = child.stdin.take().unwrap();
        let bytes = bytes.as_ref();
        std::thread::scope(|scope| {
            // A command that refuses its input does not read all of it.
            scope.spawn(move || input.write_all(bytes).is_ok());
            outcome(child.wait_with_output().unwrap())
        })
    }

    /// A shell in the folder, which finds the binary as `driftlearn`.
    #[cfg(unix)]
    pub fn shell(&self, script: &str) -> Command {
        let binary = PathBuf::from(env!("CARGO_BIN_EXE_driftlearn"));
        let path = std::env::var("PATH").unwrap();
        let mut command = Command::new("sh");
        command.env("PATH", format!("{}:{path}", binary.parent().unwrap().display()));
        command.current_dir(&self.0).args(["-c", script]);
        command
    }

    /// A checkpoint's content, without what the clock has put into it.
    pub fn state(&self, name: &str) -> Vec<u8> {
        let mut content = checkpoint::load(self.path(name)).unwrap();
        stop_clocks(&mut content);
        checkpoint::to_bytes(&content).unwrap()
    }

    /// Starts a command whose standard input is a pipe that stays open.
    pub fn start(&self, arguments: &str) -> Live {
        let mut child = self
            .command(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let (input, output, (sender, lines)) =
            (child.stdin.take().unwrap(), child.stdout.take().unwrap(), channel());
        std::thread::spawn(move || {
            BufReader::new(output).lines().try_for_each(|line| sender.send(line.unwrap()))
        });
        Live { child, input, lines }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, data: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), data).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }
}

pub fn outcome(output: Output) -> (i32, String, String) {
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

fn stop_clocks(value: &mut ciborium::Value) {
    match value {
        ciborium::Value::Array(items) => items.iter_mut().for_each(stop_clocks),
        ciborium::Value::Map(fields) => {
            fields.retain(|(key, _)| !matches!(key.as_text(), Some("time" | "model_time")));
            fields.iter_mut().for_each(|(_, inner)| stop_clocks(inner));
        }
        _ => {}
    }
}

/// A table's header, and some of its rows.
pub fn part(table: &str, rows: Range<usize>) -> String {
    let mut lines = table.split_inclusive('\n');
    let header = lines.next();
    header.into_iter().chain(lines.take(rows.end).skip(rows.start)).collect()
}

/// Orders without their labels, and the labels under the orders' ids.
pub fn split_labels(orders: &str) -> (String, String) {
    let lines = orders.lines().map(|line| line.rsplit_once(',').unwrap());
    let split = |(row, label): (&str, &str)| {
        (format!("{row}\n"), format!("{},{label}\n", row.split_once(',').unwrap().0))
    };
    lines.map(split).unzip()
}

/// One column of a CSV file without quotes.
pub fn column(table: &str, name: &str) -> Vec<String> {
    let mut lines = table.lines().map(|line| Vec::from_iter(line.split(',')));
    let place = lines.next().unwrap().iter().position(|own| *own == name).expect(name);
    lines.map(|cells| cells[place].to_owned()).collect()
}

/// Rows of two features, of which about one in twenty is `rare` and the others are `usual`.
pub fn rare_class(rows: u64, [usual, rare]: [&str; 2]) -> String {
    let mut rng = driftlearn::stream::seeded_rng(rows);
    let line = |_| {
        let [x, noise]: [f64; 2] = rng.random();
        format!(
            "{x:.4},{noise:.4},{}\n",
            if rng.random_bool(0.4 * x.powi(7)) { rare } else { usual }
        )
    };
    format!("x,noise,y\n{}", String::from_iter((0..rows).map(line)))
}

pub fn orders(rows: usize) -> String {
    Folder::with("").out(&format!("generate orders --rows {rows}"))
}

pub struct Live {
    pub child: Child,
    input: ChildStdin,
    lines: Receiver<String>,
}

impl Live {
    pub fn send(&mut self, bytes: impl AsRef<[u8]>) {
        self.input.write_all(bytes.as_ref()).unwrap();
    }

    /// The time allowed only keeps a failure from hanging.
    pub fn line(&self) -> String {
        self.lines.recv_timeout(Duration::from_secs(60)).expect("no line came")
    }

    /// Closes the input of a command that must succeed, and gives its further lines and standard error.
    pub fn finish_with_lines(self) -> (Vec<String>, String) {
        drop(self.input);
        let output = self.child.wait_with_output().unwrap();
        let errors = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success(), "{errors}");
        (self.lines.iter().collect(), errors)
    }

    /// Closes the input, and gives the exit code and standard error.
    pub fn finish(self) -> (Option<i32>, String) {
        drop(self.input);
        let output = self.child.wait_with_output().unwrap();
        (output.status.code(), String::from_utf8(output.stderr).unwrap())
    }
}

/// A drifting stream with numbers and categories.
pub fn stream(rows: usize) -> String {
    Folder::with("").out(&format!(
        "generate agrawal:noise=0.05,to=(agrawal:function=3),at=700,every=700 --rows {rows}"
    ))
}

/// The rows of a CSV file, as JSON objects of texts.
pub fn objects(table: &str) -> Vec<Value> {
    let mut reader = csv::Reader::from_reader(table.as_bytes());
    let header = reader.headers().unwrap().clone();
    reader.records().map(|cells| Value::from_iter(header.iter().zip(&cells.unwrap()))).collect()
}

pub fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}
