//! One web page that needs nothing else. A waveform is a table, so its names and values stay text.

use askama::Template;

use crate::terminal::with_gaps;
use crate::{Excerpt, Grade, Outcome, Scene, Step, Summary};

/// How many positions are drawn on each side of what matters.
const MARGIN: u64 = 60;

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    summary: &'a Summary<'a>,
    sections: Vec<(&'a Outcome<'a>, Vec<Row>)>,
}

struct Row {
    class: String,
    label: String,
    cells: Vec<Cell>,
}

/// A stretch of positions that look alike.
#[derive(Clone, Default, PartialEq)]
struct Cell {
    class: &'static str,
    text: String,
    hint: String,
    span: usize,
}

fn cell(class: &'static str, text: impl ToString) -> Cell {
    Cell { class, text: text.to_string(), hint: String::new(), span: 1 }
}

fn row(class: String, label: String, positions: &[Option<u64>], draw: impl Fn(u64) -> Cell) -> Row {
    let cells: Vec<Cell> = positions.iter().map(|position| position.map_or(cell("gap", "…"), &draw)).collect();
    let cells = cells.chunk_by(PartialEq::eq).map(|alike| Cell { span: alike.len(), ..alike[0].clone() }).collect();
    Row { class, label, cells }
}

fn rows(scene: &Scene) -> Vec<Row> {
    let (positions, first_difference, deciding) =
        (with_gaps(&scene.focus(MARGIN)), scene.first_difference(), scene.deciding_position());
    let of_run = |index: usize, run: &Excerpt, class: &str, label: &str, draw: &dyn Fn(&Step) -> Cell| {
        let label = if run.name.is_empty() { label.to_owned() } else { format!("{}.{label}", run.name) };
        row(format!("{class} run{}", index % 3), label, &positions, |position| {
            run.at(position).map_or(cell("", ""), draw)
        })
    };
    let mark = |position: u64| match (Some(position) == first_difference, Some(position) == deciding) {
        (true, true) => cell("mark", "first difference, verdict"),
        (true, false) => cell("mark", "first difference"),
        (false, true) => cell("mark", "verdict"),
        (false, false) => cell("", ""),
    };
    let mut rows = vec![row("marks".to_owned(), String::new(), &positions, mark)];
    for (index, run) in scene.runs.iter().enumerate() {
        rows.push(of_run(index, run, "axis", "event", &|step| Cell {
            hint: step.time.clone().unwrap_or_default(),
            ..cell("", step.event)
        }));
        rows.extend(
            scene
                .has_times()
                .then(|| of_run(index, run, "axis", "time", &|step| cell("", step.time.clone().unwrap_or_default()))),
        );
    }
    for (number, signal) in scene.signals.iter().enumerate() {
        let draw = |step: &Step| match &step.values[number] {
            None => cell("bus unknown", "x"),
            Some(value) if signal.ty.width == 1 => cell(if value.bit(0) { "high" } else { "low" }, ""),
            Some(value) => Cell { hint: value.to_string(), ..cell("bus", signal.show(&step.values[number])) },
        };
        rows.push(row("space".to_owned(), String::new(), &[], mark));
        rows.extend(scene.runs.iter().enumerate().map(|(index, run)| of_run(index, run, "wave", &signal.name, &draw)));
        rows.push(row("differences".to_owned(), String::new(), &positions, |position| {
            cell(if scene.differs(number, position) { "differs" } else { "" }, "")
        }));
    }
    rows
}

/// The report as HTML.
pub fn page(summary: &Summary) -> String {
    let sections =
        summary.outcomes.iter().map(|outcome| (outcome, outcome.scene.map(rows).unwrap_or_default())).collect();
    Page { summary, sections }.to_string()
}
