//! Automata for the properties of the stream itself: formulas, and `automaton` blocks.

use twinwatch_lang::{Automaton, Destination, Diagnostic, Property, Spec, TermId};

use super::budget::check_pools;
use super::decidable::may_be_decided;
use crate::automaton::{
    Compiler, Goal, Keeping, Network, Refusal, branching, compile_block, compile_network, fragment,
};
use crate::limits::Planned;
use crate::logic::{Fuel, Logic};
use crate::normalise::{Conjunct, SmallDomain, is_impossible, with_chains, without_quantifiers};
use crate::options::Stores;
use crate::rewrite::Rewrite;
use crate::store_plan::StreamPlan;

/// A network with more states gives way to chains, if those have fewer.
const MANY_STATES: usize = 256;

pub fn stream_plan(
    spec: &mut Spec,
    property: &Property,
    source: TermId,
    conjuncts: &[Conjunct],
    stores: Stores,
    fuel: &Fuel,
) -> Planned<StreamPlan> {
    let mut networks = Vec::new();
    for conjunct in conjuncts {
        let network = conjunct_network(spec, property, conjunct, stores, fuel)?;
        if !(network.can_fail() || network.can_hold() || network.is_valid()) {
            return Err(undecidable(conjunct));
        }
        networks.push(network);
    }
    let network = Network::gate(true, networks);
    check_pools(property, &network, &spec.terms)?;
    Ok(StreamPlan {
        is_block: false,
        can_be_violated: network.can_fail(),
        can_be_satisfied: network.can_hold() && property.reset.is_none(),
        fragment: fragment(&spec.terms, source, is_deterministic(&network)),
        network,
    })
}

fn undecidable(conjunct: &Conjunct) -> Diagnostic {
    Diagnostic::error(conjunct.span, "no finite observation can decide this")
        .label("whatever has happened, it can still turn out either way")
        .help("give it a bound, such as `eventually[0..=N]` or `always[0..=N]`")
}

/// The first form of a conjunct that can never be full, or else the first that works.
pub fn conjunct_network(
    spec: &mut Spec,
    property: &Property,
    conjunct: &Conjunct,
    stores: Stores,
    fuel: &Fuel,
) -> Planned<Network> {
    let takes_any = property.capacity.is_some() || stores == Stores::Pools;
    let has_little_fuel = fuel.top_up();
    let network = |spec: &mut Spec, goal: Goal, small: SmallDomain| {
        compiled(spec, property, goal.term, small, stores, fuel, |compiler| compile_network(compiler, goal))
    };
    let as_chains = |spec: &mut Spec| {
        let (goal, small) = conjunct.forms[0];
        let chained = Some(with_chains(&mut spec.terms, goal.term)).filter(|&chained| chained != goal.term)?;
        let plain = without_quantifiers(spec, chained, small, fuel).ok()?;
        network(spec, goal.with(plain.term), small).ok()
    };
    if let Some(network) = (stores == Stores::Constraints).then(|| as_chains(spec)).flatten() {
        return Ok(network);
    }
    let mut best = Err(Refusal::Budget);
    for &(goal, small) in &conjunct.forms {
        match network(spec, goal, small) {
            Ok(network) if takes_any || !can_overflow(&network) => {
                let states = network.states().count();
                let chains = (states > MANY_STATES).then(|| as_chains(spec)).flatten();
                let is_better = |chains: &Network| chains.states().count() < states && !can_overflow(chains);
                return Ok(chains.filter(is_better).unwrap_or(network));
            }
            attempt => best = best.or(attempt),
        }
    }
    // Curing any other cause would only lead to this one.
    let may_be_decided = conjunct.forms.iter().all(|(goal, _)| may_be_decided(&spec.terms, goal.term));
    best.or_else(|refusal| {
        as_chains(spec).ok_or_else(|| {
            if may_be_decided { refusal.or_starved(has_little_fuel).at(conjunct.span) } else { undecidable(conjunct) }
        })
    })
}

pub fn block_plan(
    spec: &mut Spec,
    property: &Property,
    block: &Automaton,
    stores: Stores,
    fuel: &Fuel,
) -> Planned<StreamPlan> {
    let has_little_fuel = fuel.top_up();
    let transitions = || block.states.iter().flat_map(|state| &state.transitions);
    let reaches = |verdict: Destination| transitions().any(|transition| transition.target == verdict);
    let has_both = reaches(Destination::Violated) && reaches(Destination::Satisfied);
    let guesses = transitions().flat_map(|transition| &transition.assignments).any(|(_, value)| value.is_none());
    let mut logic = Logic::default();
    let branches = branching(block, |a, b| {
        let both = spec.terms.and(a, b);
        logic.bdd(&mut spec.terms, both).is_ok_and(|both| both.is_false()) || has_both && is_impossible(spec, both)
    });
    let is_deterministic = branches.is_none();
    let kind = match branches {
        Some(error) if has_both => {
            return Err(
                error.help("make the guards of each state exclude each other, or write one automaton for each verdict")
            );
        }
        Some(_) if guesses => "guessing",
        Some(_) => "nondeterministic",
        None => "deterministic",
    };
    let always = spec.terms.int(true);
    let compile = |compiler: &mut Compiler| compile_block(compiler, block, is_deterministic);
    let part = compiled(spec, property, always, SmallDomain::Guessed, stores, fuel, compile)
        .map_err(|refusal| refusal.or_starved(has_little_fuel).at(property.span))?;
    let plan = StreamPlan {
        is_block: true,
        can_be_violated: part.can_fail,
        can_be_satisfied: part.can_hold,
        fragment: Some(format!("{kind} register automaton")),
        network: Network::Part(part.into()),
    };
    check_pools(property, &plan.network, &spec.terms)?;
    Ok(plan)
}

/// Runs `compile` with a logic that looks into conditions, and if that is too much with one that does not.
fn compiled<T>(
    spec: &mut Spec,
    property: &Property,
    formula: TermId,
    small: SmallDomain,
    stores: Stores,
    fuel: &Fuel,
    compile: impl Fn(&mut Compiler) -> Result<T, Refusal>,
) -> Result<T, Refusal> {
    let mut attempt = |mut logic: Logic| {
        let mut compiler = Compiler::new(spec, &mut logic, fuel, formula, Vec::new());
        compiler.wants_truth = property.reset.is_none();
        compiler.writes_out = small == SmallDomain::WrittenOut;
        compiler.pools_only = stores == Stores::Pools;
        compiler.capacity = property.capacity;
        compile(&mut compiler)
    };
    match attempt(Logic::default()) {
        Err(Refusal::Budget) => attempt(Logic::coarse()).map_err(|_| Refusal::Budget),
        settled => settled,
    }
}

fn can_overflow(network: &Network) -> bool {
    network.parts().iter().any(|part| {
        part.automaton.states.iter().any(|state| state.is_stored())
            && part.layout.slices.as_ref().is_none_or(|slices| slices.table.is_none())
    })
}

/// Whether no state ever has two instances.
fn is_deterministic(network: &Network) -> bool {
    network.states().all(|state| state.keeping == Keeping::One && state.key.is_none())
}
