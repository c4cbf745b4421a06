//! An input that pauses, or ends in the middle of a line.

use std::io::{self, Read, Write};

use flate2::write::GzEncoder;
use sources::columns::Record;
use sources::{Input, ReadOptions};

/// Pauses before every byte.
struct Halting<'a> {
    bytes: &'a [u8],
    has_paused: bool,
}

impl Read for Halting<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.has_paused = !self.has_paused;
        if self.has_paused {
            return Err(io::ErrorKind::Interrupted.into());
        }
        self.bytes.by_ref().take(1).read(buffer)
    }
}

/// Each record's line, cells, and whether it is cut short.
fn records(bytes: impl Read + Send) -> Vec<(u64, String, bool)> {
    let mut input = Input::new(bytes, "in", &ReadOptions::default(), None).unwrap();
    let mut records = Vec::new();
    while let [record, ..] = input.peek(1).unwrap() {
        let cells = format!("{:?}", Vec::from_iter(record.cells()));
        records.push((record.line(), cells, record.is_cut_short()));
        input.consume(1);
    }
    records
}

#[test]
fn pauses_lose_nothing_in_any_format_or_encoding() {
    let texts = [
        ("x,y\r\n1,a\r\n\r\n2,\"b\nc\"\r\n3,é", true),
        (
            "@relation r\n@attribute x real\n@attribute y {a,b}\n@data\n1,a\n% note\n2,b\n3,a\n",
            false,
        ),
        ("{\"x\": 1, \"y\": 0}\n{\"x\": 2, \"y\": 1}\n{\"x\": 3, \"y\": 0}", false),
        ("{\"x\": 1, \"y\": 0}\n{\"x\": 2, \"y\": 1}\n{\"x\": 3, \"y", true),
        ("[{\"x\": 1, \"y\": 0},\n {\"x\": 2,\n \"y\": 1}, {\"x\": 3, \"y\": 0}]", false),
    ];
    for (text, is_cut_short) in texts {
        let expected = records(text.as_bytes());
        assert!(expected.iter().map(|record| record.2).eq([false, false, is_cut_short]), "{text}");
        let wide = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let mut packer = GzEncoder::new(Vec::new(), flate2::Compression::default());
        packer.write_all(text.as_bytes()).unwrap();
        for bytes in [text.into(), wide, packer.finish().unwrap()] {
            let bytes: Vec<u8> = bytes;
            assert_eq!(records(Halting { bytes: &bytes, has_paused: false }), expected, "{text}");
        }
    }
}
