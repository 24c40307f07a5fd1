//! Where the instances of an automaton are kept: which events can reach which of them, and so whether a table will do.

use super::*;
use crate::logic::{Point, covering};
use crate::table::is_direct;

/// The `capacity` of a pool of obligations unless the spec gives one.
pub const DEFAULT_OBLIGATIONS: u64 = 16;

/// A value that singles out the instances that hold it.
#[derive(Clone, PartialEq)]
pub struct Probe<Guard = TermId> {
    /// The key or register that is compared with it.
    pub variable: VariableId,
    /// The state that must be active for it to count, and whose registers `value` may read.
    pub reads: Option<usize>,
    pub value: TermId,
    /// The events at which that can make a difference.
    pub relevant: Guard,
}

/// When an instance of a stored state can do anything but stay as it is, other than when a timer runs out.
#[derive(Clone, PartialEq)]
pub struct Stirring<Guard = TermId> {
    pub state: usize,
    pub probes: Vec<Probe<Guard>>,
    /// The events that can reach every instance.
    pub always: Guard,
}

#[derive(Clone, PartialEq)]
pub struct Slices {
    pub key: VariableId,
    /// The automaton as it is for a key that equals nothing.
    pub generic: Automaton<TermId>,
    /// The values that can get a slice of their own.
    pub probes: Vec<Probe>,
    /// If an event reaches one slice at most, so that a table will do.
    pub table: Option<Table>,
}

#[derive(Clone, PartialEq)]
pub struct Table {
    /// Every value that is looked up. No two are relevant at once.
    pub probes: Vec<Probe>,
    /// The events that end every slice.
    pub clear: TermId,
    /// A key that is in the table is in its one state, so nothing more needs to be stored.
    pub is_a_set: bool,
}

#[derive(Clone, Default, PartialEq)]
pub struct Layout {
    pub capacity: Option<u64>,
    pub slices: Option<Slices>,
    pub stirrings: Vec<Stirring>,
    /// Each state with a spreading edge, and the events at which that can reach all slices, with its target.
    pub broadcasts: Vec<(usize, TermId, usize)>,
    /// The edges, by state and position, that can be taken along with an earlier one that stays in the pool.
    pub forks: Vec<(usize, usize)>,
}

fn add(probes: &mut Vec<Probe<Bdd>>, new: Probe<Bdd>) {
    match probes.iter_mut().find(|old| (old.variable, old.reads, old.value) == (new.variable, new.reads, new.value)) {
        Some(old) => old.relevant = old.relevant.or(&new.relevant),
        None if new.relevant.is_false() => {}
        None => probes.push(new),
    }
}

fn any<'a>(guards: impl IntoIterator<Item = &'a Bdd>) -> Bdd {
    guards.into_iter().fold(logic::constant(false), |any, guard| any.or(guard))
}

