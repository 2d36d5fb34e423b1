//! What columns are called.

use zoracle_grammar::Spec;
use zoracle_grammar::core::Name;

use crate::model::{Role, Variable};

/// How a header shows a variable's role.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Headers {
    /// bal, src?, bal', report!
    #[default]
    Z,
    /// pre_bal, in_src, post_bal, out_report
    Plain,
}

impl Headers {
    /// A plain header that is also a name in the spec would be read as that name, so Z's is kept then.
    pub(super) fn of(self, variable: &Variable, spec: &Spec) -> Name {
        let name = &variable.var.name;
        if self == Headers::Z || variable.role == Role::Constant {
            return name.clone();
        }
        let plain = plain(name);
        if declared(spec).any(|other| *other == plain) { name.clone() } else { plain }
    }
}

/// The name of every constant and of every schema's components.
pub(super) fn declared(spec: &Spec) -> impl Iterator<Item = &Name> {
    let components = spec.schemas.values().flat_map(|schema| &schema.components);
    components.chain(&spec.constants).map(|component| &component.var.name)
}

pub(super) fn plain(name: &str) -> Name {
    let mut decorations = [('?', "in"), ('\'', "post"), ('!', "out")].into_iter();
    let found = decorations.find_map(|(stroke, prefix)| Some((prefix, name.strip_suffix(stroke)?)));
    let (prefix, base) = found.unwrap_or(("pre", name));
    format!("{prefix}_{base}").into()
}
