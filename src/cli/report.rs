//! The options that ask for reports, and writing those around a command.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::{Arg, ArgMatches, Command, value_parser};
use itertools::Itertools;
use zoracle::files::{self, Output};
use zoracle::report::{FORMATS, Format, Report};
use zoracle::{Error, Result};

use super::{Status, process};

const HEADING: &str = "Reports";

/// What to print, and which reports to write.
#[derive(clap::Args)]
pub struct ReportArgs {
    /// How to print the results
    #[arg(long, default_value = "text", value_parser = format_names(), help_heading = HEADING)]
    format: String,
    #[command(flatten)]
    files: ReportFiles,
}

/// Which reports to write, for a command that has formats of its own. Its options come from [`FORMATS`].
pub struct ReportFiles(Vec<(Format, PathBuf)>);

/// The reports that were asked for, each with its destination.
pub struct Reports<'a> {
    wanted: Vec<(Format, &'a Path)>,
    /// Whether `--format` has put a report in the place of the text.
    is_silent: bool,
    /// Whether another of the command's outputs is standard output.
    is_output_taken: bool,
}

impl ReportArgs {
    pub fn reports(&self) -> Reports<'_> {
        let printed = FORMATS.iter().copied().find(|format| format.name == self.format);
        let mut reports = Reports { is_silent: printed.is_some(), ..self.files.reports() };
        reports.wanted.extend(printed.map(|format| (format, Path::new("-"))));
        reports
    }
}

impl ReportFiles {
    pub fn reports(&self) -> Reports<'_> {
        let wanted = self.0.iter().map(|(format, path)| (*format, path.as_path())).collect();
        Reports { wanted, is_silent: false, is_output_taken: false }
    }
}

impl clap::Args for ReportFiles {
    fn augment_args(command: Command) -> Command {
        command.args(FORMATS.iter().filter_map(|format| {
            let option = Arg::new(format.name).long(format.name).help(format.option?).help_heading(HEADING);
            Some(option.value_name("FILE").value_parser(value_parser!(PathBuf)))
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for ReportFiles {
    fn from_arg_matches(given: &ArgMatches) -> Result<Self, clap::Error> {
        let path = |format: &Format| given.try_get_one::<PathBuf>(format.name).ok()?.cloned();
        Ok(ReportFiles(FORMATS.iter().filter_map(|format| Some((*format, path(format)?))).collect()))
    }

    fn update_from_arg_matches(&mut self, given: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(given).map(|new| *self = new)
    }
}

impl Reports<'_> {
    /// Tells of another file that the command writes, which may be `-`.
    pub fn beside(self, output: Option<&Path>) -> Self {
        Reports { is_output_taken: self.is_output_taken || output.is_some_and(files::is_standard), ..self }
    }

    /// Where the command's text goes. It makes way for anything else on standard output.
    pub fn text(&self) -> Box<dyn Write> {
        match self.on_standard_output() {
            _ if self.is_silent => Box::new(io::sink()),
            0 => Box::new(io::stdout()),
            _ => Box::new(io::stderr()),
        }
    }

    /// Runs a job that fills a report, and writes the reports. They are written for a job that fails
    /// too, so that an earlier run's success never stays in their place.
    pub fn around(
        &self,
        command: &'static str,
        spec: &Path,
        mut job: impl FnMut(&mut Report) -> Result<Status>,
    ) -> Result<Status> {
        self.around_each(command, &[spec.to_owned()], |_, report| job(report))
    }

    /// As [`around`](Self::around), for a job that is run with the index of each spec.
    pub fn around_each(
        &self,
        command: &'static str,
        specs: &[PathBuf],
        mut job: impl FnMut(usize, &mut Report) -> Result<Status>,
    ) -> Result<Status> {
        if self.on_standard_output() > 1 {
            return Err(Error::Input("two outputs would share standard output; give one a file".into()));
        }
        let outputs: Vec<_> = self.wanted.iter().map(|(_, path)| Output::create(path)).try_collect()?;
        let depth = self.wanted.iter().map(|(format, _)| format.depth).max().unwrap_or_default();
        let mut reports = specs.iter().map(|spec| Report::new(command, spec, depth)).collect_vec();
        let mut worst = Status::Held;
        for (index, report) in reports.iter_mut().enumerate() {
            let status = job(index, report).unwrap_or_else(|error| {
                process::report(&error);
                report.add_error(&error);
                Status::Unable
            });
            report.conclude(status);
            worst = worst.max(status);
        }
        for ((format, _), mut output) in self.wanted.iter().zip(outputs) {
            (format.draw)(&reports, &mut output)?;
            output.finish()?;
        }
        Ok(worst)
    }

    fn on_standard_output(&self) -> usize {
        self.wanted.iter().filter(|(_, path)| files::is_standard(path)).count()
            + usize::from(self.is_output_taken)
    }
}

/// `table` is what `domains` calls its text, so one entry of `zoracle.toml` can serve every command.
fn format_names() -> PossibleValuesParser {
    let formats = FORMATS.iter().map(|format| PossibleValue::new(format.name));
    PossibleValuesParser::new([PossibleValue::new("text").alias("table")].into_iter().chain(formats))
}
