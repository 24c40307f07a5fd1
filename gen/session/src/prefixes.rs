//! A second look at a property over runs that one capture of several has stopped.
//!
//! From an overlap or a lost event on, a monitor gives no verdict. In a regression that would hide a violation in any
//! capture that is named later. So each capture is cut where it stops the property, and what is left is judged again.

use twinwatch_report::{Finding, Monitor, Reason, Verdict};

use crate::error::Error;
use crate::feed::{Feed, Item};
use crate::judge::Judge;
use crate::worker::Notice;

/// The event from which a property can no longer be trusted with a capture.
fn stop(finding: &Finding) -> Option<u64> {
    let incomplete = finding.incomplete.as_ref()?;
    let stops = [Reason::Overlap, Reason::Assumption, Reason::LostEvents, Reason::UnknownValue];
    incomplete.at.filter(|_| stops.contains(&incomplete.reason))
}

/// Whether a second look could decide a property.
pub fn is_stopped(finding: &Finding) -> bool {
    finding.verdict == Verdict::Pending && stop(finding).is_some()
}

/// For each capture that has events, how many of them each of these properties can use.
fn prefixes(monitor: &Monitor, mut feed: Feed, properties: &[usize]) -> Result<Vec<Vec<u64>>, Error> {
    let usable =
        |judge: Judge| properties.iter().map(|&index| stop(&judge.latest(index)).unwrap_or(u64::MAX)).collect();
    let mut prefixes = Vec::new();
    let mut current: Option<Judge> = None;
    while let Some(item) = feed.next_item()? {
        match item {
            Item::Events(events) => {
                prefixes.extend(current.take_if(|_| events.restarts).map(usable));
                current.get_or_insert_with(|| Judge::new(monitor, 0)).take(events.stimulus());
            }
            Item::Notice(Notice::Loss(advice)) => current.iter_mut().for_each(|judge| judge.lose(&advice)),
            Item::Notice(Notice::PoweredUp) => current.iter_mut().for_each(Judge::powered_up),
            Item::Notice(_) => {}
        }
    }
    prefixes.extend(current.map(usable));
    Ok(prefixes)
}

/// The judge of one property, which skips the end of some captures.
struct Retrial<'a> {
    judge: Judge<'a>,
    /// For each capture, the number of its first event for the judge and in the session.
    starts: Vec<(u64, u64)>,
    /// How many more events of the current capture it takes.
    left: u64,
}

impl Retrial<'_> {
    fn finding(mut self, index: usize) -> Finding {
        let mut finding = self.judge.conclude(index);
        finding.renumber(|event| {
            let (own, in_session) = self.starts[self.starts.partition_point(|&(own, _)| own <= event) - 1];
            event - own + in_session
        });
        finding
    }
}

/// Judges these properties again, and gives them the verdicts that this finds. `open` reads the captures from the start.
pub fn retry(
    monitor: &Monitor,
    open: impl Fn() -> Feed,
    properties: &[usize],
    lists_all: bool,
    findings: &mut [Finding],
) -> Result<(), Error> {
    let mut prefixes = prefixes(monitor, open(), properties)?.into_iter();
    let retrial = |&index: &usize| Retrial {
        judge: Judge::new(monitor, u64::from(lists_all) << index),
        starts: Vec::new(),
        left: 0,
    };
    let mut retrials: Vec<Retrial> = properties.iter().map(retrial).collect();
    let mut feed = open();
    let mut event = 0;
    while let Some(item) = feed.next_item()? {
        if let Item::Notice(Notice::PoweredUp) = item {
            retrials.iter_mut().for_each(|retrial| retrial.judge.powered_up());
        }
        let Item::Events(events) = item else { continue };
        if events.restarts {
            for (retrial, prefix) in retrials.iter_mut().zip(prefixes.next().unwrap_or_default()) {
                retrial.judge.restart();
                retrial.starts.push((retrial.judge.events(), event));
                retrial.left = prefix;
            }
        }
        for retrial in &mut retrials {
            let usable = events.stimulus().split_off(retrial.left);
            retrial.left -= usable.count();
            retrial.judge.take(usable);
        }
        event += events.batch.events();
    }
    for (&index, retrial) in properties.iter().zip(retrials) {
        let Finding { verdict, event, witness, mut all, .. } = retrial.finding(index);
        let before = std::mem::take(&mut findings[index]);
        all.iter_mut().for_each(|all| all.incomplete = before.reason());
        // Had the captures come in another order, a satisfied property would never have met the stop.
        let incomplete = before.incomplete.clone().filter(|_| verdict != Verdict::Satisfied);
        findings[index] = Finding { verdict, event, witness, all, incomplete, ..before };
    }
    Ok(())
}
