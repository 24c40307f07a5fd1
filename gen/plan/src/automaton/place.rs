//! Choosing the layout of an automaton: which events can reach which instances, and so whether a table will do.

use twinwatch_lang::{TermId, VariableId};

use super::compiler::Compiler;
use super::counter::{Counting, counting};
use super::layout::{Layout, Probe, SliceTable, Slices, Wakeup};
use super::model::{Automaton, Edge, State};
use super::refusal::Refusal;
use crate::limits::is_direct;
use crate::logic::{self, Bdd, Dimension, Point, TooLarge, bdd, covering};
use crate::rewrite::Rewrite;

/// Instances whose values are so narrow often become duplicates of each other, which only a visit to both removes.
const WIDEST_KEPT_AWAKE: u32 = 4;

fn add(probes: &mut Vec<Probe<Bdd>>, new: Probe<Bdd>) -> Result<(), TooLarge> {
    match probes.iter_mut().find(|old| (old.variable, old.reads, old.value) == (new.variable, new.reads, new.value)) {
        Some(old) => old.relevant = bdd::or(&old.relevant, &new.relevant)?,
        None if new.relevant.is_false() => {}
        None => probes.push(new),
    }
    Ok(())
}

/// Probes that between them find every instance for which `matters` holds at one of `points`. A point that only
/// ever matters along with another is not relevant, so its value may be unknown.
fn add_probes(
    compiler: &Compiler,
    (state, is_single): (usize, bool),
    points: Vec<(VariableId, Point)>,
    matters: &Bdd,
    probes: &mut Vec<Probe<Bdd>>,
) -> Result<(), TooLarge> {
    let terms = &compiler.spec.terms;
    let mut left = matters.clone();
    let points = covering(points, |(_, point)| &point.at, matters);
    for (position, (variable, Point { value, at })) in points.iter().enumerate() {
        let later = bdd::any(points[position + 1..].iter().map(|(_, later)| &later.at))?;
        let alone = left.and(at).and_not(&later);
        let relevant = compiler.logic.for_some_values(terms, &alone);
        let reads = (is_single || !terms.facts(*value).variables.is_empty()).then_some(state);
        left = left.and_not(&at.and(&relevant));
        add(probes, Probe { variable: *variable, reads, value: *value, relevant })?;
    }
    Ok(())
}

fn probes_in_terms(compiler: &mut Compiler, probes: &[Probe<Bdd>]) -> Vec<Probe> {
    let convert = |probe: &Probe<Bdd>| Probe {
        variable: probe.variable,
        reads: probe.reads,
        value: probe.value,
        relevant: compiler.logic.term(&mut compiler.spec.terms, &probe.relevant),
    };
    probes.iter().map(convert).collect()
}

/// A condition on an instance while none of its timers runs out.
fn between_alarms(compiler: &mut Compiler, state: &State, condition: &Bdd) -> Bdd {
    let terms = &mut compiler.spec.terms;
    let mut rest = bdd::constant(true);
    for timer in &state.timers {
        let limit = terms.int(timer.limit);
        let points = logic::points(compiler.logic, terms, condition, state.registers[timer.register]);
        rest = points.iter().filter(|point| point.value == limit).fold(rest, |rest, point| rest.and_not(&point.at));
    }
    condition.and(&rest)
}

/// When an instance of a state may do anything but stay as it is, other than when a timer runs out.
fn moves(compiler: &mut Compiler, automaton: &Automaton, index: usize) -> Bdd {
    let state = &automaton.states[index];
    let (stays, others): (Vec<&Edge>, Vec<&Edge>) =
        state.edges.iter().partition(|edge| automaton.stays(index, edge, &compiler.spec.terms));
    let moves = bdd::any(stays.iter().map(|edge| &edge.guard))
        .and_then(|stays| bdd::any(others.iter().map(|edge| &edge.guard).chain([&stays.not()])));
    between_alarms(compiler, state, &moves.unwrap_or(bdd::constant(true)))
}

/// What wakes the instances of a stored state.
fn wakeup(compiler: &mut Compiler, automaton: &Automaton, index: usize, moves_in_pool: bool) -> Wakeup {
    let state = &automaton.states[index];
    let width = |register: &VariableId| compiler.spec.variables[register.0].range.smallest_type().width;
    if moves_in_pool && state.is_pooled() && state.registers.iter().all(|it| width(it) <= WIDEST_KEPT_AWAKE) {
        return Wakeup::new(index, compiler.spec.terms.int(true));
    }
    // What is owed is read from the slots as they are, so those must be up to date.
    let counting = (!state.unmet && state.timers.is_empty()).then(|| counting(compiler, automaton, index)).flatten();
    let Some(Counting { counters, calm }) = counting else {
        let moves = moves(compiler, automaton, index);
        let terms = &mut compiler.spec.terms;
        let is_timed =
            |it: &Dimension| state.timers.iter().any(|own| it.mentions(terms, state.registers[own.register]));
        let stirs = compiler.logic.exists(&moves, is_timed);
        return Wakeup::new(index, compiler.logic.term(terms, &stirs));
    };
    let terms = &mut compiler.spec.terms;
    let counting_edges = (0..calm.len()).filter(|&edge| terms.truth(calm[edge]) != Some(false)).collect();
    let (mut rests, mut leaves): (Vec<TermId>, Vec<TermId>) = (Vec::new(), Vec::new());
    for (edge, calm) in state.edges.iter().zip(calm) {
        let guard = compiler.logic.term(terms, &edge.guard);
        let is_restless = terms.not(calm);
        rests.push(terms.and(guard, calm));
        leaves.push(terms.and(guard, is_restless));
    }
    let rests = terms.any(rests);
    leaves.push(terms.not(rests));
    Wakeup { state: index, stirs: terms.any(leaves), counters, counting_edges }
}

