//! The unbounded encoding, which proves that there is no witness.
