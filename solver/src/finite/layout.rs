//! How an unknown value is laid out, as read from its declaration.

use zoracle_grammar::Spec;
use zoracle_grammar::core::{Binder, Kind, Name, Op, Term, Type};

/// Unlike a [`Shape`](zoracle_grammar::core::Shape) it constrains, so it says only what the
/// declaration implies.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Layout {
    /// An integer between two bounds, where the extremes of `i64` stand for none.
    Int(i64, i64),
    Given(Name),
    Free(Type),
    Parts(Vec<Layout>),
    Set(Box<Collection>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Collection {
    /// The type of the members, which are pairs for a function or a sequence.
    pub member: Type,
    /// The members of a set, and the keys of a function or a sequence.
    pub key: Layout,
    pub mapping: Option<Mapping>,
    pub at_most_one: bool,
    /// A closed set display that holds every key.
    pub among: Option<Term>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Mapping {
    pub value: Layout,
    pub injective: bool,
    pub domain: Domain,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Domain {
    Any,
    /// `1 .. n` for some `n`.
    Positions,
    /// Some of this closed set.
    Within(Term),
    /// Exactly this closed set.
    Total(Term),
}

impl Layout {
    /// The layout of a value about which only the type is known.
    pub fn of_type(ty: &Type) -> Layout {
        match ty {
            Type::Bool | Type::Int => Layout::Int(i64::MIN, i64::MAX),
            Type::Given(name) => Layout::Given(name.clone()),
            Type::Free(_) => Layout::Free(ty.clone()),
            Type::Set(member) => Layout::collection(member, Layout::of_type(member), None),
            Type::Tuple(_) | Type::Record(_) => {
                Layout::Parts(ty.parts().into_iter().map(Layout::of_type).collect())
            }
        }
    }

    /// The layout that the facts give a term: the first that says more than its type.
    pub fn declared(subject: &Term, facts: &[Term]) -> Layout {
        let plain = Layout::of_type(subject.ty());
        let declares = |fact: &Term| match fact.as_op()? {
            (Op::In, [member, set]) if member == subject => Some(Layout::of_members(set)),
            (Op::SubsetEq | Op::Subset, [subset, set]) if subset == subject => Some(Layout::of_subsets(set)),
            _ => None,
        };
        let mut declared: Vec<Layout> =
            facts.iter().filter_map(declares).filter(|layout| *layout != plain).collect();
        declared.sort_by_key(|layout| !matches!(layout, Layout::Set(set) if set.mapping.is_some()));
        match (declared.into_iter().next().unwrap_or_else(|| plain.clone()), subject.as_op()) {
            (Layout::Parts(_), Some((Op::Tuple, parts))) => {
                Layout::Parts(parts.iter().map(|part| Layout::declared(part, facts)).collect())
            }
            (Layout::Parts(parts), _) if plain == Layout::Parts(parts.clone()) => Layout::Parts(
                (0..parts.len()).map(|index| Layout::declared(&subject.part(index), facts)).collect(),
            ),
            (Layout::Set(mut set), _) if matches!(set.key, Layout::Parts(_)) => {
                set.at_most_one |= facts.contains(&Term::pred(Op::LessEq, [subject.card(), Term::int(1)]));
                Layout::Set(set)
            }
            (layout, _) => layout,
        }
    }

    /// The layout of a set's members.
    pub fn of_members(set: &Term) -> Layout {
        let ty = set.ty().element().expect("a set has a set's type");
        let bound = |term: &Term| term.as_int().and_then(|n| i64::try_from(n).ok());
        let function = |key, to: Layout, injective, domain| {
            let pair = ty.element().expect("a function is a set");
            Layout::collection(pair, key, Some(Mapping { value: to, injective, domain }))
        };
        let (op, args) = match set.kind() {
            Kind::Op(op, args) => (*op, args.as_slice()),
            Kind::Bind(Binder::Set, scope) => return Layout::declared(&scope.body, &scope.guard.conjuncts()),
            _ => return Layout::of_type(ty),
        };
        match (op, args) {
            (Op::Nat, _) => Layout::Int(0, i64::MAX),
            (Op::Nat1, _) => Layout::Int(1, i64::MAX),
            (Op::Range, [low, high]) => {
                match (bound(low).unwrap_or(i64::MIN), bound(high).unwrap_or(i64::MAX)) {
                    (low, high) if low <= high => Layout::Int(low, high),
                    _ => Layout::of_type(ty),
                }
            }
            (Op::Power | Op::Power1 | Op::Finset | Op::Finset1, [of]) => Layout::of_subsets(of),
            (Op::Cross, sides) => Layout::Parts(sides.iter().map(Layout::of_members).collect()),
            (Op::Minus | Op::Intersect, [first, _]) => Layout::of_members(first),
            (Op::Seqs | Op::Seqs1 | Op::InjectiveSeqs, [of]) => function(
                Layout::Int(1, i64::MAX),
                Layout::of_members(of),
                op == Op::InjectiveSeqs,
                Domain::Positions,
            ),
            (Op::Bags, [of]) => {
                function(Layout::of_members(of), Layout::Int(1, i64::MAX), false, Domain::Any).among(of)
            }
            (Op::Arrow(arrow), [from, to]) if arrow.is_function() => {
                let domain = match from.free_vars() {
                    [] if arrow.is_total() => Domain::Total(from.clone()),
                    [] if !arrow.is_finite() && !arrow.is_injective() => Domain::Within(from.clone()),
                    _ => Domain::Any,
                };
                function(Layout::of_members(from), Layout::of_members(to), arrow.is_injective(), domain)
                    .among(from)
            }
            (Op::Arrow(_), sides) => {
                let pair = ty.element().expect("a relation is a set");
                Layout::collection(pair, Layout::Parts(sides.iter().map(Layout::of_members).collect()), None)
            }
            _ => Layout::of_type(ty),
        }
    }

    /// Makes a partial function total, which leaves values out. Other layouts stay as they are.
    pub fn make_total(&mut self) {
        if let Layout::Set(collection) = self
            && let Some(Mapping { domain, .. }) = &mut collection.mapping
            && let Domain::Within(set) = domain
        {
            *domain = Domain::Total(set.clone());
        }
    }

    fn of_subsets(set: &Term) -> Layout {
        Layout::collection(set.ty().element().expect("a set has a set's type"), Layout::of_members(set), None)
            .among(set)
    }

    /// Notes the set of a collection's keys, if it is a display.
    fn among(mut self, keys: &Term) -> Layout {
        if let (Layout::Set(collection), Some((Op::Set, _)), []) = (&mut self, keys.as_op(), keys.free_vars())
        {
            collection.among = Some(keys.clone());
        }
        self
    }

    fn collection(member: &Type, key: Layout, mapping: Option<Mapping>) -> Layout {
        Layout::Set(Box::new(Collection {
            member: member.clone(),
            key,
            mapping,
            at_most_one: false,
            among: None,
        }))
    }
}

impl Collection {
    pub fn key_type(&self) -> &Type {
        if self.mapping.is_some() { self.member.parts()[0] } else { &self.member }
    }
}

/// Whether a free type's values may hold others of the same type.
pub(super) fn is_recursive(spec: &Spec, ty: &Type) -> bool {
    let arguments = spec.branches(ty).iter().filter_map(|branch| branch.argument.as_ref());
    spec.types_within(arguments.map(Term::ty)).contains(&ty)
}