/// The values of `key` that single out the instances of a state that move, unless an event can reach them all.
fn probes_of(compiler: &mut Compiler, automaton: &Automaton, index: usize, key: VariableId) -> Option<Vec<Probe<Bdd>>> {
    let moves = moves(compiler, automaton, index);
    let terms = &mut compiler.spec.terms;
    let mut points = logic::points(compiler.logic, terms, &moves, key);
    points.retain(|point| terms.facts(point.value).variables.is_empty());
    if !bdd::implies(&moves, &bdd::any(points.iter().map(|point| &point.at)).ok()?) {
        return None;
    }
    let mut probes = Vec::new();
    let points = points.into_iter().map(|point| (key, point)).collect();
    add_probes(compiler, (index, false), points, &moves, &mut probes).ok()?;
    Some(probes)
}

/// The automaton of the default slice, and the values that can leave it.
fn default_slice(
    compiler: &mut Compiler,
    automaton: &Automaton,
    key: VariableId,
) -> Result<(Automaton, Vec<Probe<Bdd>>), Refusal> {
    let mut generic = automaton.map(|_| bdd::constant(false));
    let mut probes = Vec::new();
    let mut reached = indexmap::IndexSet::new();
    let mut split = |compiler: &mut Compiler, state: usize, condition: &Bdd, when: &Bdd| {
        let (generic, points) =
            logic::generic(compiler.logic, &mut compiler.spec.terms, condition, key).ok_or(Refusal::OrderedGuess)?;
        add_probes(
            compiler,
            (state, !automaton.states[state].is_stored()),
            points.into_iter().map(|point| (key, point)).collect(),
            &condition.xor(&generic).and(when),
            &mut probes,
        )?;
        Ok::<Bdd, Refusal>(generic)
    };
    for (from, state) in automaton.states.iter().enumerate() {
        for (edge, new) in state.edges.iter().zip(&mut generic.states[from].edges) {
            let Some(spread) = &edge.spread else { continue };
            let spread =
                split(compiler, from, spread, &compiler.logic.for_some_values(&compiler.spec.terms, &edge.guard))?;
            reached.extend(edge.to.filter(|_| !spread.is_false()));
            new.spread = Some(spread);
        }
    }
    let mut done = 0;
    while let Some(&from) = reached.get_index(done) {
        done += 1;
        for (edge, new) in automaton.states[from].edges.iter().zip(&mut generic.states[from].edges) {
            new.guard = split(compiler, from, &edge.guard, &bdd::constant(true))?;
            if !new.guard.is_false() && edge.values.iter().any(|&value| compiler.spec.terms.mentions(value, key)) {
                return Err(Refusal::Guesses);
            }
            reached
                .extend(edge.to.filter(|&to| {
                    automaton.states[to].key.is_some() && edge.spread.is_none() && !new.guard.is_false()
                }));
        }
    }
    Ok((generic, probes))
}

