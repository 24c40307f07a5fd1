//! A request and the user's options, checked against each other and sorted by input.

use num_bigint::BigInt;
use twinwatch_lang::{Input, Notation, Source, Type, closest};

use crate::error::{Error, Result};
use crate::event::{Event, Field};
use crate::lexicon::Lexicon;
use crate::number::{self, Radix};
use crate::options::Options;
use crate::request::Request;
use crate::time;
use crate::timer::Timer;

/// Where an input gets its value.
#[derive(Clone, Debug)]
pub enum Feed {
    /// From the signal with one of these names.
    Named(Vec<String>),
    /// From these signals, the least significant first.
    Joined(Vec<String>),
    Time(Timer),
    /// It is set at the first event of each capture.
    FirstEvent,
}

/// An input, with all that has been said of it.
#[derive(Clone, Debug)]
pub struct Wanted {
    pub name: String,
    pub ty: Type,
    pub feed: Feed,
    /// Its value if a capture lacks it, if one may.
    pub default: Option<BigInt>,
    pub radix: Option<Radix>,
    pub lexicon: Option<Lexicon>,
}

#[derive(Clone, Debug)]
pub struct Job {
    pub inputs: Vec<Wanted>,
    /// How many of them are no bystanders.
    pub monitored: usize,
    /// They have the spec's `sample`, unless they override it.
    pub options: Options,
    pub counts_events: bool,
}

/// The input that an option names. `cores[0].pc` is `cores_0_pc`.
fn input_named(inputs: &[Input], name: &str, option: &str) -> Result<usize> {
    inputs.iter().position(|input| input.is_called(name)).ok_or_else(|| {
        let meant = closest(name, inputs.iter().map(|input| input.name.as_str()));
        let hint = meant.map(|meant| format!("; did you mean `{meant}`?")).unwrap_or_default();
        Error::new(format!("`{option}` names `{name}`, which is no input of the spec{hint}"))
    })
}

fn wanted(request: &Request, index: usize) -> Wanted {
    let input = &request.inputs[index];
    let feed = match input.source {
        Source::Named(ref names) => Feed::Named(names.clone()),
        Source::Time(exponent) => {
            let field = Field::whole(index, input.ty);
            Feed::Time(Timer::new(&input.name, field, time::femtoseconds(exponent), request.time_uses[index]))
        }
        Source::FirstEvent => Feed::FirstEvent,
    };
    let lexicon = match &input.notation {
        Notation::Number => None,
        Notation::Text => Some(Lexicon::Open(request.texts.clone())),
        Notation::Enum(enumeration) => {
            // VHDL simulators write names in lower case, and C programs in upper case.
            let spellings = enumeration
                .variants
                .iter()
                .flat_map(|(name, value)| [name.to_lowercase(), name.to_uppercase()].map(|name| (name, value)));
            let exact = enumeration.variants.iter().map(|(name, value)| (name.clone(), value));
            let entries = spellings.chain(exact).map(|(name, value)| (name.into_bytes().into(), Some(value.clone())));
            Some(Lexicon::Listed(entries.collect()))
        }
    };
    Wanted { name: input.name.clone(), ty: input.ty, feed, default: input.default.clone(), radix: None, lexicon }
}

fn add_texts(input: &mut Wanted, texts: &[(String, String)]) -> Result<()> {
    let Lexicon::Listed(values) = input.lexicon.get_or_insert_with(|| Lexicon::Listed(Default::default())) else {
        return Err(Error::new(format!("`{}` has the type `text`, so it needs no `--text`", input.name)));
    };
    for (text, number) in texts {
        let value = number::parse(number.as_bytes(), input.ty, None, &input.name);
        values.insert(text.as_bytes().into(), value.map_err(|error| error.at("in `--text`"))?);
    }
    Ok(())
}

impl Job {
    pub fn new(request: &Request, options: &Options) -> Result<Job> {
        let mut inputs: Vec<Wanted> = (0..request.inputs.len()).map(|index| wanted(request, index)).collect();
        let named = |name: &str, option: &str| input_named(&request.inputs, name, option);
        let mapped = options.map.iter().map(|(name, signal)| (name, "--map", Feed::Named(vec![signal.clone()])));
        let joined = options.join.iter().map(|(name, signals)| (name, "--join", Feed::Joined(signals.clone())));
        for (name, option, feed) in mapped.chain(joined) {
            let input = &mut inputs[named(name, option)?];
            input.feed = feed;
            // A signal that the user has named must be there.
            input.default = None;
        }
        for (name, radix) in &options.radix {
            inputs[named(name, "--radix")?].radix = Some(*radix);
        }
        for (name, texts) in &options.text {
            add_texts(&mut inputs[named(name, "--text")?], texts)?;
        }
        let sample = options.sample.or(request.sampling.filter(|_| !options.asks_for_clock()));
        let options = Options { sample, ..options.clone() };
        Ok(Job { inputs, monitored: request.monitored, options, counts_events: request.counts_events })
    }

    /// An event at which every input is 0.
    pub fn blank_event(&self) -> Event {
        Event::new(self.inputs.iter().map(|input| input.ty))
    }

    pub fn timers(&self) -> impl Iterator<Item = &Timer> {
        self.inputs.iter().filter_map(|input| if let Feed::Time(timer) = &input.feed { Some(timer) } else { None })
    }

    /// The inputs that mark the first event.
    pub fn marks(&self) -> impl Iterator<Item = usize> {
        (0..self.inputs.len()).filter(|&index| matches!(self.inputs[index].feed, Feed::FirstEvent))
    }
}
