//! What the text of one cell can stand for. Nothing here has state.

pub(crate) mod gap;
pub(crate) mod hash;
pub(crate) mod number;
pub(crate) mod spelling;
pub(crate) mod time;
pub(crate) mod words;
