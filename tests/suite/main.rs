//! End-to-end tests. Those marked `ignore` need public data, real models or gigabytes of disk;
//! `.ci/run` runs them.

mod analysis;
#[cfg(unix)]
mod crashes;
mod damage;
mod evaluation;
mod experiments;
mod feedback;
mod inputs;
mod large;
mod lifecycle;
mod real_models;
mod reference;
mod sandbox;
mod scripted;
mod search;
mod servers;
mod stored;
