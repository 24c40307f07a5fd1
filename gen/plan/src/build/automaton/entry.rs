//! The words of an entry in a store of instances.

use indexmap::{IndexMap, IndexSet};
use twinwatch_circuit::{Builder, ExternId, Node};
use twinwatch_lang::VariableId;

use super::instance::{Instance, Instances};
use super::stepper::Stepper;
use crate::limits::EVENT_BITS;
use crate::owed::Rows;

/// What a word of an entry holds. The words of slices belong to one state each, and those of other entries are shared.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Word {
    Key(VariableId),
    Active(usize),
    Register(Option<usize>, VariableId),
    Stamp(Option<usize>, usize),
    /// The entry has changed at its last step, and so may have become a duplicate.
    Changed,
}

/// The states whose instances an entry holds, and its words. The first word belongs to no state.
pub struct Shape {
    pub states: Vec<usize>,
    pub words: IndexSet<Word>,
}

/// What an entry holds if `when` is set: one instance, and the word that belongs to no state.
pub struct Choice {
    pub when: Node,
    pub state: usize,
    pub instance: Instance,
    pub first: Node,
}

/// The value that has a set condition, of which there is at most one. The commonest value needs no test.
fn selected(b: &mut Builder, mut conditions: IndexMap<Node, Vec<Node>>) -> Option<Node> {
    conditions.sort_by_key(|_, conditions| std::cmp::Reverse(conditions.len()));
    let mut values = conditions.into_iter();
    let (commonest, _) = values.next()?;
    Some(values.fold(commonest, |otherwise, (value, conditions)| {
        let when = b.some(conditions);
        b.mux(when, value, otherwise)
    }))
}

fn owner(stepper: &Stepper, state: usize) -> Option<usize> {
    stepper.automaton.states[state].key.map(|_| state)
}

impl Word {
    pub fn name(self, stepper: &Stepper) -> String {
        let prefix = |owner: Option<usize>| {
            owner.map_or_else(|| format!("{}held", stepper.scope.name), |state| stepper.state_name(state))
        };
        match self {
            Word::Key(key) => format!("{}_{}", prefix(None), stepper.name_of(key)),
            Word::Active(state) => prefix(Some(state)),
            Word::Register(owner, register) => format!("{}_{}", prefix(owner), stepper.name_of(register)),
            Word::Stamp(owner, stamp) => format!("{}_{}", prefix(owner), stepper.stamps[stamp].name()),
            Word::Changed => format!("{}_changed", prefix(None)),
        }
    }

    pub fn width(self, stepper: &Stepper) -> u32 {
        match self {
            Word::Key(variable) | Word::Register(_, variable) => stepper.type_of(variable).width,
            Word::Stamp(..) => EVENT_BITS,
            Word::Active(_) | Word::Changed => 1,
        }
    }
}

impl Shape {
    pub fn new(stepper: &Stepper, states: Vec<usize>, first: Word) -> Shape {
        let mut words = IndexSet::from([first]);
        for &state in &states {
            let owner = owner(stepper, state);
            words.insert(Word::Active(state));
            words.extend(stepper.automaton.states[state].registers.iter().map(|&it| Word::Register(owner, it)));
            words.extend((0..stepper.stamps.len()).map(|stamp| Word::Stamp(owner, stamp)));
        }
        Shape { states, words }
    }

    pub fn position(&self, word: Word) -> usize {
        self.words.get_index_of(&word).expect("the shape has every word of its states")
    }

    /// The instance of one state in the words of an entry.
    pub fn instance(&self, stepper: &mut Stepper, state: usize, words: &[Node]) -> Instance {
        let word = |word: Word| words[self.position(word)];
        let owner = owner(stepper, state);
        let registers = stepper.automaton.states[state].registers.iter();
        let values = registers.map(|&it| stepper.typed(it, word(Word::Register(owner, it)))).collect();
        let stamps = (0..stepper.stamps.len()).map(|stamp| word(Word::Stamp(owner, stamp))).collect();
        Instance { active: word(Word::Active(state)), values, stamps, fresh: false }
    }

