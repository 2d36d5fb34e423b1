//! `mutate`: a case for each mutant.

use crate::Model;
use crate::mutate::{self, Entry, Fate};
use crate::report::{Case, Report, Status};

impl Report {
    /// `status` is that of the score. Where the score is good enough, a survivor fails nothing.
    pub fn add_mutants(&mut self, model: &Model, score: &mutate::Report, status: Status) {
        self.add_spec(model);
        self.cases.extend(score.mutants.iter().map(|entry| case(entry, status)));
        self.say(format!("{} mutants: {}", score.mutants.len(), score.counts));
        if score.left_out > 0 {
            self.say(format!("{} more changes were not tried", score.left_out));
        }
        self.detail("score", score.counts.score());
        self.detail("counts", score.counts);
        self.detail("operations", &score.operations);
        self.detail("left_out", score.left_out);
        self.detail("mutants", &score.mutants);
    }
}

fn case(Entry { op, file, line, column, change, fate, .. }: &Entry, whole: Status) -> Case {
    let name = format!("{change} at {line}:{column}");
    let case = |verdict, status| Case::new(op, name, verdict, status).at(file, *line as u64);
    match fate {
        Fate::Killed { by } => case("killed", Status::Held).with("by", &format!("{}:{}", by.log, by.line)),
        Fate::Equivalent => case("equivalent", Status::Held),
        Fate::Unknown { reason } => case("unknown", whole.min(Status::Undecided)).because(reason),
        Fate::Survived { row, .. } => {
            let status = if whole == Status::Finding { whole } else { Status::Held };
            case("survived", status).because("no row tells it from the spec").with("add", row)
        }
    }
}
