//! What came of driving a program, for people and for reports.

use std::fmt;
use std::path::Path;

use itertools::Itertools;
use serde::Serialize;

use crate::Result;
use crate::files::Output;
use crate::oracle::{Summary, Verdict};
use crate::rows::{Record, Syntax, write_table};

/// A failure's last calls are printed in at most so many lines.
const LINES_SHOWN: usize = 40;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Outcome {
    /// The verdicts on the calls up to the first finding, with an `_init` row for each run.
    pub summary: Summary,
    /// The calls of operations, and the runs that they were made in. Shrinking is not counted.
    pub calls: u64,
    pub runs: u64,
    /// The calls that the program refused.
    pub refusals: u64,
    pub seconds: f64,
    pub never_called: Vec<String>,
    /// The domains for which an injected suite has no row, though they may be feasible.
    pub undecided_domains: usize,
    /// What else limits the worth of a pass, a sentence each.
    pub notes: Vec<String>,
    pub failure: Option<Failure>,
}

/// The shortest run that was seen to go wrong.
#[derive(Clone, Debug, Serialize)]
pub struct Failure {
    pub cause: Cause,
    pub reason: String,
    /// The last one went wrong.
    pub steps: Vec<Step>,
    /// The number of steps in the run in which the fault was found.
    pub found_in: usize,
    /// False where the steps were played again on a fresh start, and did not go wrong.
    pub is_repeated: bool,
    /// The last lines of the program's standard error.
    pub standard_error: String,
    #[serde(skip)]
    pub(super) log: Vec<Record>,
}

/// A call and its answer, in Z notation.
#[derive(Clone, Debug, Serialize)]
pub struct Step {
    pub op: String,
    /// Such as `n? = 3, p? = PERSON1`.
    pub given: String,
    /// Absent where there was none that could be read.
    pub answer: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Cause {
    /// The spec forbids the answer.
    Fail,
    /// The call was accepted though its precondition does not hold.
    Outside,
    Crash,
    Hang,
    /// The answer did not end.
    Flood,
    /// The answer is not one that the protocol allows.
    Nonsense,
}

/// What went wrong with one call.
#[derive(Clone, Debug)]
pub struct Fault {
    pub cause: Cause,
    pub reason: String,
}

impl Cause {
    pub fn word(self) -> &'static str {
        match self {
            Cause::Fail | Cause::Outside => self.verdict().word(),
            Cause::Crash => "crash",
            Cause::Hang => "hang",
            Cause::Flood => "flood",
            Cause::Nonsense => "nonsense",
        }
    }

    pub fn verdict(self) -> Verdict {
        match self {
            Cause::Outside => Verdict::Outside,
            Cause::Nonsense => Verdict::Unreadable,
            Cause::Fail | Cause::Crash | Cause::Hang | Cause::Flood => Verdict::Fail,
        }
    }

    pub(super) fn because(self, reason: impl Into<String>) -> Fault {
        Fault { cause: self, reason: reason.into() }
    }
}

impl Failure {
    /// Writes the steps as a log: JSON Lines or CSV, as the file's name says.
    pub fn save(&self, path: &Path) -> Result<()> {
        let mut output = Output::create(path)?;
        write_table(&mut output, Syntax::of(path), &self.log)?;
        output.finish()
    }

    /// A few letters that are the same only for the same steps.
    pub fn id(&self) -> String {
        let text: String = self.log.iter().map(Record::to_json).collect();
        format!("{:08x}", xxhash_rust::xxh3::xxh3_64(text.as_bytes()) >> 32)
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (count, found_in) = (self.steps.len(), self.found_in);
        // Many equal rows, such as those that fill a buffer, take two lines.
        let (mut lines, mut number) = (Vec::new(), 1);
        for (times, step) in self.steps.iter().map(Step::to_string).dedup_with_count() {
            let shown = if times > 3 { 1 } else { times };
            lines.extend((number..number + shown).map(|number| (number, format!("{number:>4}  {step}"))));
            lines.extend(
                (shown < times).then(|| (number + 1, format!("      (the same, {} more times)", times - 1))),
            );
            number += times;
        }
        let lines = &lines[lines.len().saturating_sub(LINES_SHOWN)..];
        if let [(first @ 2.., _), ..] = lines {
            writeln!(f, "      ({} earlier rows are left out)", first - 1)?;
        }
        lines.iter().try_for_each(|(_, line)| writeln!(f, "{line}"))?;
        writeln!(f, "{}: row {count}, {}: {}", self.cause.word(), self.steps[count - 1].op, self.reason)?;
        if !self.standard_error.is_empty() {
            writeln!(f, "the end of the program's standard error:")?;
            self.standard_error.lines().try_for_each(|line| writeln!(f, "  | {line}"))?;
        }
        if !self.is_repeated {
            writeln!(f, "this did not happen again when the calls were repeated")?;
        } else if count < found_in {
            writeln!(f, "shrunk from {found_in} rows")?;
        }
        Ok(())
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.op)?;
        if !self.given.is_empty() {
            write!(f, "({})", self.given)?;
        }
        self.answer.iter().filter(|answer| !answer.is_empty()).try_for_each(|answer| write!(f, " → {answer}"))
    }
}

/// The totals, without the failure.
impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Outcome { summary, calls, runs, refusals, seconds, .. } = self;
        writeln!(f, "{}", summary.counts)?;
        summary.operations.iter().try_for_each(|(name, counts)| writeln!(f, "  {name}: {counts}"))?;
        writeln!(f, "calls: {calls}; refused: {refusals}; runs: {runs}; time: {seconds:.1} s")?;
        if !self.never_called.is_empty() {
            writeln!(f, "never called: {}", self.never_called.join(", "))?;
        }
        if self.undecided_domains > 0 {
            writeln!(f, "undecided domains, which were not tested: {}", self.undecided_domains)?;
        }
        self.notes.iter().try_for_each(|note| writeln!(f, "{note}"))
    }
}
