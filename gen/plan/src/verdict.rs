//! From what a property finds at each event to its flags and witness. The promises of the contract are kept here.

mod rearm;

use twinwatch_circuit::{Flag, Node, OutputId, RegisterId, Role, SectionId, bits_for};
use twinwatch_lang::{Property, TermId};

use crate::lower::Lowering;
use crate::{Coverage, EVENT_BITS, Explanation, Reading, Readout, Reason, RunWitness};

/// How many obligations the comment on an output lists.
const MOST_LISTED: usize = 4;

/// What a property finds at the current event.
pub struct Findings {
    /// It is violated, if it is still undecided and can still be trusted.
    pub violated: Node,
    /// Likewise, it is satisfied.
    pub satisfied: Node,
    /// It may miss a verdict from now on, but any that it gives is still true.
    pub gaps: Vec<(Reason, Node)>,
    /// It can give no verdict from this event on.
    pub stops: Vec<(Reason, Node)>,
    /// Whether a verdict after missed events would still be true.
    pub survives_loss: bool,
    pub runs: Vec<RunWitness<Node>>,
    pub instance: Option<(Node, RunWitness<Node>)>,
    /// On the host: no verdict is possible after this event.
    pub ends: Node,
    /// On the host: it has something to check at this event.
    pub exercised: Node,
    /// On the host: the number of runs and whether one is open, and whether the premise was met.
    pub run_count: Option<(OutputId, OutputId)>,
    pub premise_met: Option<OutputId>,
    pub explanation: Explanation,
}

impl Findings {
    pub fn new(never: Node) -> Findings {
        Findings {
            violated: never,
            satisfied: never,
            gaps: Vec::new(),
            stops: Vec::new(),
            survives_loss: false,
            runs: Vec::new(),
            instance: None,
            ends: never,
            exercised: never,
            run_count: None,
            premise_met: None,
            explanation: Explanation::default(),
        }
    }
}

impl Lowering {
    /// An output that explains the flags.
    pub fn detail(&mut self, register: RegisterId, comment: impl Into<String>) -> OutputId {
        self.b.output(register, Role::Detail { comment: comment.into(), signed: false })
    }

    /// An output that takes `value` at the event where `when` is set.
    fn captured(&mut self, name: &str, comment: String, signed: bool, when: Node, value: Node) -> OutputId {
        let (register, _) = self.b.register(name, self.b.width(value), 0u32, &[]);
        self.b.drive(register, when, value);
        self.b.output(register, Role::Detail { comment, signed })
    }

    fn assumptions(&mut self, property: &Property, findings: &mut Findings) {
        let assumptions: Vec<TermId> = self.spec.assumptions.iter().copied().chain(property.assuming).collect();
        for term in assumptions {
            let assumption = self.condition(term, true);
            let broken = self.b.not(assumption.holds);
            self.b.name(broken, "assumption_fails");
            findings.stops.extend([(Reason::Assumption, broken), (Reason::UnknownValue, assumption.unsure)]);
            findings.explanation.limit(Reason::Assumption, format!("`{}` fails", self.spec.show(term, &[])));
            findings.survives_loss = false;
        }
    }

    pub fn conclude(
        &mut self,
        index: usize,
        property: &Property,
        section: SectionId,
        mut findings: Findings,
    ) -> (Explanation, Readout) {
        self.assumptions(property, &mut findings);
        let stop = self.b.some(findings.stops.iter().map(|&(_, stop)| stop));
        let (stopped, mut silenced) = self.sticky("stopped", stop);
        if !findings.survives_loss {
            let one = self.b.bit(true);
            self.b.on_loss(stopped, one);
        } else if self.b.is_zero(stop) {
            silenced = stop;
        }
        let silenced = self.b.or(silenced, stop);
        self.b.name(silenced, "silenced");

        let mut verdicts = Vec::new();
        for (flag, found) in [(Flag::Violated, findings.violated), (Flag::Satisfied, findings.satisfied)] {
            if !self.b.is_zero(found) {
                self.b.name(found, &format!("looks_{}", flag.name()));
                verdicts.push((flag, found, self.b.register(flag.name(), 1, 0u32, &[])));
            }
        }
        let decided = self.b.some(verdicts.iter().map(|&(.., (_, set))| set));
        let closed = self.b.or(decided, silenced);
        let (mut deciding, one) = (self.b.bit(false), self.b.bit(true));
        for (flag, found, (register, _)) in verdicts {
            let falls = self.b.and_not(found, closed);
            let falls = self.b.and_not(falls, deciding);
            self.b.drive(register, falls, one);
            deciding = self.b.or(deciding, falls);
            let output = self.b.output(register, Role::Flag(flag, index));
            self.b.section_mut(section).settled_by.push(output);
        }
        self.b.name(deciding, "decides");

        let (reason, incomplete_now) = self.incompleteness(index, &findings, decided, deciding);
        let (now, name) = (self.now, &property.name);
        let event = self.captured("event", format!("the event that decided `{name}`"), false, deciding, now);
        let runs = findings
            .runs
            .iter()
            .enumerate()
            .map(|(index, run)| {
                self.run_witness(&format!("run{index}_"), &format!(" of deciding run {index}"), run, deciding)
            })
            .collect();
        let instance = findings.instance.as_ref().map(|(number, held)| {
            let states =
                findings.explanation.obligations.iter().zip(1..).map(|(label, number)| format!(", {number} `{label}`"));
            let comment = format!("what decided it: 0 nothing held{}", states.take(MOST_LISTED).collect::<String>());
            (
                self.captured("obligation", comment, false, deciding, *number),
                self.run_witness("held_", " of what decided it", held, deciding),
            )
        });
        let coverage = self.on_host().then(|| {
            let (exercised, _) = self.sticky("exercised", findings.exercised);
            let (register, ended) = self.restarting("ended", EVENT_BITS, 0u32);
            let (not_yet, next) = (self.b.equals(ended, 0u32), self.b.increment(now));
            let ends = self.b.and(findings.ends, not_yet);
            self.b.drive(register, ends, next);
            Coverage {
                ended: self.detail(register, "when no verdict was possible any more"),
                exercised: self.detail(exercised, "it had something to check"),
                incomplete_at: self.captured(
                    "incomplete_at",
                    "when it became incomplete".to_owned(),
                    false,
                    incomplete_now,
                    now,
                ),
                runs: findings.run_count,
                premise_met: findings.premise_met,
            }
        });
        self.b.section_mut(section).comment = comment(property, &findings.explanation);
        (findings.explanation, Readout { event, reason, runs, instance, coverage })
    }

