//! Faults of the spec itself.
