//! Call sequences from the initial state.
