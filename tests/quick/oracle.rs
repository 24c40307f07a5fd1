//! What a monitor must say of a trace: on the host just what the reference says, and with fixed stores nothing false.

use std::cell::RefCell;
use std::collections::BTreeMap;

use num_bigint::BigInt;
use twinwatch_circuit::OutputId;
use twinwatch_lang::{Body, Cut, Spec, Type};
use twinwatch_plan::{Options, Plan, Reason, StoreKind, Stores, Target};
use twinwatch_reference::{Judgement, Verdict, judge};
use twinwatch_sim::{Simulator, Stimulus};

use crate::support::random::{self, Draw, Family, Sample};
use crate::support::{Trace, compile, seeds};

/// What a monitor says of its first property.
#[derive(Debug, Default, PartialEq)]
pub struct Said {
    pub verdict: Option<(Verdict, usize)>,
    pub incomplete: Option<(usize, &'static str)>,
    pub witness: Vec<(usize, usize)>,
    /// On the host: the events that opened what it owes at the end.
    pub owed: Vec<u64>,
}

/// What goes wrong with a trace on its way to a monitor.
#[derive(Default)]
pub struct Damage {
    lost: Vec<usize>,
    /// Events and inputs whose values are unknown.
    unknown: Vec<(usize, usize)>,
}

impl Damage {
    pub fn losing(lost: impl IntoIterator<Item = usize>) -> Damage {
        Damage { lost: Vec::from_iter(lost), ..Damage::default() }
    }
}

pub fn monitor(spec: &Spec, plan: &Plan, trace: &Trace, damage: &Damage) -> Said {
    let mut simulator = Simulator::new(&plan.circuit);
    let mut said = Said::default();
    let readout = &plan.properties[0].readout;
    let delivered: Vec<usize> = (0..trace.len()).filter(|event| !damage.lost.contains(event)).collect();
    for (event, values) in trace.iter().enumerate() {
        for (index, (value, input)) in values.iter().zip(&spec.inputs).enumerate() {
            let known = !damage.unknown.contains(&(event, index));
            simulator.set_input(
                index,
                &if known { Type::unsigned(input.ty.width).wrap(value).to_u64_digits().1 } else { Vec::new() },
            );
            if readout.coverage.is_some() {
                simulator.set_input(spec.inputs.len() + index, &[known.into()]);
            }
        }
        if damage.lost.contains(&event) {
            simulator.lost()
        } else {
            simulator.step()
        }
        let number = |output| usize::try_from(simulator.output(output)).unwrap();
        let [violated, satisfied, incomplete] = simulator.flags().map(|mask| mask & 1 == 1);
        assert!(!(violated && satisfied));
        if incomplete && said.incomplete.is_none() {
            assert_eq!(said.verdict, None, "a decided property became incomplete");
            said.incomplete = Some((event, Reason::ALL[number(readout.reason) - 1].name()));
        }
        if (violated || satisfied) && said.verdict.is_none() {
            said.verdict = Some((if violated { Verdict::Violated } else { Verdict::Satisfied }, event));
            assert_eq!(delivered[number(readout.event)], event);
            said.witness =
                readout.runs.iter().map(|run| (delivered[number(run.first)], delivered[number(run.last)])).collect();
        }
    }
    let debts = readout.coverage.iter().flat_map(|coverage| &coverage.debts);
    said.owed = debts.flat_map(|debts| debts.owed(&simulator)).map(|owed| owed.opened).collect();
    said
}

/// Taking a trace in batches of any sizes, in some of which events are held, leaves every output as taking it event by
/// event does.
pub fn assert_batches_agree(spec: &Spec, plan: &Plan, trace: &Trace, random: &mut fastrand::Rng) {
    let mut single = Simulator::new(&plan.circuit);
    let mut batched = Simulator::new(&plan.circuit);
    let mut done = 0;
    let words = |value: &BigInt, width: u32| {
        Type::unsigned(width)
            .wrap(value)
            .iter_u64_digits()
            .chain(std::iter::repeat(0))
            .take(width.div_ceil(64) as usize)
            .collect()
    };
    let known = |random: &mut fastrand::Rng| vec![u64::from(random.u8(..200) != 0)];
    let event = |values: &Vec<BigInt>| {
        values
            .iter()
            .zip(&spec.inputs)
            .map(|(value, input)| words(value, input.ty.width))
            .chain(values.iter().map(|_| known(random)))
            .collect()
    };
    let events: Vec<Vec<Vec<u64>>> = trace.iter().map(event).collect();
    while done < events.len() {
        let batch = &events[done..events.len().min(done + random.usize(1..20))];
        let holds = random.u8(..4) == 0;
        let first = single.events();
        let mut ends = Vec::new();
        for event in batch {
            event.iter().enumerate().for_each(|(input, words)| single.set_input(input, words));
            let count = if holds && random.u8(..6) == 0 { random.u8(2..24) } else { 1 };
            (0..count).for_each(|_| single.step());
            ends.extend(holds.then(|| single.events() - first));
        }
        let columns: Vec<Vec<u64>> =
            (0..batch[0].concat().len()).map(|word| batch.iter().map(|event| event.concat()[word]).collect()).collect();
        batched
            .steps(Stimulus::new(batch.len(), &columns.iter().map(Vec::as_slice).collect::<Vec<_>>()).with_ends(&ends));
        // Once a property is decided, only what explains its verdict is still of interest.
        let readout = &plan.properties[0].readout;
        let runs = readout.runs.iter().chain(readout.instance.iter().map(|(_, held)| held));
        let witness = runs.flat_map(|run| [run.first, run.last].into_iter().chain(run.values.iter().map(|it| it.at)));
        let outputs: Vec<OutputId> = match single.flags() {
            [0, 0, _] => (0..plan.circuit.outputs.len()).map(OutputId).collect(),
            _ => witness.chain([readout.event, readout.reason]).chain(readout.taken_at.iter().copied()).collect(),
        };
        assert_eq!(single.flags(), batched.flags());
        for output in outputs {
            assert_eq!(
                single.output(output),
                batched.output(output),
                "{}",
                plan.circuit[plan.circuit[output].register].name
            );
        }
        done += batch.len();
    }
}

/// Whether a verdict may fall before the reference's: only on a stream, and only if no continuation gives the other.
fn may_be_early(spec: &Spec, trace: &Trace, (verdict, event): (Verdict, usize)) -> bool {
    let mut random = fastrand::Rng::with_seed(event as u64);
    let mut continuation = || {
        let value = |input: &twinwatch_lang::Input| input.ty.wrap(&BigInt::from(random.u64(..)));
        spec.inputs.iter().map(value).collect()
    };
    let mut contradicts = |_| {
        let longer: Trace = trace[..=event].iter().cloned().chain((0..16).map(|_| continuation())).collect();
        judge(spec, &longer)[0].verdict.is_some_and(|(other, _)| other != verdict)
    };
    matches!(spec.properties[0].body, Body::Stream(_)) && !(0..12).any(&mut contradicts)
}

/// Holds the unbounded monitor to the reference. Returns whether it decided earlier.
fn assert_exact(spec: &Spec, trace: &Trace, said: &Said, truth: &Judgement) -> bool {
    let decided = truth.verdict.map(|(_, event)| event).or(truth.incomplete.map(|(event, _)| event));
    if let Some(early) = said.verdict.filter(|&(_, event)| decided.is_none_or(|decided| event < decided)) {
        assert!(
            truth.verdict.is_none_or(|(verdict, _)| verdict == early.0) && may_be_early(spec, trace, early),
            "{said:?} is early: {truth:?}"
        );
        return true;
    }
    assert_eq!((said.verdict, said.incomplete), (truth.verdict, truth.incomplete));
    if said.verdict.is_none() && said.incomplete.is_none() {
        assert_eq!(!said.owed.is_empty(), truth.owes, "{said:?} at the end: {truth:?}");
        assert!(said.owed.iter().all(|&opened| opened < trace.len() as u64), "{said:?}");
    }
    // Where a part of a run is already too long, a witness may show just that part.
    let has_duration = spec.properties[0].terms().iter().any(|&term| spec.terms.facts(term).duration);
    let shows = |shown: &(usize, usize), run: &(usize, usize)| {
        shown == run || has_duration && shown.0 == run.0 && shown.1 < run.1
    };
    let is_witness = |tuple: &Vec<(usize, usize)>| {
        tuple.iter().all(|run| said.witness.iter().any(|shown| shows(shown, run)))
            && said.witness.iter().all(|shown| tuple.iter().any(|run| shows(shown, run)))
    };
    assert!(said.witness.is_empty() || truth.witnesses.iter().any(is_witness), "{said:?} is no witness: {truth:?}");
    false
}

/// No false alarm, and no silent miss.
pub fn assert_promises(said: &Said, exact: &Said) {
    if let Some((verdict, event)) = said.verdict {
        assert!(
            exact.verdict.is_some_and(|(true_verdict, at)| true_verdict == verdict && at <= event),
            "false alarm: {said:?}, {exact:?}"
        );
    }
    let trusted_until = said.incomplete.map_or(usize::MAX, |(event, _)| event);
    assert!(
        exact.verdict.is_none_or(|(_, event)| event >= trusted_until || said.verdict == exact.verdict),
        "silent miss: {said:?}, {exact:?}"
    );
    assert!(
        exact.incomplete.is_none_or(|(event, _)| event >= trusted_until),
        "silently incomplete: {said:?}, {exact:?}"
    );
}

/// An overlap that is missed cannot stop a monitor, which begins again at a `reset`. Its verdict must then be true of
/// the stream without the runs before that.
fn assert_promises_after_loss(spec: &Spec, trace: &Trace, said: &Said, exact: &Said) {
    let (Some((_, "overlap")), None, Some((verdict, _))) = (exact.incomplete, exact.verdict, said.verdict) else {
        return assert_promises(said, exact);
    };
    let Body::Runs(over) = &spec.properties[0].body else { panic!("only runs overlap") };
    let mut ignoring = spec.clone();
    if let Cut::Between { ignoring_restarts, .. } = &mut ignoring.runs[over.runs].cut {
        *ignoring_restarts = true;
    }
    assert!(spec.properties[0].reset.is_some(), "{said:?} after an overlap");
    assert_eq!(judge(&ignoring, trace)[0].verdict.map(|(verdict, _)| verdict), Some(verdict), "false alarm: {said:?}");
}

/// How often each thing happened, so that a test can show that it tested something.
#[derive(Debug, Default)]
pub struct Tally(pub BTreeMap<&'static str, usize>);

impl Tally {
    fn count(&mut self, what: &'static str, happened: bool) {
        *self.0.entry(what).or_default() += usize::from(happened);
    }

    pub fn assert_at_least(&self, minimums: &[(&str, usize)]) {
        eprintln!("{self:?}");
        minimums.iter().for_each(|&(what, least)| {
            assert!(self.0.get(what).is_some_and(|&count| count >= least), "too few: {what} in {self:?}")
        });
    }
}

/// No trace violates a property that was refused because it cannot fail.
fn assert_cannot_fail(sample: &Sample, spec: &Spec, tally: &mut Tally) {
    tally.count("cannot fail", true);
    let mut random = fastrand::Rng::with_seed(sample.seed);
    for _ in 0..8 {
        let mut event = || spec.inputs.iter().map(|input| input.ty.wrap(&random.u8(..4).into())).collect();
        let trace: Trace = (0..12).map(|_| event()).collect();
        assert!(!matches!(judge(spec, &trace)[0].verdict, Some((Verdict::Violated, _))), "{trace:?}");
    }
}

pub fn examine(sample: &Sample, tally: &mut Tally) {
    let spec = compile(&sample.source);
    let device = match twinwatch_plan::plan(&spec, Target::Device) {
        Ok(device) => device,
        Err(errors) if errors[0].message.contains("cannot fail") => return assert_cannot_fail(sample, &spec, tally),
        Err(_) => return tally.count("refused", true),
    };
    let plan = |target, stores| twinwatch_plan::plan(&spec, Options { target, stores });
    let host = plan(Target::Host, Stores::Cheapest).unwrap();
    let bounded = plan(Target::BoundedHost, Stores::Cheapest).unwrap();
    // Some guesses need their slices, and have no more general form.
    let general = |target, stores| plan(target, stores).or_else(|_| plan(target, Stores::Cheapest)).unwrap();
    let mut others = Vec::from([Stores::Pools, Stores::Constraints].map(|stores| general(Target::Host, stores)));
    let has_archive = others[1].properties[0].explanation.stores.iter().any(|it| it.kind == StoreKind::Constraints);
    tally.count("constraints", has_archive);
    others.extend(has_archive.then(|| general(Target::Host, Stores::Sieves)));
    let pooled_device = general(Target::Device, Stores::Pools);
    device.properties[0].explanation.stores.iter().for_each(|store| tally.count(store.kind.name(), true));
    let whole = Damage::default();
    for trace in sample.traces(&spec, &device.circuit) {
        // The damage must not depend on the traces before, which shrinking leaves out.
        let first_event: u64 = trace[0].iter().flat_map(BigInt::iter_u32_digits).map(u64::from).sum();
        let mut random = fastrand::Rng::with_seed(sample.seed + (first_event << 32));
        let truth = judge(&spec, &trace).remove(0);
        let exact = monitor(&spec, &host, &trace, &whole);
        tally.count("early", assert_exact(&spec, &trace, &exact, &truth));
        // One plan may decide before the reference where another does not.
        let by_others: Vec<Said> = others.iter().map(|plan| monitor(&spec, plan, &trace, &whole)).collect();
        by_others.iter().for_each(|said| _ = assert_exact(&spec, &trace, said, &truth));
        for plan in [&host, &others[0], &others[1], &bounded] {
            assert_batches_agree(&spec, plan, &trace, &mut random);
        }
        tally.count("owes", exact.verdict.is_none() && !exact.owed.is_empty());
        tally.count("uneven", exact.incomplete.is_some_and(|(_, reason)| reason == "uneven"));
        tally.count("pending", exact.verdict.is_none());
        tally.count("decided late", exact.verdict.is_some_and(|(_, event)| event >= 8));

        let fixed = monitor(&spec, &device, &trace, &whole);
        assert_eq!(Said { owed: Vec::new(), ..monitor(&spec, &bounded, &trace, &whole) }, fixed);
        for fixed in [fixed, monitor(&spec, &pooled_device, &trace, &whole)] {
            assert_promises(&fixed, &exact);
            let starved = fixed.incomplete.is_some_and(|(_, reason)| ["capacity", "length"].contains(&reason));
            tally.count("starved", starved);
            tally.count("caught while starved", starved && fixed.verdict.is_some());
        }

        for gaps in [1, 2] {
            let gap = |_| {
                let from = random.usize(..trace.len());
                from..from + random.usize(1..4)
            };
            let damage = Damage::losing((0..gaps).flat_map(gap));
            let from = *damage.lost.iter().min().unwrap();
            let after_loss = monitor(&spec, &device, &trace, &damage);
            assert_eq!(Said { owed: Vec::new(), ..monitor(&spec, &bounded, &trace, &damage) }, after_loss);
            for said in [&after_loss, &monitor(&spec, &host, &trace, &damage)] {
                assert_promises_after_loss(&spec, &trace, said, &exact);
                assert!(said.incomplete.is_some() || said.verdict.is_some_and(|(_, event)| event < from));
            }
            tally.count("caught after a loss", after_loss.verdict.is_some_and(|(_, event)| event > from));
        }

        // The trace is one way to fill in what is unknown, so all that is said must be true of it. Conditions count as
        // false until they have been known, so the first events stay whole.
        let unknown = (0..random.usize(1..4))
            .map(|_| (random.usize(..trace.len()) + 4, random.usize(..spec.inputs.len())))
            .collect();
        let damage = Damage { unknown, ..Damage::default() };
        for (plan, exact) in others.iter().zip(&by_others).chain([(&host, &exact), (&bounded, &exact)]) {
            let blurred = monitor(&spec, plan, &trace, &damage);
            assert_promises(&blurred, exact);
            tally.count(
                "needed an unknown value",
                blurred.incomplete.is_some_and(|(_, reason)| reason == "unknown_value"),
            );
        }
    }
}

pub fn sample(family: Family, seed: u64, length: usize) -> Sample {
    Sample::new(random::spec(&mut Draw::new(seed), family, 1), seed, length)
}

pub fn examine_all(family: Family, count: u64, length: usize) -> Tally {
    let tally = RefCell::default();
    seeds(count).for_each(|seed| sample(family, seed, length).check(|sample| examine(sample, &mut tally.borrow_mut())));
    tally.into_inner()
}

/// The same, for a family of which few specs may be refused.
pub fn sweep(family: Family, count: u64, length: usize) -> Tally {
    let tally = examine_all(family, count, length);
    assert!(tally.0.get("refused").is_none_or(|&refused| refused * 10 < seeds(count).count()), "{tally:?}");
    tally
}
