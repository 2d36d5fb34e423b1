//! The global definitions, and which of them a paragraph can see.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::ty::Ty;
use super::typed::{Expr, ExprKind, Id, Schema, Text};
use crate::core::{Name, Op, Type};
use crate::source::Span;

/// The free type whose constants are `false` and `true` when those are used as values.
pub const BOOLEAN: &str = "𝔹";

#[derive(Clone, Debug, Default)]
pub struct Environment {
    /// The toolkit's come first.
    pub definitions: Vec<Definition>,
    /// The spec's own, by the paragraph that states them.
    pub statements: Vec<(usize, Statement)>,
    /// For each section, those whose definitions it sees. The first is the toolkit's.
    sections: Vec<Vec<usize>>,
    names: FxHashMap<Name, SmallVec<[Id; 2]>>,
}

#[derive(Clone, Debug)]
pub struct Definition {
    /// Its name in the core: as written, unless an unrelated section took that name first.
    pub name: Name,
    pub span: Span,
    pub place: Place,
    pub formals: Vec<Name>,
    pub ty: Ty,
    pub meaning: Meaning,
    /// How deep the definition nests, counting the definitions that it uses.
    pub depth: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Place {
    pub section: usize,
    pub paragraph: usize,
}

#[derive(Clone, Debug)]
pub enum Meaning {
    /// Its paragraph has not been checked yet.
    Pending,
    /// Its paragraph has a syntax error.
    Broken,
    GivenSet,
    FreeType(Vec<Id>),
    /// A free type's branch by its number, and a constructor's declared set.
    Branch(u32, Option<Arc<Expr>>),
    /// A variable of this axiomatic or generic box.
    Constant(Arc<Text>),
    Abbreviation(Arc<Expr>),
    Schema {
        body: Arc<Schema>,
        uses: Vec<(Name, Name)>,
    },
}

#[derive(Clone, Debug)]
pub enum Statement {
    /// An axiomatic box that is not generic, and the constants that it declares.
    Axioms(Arc<Text>, Vec<Id>),
    Constraint(Expr),
    Conjecture {
        formals: Vec<Name>,
        predicate: Expr,
        span: Span,
    },
}

impl Environment {
    /// What Z cannot define in itself: ℤ, ℙ and the truth values.
    pub fn prelude() -> Environment {
        let mut prelude = Environment { sections: vec![vec![0]], ..Environment::default() };
        let nowhere = Span::default();
        let mut define =
            |name: &str, ty, meaning| prelude.declare(name, nowhere, Place::default(), ty, meaning);

        let boolean = Ty::Basic(Type::Free(BOOLEAN.into()));
        let truths = [("false", 0), ("true", 1)]
            .map(|(name, index)| define(name, boolean.clone(), Meaning::Branch(index, None)));
        define(BOOLEAN, Ty::set(boolean), Meaning::FreeType(truths.to_vec()));

        let integers = Expr::carrier(Ty::INT, nowhere);
        define("ℤ", integers.ty.clone(), Meaning::Abbreviation(Arc::new(integers)));

        let set =
            Expr { kind: ExprKind::Local("X".into()), ty: Ty::set(Ty::Formal("X".into())), span: nowhere };
        let subsets = Expr::op(Op::Power, [set.clone()], Ty::set(set.ty), nowhere);
        let power = define("ℙ _", subsets.ty.clone(), Meaning::Abbreviation(Arc::new(subsets)));
        prelude.definitions[power.0].formals = vec!["X".into()];
        prelude
    }

    pub fn get(&self, id: Id) -> &Definition {
        &self.definitions[id.0]
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (Id, &Definition)> {
        self.definitions.iter().enumerate().map(|(index, definition)| (Id(index), definition))
    }

    /// The definitions that are not the toolkit's.
    pub fn own(&self) -> impl DoubleEndedIterator<Item = (Id, &Definition)> {
        self.iter().filter(|(_, definition)| !definition.is_toolkit())
    }

    /// Opens a section that sees the toolkit, its parents and theirs.
    pub fn add_section(&mut self, parents: &[usize]) -> usize {
        let section = self.sections.len();
        let mut visible = vec![0, section];
        visible.extend(parents.iter().flat_map(|&parent| &self.sections[parent]));
        visible.sort_unstable();
        visible.dedup();
        self.sections.push(visible);
        section
    }

    /// The place after the last paragraph.
    pub fn end(&self) -> Place {
        Place { section: self.sections.len() - 1, paragraph: usize::MAX }
    }

    pub fn declare(&mut self, name: &str, span: Span, place: Place, ty: Ty, meaning: Meaning) -> Id {
        let id = Id(self.definitions.len());
        let core_name = self.core_name(name);
        self.names.entry(name.into()).or_default().push(id);
        let formals = Vec::new();
        self.definitions.push(Definition { name: core_name, span, place, formals, ty, meaning, depth: 0 });
        id
    }

    /// The name that the next definition of `name` gets in the core.
    pub fn core_name(&self, name: &str) -> Name {
        match self.candidates(name).filter(|&id| !self.get(id).is_toolkit()).count() {
            0 => name.into(),
            earlier => ecow::eco_format!("{name}_{}", earlier + 1),
        }
    }

    /// Keeps a definition, but lets no spec name it.
    pub fn withdraw(&mut self, name: &str) {
        self.names.remove(name);
    }

    /// The definition that a name means at a place: the latest before it, or else the first after it.
    pub fn find(&self, name: &str, place: Place) -> Option<Id> {
        let visible = || self.visible(name, place.section);
        let precedes = |&id: &Id| match self.get(id) {
            found if found.place == place => !matches!(found.meaning, Meaning::Pending),
            found => found.place.section < place.section || found.place.paragraph < place.paragraph,
        };
        visible().rfind(precedes).or_else(|| visible().next())
    }

    pub fn visible(&self, name: &str, section: usize) -> impl DoubleEndedIterator<Item = Id> {
        let sections = &self.sections[section];
        self.candidates(name).filter(|&id| sections.binary_search(&self.get(id).place.section).is_ok())
    }

    /// Every definition of a name, in any section.
    pub fn candidates(&self, name: &str) -> impl DoubleEndedIterator<Item = Id> {
        self.names.get(name).into_iter().flatten().copied()
    }

    pub fn names(&self) -> impl Iterator<Item = &Name> {
        self.names.keys()
    }
}

impl Definition {
    pub fn is_toolkit(&self) -> bool {
        self.place.section == 0
    }
}
