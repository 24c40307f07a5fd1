//! Why a formula has no monitor.

use twinwatch_lang::{Diagnostic, SMALL_DOMAIN, Span, TermId};

use crate::limits::{MAX_DELAY, MAX_REGISTERS, MAX_STATES};
use crate::logic::TooLarge;

#[derive(Clone, Copy, PartialEq)]
pub enum Refusal {
    /// It needs too many states, or too large a BDD.
    Budget,
    /// It needs more work than the formulas before it have left.
    Starved,
    /// One obligation is held with ever more values. That is most likely endless.
    Piling,
    /// It needs a delay line of this length.
    Delay(u64),
    /// It needs a disjunction over unboundedly many values.
    Unbounded,
    /// It needs more than one live guess.
    Guesses,
    /// It asks more of a guess than equality.
    OrderedGuess,
    /// It may have one if this bounded operator is unrolled.
    Unroll(TermId),
}

impl From<TooLarge> for Refusal {
    fn from(_: TooLarge) -> Self {
        Refusal::Budget
    }
}

impl Refusal {
    /// The same, unless it may only be for lack of fuel.
    pub fn or_starved(self, had_little_fuel: bool) -> Refusal {
        let is_open_ended = matches!(self, Refusal::Budget | Refusal::Piling | Refusal::Unbounded | Refusal::Unroll(_));
        if had_little_fuel && is_open_ended { Refusal::Starved } else { self }
    }

    pub fn at(self, span: Span) -> Diagnostic {
        let few = format!("quantify over at most {SMALL_DOMAIN} values");
        match self {
            Refusal::Budget | Refusal::Unroll(_) => Diagnostic::error(
                span,
                format!("this formula needs an automaton of more than {MAX_STATES} states, or too long to work it out"),
            )
            .help("split it into several properties, shorten bounds that are nested, or count with a `reg`"),
            Refusal::Starved => Diagnostic::error(span, "with this formula, the spec passes the limit of work to find its automata")
                .label("those before it have taken most of that")
                .help("give the hardest properties specs of their own"),
            Refusal::Delay(length) => Diagnostic::error(
                span,
                format!("this needs a delay line of {length} events, and the limit is {MAX_DELAY}"),
            ),
            Refusal::Unbounded | Refusal::Piling => {
                Diagnostic::error(span, "no fixed monitor can hold `and` nested with `or` over unboundedly many values")
                    .label("frozen or quantified values pile up inside one obligation")
                    .help(format!("bound the inner operator tightly, as in `eventually[0..=3]`, so that one obligation holds at most {MAX_REGISTERS} values; or in place of `freeze`, {few}"))
            }
            Refusal::Guesses => Diagnostic::error(span, "no fixed monitor can hold more than one live guess")
                .label("each would need its own set of the values that it has ruled out")
                .help(format!(
                    "take all values but one from the stream, with `freeze` or an assignment; guess only once; or {few}"
                )),
            Refusal::OrderedGuess => Diagnostic::error(
                span,
                "no fixed monitor can follow a guess that is not only compared with `==` and `!=`",
            )
            .help(format!("take the value from the stream with `freeze`, or {few}")),
        }
    }
}