    /// The `incomplete` flag. Returns the output for its reason, and whether it rises at this event.
    fn incompleteness(&mut self, index: usize, findings: &Findings, decided: Node, deciding: Node) -> (OutputId, Node) {
        let causes: Vec<(Reason, Node)> = findings.stops.iter().chain(&findings.gaps).copied().collect();
        let (cause, settled) = (self.b.some(causes.iter().map(|&(_, cause)| cause)), self.b.or(decided, deciding));
        let raised = self.b.and_not(cause, settled);
        let (flag, incomplete) = self.sticky(Flag::Incomplete.name(), raised);
        self.b.output(flag, Role::Flag(Flag::Incomplete, index));

        let width = bits_for(Reason::UnknownValue as u64);
        let none = self.b.word(width, 0u32);
        let code = causes.iter().rev().fold(none, |later, &(reason, cause)| {
            let code = self.b.word(width, reason as u32);
            self.b.mux(cause, code, later)
        });
        let (register, reason) = self.b.register("reason", width, 0u32, &[]);
        let rises = self.b.and_not(raised, incomplete);
        self.b.drive(register, rises, code);

        let (keeps_reason, lost) = (self.b.or(decided, incomplete), self.b.word(width, Reason::LostEvents as u32));
        let after_loss = (self.b.implies(decided, incomplete), self.b.mux(keeps_reason, reason, lost));
        self.b.on_loss(flag, after_loss.0);
        self.b.on_loss(register, after_loss.1);
        let codes: Vec<String> =
            Reason::ALL[..5].iter().map(|&reason| format!("{} {}", reason as u32, reason.name())).collect();
        (self.detail(register, format!("why it is incomplete: {}", codes.join(", "))), rises)
    }

    fn run_witness(
        &mut self,
        prefix: &str,
        whose: &str,
        run: &RunWitness<Node>,
        deciding: Node,
    ) -> RunWitness<OutputId> {
        let first =
            self.captured(&format!("{prefix}first"), format!("the first event{whose}"), false, deciding, run.first);
        let last = match run.last == run.first {
            true => first,
            false => {
                self.captured(&format!("{prefix}last"), format!("the last event{whose}"), false, deciding, run.last)
            }
        };
        RunWitness {
            first,
            last,
            values: run.values.iter().map(|value| self.reading(prefix, whose, value, deciding)).collect(),
        }
    }

    fn reading(
        &mut self,
        prefix: &str,
        whose: &str,
        Reading { name, ty, at }: &Reading<Node>,
        deciding: Node,
    ) -> Reading<OutputId> {
        let at = self.captured(&format!("{prefix}{name}"), format!("`{name}`{whose}"), ty.signed, deciding, *at);
        Reading { name: name.clone(), ty: *ty, at }
    }
}

/// What generated code says above a property: its text, its stores and its limits.
fn comment(property: &Property, explanation: &Explanation) -> Vec<String> {
    let quoted = property.text.lines().map(|line| format!("| {line}"));
    let stores = explanation.stores.iter().map(|store| format!("Store ({}): {}.", store.kind.name(), store.holds));
    let limits = explanation.limits.iter().map(|(reason, when)| format!("Incomplete ({}) if {when}.", reason.name()));
    quoted.chain(stores).chain(limits).collect()
}
