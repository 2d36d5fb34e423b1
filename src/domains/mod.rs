//! Splitting an operation into disjoint test domains.
