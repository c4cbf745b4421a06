//! Whatever ends a run, what it has learned is saved.

use std::time::{Duration, Instant};

use crate::common::{Folder, Live, outcome, stream};

/// The time allowed only keeps a failure from hanging.
fn wait_until(mut is_done: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !is_done() {
        assert!(Instant::now() < deadline, "it never happened");
        std::thread::sleep(Duration::from_millis(10));
    }
}

fn signal(folder: &Folder, run: &Live, names: &str) {
    let script = format!("for name in {names}; do kill -s $name {}; done", run.child.id());
    assert!(folder.shell(&script).status().unwrap().success());
}

#[test]
fn a_signal_saves_every_whole_row_even_while_the_pipe_is_silent() {
    for (names, code, flags) in
        [("TERM TERM", 143, " --predictions -"), ("INT", 130, ""), ("HUP", 129, "")]
    {
        let folder = Folder::with("");
        let mut run = folder.start(&format!("run - --model gnb --checkpoint f{flags}"));
        // More than a pipe holds, so that once it is sent, the command has started to read.
        run.send(format!("x,y\n{}{}3,", "1,a\n2,b\n".repeat(20), "\n".repeat(300_000)));
        signal(&folder, &run, names);
        wait_until(|| run.child.try_wait().unwrap().is_some());
        let (found, errors) = run.finish();
        assert_eq!(
            (found, &folder.json("inspect f")["rows"]),
            (Some(code), &40.into()),
            "{errors}"
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_run_that_was_started_to_ignore_a_hangup_does() {
    let folder = Folder::with("");
    let script = "trap '' HUP; mkfifo in out
        driftlearn run - --checkpoint f --predictions - <in >out & exec 3>in 4<out
        printf 'x,y\\n1,a\\n' >&3; read header <&4; kill -s HUP $!
        printf '2,b\\n' >&3; exec 3>&-; wait $!";
    assert_eq!(outcome(folder.shell(script).output().unwrap()).0, 0);
    assert_eq!(folder.json("inspect f")["rows"], 2);
}

#[test]
fn a_silent_pipe_is_saved_by_the_clock_so_that_a_kill_loses_nothing() {
    for flags in [" --predictions -", ""] {
        let folder = Folder::with("");
        let mut run = folder
            .start(&format!("run - --model gnb --checkpoint f --checkpoint-every 0.1s{flags}"));
        run.send(format!("{}12", stream(1100)));
        wait_until(|| folder.path("f").exists() && folder.json("inspect f")["rows"] == 1100);
        signal(&folder, &run, "KILL");
        assert_eq!(run.finish().0, None);
        assert_eq!(folder.pipe("run - --checkpoint f", stream(1300)).0, 0);
        assert_eq!(folder.json("inspect f")["rows"], 1300);
    }
}

#[test]
fn a_reader_that_leaves_has_the_run_saved_and_marked_unfinished() {
    let folder = Folder::with(&stream(20_000));
    let run = "run in.csv --model gnb --checkpoint f --predictions -";
    let script = format!("(driftlearn {run}; echo $? >status) | head -3");
    let (_, _, errors) = outcome(folder.shell(&script).output().unwrap());
    assert!(folder.read("status") == "141\n" && errors.contains("which are saved"), "{errors}");
    assert!(folder.json("inspect f")["rows"].as_u64().is_some_and(|rows| rows < 20_000));
    folder.out(run);
    assert_eq!(folder.json("inspect f")["rows"], 20_000);
}

#[test]
fn a_write_that_fails_half_way_leaves_the_last_checkpoint_and_its_undo_point() {
    let folder = Folder::with(&stream(300));
    folder.out("run in.csv --checkpoint f");
    folder.out("run in.csv --checkpoint f --again");
    let before = [folder.bytes("f"), folder.bytes("f.undo")];
    // A limit on the size of files fails a write as a full disk does.
    for flags in ["", "--predictions out.csv"] {
        let script =
            format!("ulimit -f 2; exec driftlearn run in.csv --checkpoint f --again {flags}");
        let (code, _, errors) = outcome(folder.shell(&script).output().unwrap());
        assert!(code == 1 && errors.contains("cannot be written"), "{errors}");
        assert!([folder.bytes("f"), folder.bytes("f.undo")] == before);
        assert!(!folder.path("f.saving").exists());
    }
}
