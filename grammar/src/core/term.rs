//! Terms: immutable, shared and cheap to clone, hash and compare.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use dashu_int::IBig;
use rustc_hash::{FxHashSet, FxHasher};

use super::{Name, Op, Type};
use crate::source::Span;

/// A predicate or an expression. Equality and hashing ignore spans and labels.
///
/// Subterms are shared, so a walk that may meet large terms memoises on the term or on [`Term::id`].
#[derive(Clone)]
pub struct Term(Arc<Node>);

#[derive(Clone)]
struct Node {
    kind: Kind,
    ty: Type,
    span: Span,
    label: Option<Label>,
    hash: u64,
    free: Arc<[Var]>,
    total: bool,
    size: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Var(Var),
    Int(IBig),
    /// An element of a given set: a quoted string, or a value from a row. Distinct names differ.
    Element(Name),
    Op(Op, Vec<Term>),
    Bind(Binder, Scope),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binder {
    /// `∀ vars • guard ⇒ body`.
    Forall,
    /// `∃ vars • guard ∧ body`.
    Exists,
    /// `{ vars | guard • body }`: the values of `body` where `guard` is true and `body` is defined.
    /// It is never undefined. A λ is a set of pairs, and a schema used as a set is one of bindings.
    Set,
}

/// What a binder binds. The variables range over their whole types: the declared sets are
/// conjuncts of `guard`. An inner variable may shadow an outer one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Scope {
    pub vars: Vec<Var>,
    pub guard: Term,
    pub body: Term,
}

/// A schema's component, a bound variable or a global constant.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Var {
    pub name: Name,
    /// Tells variables of one name apart: 0 as written, higher once renamed, the maximum if global.
    pub tag: u32,
    pub ty: Type,
}

/// Where a term came from. It never changes what the term means.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Label {
    /// On the `x ∈ S` that a declaration `x : S` stands for.
    Declaration,
    /// On an `And` that holds the predicate of a named schema, used with that decoration.
    Schema { name: Name, strokes: Name },
    /// On the body of an abbreviation, or of another inlined definition, which prints as this name.
    Abbreviation(Name),
}

impl Var {
    pub fn local(name: impl Into<Name>, ty: Type) -> Var {
        Var { name: name.into(), tag: 0, ty }
    }

    pub fn global(name: impl Into<Name>, ty: Type) -> Var {
        Var { name: name.into(), tag: u32::MAX, ty }
    }

    pub fn is_global(&self) -> bool {
        self.tag == u32::MAX
    }

    /// A second variable of this name and type, which no renaming ever produces.
    pub fn twin(&self) -> Var {
        Var { tag: u32::MAX / 4 + self.tag % (u32::MAX / 4), ..self.clone() }
    }

    /// A local variable of this name and type that is not `taken`.
    pub fn fresh(&self, taken: impl Fn(&Var) -> bool) -> Var {
        let mut var = Var { tag: 1, ..self.clone() };
        while taken(&var) {
            var.tag += 1;
        }
        var
    }
}

impl Term {
    pub fn new(kind: Kind, ty: Type) -> Term {
        let mut hasher = FxHasher::default();
        kind.hash(&mut hasher);
        let total = match &kind {
            Kind::Op(Op::Holds, _) | Kind::Bind(Binder::Set, _) => true,
            Kind::Op(op, args) => !op.is_partial(args.len()) && args.iter().all(Term::is_total),
            Kind::Bind(_, scope) => scope.guard.is_total() && scope.body.is_total(),
            Kind::Var(_) | Kind::Int(_) | Kind::Element(_) => true,
        };
        let free = free_vars(&kind);
        let size = kind.children().map(Term::size).fold(1, u32::saturating_add);
        Term(Arc::new(Node {
            kind,
            ty,
            span: Span::default(),
            label: None,
            hash: hasher.finish(),
            free,
            total,
            size,
        }))
    }

    pub fn kind(&self) -> &Kind {
        &self.0.kind
    }

    pub fn ty(&self) -> &Type {
        &self.0.ty
    }

    pub fn span(&self) -> Span {
        self.0.span
    }

    pub fn label(&self) -> Option<&Label> {
        self.0.label.as_ref()
    }

    /// The node's address: a key for memo tables while the term lives. Never order by it.
    pub fn id(&self) -> usize {
        Arc::as_ptr(&self.0) as usize
    }

    /// The free variables, global constants included, sorted.
    pub fn free_vars(&self) -> &[Var] {
        &self.0.free
    }

    pub fn mentions(&self, var: &Var) -> bool {
        self.0.free.binary_search(var).is_ok()
    }

