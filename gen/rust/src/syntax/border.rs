//! What would cross the border of a function that is made of a run of statements, as the run grows.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::expression::{Local, Reference};
use super::statement::Statement;
use super::usage::{Mentions, Usage};

/// What some statements do with a variable.
#[derive(Clone, Copy, Default)]
struct Dealings {
    mentions: Mentions,
    is_declared: bool,
}

impl Dealings {
    /// Whether the variable would be a parameter, a result, or in the way. `whole` counts in the whole function.
    fn roles(self, whole: Mentions) -> [bool; 3] {
        let Mentions { all, changes } = self.mentions;
        if self.is_declared {
            [false, all < whole.all, changes != whole.changes]
        } else {
            [all > 0, false, changes > 0]
        }
    }
}

/// One statement, with numbers for its variables.
struct Summary {
    locals: Vec<(usize, Dealings)>,
    references: Vec<Reference>,
    breaks: bool,
}

/// The statements of a block, each summed up once.
pub struct Summaries {
    statements: Vec<Summary>,
    /// For each variable, its mentions in the whole function.
    wholes: Vec<Mentions>,
}

#[derive(Clone, Copy)]
pub struct Border {
    pub parameters: usize,
    pub references: usize,
    pub results: usize,
    /// The run can be a function: it leaves no loop, and no variable that changes is on both sides.
    pub is_closed: bool,
}

impl Summaries {
    pub fn new(block: &[Statement], whole: &Usage) -> Summaries {
        let mut numbers: IndexSet<Local, FxBuildHasher> = IndexSet::default();
        let summary = |statement: &Statement| {
            let Usage { locals, declared, references, breaks, .. } = Usage::of(std::slice::from_ref(statement));
            let mentioned =
                locals.into_iter().map(|(local, mentions)| (local, Dealings { mentions, is_declared: false }));
            let declared =
                declared.into_iter().map(|local| (local, Dealings { is_declared: true, ..Dealings::default() }));
            let locals = mentioned.chain(declared).map(|(local, dealings)| (numbers.insert_full(local).0, dealings));
            Summary { locals: locals.collect(), references: references.into_keys().collect(), breaks }
        };
        let statements = block.iter().map(summary).collect();
        Summaries { statements, wholes: numbers.iter().map(|local| whole.mentions(local)).collect() }
    }

    /// The border of each run that begins at `start`, the shortest first.
    pub fn borders(&self, start: usize) -> impl Iterator<Item = Border> {
        let mut so_far = vec![Dealings::default(); self.wholes.len()];
        let mut counts = [0; 3];
        let mut references: BTreeSet<Reference> = BTreeSet::new();
        let mut breaks = false;
        self.statements[start..].iter().map(move |statement| {
            for &(local, more) in &statement.locals {
                let own = &mut so_far[local];
                let before = own.roles(self.wholes[local]);
                own.mentions.all += more.mentions.all;
                own.mentions.changes += more.mentions.changes;
                own.is_declared |= more.is_declared;
                for ((count, had), has) in counts.iter_mut().zip(before).zip(own.roles(self.wholes[local])) {
                    *count = *count + usize::from(has) - usize::from(had);
                }
            }
            references.extend(&statement.references);
            breaks |= statement.breaks;
            let [parameters, results, obstacles] = counts;
            Border { parameters, references: references.len(), results, is_closed: obstacles == 0 && !breaks }
        })
    }
}
