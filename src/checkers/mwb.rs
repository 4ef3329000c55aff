//! MWB.
