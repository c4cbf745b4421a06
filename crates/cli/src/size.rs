//! Sizes in flags.

pub fn parse(text: &str) -> Result<usize, &'static str> {
    let bytes = parse_size::parse_size(text).ok().and_then(|bytes| bytes.try_into().ok());
    bytes.ok_or("expected a size such as 500kB, 1MB or 2GiB")
}
