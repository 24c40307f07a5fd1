//! The runs that would add nothing to a constraint. Once it has settled, that is most of them, and telling so from a BDD
//! of their own is much quicker than adding each.

use rustc_hash::FxHashMap;
use twinwatch_bits::{Bit, BooleanFunction, BooleanFunctionQuant, Fitting, Space};

use super::model::Archive;
use super::positions::Positions;
use super::symbolic::{Prospects, any_event, guards, stride, value_of};

const MOST_NODES: usize = 1 << 16;

/// Such runs of one length.
pub struct Harmless {
    runs: Bit,
    space: Space,
}

/// Each variable of the stored run follows its twin of the run to come, which keeps comparisons of the two small.
fn of_run_to_come(variable: usize) -> usize {
    2 * variable
}

fn of_stored_run(variable: usize) -> usize {
    2 * variable + 1
}

/// A function of the run to come, from the constraint's space.
fn copied(bit: &Bit, source: &Space, space: &mut Space) -> Fitting<Bit> {
    let mut copies: FxHashMap<Bit, Bit> =
        [false, true].map(|it| (source.constant(it), space.constant(it))).into_iter().collect();
    let mut open = vec![bit.clone()];
    while let Some(bit) = open.pop() {
        let Some((variable, cases)) = source.split(&bit).filter(|_| !copies.contains_key(&bit)) else { continue };
        match cases.iter().find(|&case| !copies.contains_key(case)) {
            Some(case) => open.extend([bit, case.clone()]),
            None => {
                let copy = space.variable(of_run_to_come(variable))?.ite(&copies[&cases[1]], &copies[&cases[0]])?;
                copies.insert(bit, copy);
            }
        }
    }
    Ok(copies[bit].clone())
}

impl Harmless {
    /// The runs of `length` events that conflict only with runs that are in `conflicts` already.
    pub fn new(
        archive: &Archive,
        positions: &Positions,
        length: usize,
        conflicts: &Bit,
        source: &Space,
    ) -> Fitting<Harmless> {
        let mut space = Space::new(MOST_NODES);
        let known = copied(conflicts, source, &mut space)?;
        let mut prospects = Prospects::default();
        for position in (0..length).rev() {
            let edges = &positions.at(position).edges;
            let old = any_event(&mut space, archive, position, of_stored_run)?;
            let new = any_event(&mut space, archive, position, of_run_to_come)?;
            let reached = space.variable(of_run_to_come(position * stride(archive)))?;
            prospects = prospects.before(&space, edges, &guards(&space, archive, edges, [old, new])?, &reached)?;
        }
        let mut all_to_come = space.constant(true);
        for variable in (0..length * stride(archive)).rev() {
            all_to_come = space.variable(of_run_to_come(variable))?.and(&all_to_come)?;
        }
        let runs = prospects.of(&space, 0).imp(&known)?.forall(&all_to_come)?;
        Ok(Harmless { runs, space })
    }

    /// Each event of `run` has so many `words`.
    pub fn contains(&self, archive: &Archive, run: &[u64], words: usize) -> bool {
        let value = |variable: usize| {
            let position = variable / 2 / stride(archive);
            let event =
                run.get(position * words..(position + 1) * words).filter(|_| variable == of_stored_run(variable / 2));
            value_of(archive, variable / 2, position, event?)
        };
        self.space.truth(&self.space.descend(&self.runs, value)) == Some(true)
    }
}
