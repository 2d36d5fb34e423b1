//! The example at the end of each command's `--help`.

use clap::Command;

const EXAMPLES: [(&str, &str); 14] = [
    ("typecheck", "bank.tex --types"),
    ("show", "bank.tex Transfer"),
    ("eval", r"bank.tex '\# (1 \upto 9)'"),
    ("domains", "bank.tex --format csv"),
    ("generate", "bank.tex -o suite --invalid"),
    ("check", "bank.tex log.csv --verdicts verdicts.csv"),
    ("trace", "counter.tex log.jsonl --junit report.xml"),
    ("predict", "bank.tex inputs.csv"),
    ("sequences", "counter.tex -o runs.csv"),
    ("run", "counter.tex -- python3 adapter.py"),
    ("scaffold", "counter.tex --lang python"),
    ("mutate", "bank.tex suite"),
    ("lint", "bank.tex"),
    ("compare", "grocer.tex Price Program"),
];

pub fn with_examples(cli: Command) -> Command {
    EXAMPLES.into_iter().fold(cli, |cli, (name, words)| {
        cli.mut_subcommand(name, |command| command.after_help(format!("Example:\n  zoracle {name} {words}")))
    })
}
