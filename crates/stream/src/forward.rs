//! Classifiers that only pass each call on.

use crate::Classifier;

/// The methods of a [`Classifier`] that holds another on the heap, given the two ways to reach it.
#[doc(hidden)]
#[macro_export]
macro_rules! forward_classifier {
    ($inner:path, $inner_mut:path) => {
        fn memory_bytes(&self) -> usize {
            size_of::<Self>() + $inner(self).memory_bytes()
        }

        $crate::forward_classifier! {
            $inner => {
                predict_into(x: &[f64], out: &mut $crate::Prediction) -> $crate::Result<()>;
                predict_with_tokens(features: $crate::Features<'_>, out: &mut $crate::Prediction)
                    -> $crate::Result<()>;
                reads_tokens() -> bool;
                minds_age() -> bool;
                takes_weights() -> bool;
                n_classes() -> usize;
                check_row(x: &[f64], class: usize) -> $crate::Result<()>;
                gauges() -> Vec<$crate::Gauge>;
                explain(schema: &$crate::Schema) -> Option<$crate::Explanation>;
                explain_row(schema: &$crate::Schema, x: &[f64])
                    -> $crate::Result<Option<$crate::Explanation>>;
                observed_block() -> Option<usize>;
            }
            $inner_mut => {
                learn_one(x: &[f64], class: usize) -> $crate::Result<()>;
                learn_example(example: $crate::Example<'_, $crate::Classification>) -> $crate::Result<()>;
                test_then_train_with_tokens(
                    rows: $crate::Rows<'_>, tokens: $crate::TokenRows<'_>, labels: &[usize],
                    out: &mut $crate::Predictions
                ) -> $crate::Result<()>;
                set_threads(threads: usize);
                observe(rows: $crate::Rows<'_>) -> $crate::Result<()>;
                learn_late(x: &[f64], class: usize, memo: &[f64], age: u64) -> $crate::Result<()>;
                test_then_train(rows: $crate::Rows<'_>, labels: &[usize], out: &mut $crate::Predictions)
                    -> $crate::Result<()>;
            }
        }
    };
    (
        $inner:path => { $($reads:ident($($a:ident: $a_type:ty),*) -> $read:ty;)+ }
        $inner_mut:path => { $($writes:ident($($b:ident: $b_type:ty),*) $(-> $written:ty)?;)+ }
    ) => {
        $(fn $reads(&self $(, $a: $a_type)*) -> $read {
            $inner(self).$reads($($a),*)
        })+
        $(fn $writes(&mut self $(, $b: $b_type)*) $(-> $written)? {
            $inner_mut(self).$writes($($b),*)
        })+
    };
}

impl<C: Classifier + ?Sized> Classifier for Box<C> {
    forward_classifier!(Box::as_ref, Box::as_mut);
}
