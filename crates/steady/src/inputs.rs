//! The inputs that the trees get beside a row's own values.

use foldhash::HashMap;
use stream::{Result, check_state, heap_bytes, packed};

/// No more are made than this.
const MOST_INPUTS: usize = 256;

/// One of them.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Input {
    /// A part's score for a class.
    Score { part: usize, class: usize },
    /// The share of a class among the rows with this row's category or id.
    Share { is_id: bool, column: u32, class: usize },
    /// A token that is a quantity.
    Measure(u16),
}

impl Input {
    /// The number by which it is stored.
    #[inline]
    fn name(self) -> u32 {
        let (kind, number, class) = match self {
            Self::Score { part, class } => (0, part as u32, class),
            Self::Share { is_id, column, class } => (1 + u32::from(is_id), column, class),
            Self::Measure(number) => (3, number.into(), 0),
        };
        number << 8 | (class as u32) << 2 | kind
    }
}

stream::stored! {
    /// They are numbered as they first come, so that a new column or class moves none.
    #[derive(Clone, Debug, Default)]
    pub(crate) struct Inputs {
        #[serde(with = "packed")]
        names: Vec<u32>,
    }
    transient {
        places: HashMap<u32, u32>,
    }
}

impl Inputs {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.names.len()
    }

    #[inline]
    pub(crate) fn place(&self, input: Input) -> Option<usize> {
        self.places.get(&input.name()).map(|&place| place as usize)
    }

    pub(crate) fn is_full(&self) -> bool {
        self.len() >= MOST_INPUTS
    }

    pub(crate) fn add(&mut self, input: Input) {
        self.places.insert(input.name(), self.len() as u32);
        self.names.push(input.name());
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        heap_bytes(&self.names) + 11 * self.places.capacity()
    }

    fn restore(&mut self) -> Result<()> {
        self.places.extend(self.names.iter().copied().zip(0..));
        check_state(self.places.len() == self.len(), "an input of the trees is listed twice")
    }
}
