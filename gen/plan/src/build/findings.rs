//! What a property finds at the current event.

use twinwatch_circuit::{Builder, Node, OutputId};

use crate::owed::Debts;
use crate::readout::{Reading, Reason, RunCoverage, RunWitness};
use crate::statistics::Statistics;

pub struct Findings {
    /// It is violated, if it is still undecided and can still be trusted.
    pub violated: Node,
    /// Likewise, it is satisfied.
    pub satisfied: Node,
    /// It may miss a verdict from now on, but any that it gives is still true.
    pub gaps: Vec<(Reason, Node)>,
    /// It can give no verdict from this event on.
    pub stops: Vec<(Reason, Node)>,
    /// Whether it goes on after missed events.
    pub survives_loss: bool,
    pub runs: Vec<RunWitness<Node>>,
    pub instance: Option<InstanceWitness>,
    /// What only the host keeps track of.
    pub coverage: Option<HostFindings>,
}

/// The instance of an automaton's state that decides a property.
pub struct InstanceWitness {
    /// What the states stand for, and the number of the instance's among them, from 1.
    pub obligations: Vec<String>,
    pub number: Node,
    pub held: RunWitness<Node>,
    /// On the host: the event at which it took each of its values.
    pub taken_at: Vec<Node>,
}

pub struct HostFindings {
    /// No verdict is possible after this event.
    pub ends: Node,
    /// How often it has been triggered.
    pub triggers: OutputId,
    pub runs: Option<RunCoverage>,
    pub longest_run: Option<OutputId>,
    pub key: Vec<Reading<OutputId>>,
    pub debts: Option<Debts>,
    pub statistics: Vec<Statistics>,
}

impl Findings {
    pub fn none(b: &mut Builder) -> Findings {
        Findings {
            violated: b.bit(false),
            satisfied: b.bit(false),
            gaps: Vec::new(),
            stops: Vec::new(),
            survives_loss: false,
            runs: Vec::new(),
            instance: None,
            coverage: None,
        }
    }
}
