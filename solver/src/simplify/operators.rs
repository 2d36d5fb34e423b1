//! Rewrites of the strict operators.

use dashu_int::IBig;
use zoracle_grammar::core::{Binder, Kind, Op, Scope, Term};

use super::{Keep, Simplifier, as_guarded, guarded, strict_in, undefined_like};

impl Simplifier<'_> {
    pub(super) fn operator(&mut self, term: &Term, keep: Keep) -> Term {
        // μ x | x = e • t  →  t[e], before the comprehension is rewritten as a set.
        if let Some((Op::The | Op::Loose, [set])) = term.as_op()
            && let Kind::Bind(Binder::Set, scope) = set.kind()
            && let Some((condition, value)) = self.only_element(scope)
        {
            return self.exact(&guarded(condition, value));
        }
        let term = term.map_children(|arg| self.exact(arg));
        match float_guards(&term).or_else(|| self.rewrite(&term)) {
            Some(rewritten) => self.run(&rewritten, keep),
            None => term,
        }
    }

    /// One step on an operator whose arguments are simplified.
    fn rewrite(&mut self, term: &Term) -> Option<Term> {
        let (op, args) = term.as_op()?;
        match (op, args) {
            (Op::Eq, [left, right]) if left == right && !left.is_total() => self.definedness(left),
            (Op::Eq, [left, right]) => equality(left, right),
            (Op::NotEq, [left, right]) => equality(left, right).map(|equal| equal.negated()),
            (Op::In, [member, set]) => self.membership(member, set),
            (Op::NotIn, [member, set]) => self.membership(member, set).map(|inside| inside.negated()),
            (Op::Apply, [function, argument]) => self.application(function, argument),
            (Op::Dom | Op::Ran | Op::Inverse, [relation]) => projection(op, relation),
            (Op::Tuple, _) => reassembled(term),
            (Op::Part(_) | Op::Is(_) | Op::Open(_) | Op::The, [whole]) => selection(term, op, whole),
            _ => arithmetic(op, args),
        }
    }

    /// `e = e`, which says only that `e` is defined, in terms of the parts of `e`.
    fn definedness(&self, term: &Term) -> Option<Term> {
        let condition = match term.as_op()? {
            (Op::Construct(index), [inner]) => {
                inner.member_of(self.theory.spec().branches(term.ty())[index as usize].argument.as_ref()?)
            }
            (Op::Open(index), [whole]) => Term::pred(Op::Is(index), [whole.clone()]),
            (op, args) if op.is_strict() && !op.is_partial(args.len()) => {
                Term::and(args.iter().map(Term::defined))
            }
            _ => return None,
        };
        Some(guarded(condition, Term::bool(true)))
    }

    fn membership(&mut self, member: &Term, set: &Term) -> Option<Term> {
        let compare = |op, bound: Term| Term::pred(op, [member.clone(), bound]);
        let inside = match (set.kind(), member.as_op()) {
            (Kind::Bind(Binder::Set, scope), _) => {
                self.solve_for(scope, member, |body| Some((body, body)))?.0.holds()
            }
            (Kind::Op(Op::Carrier, _), _) => Term::bool(true),
            (Kind::Op(Op::Set, elements), _) if elements.is_empty() => Term::bool(false),
            (Kind::Op(Op::Set, elements), _) if is_literal(member) && elements.iter().all(is_literal) => {
                Term::bool(elements.contains(member))
            }
            (Kind::Op(Op::Cross, sides), Some((Op::Tuple, parts))) => {
                Term::and(parts.iter().zip(sides).map(|(part, side)| part.member_of(side)))
            }
            (Kind::Op(op, bounds), _) if member.as_int().is_some() => match (op, bounds.as_slice()) {
                (Op::Nat, _) => compare(Op::GreaterEq, Term::int(0)),
                (Op::Nat1, _) => compare(Op::GreaterEq, Term::int(1)),
                (Op::Range, [low, high]) if is_literal(low) && is_literal(high) => {
                    Term::and([compare(Op::GreaterEq, low.clone()), compare(Op::LessEq, high.clone())])
                }
                _ => return None,
            },
            _ => return None,
        };
        Some(strict_in([member, set], inside))
    }

    /// `(λ x | p • t) a  →  if p[a] then t[a] else undefined`, also under `⊕`.
    fn application(&mut self, function: &Term, argument: &Term) -> Option<Term> {
        match function.kind() {
            Kind::Bind(Binder::Set, scope) => {
                let (condition, value) = self.solve_for(scope, argument, as_pair)?;
                Some(guarded(condition, value))
            }
            Kind::Op(Op::Override, sides) if sides[0].is_total() => {
                let Kind::Bind(Binder::Set, scope) = sides[1].kind() else { return None };
                let (condition, value) = self.solve_for(scope, argument, as_pair)?;
                let (covered, ty) = (Term::and([condition, value.defined()]).holds(), value.ty().clone());
                Some(Term::op(Op::If, [covered, value, sides[0].apply(argument)], ty))
            }
            _ => None,
        }
    }

    /// Where `split` reads a comprehension's elements as a key and a value: the condition under which
    /// `key` is one, and its value, provided that the key determines the bound variables.
    fn solve_for(
        &mut self,
        scope: &Scope,
        key: &Term,
        split: fn(&Term) -> Option<(&Term, &Term)>,
    ) -> Option<(Term, Term)> {
        let Scope { vars, guard, body } = scope.avoiding(|var| key.mentions(var));
        let (pattern, value) = split(&body)?;
        self.only_element(&Scope {
            vars,
            guard: Term::and([guard, pattern.equals(key)]),
            body: value.clone(),
        })
    }

    fn only_element(&mut self, scope: &Scope) -> Option<(Term, Term)> {
        let Scope { vars, guard, body } = self.narrow(scope);
        vars.is_empty().then_some((guard, body))
    }
}

