//! `serve` answers as `run` does, and keeps what it has acknowledged.

use std::sync::RwLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use driftlearn::stream::seeded_rng;
use rand::RngExt;
use serde_json::{Value, json};

use crate::common::{Folder, json_lines, objects, orders, part};
use crate::server::{Client, Server};

/// Each order, and 20 rows later its label, with the route of each.
fn events(rows: usize) -> Vec<(&'static str, Value)> {
    let all = objects(&orders(rows));
    let mut events = Vec::new();
    for (number, order) in all.iter().enumerate() {
        let mut unlabelled = order.clone();
        unlabelled["fraud"] = Value::Null;
        events.push(("/predict", unlabelled));
        if let Some(old) = number.checked_sub(20).map(|earlier| &all[earlier]) {
            events.push(("/learn", json!({ "order": old["order"], "fraud": old["fraud"] })));
        }
    }
    events
}

fn answers_of_run<'a>(
    folder: &Folder,
    rows: impl Iterator<Item = &'a Value>,
    flags: &str,
) -> Vec<Value> {
    folder.write("in.jsonl", String::from_iter(rows.map(|row| format!("{row}\n"))));
    json_lines(
        &folder.out(&format!("run in.jsonl {flags} --predictions - --predictions-format jsonl")),
    )
}

#[test]
fn rows_and_late_labels_get_the_answers_of_run_through_kills_retries_and_restarts() {
    let events = events(400);
    for more in ["--flag-top 5%", "--key country --model gnb --max-memory 500kB"] {
        let flags = format!("--target fraud --id order --probabilities {more}");
        let folder = Folder::with("");
        let expected = answers_of_run(&folder, events.iter().map(|event| &event.1), &flags);
        let flags = format!("{flags} --checkpoint-every 70");
        let mut server = Server::start(&folder, &flags);
        for (number, (route, row)) in events.iter().enumerate() {
            assert_eq!(server.client.post(route, row), expected[number], "{more}: {number}");
            if number % 300 == 150 {
                drop(server);
                server = Server::start(&folder, &flags);
            } else if number == 300 {
                assert_eq!(server.stop().0, Some(0));
                assert!(!folder.path("m.log").exists());
                server = Server::start(&folder, "--probabilities");
            }
            if number % 10 == 0 {
                let (route, row) = &events[number / 2];
                assert_eq!(
                    server.client.post(route, row),
                    expected[number / 2],
                    "{more}: again {number}"
                );
            }
        }
        let late = &server.client.summary()["late_labels"];
        assert_eq!(
            (&late["matched"], &late["pending"], &late["repeated"]),
            (&380.into(), &20.into(), &0.into())
        );
    }
}

#[test]
fn a_server_goes_on_from_a_run_and_a_run_from_a_killed_server() {
    let table = orders(600);
    let folder = Folder::with(&table);
    let confidences = |answers: &[Value]| {
        Vec::from_iter(answers.iter().map(|answer| answer["confidence"].clone()))
    };
    let run = |file: &str| {
        json_lines(&folder.out(&format!("run {file} --predictions - --predictions-format jsonl")))
    };
    let expected = confidences(&run("in.csv"));
    folder.write("first.csv", part(&table, 0..200));
    folder.write("last.csv", part(&table, 400..600));
    run("first.csv --checkpoint m");

    let server = Server::start(&folder, "");
    let shouted = objects(&part(&table, 200..400).replacen("amount", "AMOUNT", 1));
    let asked = server.client.post("/predict", &shouted[0]);
    let learned = server.client.post("/learn", &shouted.into());
    assert_eq!(confidences(learned.as_array().unwrap()), expected[200..400]);
    assert_eq!(asked, learned[0]);
    assert!(folder.refusal("run last.csv --checkpoint m", 1).contains("in use"));
    assert!(server.client.get("/report").contains("<svg"));
    let metrics = server.client.get("/metrics");
    assert!(metrics.contains("\ndriftlearn_rows_total 400\n"), "{metrics}");
    assert!(
        metrics.contains("\ndriftlearn_requests_total{route=\"/learn\",code=\"200\"} 1\n"),
        "{metrics}"
    );
    drop(server);

    assert!(folder.refusal("undo --checkpoint m", 1).contains("killed"));
    std::fs::rename(folder.path("m"), folder.path("aside")).unwrap();
    assert!(folder.refusal("run last.csv --checkpoint m", 1).contains("its own checkpoint"));
    std::fs::rename(folder.path("aside"), folder.path("m")).unwrap();
    assert_eq!(confidences(&run("last.csv --checkpoint m")), expected[400..]);
}

