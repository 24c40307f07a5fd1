//! What statements mention.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::expression::{Expression, Local, Reference};
use super::statement::{Function, Statement};

/// How often a variable is mentioned, and how many of those times change it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mentions {
    pub all: usize,
    pub changes: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Usage {
    pub locals: FxHashMap<Local, Mentions>,
    pub declared: FxHashSet<Local>,
    /// Each reference, and whether anything is changed through it.
    pub references: BTreeMap<Reference, bool>,
    pub helpers: BTreeSet<String>,
    /// There is a `break` of a loop further out.
    pub breaks: bool,
}

impl Usage {
    pub fn of(statements: &[Statement]) -> Usage {
        let mut usage = Usage::default();
        usage.add_block(statements, true);
        usage
    }

    /// The usage of a function as it is compiled with the witness, or without.
    pub fn of_function(function: &Function, with_witness: bool) -> Usage {
        let mut usage = Usage::default();
        if with_witness || !function.only_with_witness {
            usage.add_block(&function.body, with_witness);
            function.results.iter().for_each(|(result, _)| usage.add(result));
        }
        usage
    }

    pub fn add(&mut self, expression: &Expression) {
        match expression {
            Expression::Local(local) => self.locals.entry(local.clone()).or_default().all += 1,
            Expression::Reference(reference) => _ = self.references.entry(*reference).or_default(),
            Expression::Lend { reference, mutable } => *self.references.entry(*reference).or_default() |= mutable,
            Expression::Helper(name) => _ = self.helpers.insert(name.clone()),
            Expression::Method { receiver: place, mutates: true, .. } | Expression::Borrow { place, mutable: true } => {
                self.change(place);
            }
            _ => {}
        }
        expression.operands().for_each(|operand| self.add(operand));
    }

    fn change(&mut self, place: &Expression) {
        match place {
            Expression::Local(local) => self.locals.entry(local.clone()).or_default().changes += 1,
            Expression::Reference(reference) => _ = self.references.insert(*reference, true),
            Expression::Member(whole, _) => self.change(whole),
            _ => {}
        }
    }

    /// Adds what a statement does itself, apart from the blocks in it.
    pub fn add_head(&mut self, statement: &Statement) {
        self.declared.extend(statement.declared().iter().cloned());
        statement.expressions().into_iter().for_each(|expression| self.add(expression));
        match statement {
            Statement::Assign { target, .. } => self.change(target),
            Statement::Break => self.breaks = true,
            _ => {}
        }
    }

    pub fn add_block(&mut self, statements: &[Statement], with_witness: bool) {
        for statement in statements {
            if with_witness || !matches!(statement, Statement::Witness(_)) {
                self.add_head(statement);
                let breaks = self.breaks;
                statement.blocks().into_iter().for_each(|block| self.add_block(block, with_witness));
                if matches!(statement, Statement::For { .. }) {
                    self.breaks = breaks;
                }
            }
        }
    }

    pub fn mentions(&self, local: &Local) -> Mentions {
        self.locals.get(local).copied().unwrap_or_default()
    }

    /// The variables that come from outside.
    pub fn free(&self) -> BTreeSet<&Local> {
        self.locals.keys().filter(|local| !self.declared.contains(local)).collect()
    }
}
