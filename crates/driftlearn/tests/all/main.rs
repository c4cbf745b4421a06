//! Every model of the registry.

mod checkpoints;
mod comparisons;
mod conformance;
mod numbers;
mod scikit_learn;
mod sleep;
mod specs;
mod stored;
mod systems;
mod weights;
