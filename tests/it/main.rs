//! Tests through the binary and the library, linked as one program.

mod common;

mod capacities;
mod check;
mod cli;
mod compare;
mod docs;
mod domains;
mod encodings;
mod eval;
mod generate;
mod givens;
mod lint;
mod logs;
mod model;
mod mutate;
mod released;
mod reports;
mod round_trip;
mod run;
mod sequences;
mod trace;
mod typecheck;
