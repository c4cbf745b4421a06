//! What the user says of an input, and what it turns out to be.

/// What the user insists on about an input. The default leaves all to its content.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Terms {
    /// Learn it from the top, whatever it repeats.
    pub again: bool,
    /// It is the last input, and no other.
    pub resume: bool,
    /// Its labels may all be new classes.
    pub new_classes: bool,
}

/// What an input is to a session.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Start {
    /// None of its rows has been learned.
    #[default]
    New,
    /// It was left before its end.
    Interrupted,
    /// It was learned to its end, and has more rows now.
    Grown,
    /// It is the one with this place among the [inputs](crate::Session::inputs), and has no new row.
    Learned(usize),
}

impl Start {
    /// The fewest rows on which an input is refused. A log may well grow by a few bad rows, and the rest
    /// of an interrupted input says nothing about the whole.
    pub(crate) fn fewest_to_refuse(self) -> u64 {
        match self {
            Self::New => 1,
            Self::Grown => 10,
            Self::Interrupted | Self::Learned(_) => u64::MAX,
        }
    }
}
