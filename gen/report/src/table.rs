//! A scene as a table that fits a terminal.

use std::fmt::{Display, Formatter, Result};

use num_bigint::BigInt;

use crate::scene::{Scene, Signal, Step, with_gaps};

/// The width of a terminal.
pub const COLUMNS: usize = 120;
/// Side by side, each run has room for this many signals; one below the other, there is room for more.
const MOST_ACROSS: usize = 6;
const MOST_DOWN: usize = 24;
/// How many positions are shown on each side of what matters.
const MARGIN: u64 = 2;
/// Of a wider value, the table has the word that matters most.
const WORD_BITS: u64 = 64;
const LONGEST_CELL: usize = 24;

/// Cells, and a remark behind them.
struct Row {
    cells: Vec<String>,
    remark: String,
}

/// A signal of the table.
struct Column<'a> {
    index: usize,
    signal: &'a Signal,
    /// The lowest bit that is shown, if not all are.
    low: Option<u64>,
}

impl Column<'_> {
    fn new(scene: &Scene, index: usize) -> Column<'_> {
        let is_wide = scene.steps().any(|step| step.values[index].as_ref().is_some_and(|it| it.bits() > WORD_BITS));
        let low = is_wide.then(|| telling_bit(scene, index) / WORD_BITS * WORD_BITS);
        Column { index, signal: &scene.signals[index], low }
    }

    fn heading(&self) -> String {
        let Some(low) = self.low else { return self.signal.name.clone() };
        let high = (low + WORD_BITS).min(self.signal.ty.width.into()) - 1;
        format!("{}[{high}:{low}]", self.signal.name)
    }

    fn cell(&self, step: &Step) -> String {
        let value = step.values[self.index].as_ref();
        if let Some((low, value)) = self.low.zip(value) {
            let bits = WORD_BITS.min(u64::from(self.signal.ty.width) - low);
            return format!("{:#x}", (value >> low) & ((BigInt::from(1) << bits) - 1));
        }
        let text = self.signal.show(value);
        match text.chars().count() > LONGEST_CELL {
            true => text.chars().take(LONGEST_CELL - 3).chain("...".chars()).collect(),
            false => text,
        }
    }
}

/// The lowest bit in which a signal differs between the runs, or else in which it has last changed.
fn telling_bit(scene: &Scene, signal: usize) -> u64 {
    let difference = |a: &Step, b: &Step| (a.values[signal].as_ref()? ^ b.values[signal].as_ref()?).trailing_zeros();
    let between_runs = |position: u64| {
        let steps: Vec<&Step> = scene.runs.iter().filter_map(|run| run.at(position)).collect();
        steps.windows(2).find_map(|pair| difference(pair[0], pair[1]))
    };
    let in_time = || scene.runs.last()?.steps.windows(2).rev().find_map(|pair| difference(&pair[0], &pair[1]));
    let lowest_set = || scene.steps().find_map(|step| step.values[signal].as_ref()?.trailing_zeros());
    let marks = [scene.deciding_position(), scene.first_difference()];
    marks.into_iter().flatten().find_map(between_runs).or_else(in_time).or_else(lowest_set).unwrap_or(0)
}

/// The signals that the property reads. Those that differ where it matters come first.
fn by_importance(scene: &Scene) -> Vec<usize> {
    let marks = [scene.deciding_position(), scene.first_difference()];
    let mut signals: Vec<usize> = (0..scene.signals.len()).filter(|&index| !scene.signals[index].is_context).collect();
    signals.sort_by_key(|&signal| marks.map(|mark| !mark.is_some_and(|position| scene.differs(signal, position))));
    signals
}

/// A row for each signal, and a column for each of a few events.
fn downwards(scene: &Scene, columns: &[Column], positions: &[Option<u64>]) -> Vec<Row> {
    let steps: Vec<Option<&Step>> =
        scene.runs.iter().flat_map(|run| positions.iter().map(|position| run.at((*position)?))).collect();
    let row = |name: String, remark: &str, cell: &dyn Fn(&Step) -> String| Row {
        cells: [name].into_iter().chain(steps.iter().map(|step| step.map_or("...".to_owned(), cell))).collect(),
        remark: remark.to_owned(),
    };
    let mut rows = vec![row("event".to_owned(), "", &|step| step.event.to_string())];
    if scene.has_times() {
        rows.push(row("time".to_owned(), "", &|step| step.time.clone().unwrap_or_default()));
    }
    for column in columns {
        let remark = if scene.differs(column.index, 0) { "<- differs" } else { "" };
        rows.push(row(column.heading(), remark, &|step| column.cell(step)));
    }
    rows
}

fn remark(scene: &Scene, position: u64, first_difference: Option<u64>) -> String {
    let differing = (0..scene.signals.len()).filter(|&signal| scene.differs(signal, position));
    let names: Vec<&str> = differing.take(MOST_ACROSS).map(|signal| scene.signals[signal].name.as_str()).collect();
    let mut remarks = Vec::new();
    if !names.is_empty() {
        let kind = if Some(position) == first_difference { "first difference" } else { "differs" };
        remarks.push(format!("{kind}: {}", names.join(", ")));
    }
    if Some(position) == scene.deciding_position() {
        remarks.push("verdict".to_owned());
    }
    if remarks.is_empty() { String::new() } else { format!("<- {}", remarks.join("; ")) }
}

