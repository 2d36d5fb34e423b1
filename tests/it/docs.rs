//! The commands in the README, the docs and `--help` do what those say.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::common::{Scratch, corpus};

/// Runs each `$` line of a page's `console` blocks in one folder that has `corpora`. None may exit 2, and
/// each line shown below a command, up to any `…`, must be in what it prints.
fn replay(page: &Path) -> usize {
    let scratch = Scratch::new();
    std::os::unix::fs::symlink(corpus(""), scratch.path("corpora")).unwrap();
    let binary = Path::new(env!("CARGO_BIN_EXE_zoracle"));
    let path = format!("{}:{}", binary.parent().unwrap().display(), env::var("PATH").unwrap());
    let text = fs::read_to_string(page).unwrap();
    let blocks = text.split("```console").skip(1).map(|block| block.split("\n```").next().unwrap());
    let commands: Vec<&str> = blocks.flat_map(|block| block.split("\n$ ").skip(1)).collect();
    for command in &commands {
        let (line, shown) = command.split_once('\n').unwrap_or((command, ""));
        let mut shell = Command::new("sh");
        let output =
            shell.args(["-c", line]).env("PATH", &path).current_dir(scratch.path("")).output().unwrap();
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(matches!(output.status.code(), Some(0 | 1)), "{}: `{line}` said:\n{said}", page.display());
        for expected in shown.lines().map(|line| line.split('…').next().unwrap().trim()) {
            assert!(
                said.contains(expected),
                "{}: `{line}` did not say `{expected}`:\n{said}",
                page.display()
            );
        }
    }
    commands.len()
}

#[test]
fn the_commands_in_the_docs_print_what_is_shown() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages: Vec<PathBuf> =
        fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(replay(&root.join("README.md")) > 0);
    assert!(pages.iter().map(|page| replay(page)).sum::<usize>() > 0);
}

#[test]
fn each_command_has_an_example_that_parses() {
    let scratch = Scratch::new();
    let help = scratch.run(&["--help"]).stdout;
    let listed =
        help.split("Commands:\n").nth(1).unwrap().lines().map_while(|line| line.split_whitespace().next());
    for name in listed.filter(|name| *name != "help") {
        let help = scratch.run(&[name, "--help"]).stdout;
        let example = help.split("Example:\n  zoracle ").nth(1).unwrap().trim();
        let words: Vec<&str> = example.split('\'').next().unwrap().split_whitespace().collect();
        // The spec is not in this folder, which is found out only once the options have been read.
        assert!(!scratch.run(&words).exits(2).says(".tex").stderr.contains("Usage:"), "{example}");
    }
}
