//! Mutants of a spec, and which of them a suite tells apart.
