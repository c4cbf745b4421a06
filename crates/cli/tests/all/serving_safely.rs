//! What `serve` refuses.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

use crate::common::Folder;
use crate::server::Server;

fn row(number: u32) -> Value {
    json!({ "id": number, "x": number % 10, "y": number % 2 })
}

fn counts(server: &Server) -> [Value; 4] {
    let summary = server.client.summary();
    ["rows", "classes", "columns", "late_labels"].map(|name| summary[name].clone())
}

#[test]
fn a_bad_request_names_its_field_and_changes_nothing() {
    let folder = Folder::with("");
    let server = Server::start(&folder, "--target y --id id --model ht --strict --threshold 0.5");
    let classes = r#"[{"x":1,"y":0},{"x":1,"y":1},{"x":1,"y":2}]"#;
    let (status, refusal) = server.client.send("/learn", &[], Some(classes)).unwrap();
    assert!(
        status == 422 && refusal.contains("row 3") && refusal.contains("--positive"),
        "{refusal}"
    );
    assert_eq!(counts(&server)[..2], [json!(0), json!([])]);

    server.client.post("/learn", &(0..100).map(row).collect());
    let before = counts(&server);
    let many = format!("[{}{{}}]", "{},".repeat(10_000));
    let large = " ".repeat((4 << 20) + 1);
    let long_id = json!({ "id": "7".repeat(5000), "x": 1 }).to_string();
    for (route, body, status, named) in [
        ("/learn", r#"[{"x":1,"new":2,"y":1},{"x":"much","y":1}]"#, 422, "row 2, field `x`"),
        ("/learn", r#"{"x":1,"label":1}"#, 422, "field `y`"),
        ("/learn", r#"{"x":1,"y":[1]}"#, 422, "field `y`: it must be one value"),
        ("/predict", r#"{"x":1,"id":{"n":1}}"#, 422, "field `id`: it must be one value"),
        ("/learn", r#"{"id":"new","y":null}"#, 422, "field `y`"),
        ("/learn", r#"{"id":"never","y":1}"#, 422, "field `id`"),
        ("/learn", r#"{"y":1}"#, 422, "`id`"),
        ("/predict", r#"{"rows":[{"x":1}]}"#, 422, "`x`"),
        ("/predict", &long_id, 422, "field `id`"),
        ("/learn", r#"{"x":1,"x":2,"y":1}"#, 400, "`x`"),
        ("/learn", r#"{"x":1,"y":1"#, 400, "line 1"),
        ("/learn", "[[1,1]]", 400, "object"),
        ("/learn", "", 400, "JSON"),
        ("/learn", &many, 413, "10000"),
        ("/learn", &large, 413, "4 MiB"),
        ("/summary", "{}", 405, "GET"),
        ("/teach", "{}", 404, "/learn"),
    ] {
        let (found, refusal) = server.client.send(route, &[], Some(body)).unwrap();
        assert!(found == status && refusal.contains(named), "{:.60}: {found} {refusal}", body);
        assert_eq!(counts(&server), before, "{body:.60}");
    }
    let mixed = server.client.post("/learn", &json!([{ "id": "never", "y": 1 }, row(100)]));
    assert!(mixed[0]["error"].is_string() && mixed[1]["error"].is_null(), "{mixed}");
    assert_eq!(server.client.post("/predict", &json!([])), json!([]));
    assert_eq!(server.client.send("/predict", &[], Some(r#"[{"x":NaN}]"#)).unwrap().0, 200);
}

#[test]
fn a_row_too_wide_for_the_budget_is_refused_and_the_log_stays_good() {
    for key in ["", "--key k"] {
        let folder = Folder::with("");
        let flags = format!("--target y --model softmax --max-memory 200kB {key}");
        let mut wide = json!({ "k": "wide", "y": 1 });
        for column in 0..5000 {
            wide[format!("x{column}")] = json!(column);
        }
        let narrow = json!({ "k": "narrow", "x0": 1, "y": 0 });
        let server = Server::start(&folder, &flags);
        if !key.is_empty() {
            server.client.post("/learn", &narrow);
        }
        let (status, refusal) = server.client.send("/learn", &[], Some(&wide.to_string())).unwrap();
        assert!(status == 422 && refusal.contains("memory budget"), "{status} {refusal}");
        server.client.post("/learn", &narrow);
        let before = counts(&server);
        drop(server);
        assert_eq!(counts(&Server::start(&folder, &flags)), before);
    }
}

#[test]
fn a_page_of_another_origin_can_neither_teach_nor_read() {
    let folder = Folder::with("");
    let server = Server::start(&folder, "--target y --model ht");
    let body = row(1).to_string();
    let status = |header, body| {
        server
            .client
            .send(if Option::is_some(&body) { "/learn" } else { "/summary" }, &[header], body)
            .unwrap()
            .0
    };
    for header in [
        ("origin", "https://example.org"),
        ("origin", "null"),
        ("origin", "http://127.0.0.1:1"),
        ("host", "example.org"),
        ("sec-fetch-site", "cross-site"),
    ] {
        assert_eq!([status(header, Some(&body)), status(header, None)], [403; 2], "{header:?}");
    }
    assert_eq!(status(("content-type", "text/plain"), Some(&body)), 415);
    assert_eq!(server.client.summary()["rows"], 0);
    let own = format!("http://{}", server.client.address);
    assert_eq!(status(("origin", &own), Some(&body)), 200);
}

#[test]
fn with_a_token_every_route_needs_it() {
    let folder = Folder::with("");
    folder.write("token", "0123456789abcdef\n");
    let server = Server::start(&folder, "--target y --model ht --token-file token");
    let status = |path, sent| server.client.send(path, &[("authorization", sent)], None).unwrap().0;
    for path in ["/summary", "/report", "/health", "/metrics", "/openapi.json"] {
        let sent = [
            "",
            "Bearer 0123456789abcde",
            "Bearer 0123456789abcdef",
            "Basic bWU6MDEyMzQ1Njc4OWFiY2RlZg==",
        ];
        assert_eq!(sent.map(|sent| status(path, sent)), [401, 401, 200, 200], "{path}");
    }
    folder.write("token", "short");
    assert!(
        folder
            .refusal("serve --checkpoint n --listen 127.0.0.1:0 --token-file token", 2)
            .contains("16")
    );
}

#[test]
fn connections_beyond_the_limit_are_told_so_and_silent_ones_are_closed() {
    let folder = Folder::with("");
    let server = Server::start(&folder, "--target y --model ht");
    let connect = || TcpStream::connect(&server.client.address).unwrap();
    let ask = |connection: &mut TcpStream| {
        connection.write_all(b"GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n").unwrap();
        let mut start = [0; 12];
        connection.read_exact(&mut start).unwrap();
        start
    };
    let mut open = Vec::from_iter((0..511).map(|_| connect()).map(|mut one| (ask(&mut one), one)));
    assert!(open.iter().all(|(start, _)| start == b"HTTP/1.1 200"));
    let mut silent = connect();
    assert_eq!(&ask(&mut connect()), b"HTTP/1.1 503");
    open.clear();
    assert_eq!(silent.read(&mut [0]).unwrap(), 0);
    server.client.get("/health");
}

#[test]
fn a_full_disk_gives_a_503_and_loses_nothing() {
    let folder = Folder::with("");
    let serve = "ulimit -f 1200; exec driftlearn serve --checkpoint m --listen 127.0.0.1:0 --target y --ignore padding --model ht";
    let server = Server::of(folder.shell(serve));
    let body = json!({ "x": 1, "y": 1, "padding": "-".repeat(50_000) }).to_string();
    let statuses =
        Vec::from_iter((0..40).map(|_| server.client.send("/learn", &[], Some(&body)).unwrap().0));
    let acknowledged = statuses.iter().filter(|&&status| status == 200).count();
    assert!(acknowledged > 0 && statuses.contains(&503), "{statuses:?}");
    assert_eq!(server.client.summary()["rows"], acknowledged);
    server.client.post("/predict", &json!({ "x": 1 }));
    drop(server);
    assert_eq!(Server::start(&folder, "").client.summary()["rows"], acknowledged);
}
