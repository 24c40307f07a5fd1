//! One simulator, and what it has found.

use num_bigint::BigUint;
use twinwatch_circuit::{Flag, OutputId, Role};
use twinwatch_plan::Target;
use twinwatch_report::{Finding, Incomplete, Monitor, Open, Outputs, Reason, Verdict, read_finding};
use twinwatch_sim::{Simulator, Stimulus};

use crate::listing::Listing;
use crate::open::open_items;
use crate::sizing::{sizing, spreads};

/// Judges the properties of a monitor. Its events are numbered from 0.
pub struct Judge<'a> {
    monitor: &'a Monitor,
    simulator: Simulator<'a>,
    /// The properties that go on after a violation, as a mask.
    resumed: u64,
    /// The violations of those, as far as they are wanted.
    listings: Vec<Listing>,
    lists_all: bool,
    /// Whether there is memory to list violations, and not only to count them.
    pub has_room: bool,
    /// The event before which some were first missed, and why.
    first_loss: Option<(u64, String)>,
}

impl<'a> Judge<'a> {
    /// `listed` is the mask of the properties whose every violation is wanted.
    pub fn new(monitor: &'a Monitor, listed: u64) -> Judge<'a> {
        let circuit = if listed == 0 { &monitor.plan.circuit } else { monitor.resuming_circuit() };
        let mut resumed = 0;
        let mut listings = Vec::new();
        for (output, role) in circuit.outputs.iter().map(|output| &output.role).enumerate().filter(|_| listed != 0) {
            if let Role::Flag(Flag::Violated, index) = *role
                && !monitor.plan.properties[index].explanation.fails_for_good
            {
                resumed |= 1 << index;
                listings.extend((listed >> index & 1 == 1).then(|| Listing::new(index, OutputId(output))));
            }
        }
        let simulator = Simulator::new(circuit);
        Judge { monitor, simulator, resumed, listings, lists_all: listed != 0, has_room: true, first_loss: None }
    }

    pub fn events(&self) -> u64 {
        self.simulator.events()
    }

    /// Hears that events are missing here.
    pub fn lose(&mut self, advice: &str) {
        self.first_loss.get_or_insert_with(|| (self.simulator.events(), advice.to_owned()));
        self.simulator.lost();
    }

    /// Hears that unknown values are no longer those of a power-up.
    pub fn powered_up(&mut self) {
        self.simulator.powered_up();
    }

    /// Hears that another capture begins.
    pub fn restart(&mut self) {
        self.simulator.restart();
    }

    /// The violations of the properties in this mask are no longer wanted.
    pub fn forget(&mut self, properties: u64) {
        self.listings.retain(|listing| properties >> listing.property & 1 == 0);
    }

    /// Takes events.
    pub fn take(&mut self, events: Stimulus) {
        let flags: Vec<OutputId> = self.listings.iter().map(|listing| listing.flag).collect();
        self.simulator.play(events, &flags, &mut |moments| {
            for listing in &mut self.listings {
                for event in moments.at_one(listing.flag) {
                    listing.add(&self.monitor.plan, moments, event, self.has_room);
                }
            }
            // A flag that stays up is a violation to list at each event.
            if flags.iter().any(|&flag| moments.ends_at_one(flag)) { 0 } else { u64::MAX }
        });
    }

    fn listing(&self, index: usize) -> Option<&Listing> {
        self.listings.iter().find(|listing| listing.property == index)
    }

    /// The properties that are violated and those that are satisfied, as masks.
    pub fn verdicts(&self) -> [u64; 2] {
        let [violated, satisfied, _] = self.flags();
        let listed = self.listings.iter().filter(|listing| listing.first.is_some());
        [listed.fold(violated, |mask, listing| mask | 1 << listing.property), satisfied]
    }

    /// What the simulator says now. A property that goes on after a violation is pending here.
    pub fn latest(&self, index: usize) -> Finding {
        let mut finding = read_finding(self.monitor, self, index);
        if let (Some(Reason::LostEvents), Some((event, advice))) = (finding.reason(), &self.first_loss) {
            finding.incomplete =
                Some(Incomplete { reason: Reason::LostEvents, at: Some(*event), advice: advice.clone() });
        }
        finding
    }

    /// What is known of a property so far, but for what is open and the list of its violations.
    pub fn finding(&self, index: usize) -> Finding {
        let mut finding = self.latest(index);
        let mut sizing = sizing(&self.monitor.plan, index, &self.simulator, finding.event);
        // Only the first reason is kept, so any may hide that a fixed store was full later.
        let is_fixed = self.monitor.plan.target == Target::BoundedHost;
        if finding.gap().is_some_and(|reason| is_fixed || reason == Reason::Capacity) {
            sizing.forget_needs();
        }
        finding.sizing = Some(sizing);
        if let Some(first) = self.listing(index).and_then(|listing| listing.first.clone()) {
            finding.verdict = Verdict::Violated;
            finding.event = Some(first.event);
            finding.witness = first.witness;
            finding.ended_at = None;
            finding.incomplete.take_if(|incomplete| incomplete.at.is_none_or(|at| at > first.event));
        }
        finding
    }

    /// What is open if the capture ends here. Nothing is listed that a missed event or a dropped entry could have closed.
    pub fn open(&self, index: usize) -> Vec<Open> {
        let latest = self.latest(index);
        let is_whole = latest.incomplete.is_none_or(|incomplete| incomplete.at.is_none_or(|at| at == self.events()));
        if latest.verdict == Verdict::Pending && is_whole {
            open_items(self.monitor, &self.simulator, index)
        } else {
            Vec::new()
        }
    }

    /// What is known of a property, but for what is open. The list of its violations moves into the finding.
    pub fn conclude(&mut self, index: usize) -> Finding {
        let mut finding =
            Finding { spreads: spreads(&self.monitor.plan, index, &self.simulator), ..self.finding(index) };
        let incomplete = self.latest(index).gap();
        if let Some(listing) = self.listings.iter_mut().find(|listing| listing.property == index) {
            finding.all = listing.first.is_some().then(|| listing.take(incomplete));
        } else if self.lists_all {
            finding.list_as_only_violation();
        }
        finding
    }
}

impl Outputs for Judge<'_> {
    fn flags(&self) -> [u64; 3] {
        let [violated, satisfied, incomplete] = self.simulator.flags();
        [violated & !self.resumed, satisfied, incomplete]
    }

    fn output(&self, output: OutputId) -> Option<BigUint> {
        Some(self.simulator.output(output))
    }
}
