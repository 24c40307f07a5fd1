//! Where the events of a batch are, in little memory.

use crate::batch::{Batch, Origin};
use crate::time::Time;

/// The origins of a batch's events, without their values.
pub struct Outline {
    batch: Batch,
    /// If the times are evenly spaced, the first and the distance. The batch then has none.
    even: Option<(Time, i128)>,
}

fn count(time: Time) -> i128 {
    let (Time::Exact(count) | Time::OfDay(count) | Time::Date(count) | Time::Ticks(count)) = time;
    count
}

fn later(mut time: Time, span: i128) -> Time {
    let (Time::Exact(count) | Time::OfDay(count) | Time::Date(count) | Time::Ticks(count)) = &mut time;
    *count += span;
    time
}

fn even_spacing(batch: &Batch) -> Option<(Time, i128)> {
    let times = batch.times();
    let &[Some(first), Some(second), ..] = times else { return None };
    let step = count(second) - count(first);
    let is_even = times.windows(2).all(|pair| pair[0].map(|time| later(time, step)) == pair[1]);
    (is_even && times.len() as u64 == batch.events()).then_some((first, step))
}

impl Outline {
    /// The outline of a batch.
    pub fn of(batch: &Batch) -> Outline {
        let even = even_spacing(batch);
        Outline { batch: batch.without_values(even.is_none()), even }
    }

    /// The number of events.
    pub fn events(&self) -> u64 {
        self.batch.events()
    }

    /// About the memory that it takes.
    pub fn bytes(&self) -> usize {
        size_of::<Outline>() + self.batch.bytes_of_origins()
    }

    /// The origin of an event, which is counted from its first.
    pub fn origin(&self, event: u64) -> Origin {
        let origin = self.batch.origin(event);
        let even = self.even.map(|(start, step)| later(start, step * i128::from(event)));
        Origin { time: even.or(origin.time), ..origin }
    }
}
