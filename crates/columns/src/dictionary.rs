//! Codes for the categories of one column, or for the classes.

use foldhash::HashMap;

use crate::text::hash;

/// No name of a class or a category, and no id, is longer.
pub const MAX_NAME_BYTES: usize = 1000;

/// Finds a name's code, by its hash as written or else as folded. The names live in the schema.
#[derive(Clone, Debug, Default)]
pub(crate) struct Dictionary {
    codes: HashMap<u64, u32>,
}

impl Dictionary {
    pub(crate) fn of(names: &[String]) -> Self {
        let mut codes = HashMap::default();
        // Names that were declared or stored as two stay two, even if they fold into one.
        for hash_of in [hash::exact, hash::folded] {
            for (name, code) in names.iter().zip(0..) {
                codes.entry(hash_of(name)).or_insert(code);
            }
        }
        Self { codes }
    }

    /// The most bytes that a name takes, here and in the schema, whose tables may both be half empty.
    pub(crate) fn bytes_for(name: &str) -> usize {
        name.len() + 2 * size_of::<String>() + 5 * size_of::<(u64, u32)>()
    }

    #[inline]
    pub(crate) fn find(&self, text: &str) -> Option<usize> {
        self.find_exactly(text.as_bytes()).or_else(|| self.code_of(hash::folded(text)))
    }

    #[inline]
    pub(crate) fn find_exactly(&self, text: &[u8]) -> Option<usize> {
        self.code_of(hash::of_bytes(text))
    }

    #[inline]
    fn code_of(&self, hash: u64) -> Option<usize> {
        self.codes.get(&hash).map(|&code| code as usize)
    }

    /// Gives a new name the next code.
    pub(crate) fn add(&mut self, name: &str, names: &mut Vec<String>) {
        for hash in [hash::exact(name), hash::folded(name)] {
            self.codes.entry(hash).or_insert(names.len() as u32);
        }
        names.push(name.to_owned());
    }
}