    pub fn decoded(&self, stepper: &mut Stepper, words: &[Node]) -> Instances {
        self.states.iter().map(|&state| (state, self.instance(stepper, state, words))).collect()
    }

    /// The values and stamps of an instance, each with the position of its word.
    fn contents(&self, stepper: &Stepper, state: usize, instance: &Instance) -> Vec<(usize, Node)> {
        let owner = owner(stepper, state);
        let registers = stepper.automaton.states[state].registers.iter().zip(&instance.values);
        let values = registers.map(|(&register, value)| (Word::Register(owner, register), value.bits));
        let stamps = instance.stamps.iter().enumerate().map(|(stamp, &event)| (Word::Stamp(owner, stamp), event));
        values.chain(stamps).map(|(word, value)| (self.position(word), value)).collect()
    }

    fn zeros(&self, stepper: &mut Stepper) -> Vec<Node> {
        let widths: Vec<u32> = self.words.iter().map(|word| word.width(stepper)).collect();
        widths.into_iter().map(|width| stepper.lowering.b.word(width, 0u32)).collect()
    }

    /// The words for some instances, with `first` as the word that belongs to none of them, and zeros for the rest.
    pub fn encoded(&self, stepper: &mut Stepper, instances: &[(usize, Instance)], first: Node) -> Vec<Node> {
        let mut words = self.zeros(stepper);
        words[0] = first;
        for (state, instance) in instances {
            words[self.position(Word::Active(*state))] = instance.active;
            for (position, value) in self.contents(stepper, *state, instance) {
                words[position] = value;
            }
        }
        words
    }

    /// The words of the choice that is made, of which there is at most one. A word that it does not use may be anything,
    /// so the logic grows with the choices and not with their product with the words.
    pub fn one_of(&self, stepper: &mut Stepper, choices: &[Choice]) -> Vec<Node> {
        let mut conditions: Vec<IndexMap<Node, Vec<Node>>> = vec![IndexMap::new(); self.words.len()];
        let mut entering: IndexMap<usize, Vec<Node>> = IndexMap::new();
        for Choice { when, state, instance, first } in choices {
            entering.entry(*state).or_default().push(*when);
            for (position, value) in self.contents(stepper, *state, instance).into_iter().chain([(0, *first)]) {
                conditions[position].entry(value).or_default().push(*when);
            }
        }
        let zeros = self.zeros(stepper);
        let b = &mut stepper.lowering.b;
        let word = |(conditions, zero)| selected(b, conditions).unwrap_or(zero);
        let mut words: Vec<Node> = conditions.into_iter().zip(zeros).map(word).collect();
        let has_one_state = entering.len() == 1;
        for (state, conditions) in entering {
            words[self.position(Word::Active(state))] = if has_one_state { b.bit(true) } else { b.some(conditions) };
        }
        words
    }

    /// Tells the host of the instances of the unmet states. A row of the listing has the words of an entry.
    pub fn list(&self, stepper: &mut Stepper, listing: impl FnOnce(&mut Builder) -> ExternId) {
        let unmet = self.states.iter().filter_map(|&state| Some((state, stepper.stamp_of_debt(state)?)));
        let unmet: Vec<(usize, usize)> = unmet.collect();
        if unmet.is_empty() {
            return;
        }
        let listing = listing(&mut stepper.lowering.b);
        for (state, opened) in unmet {
            let owner = owner(stepper, state);
            let columns = [Word::Active(state), Word::Stamp(owner, opened)].map(|word| self.position(word));
            let column = |variable| self.words.get_index_of(&Word::Register(owner, variable)).unwrap_or(0);
            stepper.list(state, Rows::Listed(listing), columns, column);
        }
    }
}

/// `count` with the numbers in `gained` added, and those in `lost` taken away.
pub fn adjusted(b: &mut Builder, mut count: Node, gained: &[Node], lost: &[Node]) -> Node {
    for &more in gained {
        let more = b.resize(more, b.width(count));
        count = b.add(count, more);
    }
    for &fewer in lost {
        let fewer = b.resize(fewer, b.width(count));
        count = b.sub(count, fewer);
    }
    count
}
