//! The server's speed beside River behind FastAPI, and its memory.

use std::fmt::Write as _;
use std::fs;
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::json;

use super::cells::{fixed, line};
use super::harness::Bench;
use super::targets::Origin;
use crate::programs::{Venv, built_command, megabytes, output};
use crate::{in_repository, in_target};

const ORDERS: &str = "300000";
const CONNECTIONS: &str = "32";
const TURNS: usize = 3;
const TURN_SECONDS: u64 = 10;
const LEAST_GAIN: f64 = 5.0;
const MOST_MILLISECONDS: f64 = 20.0;
/// Longer than the time between saves, so that the latency has one.
const LONG_SECONDS: u64 = 65;
const LEAST_REQUESTS: u64 = 1_000_000;

/// `serve` beside River behind FastAPI, on loopback; needs Linux, Python and wrk
#[derive(clap::Args)]
pub struct Serve {}

/// What wrk has seen. Latencies are in microseconds.
#[derive(Deserialize)]
struct Load {
    requests: u64,
    failed: u64,
    seconds: f64,
    median: f64,
    p99: f64,
}

impl Load {
    fn rate(&self) -> f64 {
        self.requests as f64 / self.seconds
    }
}

/// A running server, which is killed when it is dropped.
struct Service {
    process: Child,
    address: SocketAddr,
    rows: PathBuf,
    /// Those that wrk may have begun, so that no id comes twice.
    sent: u64,
}

impl Service {
    fn start(rows: &Path, command: impl FnOnce(SocketAddr) -> Command) -> Result<Self> {
        let address = TcpListener::bind("127.0.0.1:0")?.local_addr()?;
        let process = command(address).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        let mut service = Self { process, address, rows: rows.to_owned(), sent: 0 };
        while TcpStream::connect(address).is_err() {
            ensure!(service.process.try_wait()?.is_none(), "a server has not started");
            std::thread::sleep(Duration::from_millis(100));
        }
        Ok(service)
    }

