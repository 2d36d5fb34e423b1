//! The finite encoding, which finds witnesses.