#[test]
fn the_first_label_shows_that_it_is_a_number_and_a_key_makes_a_row_known_again() {
    for keys in ["", " --key shop"] {
        let folder = Folder::with("");
        let server = Server::start(&folder, &format!("--target price --id id --model knn{keys}"));
        server.client.post("/predict", &json!({ "id": 1, "shop": "a", "size": 50 }));
        let refused = server
            .client
            .send("/learn", &[], Some(r#"[{"id":1,"price":2.5},{"size":3}]"#))
            .unwrap();
        assert_eq!((refused.0, &server.client.summary()["task"]), (422, &"classify".into()));
        server.client.post("/learn", &json!({ "id": 1, "price": 100.5 }));
        let row = Some(r#"{"shop":"a","size":70,"price":120}"#);
        let twice = [(); 2]
            .map(|()| server.client.send("/learn", &[("idempotency-key", "k")], row).unwrap());
        assert!(twice[0] == twice[1] && twice[0].1.contains(r#""prediction":100.5"#), "{twice:?}");
        let (status, refusal) = server
            .client
            .send("/learn", &[], Some(r#"{"shop":"a","size":7,"price":"dear"}"#))
            .unwrap();
        assert!(status == 422 && refusal.contains("`price`"), "{refusal}");
        drop(server);
        let summary = Server::start(&folder, "").client.summary();
        assert_eq!((&summary["task"], &summary["rows"]), (&"regress".into(), &2.into()));
    }
}

/// Sends rows and then their labels until it is told to stop, each until it is acknowledged. Gives their number.
fn send_until(stop: &AtomicBool, client: &RwLock<Client>, name: usize) -> u64 {
    let mut rows = 0;
    while !stop.load(Ordering::Relaxed) {
        let id = format!("{name}-{rows}");
        let row = json!({ "id": id, "device": rows % 5, "x": rows % 7 });
        for (route, body) in [("/predict", row), ("/learn", json!({ "id": id, "y": rows % 2 }))] {
            loop {
                let current = client.read().unwrap().clone();
                match current.send(route, &[], Some(&body.to_string())) {
                    Ok((200, _)) => break,
                    Ok((status, answer)) => assert_eq!(status, 503, "{body}: {answer}"),
                    Err(_) => thread::sleep(Duration::from_millis(5)),
                }
            }
        }
        rows += 1;
    }
    rows
}

/// `DRIFTLEARN_KILLS` sets their number.
#[test]
fn kills_under_load_lose_no_label_and_learn_none_twice() {
    let kills: u64 = std::env::var("DRIFTLEARN_KILLS").map_or(12, |kills| kills.parse().unwrap());
    for more in ["", " --key device --max-memory 200kB"] {
        let flags = format!("--target y --id id --model ht --checkpoint-every 150{more}");
        let folder = Folder::with("");
        let mut rng = seeded_rng(1);
        let mut server = Server::start(&folder, &flags);
        let stop = &AtomicBool::new(false);
        let client = &RwLock::new(server.client.clone());
        let (rows, server) = thread::scope(|scope| {
            let senders = Vec::from_iter(
                (0..8).map(|name| scope.spawn(move || send_until(stop, client, name))),
            );
            for kill in 1..=kills + 1 {
                thread::sleep(Duration::from_millis(rng.random_range(1..80)));
                // No client may try the old port once another test could have it.
                let mut current = client.write().unwrap();
                if kill <= kills {
                    drop(server);
                } else {
                    assert_eq!(server.stop().0, Some(0));
                }
                server = Server::start(&folder, &flags);
                *current = server.client.clone();
            }
            stop.store(true, Ordering::Relaxed);
            (senders.into_iter().map(|sender| sender.join().unwrap()).sum::<u64>(), server)
        });
        assert_eq!(server.stop().0, Some(0));
        let stored = folder.json("inspect m");
        let late =
            json!({ "pending": 0, "matched": rows, "expired": 0, "unknown": 0, "repeated": 0 });
        assert_eq!((&stored["rows"], &stored["late_labels"]), (&rows.into(), &late));
        assert!(rows > kills, "{rows}");
    }
}
