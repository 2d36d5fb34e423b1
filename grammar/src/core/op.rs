//! The operators of the core.

/// An operator, applied to the arguments of a [`Kind::Op`](super::Kind::Op) in the order written.
///
/// Apart from the connectives, `Holds` and `If`, every operator is strict: an undefined argument
/// makes it undefined. It is also undefined outside its domain in the toolkit, such as `Cat` on a
/// relation that is no sequence. Types that the arguments do not give come from the term's own.
///
/// Every engine knows the operators up to and including `Closure`, which are primitive. The rest
/// have a definition in Z ([`unfold`](crate::toolkit::unfold)), and native code only where it pays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Op {
    /// Any number of conjuncts. With none it is *true*.
    And,
    /// Any number of disjuncts. With none it is *false*.
    Or,
    Not,
    Implies,
    Iff,
    /// True where its predicate is true, and false where that is false or undefined.
    Holds,
    /// Undefined where the condition or the chosen branch is. The branches may be predicates.
    If,
    /// The undefined term of its type.
    Undefined,

    Eq,
    NotEq,
    In,
    NotIn,
    Less,
    LessEq,
    Greater,
    GreaterEq,

    Neg,
    Add,
    Sub,
    Mul,
    /// Rounds down.
    Div,
    /// Takes the sign of the divisor.
    Mod,

    /// A tuple or a binding, as its type says, from its parts in order.
    Tuple,
    /// A part of a tuple or a binding, counted from 0.
    Part(u32),
    /// A free type's branch: a constant, or a constructor, undefined outside its declared set.
    Construct(u32),
    /// Whether a free type's value was made by that branch.
    Is(u32),
    /// The argument from which that constructor made a value; undefined for other branches.
    Open(u32),

    /// All values of a type: ℤ, a given set, a free type, or one made of those.
    Carrier,
    /// A set display.
    Set,
    /// A sequence display.
    Seq,
    /// The only element of a set; undefined if it has none or several. This is μ.
    The,
    /// Some element of a set, the same each time; undefined if it is empty. No spec writes it. It picks
    /// the instance of an equation that defines a function, where any instance gives the same value.
    Choose,
    /// The element of a set that a loose generic constant stands for. Which one is not known, so it has
    /// a value for certain only where the set has one element.
    Loose,
    /// `f x`: the only value to which the relation maps the argument, or else undefined.
    Apply,
    /// `#`; undefined on an infinite set.
    Card,
    /// Whether a set is finite.
    Finite,
    /// `iter n r`, for any integer `n`.
    Iterate,
    /// `r⁺`.
    Closure,

    /// `ℕ`.
    Nat,
    /// `ℕ₁`.
    Nat1,
    /// `a .. b`.
    Range,
    Min,
    Max,

    Power,
    Power1,
    Finset,
    Finset1,
    /// The product of two or more sets.
    Cross,
    SubsetEq,
    Subset,
    Union,
    Intersect,
    Minus,
    BigUnion,
    BigIntersect,
    Disjoint,
    Partition,

    /// A set of relations or functions between two sets.
    Arrow(Arrow),
    Dom,
    Ran,
    /// `id s`.
    Id,
    /// `r ⨾ s`, forwards. `s ∘ r` is lowered to it.
    Compose,
    DomRestrict,
    RanRestrict,
    DomSubtract,
    RanSubtract,
    Inverse,
    /// `r ⦇ s ⦈`.
    Image,
    Override,
    /// `r*`.
    ReflexiveClosure,

    /// `seq s`.
    Seqs,
    Seqs1,
    InjectiveSeqs,
    Cat,
    /// `⁀/ q`.
    Flatten,
    Head,
    Last,
    Tail,
    Front,
    Reverse,
    Squash,
    /// `indices ↿ sequence`.
    Extract,
    /// `sequence ↾ values`.
    Filter,
    Prefix,
    Suffix,
    Infix,

    /// `bag s`.
    Bags,
    /// A bag display.
    Bag,
    /// `b ♯ x`, and `count b x`.
    Count,
    /// `n ⊗ b`.
    Scale,
    InBag,
    SubBagEq,
    BagUnion,
    BagMinus,
    Items,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Arrow {
    Relation,
    PartialFunction,
    TotalFunction,
    PartialInjection,
    TotalInjection,
    PartialSurjection,
    TotalSurjection,
    Bijection,
    FiniteFunction,
    FiniteInjection,
}

impl Arrow {
    pub fn is_function(self) -> bool {
        self != Arrow::Relation
    }

    pub fn is_total(self) -> bool {
        use Arrow::*;
        matches!(self, TotalFunction | TotalInjection | TotalSurjection | Bijection)
    }

    pub fn is_injective(self) -> bool {
        use Arrow::*;
        matches!(self, PartialInjection | TotalInjection | Bijection | FiniteInjection)
    }

    pub fn is_surjective(self) -> bool {
        use Arrow::*;
        matches!(self, PartialSurjection | TotalSurjection | Bijection)
    }

    pub fn is_finite(self) -> bool {
        matches!(self, Arrow::FiniteFunction | Arrow::FiniteInjection)
    }
}

impl Op {
    /// The relation that holds exactly where this one is false.
    pub fn opposite(self) -> Option<Op> {
        use Op::*;
        let pairs = [(Eq, NotEq), (In, NotIn), (Less, GreaterEq), (Greater, LessEq)];
        pairs.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]).find_map(|(a, b)| (a == self).then_some(b))
    }

    /// Whether an undefined argument always makes the result undefined.
    pub fn is_strict(self) -> bool {
        !matches!(self, Op::And | Op::Or | Op::Implies | Op::Holds | Op::If)
    }

    /// Whether the operator can be undefined on `arity` arguments that are all defined.
    pub fn is_partial(self, arity: usize) -> bool {
        use Op::*;
        match self {
            Construct(_) => arity > 0,
            Undefined | Div | Mod | Open(_) | The | Choose | Loose | Apply | Card | Min | Max => true,
            Cat | Flatten | Head | Last | Tail | Front | Reverse | Squash | Extract | Filter => true,
            Count | Scale | BagUnion | BagMinus | Items => true,
            _ => false,
        }
    }
}