/// A row for each position, with the runs side by side.
fn across(scene: &Scene, columns: &[Column], positions: &[Option<u64>]) -> Vec<Row> {
    let has_times = scene.has_times();
    let first_difference = scene.first_difference();
    let block = |event: String, time: String, value: &dyn Fn(&Column) -> String| -> Vec<String> {
        ["|".to_owned(), event].into_iter().chain(has_times.then_some(time)).chain(columns.iter().map(value)).collect()
    };
    let headings = scene.runs.iter().flat_map(|_| block("event".into(), "time".into(), &|column| column.heading()));
    let mut rows =
        vec![Row { cells: ["step".to_owned()].into_iter().chain(headings).collect(), remark: String::new() }];
    for position in positions {
        let Some(position) = *position else {
            rows.push(Row { cells: vec!["...".to_owned()], remark: String::new() });
            continue;
        };
        let blocks = scene.runs.iter().flat_map(|run| match run.at(position) {
            Some(step) => block(step.event.to_string(), step.time.clone().unwrap_or_default(), &|it| it.cell(step)),
            None => block(String::new(), String::new(), &|_| String::new()),
        });
        let cells = [position.to_string()].into_iter().chain(blocks).collect();
        rows.push(Row { cells, remark: remark(scene, position, first_difference) });
    }
    rows
}

fn widths(rows: &[Row]) -> Vec<usize> {
    let width = |column: usize| rows.iter().filter_map(|row| Some(row.cells.get(column)?.chars().count())).max();
    (0..).map_while(width).collect()
}

fn fits(rows: &[Row]) -> bool {
    widths(rows).iter().map(|width| width + 2).sum::<usize>() + 2 <= COLUMNS
}

fn write_rows(f: &mut Formatter, rows: &[Row]) -> Result {
    let widths = widths(rows);
    for Row { cells, remark } in rows {
        let line: String = cells.iter().zip(&widths).map(|(cell, width)| format!("  {cell:>width$}")).collect();
        if line.chars().count() + remark.len() + 4 <= COLUMNS || remark.is_empty() {
            writeln!(f, "  {}", format!("{line}  {remark}").trim_end())?;
        } else {
            writeln!(f, "  {}\n{:>COLUMNS$}", line.trim_end(), remark.replacen("<-", "^", 1))?;
        }
    }
    Ok(())
}

impl Display for Scene {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let signals = by_importance(self);
        let is_across = self.runs.len() > 1 && self.positions().len() > 1;
        let mut shown = signals.len().min(if is_across { MOST_ACROSS } else { MOST_DOWN });
        let mut margin = MARGIN;
        loop {
            let mut columns: Vec<Column> = signals[..shown].iter().map(|&index| Column::new(self, index)).collect();
            columns.sort_by_key(|column| column.index);
            let positions = with_gaps(&self.focus(margin));
            let rows =
                if is_across { across(self, &columns, &positions) } else { downwards(self, &columns, &positions) };
            if !fits(&rows) && is_across && shown > 1 {
                shown -= 1;
            } else if !fits(&rows) && !is_across && margin > 0 {
                margin -= 1;
            } else {
                write_rows(f, &rows)?;
                break;
            }
        }
        match signals.len() - shown {
            0 => Ok(()),
            more => writeln!(f, "    `--report` and `--witness` show {more} more of the signals"),
        }
    }
}

#[cfg(test)]
mod tests {
    use twinwatch_lang::Type;

    use super::{BigInt, COLUMNS, Scene, Signal, Step};
    use crate::scene::Excerpt;

    #[test]
    fn of_wide_values_the_word_that_differs_is_shown_and_all_fits() {
        let ones: BigInt = (BigInt::from(1) << 1024) - 1;
        let signal = |name: &str| Signal {
            name: name.to_owned(),
            ty: Type::unsigned(1024),
            is_compared: true,
            only_at_start: false,
            is_context: false,
            is_bystander: false,
            labels: Default::default(),
        };
        let run = |first: u64, last: BigInt| {
            let step = |position: u64, data: BigInt| Step {
                position,
                event: first + position,
                time: None,
                values: [ones.clone(), ones.clone(), ones.clone(), data].map(Some).into(),
            };
            Excerpt { name: String::new(), steps: vec![step(0, ones.clone()), step(1, last)], words: Vec::new() }
        };
        let runs = vec![run(0, ones.clone()), run(2, &ones - (BigInt::from(1) << 700))];
        let text = Scene { signals: ["a", "b", "c", "data"].map(signal).into(), runs, deciding_event: 3 }.to_string();
        assert!(text.contains("data[703:640]") && text.contains("0xefffffffffffffff"), "{text}");
        assert!(text.contains("first difference: data; verdict") && text.contains("2 more"), "{text}");
        assert!(text.lines().all(|line| line.len() <= COLUMNS), "{text}");
    }
}
