//! `zoracle typecheck`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use zoracle::{Error, Result, files};
use zoracle_grammar::diagnostic::{Diagnostic, Diagnostics};
use zoracle_grammar::source::Sources;
use zoracle_grammar::{Checked, Global};

use super::{Status, process};

/// Report syntax and type errors
#[derive(clap::Args)]
pub struct Args {
    /// The specs, each checked by itself
    #[arg(value_name = "SPEC", required = true)]
    specs: Vec<PathBuf>,
    /// List each global name with its type
    #[arg(long)]
    types: bool,
    /// How to report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// Errors with their source, on standard error
    #[default]
    Text,
    /// A line of JSON for each spec, on standard output
    Json,
}

pub fn run(args: &Args) -> Result<Status> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    let mut status = Status::Held;
    for path in &args.specs {
        if let Err(error) = require_readable(path) {
            process::report(&error);
            status = Status::Unable;
            continue;
        }
        let checked = Checked::file(path);
        status = status.max(if checked.is_ok() { Status::Held } else { Status::Finding });
        match (args.format, checked) {
            (Format::Json, checked) => writeln!(out, "{}", report(path, &checked, args.types))?,
            (Format::Text, Err(errors)) => process::report(&errors.into()),
            (Format::Text, Ok(checked)) if args.types => {
                if args.specs.len() > 1 {
                    writeln!(out, "{}:", path.display())?;
                }
                checked.globals().iter().try_for_each(|global| writeln!(out, "{global}"))?;
            }
            (Format::Text, Ok(_)) => {}
        }
        out.flush()?;
    }
    Ok(status)
}

/// A spec that is not there is no finding.
fn require_readable(path: &Path) -> Result<()> {
    if files::is_standard(path) {
        return Ok(());
    }
    let metadata = std::fs::metadata(path).map_err(Error::file(path))?;
    if metadata.is_dir() {
        return Err(Error::file(path)(io::ErrorKind::IsADirectory.into()));
    }
    if metadata.is_file() {
        std::fs::File::open(path).map_err(Error::file(path))?;
    }
    Ok(())
}

fn report(path: &Path, checked: &Result<Checked, Diagnostics>, with_types: bool) -> Value {
    let mut report = json!({ "spec": path.display().to_string(), "errors": [] });
    match checked {
        Ok(checked) if with_types => report["types"] = checked.globals().iter().map(global).collect(),
        Ok(_) => {}
        Err(Diagnostics { sources, list }) => {
            report["errors"] = list.iter().map(|it| error(sources, it)).collect()
        }
    }
    report
}

fn global(global: &Global) -> Value {
    let formals: Vec<&str> = global.formals.iter().map(|formal| formal.as_str()).collect();
    json!({ "name": global.name.as_str(), "kind": global.kind.to_string(), "formals": formals, "type": global.ty.to_string() })
}

fn error(sources: &Sources, error: &Diagnostic) -> Value {
    let labels = error.labels.iter().filter_map(|(span, text)| {
        let (from, to) = (sources.place(*span)?, sources.end_place(*span)?);
        Some(json!({
            "file": from.file,
            "line": from.line,
            "column": from.column,
            "end_line": to.line,
            "end_column": to.column,
            "text": text,
        }))
    });
    json!({ "message": error.message, "labels": labels.collect::<Value>(), "help": error.help })
}
