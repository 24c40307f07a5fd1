//! A scene as a table of text.

use std::fmt::{Display, Formatter, Result};

use crate::{Scene, Step};

/// Side by side, each run has room for this many signals; one below the other, there is room for more.
const MOST_ACROSS: usize = 6;
const MOST_DOWN: usize = 24;
const MARGIN: u64 = 2;

/// Cells, and a remark behind them.
type Row = (Vec<String>, String);

fn table(f: &mut Formatter, rows: &[Row]) -> Result {
    let width = |column: usize| {
        rows.iter().filter_map(|(cells, _)| cells.get(column)).map(|cell| cell.chars().count()).max().unwrap_or(0)
    };
    for (cells, remark) in rows {
        let cells: String =
            cells.iter().enumerate().map(|(column, cell)| format!("  {cell:>0$}", width(column))).collect();
        writeln!(f, "{}", format!("  {cells}  {remark}").trim_end())?;
    }
    Ok(())
}

impl Scene {
    /// At most `room` signals, in order. Those that differ where it matters are the last to go.
    fn chosen(&self, room: usize) -> Vec<usize> {
        let (mut signals, marks): (Vec<usize>, _) =
            ((0..self.signals.len()).collect(), [self.deciding_position(), self.first_difference()]);
        signals.sort_by_key(|&signal| marks.map(|mark| !mark.is_some_and(|position| self.differs(signal, position))));
        signals.truncate(room);
        signals.sort();
        signals
    }

    /// A row for each signal, and a column for each of a few events.
    fn downwards(&self, signals: &[usize], steps: &[Option<&Step>]) -> Vec<Row> {
        let row = |name: &str, cell: &dyn Fn(&Step) -> String| {
            [name.to_owned()].into_iter().chain(steps.iter().map(|step| step.map_or("...".to_owned(), cell))).collect()
        };
        let mut rows = vec![(row("event", &|step| step.event.to_string()), String::new())];
        rows.extend(
            self.has_times().then(|| (row("time", &|step| step.time.clone().unwrap_or_default()), String::new())),
        );
        for &index in signals {
            let (signal, remark) = (&self.signals[index], if self.differs(index, 0) { "<- differs" } else { "" });
            rows.push((row(&signal.name, &|step| signal.show(&step.values[index])), remark.to_owned()));
        }
        rows
    }

    fn remark(&self, position: u64, first_difference: Option<u64>) -> String {
        let differing = (0..self.signals.len()).filter(|&signal| self.differs(signal, position));
        let names: Vec<&str> = differing.take(MOST_ACROSS).map(|signal| self.signals[signal].name.as_str()).collect();
        let kind = if Some(position) == first_difference { "first difference" } else { "differs" };
        let remarks = [
            (!names.is_empty()).then(|| format!("{kind}: {}", names.join(", "))),
            (Some(position) == self.deciding_position()).then(|| "verdict".to_owned()),
        ];
        remarks
            .into_iter()
            .flatten()
            .reduce(|first, second| format!("{first}; {second}"))
            .map_or(String::new(), |remark| format!("<- {remark}"))
    }

    /// A row for each position, with the runs side by side.
    fn across(&self, signals: &[usize], positions: &[Option<u64>]) -> Vec<Row> {
        let (has_times, first_difference) = (self.has_times(), self.first_difference());
        let block = |event: String, time: String, values: Vec<String>| {
            ["|".to_owned(), event].into_iter().chain(has_times.then_some(time)).chain(values)
        };
        let names = |_| {
            block(
                "event".to_owned(),
                "time".to_owned(),
                signals.iter().map(|&signal| self.signals[signal].name.clone()).collect(),
            )
        };
        let row = |&position: &Option<u64>| {
            let Some(position) = position else { return (vec!["...".to_owned()], String::new()) };
            let cells = self.runs.iter().flat_map(|run| match run.at(position) {
                Some(Step { event, time, values, .. }) => block(
                    event.to_string(),
                    time.clone().unwrap_or_default(),
                    signals.iter().map(|&signal| self.signals[signal].show(&values[signal])).collect(),
                ),
                None => block(String::new(), String::new(), vec![String::new(); signals.len()]),
            });
            ([position.to_string()].into_iter().chain(cells).collect(), self.remark(position, first_difference))
        };
        let heading =
            (["step".to_owned()].into_iter().chain(self.runs.iter().flat_map(names)).collect(), String::new());
        [heading].into_iter().chain(positions.iter().map(row)).collect()
    }
}

/// Positions in order, with `None` for each gap between them.
pub fn with_gaps(positions: &[u64]) -> Vec<Option<u64>> {
    let stretches = positions.chunk_by(|a, b| a + 1 == *b).map(|stretch| stretch.iter().copied().map(Some).collect());
    stretches.collect::<Vec<Vec<Option<u64>>>>().join(&None)
}

impl Display for Scene {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let positions = with_gaps(&self.focus(MARGIN));
        let is_across = self.runs.len() > 1 && positions.len() > 1;
        let signals = self.chosen(if is_across { MOST_ACROSS } else { MOST_DOWN });
        let steps: Vec<Option<&Step>> =
            self.runs.iter().flat_map(|run| positions.iter().map(|position| run.at((*position)?))).collect();
        table(f, &if is_across { self.across(&signals, &positions) } else { self.downwards(&signals, &steps) })?;
        match self.signals.len() - signals.len() {
            0 => Ok(()),
            more => writeln!(f, "    `--report` and `--witness` show {more} more of the signals"),
        }
    }
}
