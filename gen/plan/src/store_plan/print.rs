//! A store plan as text.

use std::fmt::{Display, Formatter, Result};

use twinwatch_lang::{Spec, TermId};

use super::describe::describe;
use super::properties::{Monitor, StorePlan};
use super::runs::{Conflict, RunStore, Test};
use crate::explanation::Drawing;
use crate::rewrite::ROLES;

impl Display for StorePlan {
    fn fmt(&self, f: &mut Formatter) -> Result {
        for (index, property) in self.spec.properties.iter().enumerate() {
            let explanation = describe(self, index);
            writeln!(f, "property {}", property.name)?;
            if let Some(trigger) = &explanation.trigger {
                writeln!(f, "  trigger: {trigger}")?;
            }
            for store in &explanation.stores {
                writeln!(f, "  {}: {}", store.kind.name(), store.holds)?;
            }
            if let Monitor::Runs(runs) = &self.properties[index].monitor {
                write_store(f, &self.spec, &runs.search.store)?;
            }
            for (reason, when) in &explanation.limits {
                writeln!(f, "  incomplete ({}) if {when}", reason.name())?;
            }
            explanation.automata.iter().try_for_each(|drawing| write_automaton(f, drawing))?;
        }
        Ok(())
    }
}

fn list(spec: &Spec, terms: &[TermId]) -> String {
    terms.iter().map(|&term| spec.show(term, &[])).collect::<Vec<String>>().join(", ")
}

fn write_store(f: &mut Formatter, spec: &Spec, store: &RunStore) -> Result {
    match store {
        RunStore::Tables { conflicts, .. } | RunStore::Window { conflicts, .. } => {
            conflicts.iter().try_for_each(|it| write_conflict(f, spec, it))
        }
        RunStore::Tree(tree) => tree.levels.iter().enumerate().try_for_each(|(number, level)| {
            if tree.wait.is_some_and(|wait| wait.level == number) {
                return writeln!(f, "    level {number}: count the events until the run ends");
            }
            let next = level.next.map_or("the end".to_owned(), |next| format!("level {next}"));
            writeln!(f, "    level {number}: branch on ({}), then {next}", list(spec, &level.inputs))?;
            level.conflicts.iter().try_for_each(|conflict| write_conflict(f, spec, conflict))
        }),
        RunStore::Pool(pool) => writeln!(f, "    each event: ({})", list(spec, &pool.stored)),
        RunStore::None | RunStore::Archive { .. } => Ok(()),
    }
}

fn write_conflict(f: &mut Formatter, spec: &Spec, conflict: &Conflict) -> Result {
    write!(f, "    conflict on key ({})", list(spec, &conflict.key))?;
    for (whose, filter) in [("old", conflict.old_filter), ("new", conflict.new_filter)] {
        if spec.terms.as_int(filter).is_none() {
            write!(f, ", {whose} has {}", spec.show(filter, &[]))?;
        }
    }
    match &conflict.test {
        Test::Always => writeln!(f),
        Test::Beyond { holds, .. } => writeln!(f, ", {}", spec.show(*holds, &ROLES)),
        test @ Test::Differs { .. } => {
            writeln!(
                f,
                ", old ({}) != new ({})",
                list(spec, &test.old_terms()),
                list(spec, &test.new_terms(&spec.terms))
            )
        }
    }
}

fn write_automaton(f: &mut Formatter, drawing: &Drawing) -> Result {
    writeln!(f, "  automaton of {}", drawing.title)?;
    for (state, label) in drawing.states.iter().enumerate() {
        writeln!(f, "    state {state}: {}", label.replace("\nand ", " and ").replace('\n', " or "))?;
        for (_, to, label) in drawing.edges.iter().filter(|(from, ..)| *from == state) {
            let to = to.map_or(drawing.verdict.clone(), |to| format!("state {to}"));
            writeln!(f, "      to {to} on {}", label.replace('\n', "; "))?;
        }
    }
    Ok(())
}
