//! Whether the operators of a formula on the stream let it ever have a verdict.

use rustc_hash::FxHashMap;
use twinwatch_lang::{Op, Term, TermId, Terms};

#[derive(Clone, Copy)]
struct Verdicts {
    fails: bool,
    holds: bool,
}

impl Verdicts {
    fn not(self) -> Verdicts {
        Verdicts { fails: self.holds, holds: self.fails }
    }

    fn and(self, other: Verdicts) -> Verdicts {
        Verdicts { fails: self.fails || other.fails, holds: self.holds && other.holds }
    }

    fn or(self, other: Verdicts) -> Verdicts {
        self.not().and(other.not()).not()
    }
}

/// Every condition is taken to be able to hold and to fail.
pub fn may_be_decided(terms: &Terms, formula: TermId) -> bool {
    let open = Verdicts { fails: false, holds: false };
    let mut known: FxHashMap<TermId, Verdicts> = FxHashMap::default();
    for term in terms.under(formula) {
        let Term { op, args } = &terms[term];
        let verdicts = match (op, &Vec::from_iter(args.iter().map(|arg| known[arg]))[..]) {
            _ if !terms.facts(term).future => Verdicts { fails: true, holds: true },
            (Op::Not, &[a]) => a.not(),
            (Op::And, &[a, b]) => a.and(b),
            (Op::Or, &[a, b]) => a.or(b),
            (Op::Implies, &[a, b]) => a.not().or(b),
            (Op::Iff, &[a, b]) => a.and(b).or(a.not().and(b.not())),
            (Op::If, &[_, a, b]) => Verdicts { fails: a.fails || b.fails, holds: a.holds || b.holds },
            (Op::Always(None), &[a]) => a.and(open),
            (Op::Eventually(None), &[a]) => a.or(open),
            (Op::Until | Op::WeakUntil, &[a, b]) => b.or(a.and(open)),
            (Op::Recur(_), _) | (_, []) => open,
            (_, &[.., body]) => body,
        };
        known.insert(term, verdicts);
    }
    known[&formula].fails || known[&formula].holds
}
