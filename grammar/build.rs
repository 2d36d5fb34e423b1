//! Generates the parser from its grammar.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut generator = lalrpop::Configuration::new();
    generator.use_cargo_dir_conventions().emit_rerun_directives(true).process()
}
