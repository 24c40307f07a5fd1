//! The words that each decoder has given before a verdict, as tables.

use twinwatch_report::{Excerpt, Scene, Signal, Step};

/// A table with a column for each word.
pub struct Words {
    pub title: String,
    /// Each row's name, and its cells.
    pub rows: Vec<(String, Vec<String>)>,
}

fn shown(signal: &Signal, member: &str, step: &Step, index: usize) -> String {
    match &step.values[index] {
        Some(value) if signal.labels.is_empty() && !signal.ty.signed && signal.ty.width >= 4 && member != "index" => {
            format!("{value:0digits$x}", digits = signal.ty.width.div_ceil(4) as usize)
        }
        value => signal.show(value.as_ref()),
    }
}

fn words_of(scene: &Scene, run: &Excerpt, strobe: usize) -> Option<Words> {
    let decoder = scene.signals[strobe].marks_words_of()?;
    let is_word = |step: &&Step| step.values[strobe].as_ref().is_some_and(|valid| valid.bit(0));
    let steps: Vec<&Step> = run.words.iter().filter(is_word).collect();
    let row =
        |name: &str, cell: &dyn Fn(&Step) -> String| (name.to_owned(), steps.iter().map(|&it| cell(it)).collect());
    let mut rows = vec![row("event", &|step| step.event.to_string())];
    rows.extend(steps.first()?.time.is_some().then(|| row("time", &|step| step.time.clone().unwrap_or_default())));
    for (index, signal) in scene.signals.iter().enumerate() {
        if let Some((_, member)) = signal.as_word_part().filter(|&(instance, _)| instance == decoder) {
            rows.push(row(member, &|step| shown(signal, member, step, index)));
        }
    }
    let end = if run.name.is_empty() { "the verdict".to_owned() } else { format!("the end of {}", run.name) };
    Some(Words { title: format!("Words of {decoder} up to {end}, with data in hexadecimal"), rows })
}

/// A table for each decoder and each run, if there are words for it.
pub fn decoded_words(scene: &Scene) -> Vec<Words> {
    let tables = |strobe: usize| scene.runs.iter().filter_map(move |run| words_of(scene, run, strobe));
    (0..scene.signals.len()).flat_map(tables).collect()
}
