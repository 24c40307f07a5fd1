//! A pair's automaton over BDDs.

use rustc_hash::FxHashMap;
use twinwatch_bits::{Bit, BooleanFunction, Fitting, Space, Word};
use twinwatch_circuit::{Node, Op};

use super::model::{Archive, PairEdge};

/// The variables of one position: one that says that the run gets that far, and then one for each bit of its event.
pub fn stride(archive: &Archive) -> usize {
    1 + archive.value_bits as usize
}

/// Whether a variable is set in a run that has `event` at `position`, unless it belongs to a later position.
pub fn value_of(archive: &Archive, variable: usize, position: usize, event: &[u64]) -> Option<bool> {
    let bit = ((position + 1) * stride(archive)).checked_sub(variable + 1)?;
    Some(bit == archive.value_bits as usize || event[bit / 64] >> (bit % 64) & 1 == 1)
}

/// The word of any known event at a position. `placed` gives each of its variables its number in the space.
pub fn any_event(
    space: &mut Space,
    archive: &Archive,
    position: usize,
    placed: impl Fn(usize) -> usize,
) -> Fitting<Word> {
    let mut word = space.word(&0u32.into(), archive.guards.inputs[0].width);
    for (bit, variable) in word.iter_mut().zip((position * stride(archive) + 1..(position + 1) * stride(archive)).rev())
    {
        *bit = space.variable(placed(variable))?;
    }
    Ok(word)
}

/// Where each of `edges` is taken, given the words of the stored and of the open run's event.
pub fn guards(space: &Space, archive: &Archive, edges: &[PairEdge], words: [Word; 2]) -> Fitting<Vec<Bit>> {
    let circuit = &archive.guards;
    let input =
        |node: Node| if let Op::Input(input) = circuit[node].op { Some((node, words[input].clone())) } else { None };
    let roots: Vec<Node> = edges.iter().map(|edge| edge.taken).collect();
    Ok(space.evaluate(circuit, &roots, circuit.all_nodes().filter_map(input).collect())?.concat())
}

/// For each state of the pair's automaton: where the rest of the runs makes it go bad. A missing state never does.
#[derive(Default)]
pub struct Prospects(FxHashMap<usize, Bit>);

impl Prospects {
    /// The same one position earlier, where `reached` says that the open run gets there.
    pub fn before(&self, space: &Space, edges: &[PairEdge], guards: &[Bit], reached: &Bit) -> Fitting<Prospects> {
        let mut earlier = FxHashMap::default();
        for (edge, guard) in edges.iter().zip(guards) {
            let bad = edge.to.map_or(space.constant(true), |to| self.of(space, to));
            let so_far = earlier.entry(edge.from).or_insert_with(|| space.constant(false));
            *so_far = guard.ite(&bad, so_far)?;
        }
        earlier.values_mut().try_for_each(|bad| reached.and(bad).map(|within| *bad = within))?;
        Ok(Prospects(earlier))
    }

    pub fn of(&self, space: &Space, state: usize) -> Bit {
        self.0.get(&state).cloned().unwrap_or_else(|| space.constant(false))
    }
}