fn as_pair(term: &Term) -> Option<(&Term, &Term)> {
    match term.as_op()? {
        (Op::Tuple, [key, value]) => Some((key, value)),
        _ => None,
    }
}

/// `f(if c then t else undefined)  →  if c then f(t) else undefined`.
fn float_guards(term: &Term) -> Option<Term> {
    if term.children().any(Term::is_undefined) {
        return Some(undefined_like(term));
    }
    let guards: Vec<Term> = term.children().filter_map(as_guarded).map(|(guard, _)| guard.clone()).collect();
    let bare = |arg: &Term| as_guarded(arg).map_or(arg, |(_, value)| value).clone();
    (!guards.is_empty()).then(|| guarded(Term::and(guards), term.map_children(bare).labelled(None)))
}

fn equality(left: &Term, right: &Term) -> Option<Term> {
    if left == right {
        return left.is_total().then(|| Term::bool(true));
    }
    let equal = match (left.as_op(), right.as_op()) {
        _ if is_literal(left) && is_literal(right) => Term::bool(false),
        (Some((Op::Construct(a), _)), Some((Op::Construct(b), _))) if a != b => Term::bool(false),
        (Some((Op::Tuple | Op::Construct(_), lefts)), Some((Op::Tuple | Op::Construct(_), rights))) => {
            Term::and(lefts.iter().zip(rights).map(|(left, right)| left.equals(right)))
        }
        _ => return None,
    };
    let parts = |side: &Term| match side.as_op() {
        Some((Op::Tuple, parts)) => parts.to_vec(),
        _ => vec![side.clone()],
    };
    Some(strict_in(&[parts(left), parts(right)].concat(), equal))
}

/// Literals that differ as terms differ as values.
fn is_literal(term: &Term) -> bool {
    matches!(term.kind(), Kind::Int(_) | Kind::Element(_))
        || matches!(term.as_op(), Some((Op::Construct(_), [])))
}

/// `dom { x | p • (k, v) }  →  { x | p • k }`, and likewise `ran` and `∼`.
fn projection(op: Op, relation: &Term) -> Option<Term> {
    let Kind::Bind(Binder::Set, Scope { vars, guard, body }) = relation.kind() else { return None };
    let (key, value) = as_pair(body)?;
    let (element, dropped) = match op {
        Op::Dom => (key.clone(), value.defined()),
        Op::Ran => (value.clone(), key.defined()),
        _ => (Term::tuple(vec![value.clone(), key.clone()]), Term::bool(true)),
    };
    Some(Term::bind(Binder::Set, vars.clone(), Term::and([guard.clone(), dropped]), element))
}

/// `(t.1, t.2)  →  t`.
fn reassembled(tuple: &Term) -> Option<Term> {
    let whole = tuple.children().next()?.children().next()?;
    let is_part = |(index, part): (usize, &Term)| matches!(part.as_op(), Some((Op::Part(taken), [from])) if taken as usize == index && from == whole);
    (whole.ty() == tuple.ty() && tuple.children().enumerate().all(is_part)).then(|| whole.clone())
}

/// `(a, b).1  →  a`, and the like for constructors and singletons.
fn selection(term: &Term, op: Op, whole: &Term) -> Option<Term> {
    match (op, whole.as_op()?) {
        (Op::Part(index), (Op::Tuple, parts)) => Some(strict_in(parts, parts[index as usize].clone())),
        (Op::Is(asked), (Op::Construct(made), _)) => Some(strict_in([whole], Term::bool(asked == made))),
        (Op::Open(asked), (Op::Construct(made), [inner])) if asked == made => {
            Some(strict_in([whole], inner.clone()))
        }
        (Op::Open(_), (Op::Construct(_), _)) => Some(undefined_like(term)),
        (Op::The, (Op::Set, [only])) => Some(only.clone()),
        _ => None,
    }
}

fn arithmetic(op: Op, args: &[Term]) -> Option<Term> {
    let is = |term: &Term, n: u8| term.as_int() == Some(&IBig::from(n));
    match (op, args) {
        (Op::Neg, [a]) => Some(Term::int(-a.as_int()?)),
        (Op::Add, [zero, other] | [other, zero]) | (Op::Sub, [other, zero]) if is(zero, 0) => {
            Some(other.clone())
        }
        (Op::Mul, [one, other] | [other, one]) if is(one, 1) => Some(other.clone()),
        (Op::Div | Op::Mod, [a, zero]) if is(zero, 0) => Some(undefined_like(a)),
        (_, [a, b]) => fold(op, a.as_int()?, b.as_int()?),
        _ => None,
    }
}

fn fold(op: Op, a: &IBig, b: &IBig) -> Option<Term> {
    let remainder = || (a % b + b) % b;
    Some(match op {
        Op::Add => Term::int(a + b),
        Op::Sub => Term::int(a - b),
        Op::Mul => Term::int(a * b),
        Op::Div => Term::int((a - remainder()) / b),
        Op::Mod => Term::int(remainder()),
        Op::Less => Term::bool(a < b),
        Op::LessEq => Term::bool(a <= b),
        Op::Greater => Term::bool(a > b),
        Op::GreaterEq => Term::bool(a >= b),
        _ => return None,
    })
}