/// A table, if an event reaches one slice at most and the table cannot fill up with slices that are over.
fn slice_table(
    compiler: &mut Compiler,
    automaton: &Automaton,
    generic: &Automaton,
    key: VariableId,
    mut probes: Vec<Probe<Bdd>>,
) -> Option<SliceTable> {
    let keyed: Vec<usize> =
        (0..automaton.states.len()).filter(|&state| automaton.states[state].key.is_some()).collect();
    let inner = |edge: &&Edge| edge.to.is_some_and(|to| keyed.contains(&to));
    let entering = automaton.edges().map(|(_, edge)| edge).filter(inner).map(|edge| &edge.guard);
    let clear = compiler.logic.for_some_values(&compiler.spec.terms, &bdd::any(entering).ok()?).not();
    let is_start = |state: usize| state == 0 && automaton.edges().all(|(_, edge)| edge.to != Some(0));
    let broadcasts: Vec<usize> = generic
        .edges()
        .filter(|(_, edge)| edge.spread.as_ref().is_some_and(|spread| !spread.is_false()))
        .map(|(from, _)| from)
        .collect();
    let for_ever = automaton.states[0].surely_to(Some(0));
    let renewals: Vec<Bdd> = automaton.states[0]
        .edges
        .iter()
        .filter(|_| for_ever.is_true())
        .filter_map(|edge| Some(edge.spread.as_ref()?.and(&edge.guard)))
        .collect();
    let mut finishes = false;
    for &index in &keyed {
        let state = &automaton.states[index];
        let mut calm = automaton.clone();
        // At an event that ends every slice, only the ways out still matter.
        let values = state
            .registers
            .iter()
            .map(|&register| compiler.spec.terms.variable(register, compiler.spec.variables[register.0].range.clone()))
            .collect();
        calm.states[index].edges.push(Edge::new(clear.clone(), Some(index), values));
        let own = probes_of(compiler, &calm, index, key).filter(|_| state.timers.is_empty())?;
        own.into_iter().try_for_each(|probe| add(&mut probes, probe)).ok()?;
        let lasting = state
            .edges
            .iter()
            .filter(|edge| edge.to.is_none() || inner(edge) && edge.spread.is_none())
            .map(|edge| &edge.guard);
        let rejoins = |edge: &Edge| {
            edge.to.is_some_and(|to| to != index && generic.states[to].edges.iter().any(|edge| !edge.guard.is_false()))
        };
        finishes |= if broadcasts.is_empty() {
            !bdd::any(lasting.chain(&renewals).chain([&clear])).ok()?.is_true()
        } else {
            state.edges.iter().any(rejoins)
        };
    }
    let is_held = |probe: &Probe<Bdd>| !compiler.spec.terms.facts(probe.value).variables.is_empty();
    let take_turns = (0..probes.len()).all(|index| {
        probes[..index].iter().all(|other| {
            other.value == probes[index].value && !is_held(other)
                || !bdd::overlap(&other.relevant, &probes[index].relevant)
        })
    });
    let has_exits =
        keyed.iter().flat_map(|&state| &automaton.states[state].edges).any(|edge| edge.to.is_some() && !inner(&edge));
    let spreads_itself =
        automaton.edges().any(|(from, edge)| edge.spread.is_some() && automaton.states[from].is_stored());
    let feeds_back = spreads_itself
        || has_exits && probes.iter().any(is_held)
        || probes.iter().any(|probe| probe.reads.is_some_and(|state| keyed.contains(&state)));
    let never_fills =
        is_direct(compiler.spec.variables[key.0].range.smallest_type().width, compiler.capacity.unwrap_or(0));
    let only = &automaton.states[keyed[0]];
    let lasts = bdd::any(
        only.edges
            .iter()
            .filter(|edge| edge.to.is_none() || inner(edge) && edge.spread.is_none())
            .map(|edge| &edge.guard)
            .chain([&clear]),
    )
    .is_ok_and(|lasts| lasts.is_true());
    let is_a_set = keyed.len() == 1 && only.registers.is_empty() && broadcasts.is_empty() && lasts;
    let is_enough = take_turns && !feeds_back && broadcasts.iter().copied().all(is_start) && (never_fills || !finishes);
    is_enough.then(|| SliceTable {
        probes: probes_in_terms(compiler, &probes),
        clear: compiler.logic.term(&mut compiler.spec.terms, &clear),
        is_a_set,
    })
}

pub fn lay_out(compiler: &mut Compiler, automaton: &Automaton) -> Result<Layout, Refusal> {
    let mut layout = Layout { capacity: compiler.capacity, ..Layout::default() };
    if let Some(key) = automaton.states.iter().find_map(|state| state.key) {
        let (generic, probes) = default_slice(compiler, automaton, key)?;
        for ((from, edge), (_, generic)) in automaton.edges().zip(generic.edges()) {
            let (Some(spread), Some(to)) = (&generic.spread, edge.to) else { continue };
            let when = compiler.logic.for_some_values(&compiler.spec.terms, &edge.guard.and(spread));
            layout.broadcasts.push((from, compiler.logic.term(&mut compiler.spec.terms, &when), to));
        }
        let table =
            if compiler.pools_only { None } else { slice_table(compiler, automaton, &generic, key, probes.clone()) };
        layout.slices = Some(Slices {
            key,
            generic: generic.in_terms(compiler.logic, &mut compiler.spec.terms),
            probes: probes_in_terms(compiler, &probes),
            table,
        });
    }
    let moves_in_pool = automaton.moves_in_pool(&compiler.spec.terms);
    for (index, state) in automaton.states.iter().enumerate().filter(|(_, state)| state.is_stored()) {
        layout.wakeups.push(wakeup(compiler, automaton, index, moves_in_pool));
        let mut earlier = bdd::constant(false);
        for position in automaton.pooled_edges(index, &compiler.spec.terms) {
            let guard = &state.edges[position].guard;
            layout.forks.extend(bdd::overlap(guard, &earlier).then_some((index, position)));
            earlier = bdd::or(&earlier, guard).unwrap_or(bdd::constant(true));
        }
    }
    Ok(layout)
}
