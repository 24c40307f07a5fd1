//! What a reader must know of a spec.

use twinwatch_lang::{Definition, Input, Op, Source, Spec, TermId};

use crate::lexicon::Texts;
use crate::options::Sampling;

/// What a reader must know of a spec. Clones give each text the same number.
#[derive(Clone, Debug)]
pub struct Request {
    /// The inputs, in the order of a batch's columns.
    pub inputs: Vec<Input>,
    /// The texts that have a number so far.
    pub texts: Texts,
    /// How many of the inputs are the spec's. The others are bystanders.
    pub(crate) monitored: usize,
    pub(crate) sampling: Option<Sampling>,
    /// Whether some bound counts events.
    pub(crate) counts_events: bool,
    /// For each input.
    pub(crate) time_uses: Vec<TimeUse>,
}

/// What a spec does with an input that is the time.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TimeUse {
    /// It compares the time without wrapping it back, and so goes wrong whenever the input wraps around.
    pub is_exact: bool,
    /// The greatest constant that it compares with something made of the time.
    pub deadline: i128,
}

impl From<&Spec> for Request {
    fn from(spec: &Spec) -> Request {
        let sampling = spec.sampling.map(|sampling| match sampling {
            twinwatch_lang::Sampling::Rate(rate) => Sampling::Rate(rate),
            twinwatch_lang::Sampling::OnChange => Sampling::OnChange,
        });
        let has_bound = |term: TermId| {
            matches!(
                spec.terms[term].op,
                Op::Next(2..) | Op::Always(Some(_)) | Op::Eventually(Some(_)) | Op::Once(Some(_))
            )
        };
        let time_use = |(index, input): (usize, &Input)| match input.source {
            Source::Time(_) => time_use(spec, index),
            _ => TimeUse::default(),
        };
        Request {
            inputs: spec.inputs.clone(),
            texts: Texts::new(&spec.texts),
            monitored: spec.inputs.len(),
            sampling,
            counts_events: spec.terms.ids().any(has_bound),
            time_uses: spec.inputs.iter().enumerate().map(time_use).collect(),
        }
    }
}

impl From<Vec<Input>> for Request {
    fn from(inputs: Vec<Input>) -> Request {
        let time_uses = vec![TimeUse::default(); inputs.len()];
        let monitored = inputs.len();
        Request { inputs, texts: Texts::default(), monitored, sampling: None, counts_events: false, time_uses }
    }
}

impl Request {
    /// The same events, with the values of these inputs too.
    pub fn with_bystanders(&self, bystanders: &[Input]) -> Request {
        let mut request = self.clone();
        request.inputs.extend_from_slice(bystanders);
        request.time_uses.resize(request.inputs.len(), TimeUse::default());
        request
    }
}

/// How a value depends on the time.
#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
enum Dependence {
    None,
    Wrapped,
    Exact,
}

/// How each term depends on an input.
fn dependences(spec: &Spec, input: usize) -> rustc_hash::FxHashMap<TermId, Dependence> {
    let width = spec.inputs[input].ty.width;
    let mut found = rustc_hash::FxHashMap::default();
    // A register may read itself, so go round until nothing changes.
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for term in spec.terms.ids() {
            let of = |term: &TermId| found.get(term).copied().unwrap_or(Dependence::None);
            let of_operands = spec.terms[term].args.iter().map(of).max().unwrap_or(Dependence::None);
            let dependence = match &spec.terms[term].op {
                Op::Signal(signal) | Op::Of(_, signal) => match &spec.signals[signal.0].definition {
                    Definition::Input(own) if *own == input => Dependence::Exact,
                    Definition::Let(value) | Definition::Reg { next: value, .. } => of(value),
                    _ => Dependence::None,
                },
                Op::Less | Op::Equal | Op::Known => Dependence::None,
                Op::Wrap(ty) if ty.width <= width => of_operands.min(Dependence::Wrapped),
                Op::Rem | Op::BitAnd => of_operands.min(Dependence::Wrapped),
                _ => of_operands,
            };
            if dependence > of(&term) {
                found.insert(term, dependence);
                has_changed = true;
            }
        }
    }
    found
}

fn time_use(spec: &Spec, input: usize) -> TimeUse {
    let dependences = dependences(spec, input);
    let mut usage = TimeUse::default();
    for comparison in spec.terms.ids().map(|term| &spec.terms[term]).filter(|term| term.op == Op::Less) {
        let Some(&dependence) = comparison.args.iter().filter_map(|term| dependences.get(term)).max() else { continue };
        let constants = comparison.args.iter().filter_map(|&term| i128::try_from(spec.terms.as_int(term)?).ok());
        usage.deadline = constants.fold(usage.deadline, i128::max);
        usage.is_exact |= dependence == Dependence::Exact;
    }
    usage
}
