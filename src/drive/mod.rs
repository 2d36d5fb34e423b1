//! Driving a real program through its standard input and output, and judging it.
//!
//! [`run`] chooses the calls, and [`replay`] takes them from logs. Both feed a `session`, which keeps
//! the budget and the totals. Below that, a `trial` has the `program` answer each call, and the
//! `referee` judge the answer. The first finding goes to `shrink`.

mod explore;
mod group;
mod outcome;
mod pipes;
mod program;
mod protocol;
mod referee;
mod scripts;
mod session;
mod shrink;
mod simpler;
mod trial;

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

pub use group::stop_programs;
pub use outcome::{Cause, Failure, Outcome, Step};

use self::protocol::Protocol;
use self::scripts::Script;
use self::session::Session;
use crate::oracle::Judgement;
use crate::rows::{Catalog, LogOptions, Record};
use crate::sequences::SequenceOptions;
use crate::{Model, Result};

#[derive(Clone, Debug)]
pub struct DriveOptions {
    /// The program's name and its arguments.
    pub command: Vec<OsString>,
    /// The goals and the seed, and whether to make calls that must be refused.
    pub calls: SequenceOptions,
    /// Whether each call carries the state to start from, and is judged by itself.
    pub inject: bool,
    pub allow_outside: bool,
    /// With neither limit, a random walk ends only at a finding.
    pub max_steps: Option<u64>,
    pub max_time: Option<Duration>,
    /// How long an answer may take.
    pub timeout: Duration,
    pub shrink_time: Duration,
    /// Whether the verdict on a call that passes names its domain.
    pub domains: bool,
    /// How to read the answers, and any log.
    pub log: LogOptions,
}

/// Hears of each call up to the first finding, as it is judged.
pub trait Listener {
    /// `record` gives the call and its answer as a row of a log.
    fn hear(&mut self, judgement: &Judgement, record: &dyn Fn() -> Record) -> Result<()>;
}

/// Plays the goals and then a random walk, or with `inject` a suite of single steps.
///
/// What the program does wrong is in the outcome. It is an error if the program cannot be started, or
/// if none of its answers could have been wrong.
pub fn run(model: &Model, options: &DriveOptions, listener: &mut dyn Listener) -> Result<Outcome> {
    let catalog = Catalog::new(model);
    let protocol = Protocol::new(&catalog, &options.log)?;
    let mut session = Session::start(&protocol, options, listener)?;
    if options.inject {
        let script = Script::generate(&catalog, &options.calls, session.half_time())?;
        session.end_planning();
        session.outcome.undecided_domains = script.undecided_domains;
        session.play(script.calls)?;
    } else {
        explore::explore(&mut session)?;
    }
    session.finish()
}

/// As [`run`], with the calls of logs or of suites' folders. A suite of single steps is always injected.
pub fn replay(
    model: &Model,
    paths: &[PathBuf],
    options: &DriveOptions,
    listener: &mut dyn Listener,
) -> Result<Outcome> {
    let catalog = Catalog::new(model);
    let script = Script::read(&catalog, paths, options)?;
    let options = DriveOptions { inject: script.is_injected, ..options.clone() };
    let protocol = Protocol::new(&catalog, &options.log)?;
    let mut session = Session::start(&protocol, &options, listener)?;
    session.play(script.calls)?;
    session.finish()
}
