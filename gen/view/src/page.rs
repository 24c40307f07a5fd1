//! One web page that needs nothing else. A waveform is a table, so its names and values stay text.

use askama::Template;
use twinwatch_report::{Details, Finding, Headline, Scene, Signal, Status, Step, with_gaps};

use crate::summary::Summary;
use crate::words::{Words, decoded_words};

/// How many positions are drawn on each side of what matters.
const MARGIN: u64 = 60;
/// The style sheet has a colour for so many runs.
const COLOURS: usize = 3;

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    summary: &'a Summary<'a>,
    sections: Vec<Section<'a>>,
}

struct Section<'a> {
    finding: &'a Finding,
    declaration: &'a str,
    /// Passed, violated, incomplete or excused.
    grade: &'static str,
    rows: Vec<Row>,
    /// Whether the waveform leads up to the verdict, so that it opens at its end.
    ends_in_verdict: bool,
    words: Vec<Words>,
}

struct Row {
    class: String,
    label: String,
    cells: Vec<Cell>,
}

/// A stretch of positions that look alike.
#[derive(Clone, PartialEq)]
struct Cell {
    class: &'static str,
    text: String,
    hint: String,
    span: usize,
}

fn cell(class: &'static str, text: impl ToString) -> Cell {
    Cell { class, text: text.to_string(), hint: String::new(), span: 1 }
}

/// The rows of a scene, as they are drawn.
struct Drawing<'a> {
    scene: &'a Scene,
    positions: Vec<Option<u64>>,
    rows: Vec<Row>,
}

impl Drawing<'_> {
    fn row(&mut self, class: &str, label: String, draw: impl Fn(u64) -> Cell) {
        let cells: Vec<Cell> = self.positions.iter().map(|position| position.map_or(cell("gap", "…"), &draw)).collect();
        let cells = cells.chunk_by(PartialEq::eq).map(|alike| Cell { span: alike.len(), ..alike[0].clone() }).collect();
        self.rows.push(Row { class: class.to_owned(), label, cells });
    }

    fn row_of_run(&mut self, index: usize, class: &str, label: &str, draw: impl Fn(&Step) -> Cell) {
        let run = &self.scene.runs[index];
        let label = if run.name.is_empty() { label.to_owned() } else { format!("{}.{label}", run.name) };
        let class = format!("{class} run{}", index % COLOURS);
        self.row(&class, label, |position| run.at(position).map_or(cell("", ""), &draw));
    }

    fn heading(&mut self, class: &str, label: &str) {
        self.rows.push(Row { class: class.to_owned(), label: label.to_owned(), cells: Vec::new() });
    }

    fn axes(&mut self) {
        let scene = self.scene;
        let first_difference = scene.first_difference();
        let deciding = scene.deciding_position();
        self.row("marks", String::new(), |position| {
            match (Some(position) == first_difference, Some(position) == deciding) {
                (true, true) => cell("mark", "first difference, verdict"),
                (true, false) => cell("mark", "first difference"),
                (false, true) => cell("mark", "verdict"),
                (false, false) => cell("", ""),
            }
        });
        let time = |step: &Step| step.time.clone().unwrap_or_default();
        for index in 0..scene.runs.len() {
            self.row_of_run(index, "axis", "event", |step| Cell { hint: time(step), ..cell("", step.event) });
            if scene.has_times() {
                self.row_of_run(index, "axis", "time", |step| cell("", time(step)));
            }
        }
    }

    fn signal(&mut self, number: usize, signal: &Signal) {
        let scene = self.scene;
        // Between its words, a decoder's outputs are only its workings.
        let instance = signal.as_word_part().map(|(instance, _)| instance);
        let strobe = scene.signals.iter().position(|it| instance.is_some() && it.marks_words_of() == instance);
        let is_idle =
            |step: &Step| strobe.is_some_and(|strobe| step.values[strobe].as_ref().is_some_and(|it| !it.bit(0)));
        let draw = |step: &Step| match &step.values[number] {
            _ if signal.is_context && is_idle(step) => cell("idle", ""),
            None => cell("bus unknown", "x"),
            Some(value) if signal.ty.width == 1 && signal.labels.is_empty() => {
                cell(if value.bit(0) { "high" } else { "low" }, "")
            }
            Some(value) => Cell { hint: value.to_string(), ..cell("bus", signal.show(Some(value))) },
        };
        self.heading("space", "");
        (0..scene.runs.len()).for_each(|index| self.row_of_run(index, "wave", &signal.name, draw));
        if signal.is_compared && scene.runs.len() > 1 {
            let mark = |position: u64| cell(if scene.differs(number, position) { "differs" } else { "" }, "");
            self.row("differences", String::new(), mark);
        }
    }
}

fn rows(scene: &Scene) -> Vec<Row> {
    let mut drawing = Drawing { scene, positions: with_gaps(&scene.focus(MARGIN)), rows: Vec::new() };
    drawing.axes();
    let first_context = scene.signals.iter().position(|signal| signal.is_context);
    for (number, signal) in scene.signals.iter().enumerate() {
        if Some(number) == first_context {
            drawing.heading("context", "other signals");
        }
        drawing.signal(number, signal);
    }
    drawing.rows
}

fn section<'a>(&(finding, declaration): &(&'a Finding, &'a str)) -> Section<'a> {
    let grade = match finding.status() {
        Status::Violation => "violated",
        Status::Fine if finding.excused.is_some() => "excused",
        Status::Fine => "passed",
        Status::Incomplete | Status::BadInput => "incomplete",
    };
    let scene = finding.scene.as_ref();
    Section {
        finding,
        declaration,
        grade,
        rows: scene.map(rows).unwrap_or_default(),
        ends_in_verdict: scene.is_some_and(|scene| scene.runs.len() == 1),
        words: scene.map(decoded_words).unwrap_or_default(),
    }
}

/// The report as HTML.
pub fn page(summary: &Summary) -> String {
    Page { summary, sections: summary.findings.iter().map(section).collect() }.to_string()
}
