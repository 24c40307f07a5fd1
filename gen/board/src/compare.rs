//! Streams events to a board, and compares it with the host simulation at each.

use std::time::Duration;

use anyhow::{Result, ensure};
use twinwatch_circuit::Flag;
use twinwatch_cosim::{Comparison, Difference, Episode, present};
use twinwatch_lang::Spec;
use twinwatch_plan::Plan;
use twinwatch_sim::Simulator;

use crate::console::Console;
use crate::listen::{Listener, News, Told};
use crate::protocol::{Message, event_frame, frame};

/// How long a board may take to answer.
const PATIENCE: Duration = Duration::from_secs(10);

/// The first output that differs: its name, the host's value and the board's.
fn difference(plan: &Plan, simulator: &Simulator, told: &Told, with_details: bool) -> Option<[String; 3]> {
    let flags = Flag::ALL.into_iter().zip(simulator.flags().into_iter().zip(told.flags));
    let flags = flags.map(|(flag, (host, board))| [flag.name().into(), format!("{host:#b}"), format!("{board:#b}")]);
    let details = told.outputs.iter().filter(|_| with_details).map(|(&output, board)| {
        [
            plan.circuit[plan.circuit[output].register].name.clone(),
            simulator.output(output).to_string(),
            board.to_string(),
        ]
    });
    flags.chain(details).find(|[_, host, board]| host != board)
}

/// Plays each episode after a reset, on a board that takes frames from its console. The flags are compared at every
/// event, and the details of those that are set at the end of each episode.
pub fn compare(spec: &Spec, plan: &Plan, episodes: &[Episode], console: &mut Console) -> Result<Comparison> {
    let (mut listener, circuit) = (Listener::new(spec, plan), &plan.circuit);
    let mut comparison = Comparison { events: 0, difference: None, note: None };
    ensure!(listener.wait(console, PATIENCE, |_, _| true)?, "the board sends no status; check the port and its speed");
    for episode in episodes {
        console.send(&[&[0][..], &frame(&Message::Reset)].concat())?;
        ensure!(
            listener.wait(console, PATIENCE, |news, told| news == News::Reboot && told.events == 0)?,
            "the board takes no events from its console; flash it with `frames = {{ rx = \"console\" }}` in its wiring"
        );
        let (mut simulator, mut sequence) = (Simulator::new(circuit), 0);
        for (index, event) in episode.events.iter().enumerate() {
            if episode.lost_before == Some(index) {
                simulator.lost();
                sequence += 1;
            }
            console.send(&event_frame(circuit, sequence, event))?;
            sequence += 1;
            present(&mut simulator, circuit, event);
            simulator.step();
            let is_last = index + 1 == episode.events.len();
            let answers = |_, told: &Told| told.events == index as u64 + 1 && !(is_last && told.unexplained != 0);
            let name = &episode.name;
            ensure!(listener.wait(console, PATIENCE, answers)?, "the board did not answer event {index} of {name}");
            comparison.events += 1;
            if let Some([output, expected, found]) = difference(plan, &simulator, &listener.told, is_last) {
                let difference = Difference { episode: name.clone(), event: Some(index), output, expected, found };
                return Ok(Comparison { difference: Some(difference), ..comparison });
            }
        }
    }
    Ok(comparison)
}