    pub fn mentions_any<'a>(&self, vars: impl IntoIterator<Item = &'a Var>) -> bool {
        vars.into_iter().any(|var| self.mentions(var))
    }

    /// Whether its form alone shows that the term is never undefined.
    pub fn is_total(&self) -> bool {
        self.0.total
    }

    /// How many nodes it has when written out, with a shared one counted at each use. It saturates.
    pub fn size(&self) -> u32 {
        self.0.size
    }

    pub fn at(mut self, span: Span) -> Term {
        if self.0.span != span {
            Arc::make_mut(&mut self.0).span = span;
        }
        self
    }

    pub fn labelled(mut self, label: Option<Label>) -> Term {
        if self.0.label != label {
            Arc::make_mut(&mut self.0).label = label;
        }
        self
    }

    /// The operator at the root, and its arguments.
    pub fn as_op(&self) -> Option<(Op, &[Term])> {
        match self.kind() {
            Kind::Op(op, args) => Some((*op, args)),
            _ => None,
        }
    }

    /// Whether this is the literal *undefined*. Other terms may lack a value too.
    pub fn is_undefined(&self) -> bool {
        matches!(self.as_op(), Some((Op::Undefined, _)))
    }

    pub fn as_var(&self) -> Option<&Var> {
        match self.kind() {
            Kind::Var(var) => Some(var),
            _ => None,
        }
    }

    pub fn as_int(&self) -> Option<&IBig> {
        match self.kind() {
            Kind::Int(n) => Some(n),
            _ => None,
        }
    }

    /// The value of a literal *true* or *false*.
    pub fn as_bool(&self) -> Option<bool> {
        match self.as_op()? {
            (Op::And, []) => Some(true),
            (Op::Or, []) => Some(false),
            _ => None,
        }
    }

    /// The ways to read an equation as `variable = value`, where the value does not mention it.
    pub fn definitions(&self) -> impl Iterator<Item = (&Var, &Term)> {
        let sides = match self.as_op() {
            Some((Op::Eq, [left, right])) => Some([(left, right), (right, left)]),
            _ => None,
        };
        let readings = sides.into_iter().flatten().filter_map(|(side, value)| Some((side.as_var()?, value)));
        readings.filter(|(var, value)| !value.mentions(var))
    }

    /// The arguments of an operator, or a binder's guard and body.
    pub fn children(&self) -> impl Iterator<Item = &Term> {
        self.kind().children()
    }

    /// The conjuncts, with nested conjunctions flattened.
    pub fn conjuncts(&self) -> Vec<Term> {
        let (mut found, mut stack) = (Vec::new(), vec![self]);
        while let Some(term) = stack.pop() {
            match term.as_op() {
                Some((Op::And, args)) => stack.extend(args.iter().rev()),
                _ => found.push(term.clone()),
            }
        }
        found
    }
}

impl Kind {
    fn children(&self) -> impl Iterator<Item = &Term> {
        let (args, scope) = match self {
            Kind::Op(_, args) => (args.as_slice(), None),
            Kind::Bind(_, scope) => (&[][..], Some([&scope.guard, &scope.body])),
            _ => (&[][..], None),
        };
        args.iter().chain(scope.into_iter().flatten())
    }
}

fn free_vars(kind: &Kind) -> Arc<[Var]> {
    match kind {
        Kind::Var(var) => Arc::new([var.clone()]),
        Kind::Int(_) | Kind::Element(_) => Arc::default(),
        Kind::Op(_, args) => union(args.iter(), &[]),
        Kind::Bind(_, scope) => union([&scope.guard, &scope.body].into_iter(), &scope.vars),
    }
}

fn union<'a>(terms: impl Iterator<Item = &'a Term> + Clone, bound: &[Var]) -> Arc<[Var]> {
    let Some(widest) = terms.clone().max_by_key(|term| term.0.free.len()) else { return Arc::default() };
    let others = terms.filter(|term| !Arc::ptr_eq(&term.0.free, &widest.0.free));
    let mut all: Vec<&Var> = others.flat_map(Term::free_vars).filter(|var| !widest.mentions(var)).collect();
    if all.is_empty() && bound.is_empty() {
        return widest.0.free.clone();
    }
    all.extend(widest.free_vars());
    all.sort();
    all.dedup();
    all.into_iter().filter(|var| !bound.contains(var)).cloned().collect()
}

impl PartialEq for Term {
    fn eq(&self, other: &Term) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
            || self.0.hash == other.0.hash && is_alike(self, other, &mut FxHashSet::default())
    }
}

/// Compares no two large subterms twice, since terms that share their parts can be of exponential size.
fn is_alike(this: &Term, that: &Term, compared: &mut FxHashSet<(usize, usize)>) -> bool {
    let has_same_head = match (this.kind(), that.kind()) {
        _ if this.size() <= 256 => return this.kind() == that.kind() && this.ty() == that.ty(),
        _ if this.id() == that.id() || !compared.insert((this.id(), that.id())) => return true,
        (Kind::Op(op, these), Kind::Op(other, those)) => op == other && these.len() == those.len(),
        (Kind::Bind(binder, these), Kind::Bind(other, those)) => binder == other && these.vars == those.vars,
        _ => false,
    };
    let mut parts = this.children().zip(that.children());
    has_same_head && this.ty() == that.ty() && parts.all(|(this, that)| is_alike(this, that, compared))
}

impl Eq for Term {}

impl Hash for Term {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}

impl fmt::Debug for Var {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.tag {
            0 | u32::MAX => write!(f, "{}", self.name),
            tag => write!(f, "{}#{tag}", self.name),
        }
    }
}

impl fmt::Debug for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind() {
            Kind::Var(var) => write!(f, "{var:?}"),
            Kind::Int(n) => write!(f, "{n}"),
            Kind::Element(name) => write!(f, "{name:?}"),
            Kind::Op(op, args) => write!(f, "{op:?}{args:?}"),
            Kind::Bind(binder, Scope { vars, guard, body }) => {
                write!(f, "({binder:?} {vars:?} | {guard:?} @ {body:?})")
            }
        }
    }
}
