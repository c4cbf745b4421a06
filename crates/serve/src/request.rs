//! A request that may change the session, as the log has it.

/// What a request asks for. Its byte starts the log's entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Verb {
    Predict = b'P',
    Learn = b'L',
    /// The server's own: the labels that wait for the next row are learned now.
    CatchUp = b'C',
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Request<'a> {
    pub(crate) verb: Verb,
    /// Stands for the id of each row that has none; empty if there is none. It has no line break.
    pub(crate) idempotency_key: &'a str,
    pub(crate) body: &'a [u8],
}

impl<'a> Request<'a> {
    pub(crate) const CATCH_UP: Self = Self { verb: Verb::CatchUp, idempotency_key: "", body: &[] };

    pub(crate) fn append_to(self, journal: &mut journal::Journal) -> std::io::Result<()> {
        journal.append(&[&[self.verb as u8], self.idempotency_key.as_bytes(), b"\n", self.body])
    }

    pub(crate) fn from_entry(entry: &'a [u8]) -> Option<Self> {
        let (&mark, rest) = entry.split_first()?;
        let verb = [Verb::Predict, Verb::Learn, Verb::CatchUp]
            .into_iter()
            .find(|&verb| verb as u8 == mark)?;
        let (key, body) = rest.split_at(rest.iter().position(|&byte| byte == b'\n')?);
        Some(Self { verb, idempotency_key: str::from_utf8(key).ok()?, body: &body[1..] })
    }
}
