//! The nearest-neighbour learners.

mod knn;
mod sam;
