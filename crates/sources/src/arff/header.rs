//! The declarations above `@data`.

use columns::{Declared, Field, Notice, ReadError, quoted};

use super::scanner::Scanner;
use crate::lines::{Lines, MAX_LINE_BYTES};
use crate::record::check_column_count;

/// A declaration may go on over several lines, up to the next that starts with `@`.
pub(super) fn read(lines: &mut Lines<'_>) -> Result<Vec<Field>, ReadError> {
    let mut header = Header::default();
    let mut line = Vec::new();
    let mut declaration = Vec::new();
    let mut first_line = 0;
    while lines.read(&mut line)? {
        let mut scanner = Scanner::new(&line);
        if scanner.at_end() {
            continue;
        }
        if scanner.is_at(b'@') || declaration.is_empty() || declaration.len() > MAX_LINE_BYTES {
            header.declare(&declaration).map_err(|error| error.notice.at_line(first_line))?;
            declaration.clear();
            first_line = lines.number();
        }
        if scanner.word().is_ok_and(|word| word.eq_ignore_ascii_case("@data")) {
            let none = || Notice::new("no attribute is declared").at_line(first_line).into();
            return Some(header.fields).filter(|fields| !fields.is_empty()).ok_or_else(none);
        }
        declaration.extend(line.iter().chain(b"\n"));
    }
    Err(Notice::new("the ARFF header never reaches `@data`").into())
}

#[derive(Default)]
struct Header {
    fields: Vec<Field>,
    /// Open relational attributes, whose inner attributes are no columns.
    nesting: usize,
}

impl Header {
    fn declare(&mut self, declaration: &[u8]) -> Result<(), ReadError> {
        let scanner = &mut Scanner::new(declaration);
        match scanner.word()?.to_lowercase().as_str() {
            // KEEL's files also list the features and the label.
            "" | "@relation" | "@inputs" | "@input" | "@outputs" | "@output" => {}
            "@attribute" => {
                let is_outermost = self.nesting == 0;
                let mut field = Field::new(scanner.word()?);
                field.declared = self.kind(scanner)?;
                self.fields.extend(is_outermost.then_some(field));
                check_column_count(self.fields.len())?;
            }
            "@end" => self.nesting = self.nesting.saturating_sub(1),
            other => {
                let cause = format!("expected `@attribute` or `@data`, found {}", quoted(other));
                return Err(Notice::new(cause).into());
            }
        }
        Ok(())
    }

    fn kind(&mut self, scanner: &mut Scanner<'_>) -> Result<Declared, ReadError> {
        if scanner.eat(b'{') {
            return categories(scanner);
        }
        // A range may follow the type, as in `real[0,1]`.
        match scanner.word()?.to_lowercase().split('[').next().unwrap_or_default() {
            "numeric" | "real" | "integer" => Ok(Declared::Numeric),
            "string" | "date" => Ok(Declared::Nothing),
            "relational" => {
                self.nesting += 1;
                Ok(Declared::Unusable("it is relational"))
            }
            other => {
                let name = quoted(other);
                let cause = format!("{name} is no attribute type; a name with spaces needs quotes");
                Err(Notice::new(cause).into())
            }
        }
    }
}

fn categories(scanner: &mut Scanner<'_>) -> Result<Declared, ReadError> {
    let mut names = Vec::new();
    while !scanner.eat(b'}') {
        if scanner.at_end() || scanner.is_at(b'{') {
            return Err(Notice::new("the list of values has no closing `}`").into());
        }
        names.push(scanner.word()?);
        scanner.eat(b',');
    }
    Ok(Declared::Categories(names))
}