impl Compiler<'_> {
    /// Probes that between them find every instance for which `matters` holds at one of `points`. A point that only
    /// ever matters along with another is not relevant, so its value may be unknown.
    fn probes(
        &self,
        (state, is_single): (usize, bool),
        points: Vec<(VariableId, Point)>,
        matters: &Bdd,
        probes: &mut Vec<Probe<Bdd>>,
    ) {
        let (terms, mut left, points) =
            (&self.spec.terms, matters.clone(), covering(points, |(_, point)| &point.at, matters));
        for (position, (variable, Point { value, at })) in points.iter().enumerate() {
            let alone = left.and(at).and_not(&any(points[position + 1..].iter().map(|(_, later)| &later.at)));
            let (relevant, reads) = (
                self.logic.for_some_values(terms, &alone),
                (is_single || !terms.facts(*value).variables.is_empty()).then_some(state),
            );
            left = left.and_not(&at.and(&relevant));
            add(probes, Probe { variable: *variable, reads, value: *value, relevant });
        }
    }

    fn in_terms(&mut self, probes: &[Probe<Bdd>]) -> Vec<Probe> {
        let convert = |probe: &Probe<Bdd>| Probe {
            variable: probe.variable,
            reads: probe.reads,
            value: probe.value,
            relevant: self.logic.term(&mut self.spec.terms, &probe.relevant),
        };
        probes.iter().map(convert).collect()
    }

    /// What stirs the instances of a state, if they can be looked up by `variables`.
    fn stirring(&mut self, automaton: &Automaton, index: usize, variables: &[VariableId]) -> Stirring<Bdd> {
        let (state, terms) = (&automaton.states[index], &mut self.spec.terms);
        let (stays, others): (Vec<&Edge>, Vec<&Edge>) =
            state.edges.iter().partition(|edge| automaton.stays(index, edge, terms));
        let mut moves = any(stays.iter().map(|edge| &edge.guard)).not().or(&any(others.iter().map(|edge| &edge.guard)));
        for timer in &state.timers {
            let limit = terms.int(timer.limit);
            let points = self.logic.points(terms, &moves, state.registers[timer.register]);
            moves =
                points.iter().filter(|point| point.value == limit).fold(moves, |moves, point| moves.and_not(&point.at));
        }
        let mut points: Vec<(VariableId, Point)> = Vec::new();
        for &variable in variables {
            let own = self.logic.points(terms, &moves, variable);
            points.extend(
                own.into_iter()
                    .filter(|point| terms.facts(point.value).variables.is_empty())
                    .map(|point| (variable, point)),
            );
        }
        let always = self.logic.for_some_values(terms, &moves.and_not(&any(points.iter().map(|(_, point)| &point.at))));
        let mut probes = Vec::new();
        self.probes((index, false), points, &moves.and_not(&always), &mut probes);
        Stirring { state: index, probes, always }
    }

    /// The automaton of the default slice, and the values that can leave it.
    fn default_slice(
        &mut self,
        automaton: &Automaton,
        key: VariableId,
    ) -> Result<(Automaton, Vec<Probe<Bdd>>), Refusal> {
        let (mut generic, mut probes) = (automaton.map(|_| logic::constant(false)), Vec::new());
        let mut reached = indexmap::IndexSet::new();
        let mut split = |this: &mut Self, state: usize, condition: &Bdd, when: &Bdd| {
            let (generic, points) =
                this.logic.generic(&mut this.spec.terms, condition, key).ok_or(Refusal::OrderedGuess)?;
            this.probes(
                (state, !automaton.states[state].is_stored()),
                points.into_iter().map(|point| (key, point)).collect(),
                &condition.xor(&generic).and(when),
                &mut probes,
            );
            Ok::<Bdd, Refusal>(generic)
        };
        for (from, state) in automaton.states.iter().enumerate() {
            for (edge, new) in state.edges.iter().zip(&mut generic.states[from].edges) {
                let Some(spread) = &edge.spread else { continue };
                let spread = split(self, from, spread, &self.logic.for_some_values(&self.spec.terms, &edge.guard))?;
                reached.extend(edge.to.filter(|_| !spread.is_false()));
                new.spread = Some(spread);
            }
        }
        let mut done = 0;
        while let Some(&from) = reached.get_index(done) {
            done += 1;
            for (edge, new) in automaton.states[from].edges.iter().zip(&mut generic.states[from].edges) {
                new.guard = split(self, from, &edge.guard, &logic::constant(true))?;
                if !new.guard.is_false() && edge.values.iter().any(|&value| self.spec.terms.mentions(value, key)) {
                    return Err(Refusal::Guesses);
                }
                reached.extend(edge.to.filter(|&to| {
                    automaton.states[to].key.is_some() && edge.spread.is_none() && !new.guard.is_false()
                }));
            }
        }
        Ok((generic, probes))
    }

    /// A table, if an event reaches one slice at most and the table cannot fill up with slices that are over.
    fn table(
        &mut self,
        automaton: &Automaton,
        generic: &Automaton,
        key: VariableId,
        mut probes: Vec<Probe<Bdd>>,
    ) -> Option<Table> {
        let keyed: Vec<usize> =
            (0..automaton.states.len()).filter(|&state| automaton.states[state].key.is_some()).collect();
        let inner = |edge: &&Edge| edge.to.is_some_and(|to| keyed.contains(&to));
        let entering = automaton.edges().map(|(_, edge)| edge).filter(inner).map(|edge| &edge.guard);
        let clear = self.logic.for_some_values(&self.spec.terms, &any(entering)).not();
        let is_start = |state: usize| state == 0 && automaton.edges().all(|(_, edge)| edge.to != Some(0));
        let broadcasts: Vec<usize> = generic
            .edges()
            .filter(|(_, edge)| edge.spread.as_ref().is_some_and(|spread| !spread.is_false()))
            .map(|(from, _)| from)
            .collect();
        let for_ever = automaton.states[0].guard_to(Some(0));
        let renewals: Vec<Bdd> = automaton.states[0]
            .edges
            .iter()
            .filter(|_| for_ever.is_true())
            .filter_map(|edge| Some(edge.spread.as_ref()?.and(&edge.guard)))
            .collect();
        let mut finishes = false;
        for &index in &keyed {
            let (state, mut calm) = (&automaton.states[index], automaton.clone());
            // At an event that ends every slice, only the ways out still matter.
            let values = state
                .registers
                .iter()
                .map(|&register| self.spec.terms.variable(register, self.spec.variables[register.0].range.clone()))
                .collect();
            calm.states[index].edges.push(Edge::new(clear.clone(), Some(index), values));
            let stirring = self.stirring(&calm, index, &[key]);
            if !state.timers.is_empty() || !stirring.always.is_false() {
                return None;
            }
            stirring.probes.into_iter().for_each(|probe| add(&mut probes, probe));
            let lasting = state
                .edges
                .iter()
                .filter(|edge| edge.to.is_none() || inner(edge) && edge.spread.is_none())
                .map(|edge| &edge.guard);
            let rejoins = |edge: &Edge| {
                edge.to
                    .is_some_and(|to| to != index && generic.states[to].edges.iter().any(|edge| !edge.guard.is_false()))
            };
            finishes |= if broadcasts.is_empty() {
                !any(lasting.chain(&renewals).chain([&clear])).is_true()
            } else {
                state.edges.iter().any(rejoins)
            };
        }
        let is_held = |probe: &Probe<Bdd>| !self.spec.terms.facts(probe.value).variables.is_empty();
        let take_turns = (0..probes.len()).all(|index| {
            probes[..index].iter().all(|other| {
                other.value == probes[index].value && !is_held(other)
                    || other.relevant.and(&probes[index].relevant).is_false()
            })
        });
        let has_exits = keyed
            .iter()
            .flat_map(|&state| &automaton.states[state].edges)
            .any(|edge| edge.to.is_some() && !inner(&edge));
        let spreads_itself =
            automaton.edges().any(|(from, edge)| edge.spread.is_some() && automaton.states[from].is_stored());
        let feeds_back = spreads_itself
            || has_exits && probes.iter().any(is_held)
            || probes.iter().any(|probe| probe.reads.is_some_and(|state| keyed.contains(&state)));
        let never_fills = is_direct(self.spec.variables[key.0].range.smallest_type().width, self.capacity.unwrap_or(0));
        let only = &automaton.states[keyed[0]];
        let lasts = any(only
            .edges
            .iter()
            .filter(|edge| edge.to.is_none() || inner(edge) && edge.spread.is_none())
            .map(|edge| &edge.guard)
            .chain([&clear]))
        .is_true();
        let is_a_set = keyed.len() == 1 && only.registers.is_empty() && broadcasts.is_empty() && lasts;
        let suits = take_turns && !feeds_back && broadcasts.iter().copied().all(is_start) && (never_fills || !finishes);
        suits.then(|| Table {
            probes: self.in_terms(&probes),
            clear: self.logic.term(&mut self.spec.terms, &clear),
            is_a_set,
        })
    }

    pub(super) fn layout(&mut self, automaton: &Automaton) -> Result<Layout, Refusal> {
        let mut layout = Layout { capacity: self.capacity, ..Layout::default() };
        if let Some(key) = automaton.states.iter().find_map(|state| state.key) {
            let (generic, probes) = self.default_slice(automaton, key)?;
            for ((from, edge), (_, generic)) in automaton.edges().zip(generic.edges()) {
                let (Some(spread), Some(to)) = (&generic.spread, edge.to) else { continue };
                let when = self.logic.for_some_values(&self.spec.terms, &edge.guard.and(spread));
                layout.broadcasts.push((from, self.logic.term(&mut self.spec.terms, &when), to));
            }
            let table = if self.pools_only { None } else { self.table(automaton, &generic, key, probes.clone()) };
            layout.slices = Some(Slices {
                key,
                generic: generic.in_terms(self.logic, &mut self.spec.terms),
                probes: self.in_terms(&probes),
                table,
            });
        }
        for (index, state) in automaton.states.iter().enumerate().filter(|(_, state)| state.is_stored()) {
            let variables: Vec<VariableId> =
                state.key.into_iter().chain(state.data().map(|register| state.registers[register])).collect();
            let Stirring { probes, always, .. } = self.stirring(automaton, index, &variables);
            layout.stirrings.push(Stirring {
                state: index,
                probes: self.in_terms(&probes),
                always: self.logic.term(&mut self.spec.terms, &always),
            });
            let mut earlier = logic::constant(false);
            for position in automaton.pooled_edges(index, &self.spec.terms) {
                let guard = &state.edges[position].guard;
                layout.forks.extend((!guard.and(&earlier).is_false()).then_some((index, position)));
                earlier = earlier.or(guard);
            }
        }
        Ok(layout)
    }
}
