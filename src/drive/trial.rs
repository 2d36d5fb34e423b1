//! Making calls to a program and having each judged, with a record of what was said.

use std::time::{Duration, Instant};

use super::DriveOptions;
use super::outcome::Cause;
use super::program::Program;
use super::protocol::{Protocol, Stimulus};
use super::referee::{Exchange, Referee, Ruling};
use crate::Result;

/// Once the record is this long, it is dropped at the start of the next run.
const MAX_EXCHANGES: usize = 100_000;

pub struct Trial<'c> {
    pub protocol: &'c Protocol<'c>,
    pub options: &'c DriveOptions,
    pub referee: Referee<'c>,
    pub timeout: Duration,
    /// The longest wait for an answer, other than the first.
    pub slowest: Duration,
    /// It is killed when it breaks the protocol, and started again when it is needed.
    program: Option<Program>,
    exchanges: Vec<Exchange>,
    last_errors: String,
}

/// Calls that ended in a finding.
#[derive(Clone, Debug)]
pub struct Evidence {
    pub exchanges: Vec<Exchange>,
    pub cause: Cause,
    pub standard_error: String,
}

impl<'c> Trial<'c> {
    pub fn start(protocol: &'c Protocol<'c>, options: &'c DriveOptions) -> Result<Trial<'c>> {
        Ok(Trial {
            protocol,
            options,
            referee: Referee::new(protocol, options),
            timeout: options.timeout,
            slowest: Duration::ZERO,
            program: Some(Program::start(&options.command)?),
            exchanges: Vec::new(),
            last_errors: String::new(),
        })
    }

    /// Whether the next call must be an `_init`.
    pub fn needs_init(&self) -> bool {
        self.program.is_none() || self.exchanges.is_empty()
    }

    /// Fails only where the program cannot be started.
    pub fn call(&mut self, stimulus: Stimulus) -> Result<Ruling> {
        let mut program = self.program.take().map_or_else(|| Program::start(&self.options.command), Ok)?;
        let (is_warm, start) = (program.has_answered, Instant::now());
        let answer = program.ask(&self.protocol.line(&stimulus), self.timeout);
        if is_warm && answer.is_ok() {
            self.slowest = self.slowest.max(start.elapsed());
        }
        if self.protocol.is_init(&stimulus) && self.exchanges.len() > MAX_EXCHANGES {
            self.exchanges.clear();
        }
        let exchange = Exchange { stimulus, answer };
        let ruling = self.referee.judge(&exchange);
        self.exchanges.push(exchange);
        if ruling.is_answered {
            self.program = Some(program);
        } else {
            self.last_errors = program.last_errors();
        }
        Ok(ruling)
    }

    /// Hands over the record, and judges what follows as if nothing had gone before.
    pub fn restart(&mut self) -> Vec<Exchange> {
        self.referee.reset();
        std::mem::take(&mut self.exchanges)
    }

    /// As [`restart`](Self::restart), after a finding.
    pub fn evidence(&mut self, cause: Cause) -> Evidence {
        let running = self.program.as_mut().map(Program::last_errors);
        let standard_error = running.unwrap_or_else(|| std::mem::take(&mut self.last_errors));
        Evidence { exchanges: self.restart(), cause, standard_error }
    }

    /// Ends the program. The next call starts it anew.
    pub fn stop(&mut self) {
        self.program.take().into_iter().for_each(Program::finish);
    }
}

impl Drop for Trial<'_> {
    fn drop(&mut self) {
        self.stop();
    }
}
