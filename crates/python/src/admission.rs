//! Letting blocks into a session, so that one with a bad row is refused whole.

use driftlearn::columns::{Kind, Row};
use driftlearn::session::Intake;
use driftlearn::with_session;
use pyo3::Python;

use crate::block::Block;
use crate::failure::Result;
use crate::model::Model;
use crate::pace::in_slices;
use crate::state::State;

/// Takes in the columns of blocks that are about to be learned, and their `new` classes.
///
/// Fails, and changes nothing, if any of their rows would be refused.
pub fn admit(
    py: Python<'_>,
    model: &Model,
    blocks: &[Block<'_>],
    new: &[String],
) -> Result<Vec<Intake>> {
    model
        .with(py, |state| blocks.iter().try_for_each(|block| state.check_weights(block.weights)))?;
    let is_safe = |state: &mut State| match blocks {
        [block] => Ok(block.is_first || (block.has_only_numbers() && takes_any_number(state))),
        _ => Ok(false),
    };
    if !model.with(py, is_safe)? {
        rehearse(py, model, blocks)?;
    }
    model.with(py, |state| {
        state.with_classes(new, |state| {
            let mut intakes = Vec::new();
            for block in blocks {
                intakes.push(with_session!(&mut state.session, |session| session
                    .open(&block.header, &state.options))?);
            }
            state.touch()?;
            Ok(intakes)
        })
    })
}

/// Whether no number in range can make a row bad, which spares an array being read twice.
fn takes_any_number(state: &State) -> bool {
    let lacks = |kind| state.session.layout().names_of(kind).next().is_none();
    let has_weights = state.session.layout().weight().is_some();
    !has_weights && lacks(Kind::Time) && lacks(Kind::Nominal) && !state.options.strict
}

/// Reads the blocks with a copy of the layout, which fails where the layout itself would.
fn rehearse(py: Python<'_>, model: &Model, blocks: &[Block<'_>]) -> Result<()> {
    let (mut layout, options) =
        model.with(py, |state| Ok((state.session.layout().clone(), state.options.clone())))?;
    let mut row = Row::default();
    for block in blocks {
        let mut binding = layout.open(&block.header, &options)?;
        in_slices(py, block.len(), |range| {
            let records = block.rows_from(range.clone());
            for (index, record) in records[..range.len()].iter().enumerate() {
                layout.encode(&mut binding, (record, &records[index + 1..]), &mut row)?;
                layout.observe(&mut binding, record, &mut row);
            }
            Ok(())
        })?;
    }
    Ok(())
}