    fn load(&mut self, route: &str, seconds: u64) -> Result<Load> {
        let mut wrk = Command::new("wrk");
        wrk.args([
            "--threads",
            "1",
            "--connections",
            CONNECTIONS,
            "--duration",
            &seconds.to_string(),
        ]);
        wrk.arg("--script").arg(in_repository("xtask/peers/orders.lua"));
        wrk.arg(format!("http://{}{route}", self.address)).arg("--").arg(&self.rows);
        wrk.args([self.sent.to_string(), (route == "/learn").to_string()]);
        let printed = String::from_utf8(output(&mut wrk)?)?;
        let load: Load =
            serde_json::from_str(printed.lines().last().context("wrk printed nothing")?)?;
        ensure!(load.failed == 0, "{} requests to {route} failed", load.failed);
        self.sent += load.requests + 100;
        Ok(load)
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        // It may have ended already.
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

/// The orders as JSON objects without their ids and their first brace.
fn write_rows(command: &Path, path: &Path) -> Result<()> {
    let table = output(Command::new(command).args(["generate", "orders", "--rows", ORDERS]))?;
    let mut text = String::new();
    for order in csv::Reader::from_reader(&table[..]).into_deserialize() {
        let (_, time, customer, merchant, amount, country, note, fraud): (
            String,
            String,
            String,
            u64,
            Option<f64>,
            String,
            String,
            u8,
        ) = order?;
        let row = json!({ "time": time, "customer": customer, "merchant": merchant, "amount": amount.unwrap_or(0.0), "country": country, "note": note, "fraud": fraud });
        writeln!(text, "{}", &row.to_string()[1..])?;
    }
    Ok(fs::write(path, text)?)
}

impl Serve {
    pub fn run(&self, bench: &Bench) -> Result<()> {
        let command = built_command()?;
        let venv = Venv::prepare(
            in_target("peers/service"),
            &in_repository("xtask/peers/service-requirements.txt"),
        )?;
        let folder = in_target("bench/serve");
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        fs::create_dir_all(&folder)?;
        let rows = folder.join("rows");
        write_rows(&command, &rows)?;
        let mut ours = Service::start(&rows, |address| {
            let mut serve = Command::new(&command);
            serve.args([
                "serve",
                "--target",
                "fraud",
                "--id",
                "order",
                "--listen",
                &address.to_string(),
            ]);
            serve.arg("--checkpoint").arg(folder.join("model")).env_remove("DRIFTLEARN_TOKEN");
            serve
        })?;
        let mut river = Service::start(&rows, |address| {
            let mut uvicorn = venv.module("uvicorn");
            uvicorn.args([
                "river_service:app",
                "--no-access-log",
                "--host",
                "127.0.0.1",
                "--port",
                &address.port().to_string(),
            ]);
            uvicorn.current_dir(in_repository("xtask/peers"));
            uvicorn
        })?;
        bench.say(&format!(
            "wrk keeps {CONNECTIONS} connections busy on loopback, on the same cores as the server. A request is one row of `orders`. \
             `/learn` answers it and learns it, and `/predict` only answers. Ours is `auto` on all columns, and syncs what it learns to the disk \
             before it answers. River's logistic regression gets the amount, the country and the merchant, under uvicorn with uvloop, and \
             stores nothing. The two take {TURNS} turns of {TURN_SECONDS} seconds, and the means count."
        ))?;
        compare(bench, &mut ours, &mut river)?;
        drop(river);
        endure(bench, &mut ours)
    }
}

fn compare(bench: &Bench, ours: &mut Service, river: &mut Service) -> Result<()> {
    let mut lines = Vec::new();
    for route in ["/learn", "/predict"] {
        let (mut our_rate, mut their_rate) = (0.0, 0.0);
        for _ in 0..TURNS {
            our_rate += ours.load(route, TURN_SECONDS)?.rate() / TURNS as f64;
            their_rate += river.load(route, TURN_SECONDS)?.rate() / TURNS as f64;
        }
        let gain = our_rate / their_rate;
        let mark = bench.check(
            Origin::Peer,
            format!("{LEAST_GAIN} times as many on `{route}`"),
            gain >= LEAST_GAIN,
        );
        lines.push(line(
            &format!("`{route}`"),
            [fixed(our_rate, 0), fixed(their_rate, 0), fixed(gain, 1) + mark],
        ));
    }
    Ok(bench.show("Requests a second", &["route", "ours", "River and FastAPI", "ratio"], lines)?)
}

fn endure(bench: &Bench, ours: &mut Service) -> Result<()> {
    let mut lines = Vec::new();
    let mut peaks = Vec::new();
    let mut requests = 0;
    while requests < LEAST_REQUESTS || peaks.len() < 3 {
        let load = ours.load("/learn", LONG_SECONDS)?;
        requests += load.requests;
        let [now, peak] =
            ["VmRSS", "VmHWM"].map(|figure| megabytes(&ours.process, figure).unwrap_or(f64::NAN));
        let p99 = load.p99 / 1e3;
        let mark = bench.check(
            Origin::Own,
            format!("p99 under {MOST_MILLISECONDS} ms up to request {requests}"),
            p99 < MOST_MILLISECONDS,
        );
        let cells = [
            fixed(load.rate(), 0),
            fixed(load.median / 1e3, 1),
            fixed(p99, 1) + mark,
            fixed(now, 0),
            fixed(peak, 0),
        ];
        lines.push(line(&requests.to_string(), cells));
        peaks.push(peak);
    }
    bench.check(
        Origin::Own,
        "a last peak within a tenth of the one before".into(),
        peaks[peaks.len() - 1] < 1.1 * peaks[peaks.len() - 2],
    );
    bench.say(&format!("The same server goes on with `/learn`, for {LONG_SECONDS} seconds a line. It saves at least once in each."))?;
    Ok(bench.show(
        "Latency and memory",
        &["requests", "a second", "median ms", "p99 ms", "MB", "peak MB"],
        lines,
    )?)
}
