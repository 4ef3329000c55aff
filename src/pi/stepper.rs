//! Lets the user choose an agent's steps one by one.

use super::printer::Printer;
use super::semantics::{Action, Remains, States, System};
use super::syntax::Program;
use crate::search::{Limit, Limits};

const INSTRUCTIONS: &str = "Type a commitment's number to take it, nothing to take the first, or q to stop.";

/// `choose` shows some lines and returns the reply to them. The result is the lines that end the dialogue.
pub(super) fn step(
    program: &Program,
    system: &System,
    choose: &mut dyn FnMut(Vec<String>) -> Option<String>,
) -> Result<Vec<String>, Limit> {
    let (mut printer, mut threads) = (Printer::new(program, system), system.starts[0].threads.clone());
    let (mut seen, mut lines) =
        (States::new(system, Remains::Dropped, Limits::default()), vec![INSTRUCTIONS.to_owned()]);
    loop {
        let (first_new, before) = (printer.supply.next_age(), seen.count());
        let mut moves = seen.moves(&threads, &mut printer.supply)?;
        if seen.store(threads.clone()).is_ok_and(|(state, _)| (state as usize) < before) {
            lines.push("[Circular behaviour detected]".to_owned());
        }
        if moves.is_empty() {
            lines.extend([format!("No commitments for {}", printer.agent(&threads)), "Quitting.".to_owned()]);
            return Ok(lines);
        }
        printer.spell(&threads);
        for (number, taken) in moves.iter().enumerate() {
            let mut printer = printer.clone();
            printer.follow(taken);
            lines.push(format!("{number}: {}", printer.commitment(&taken.label, &taken.target, ">", first_new)));
        }
        let taken = loop {
            let Some(reply) = choose(std::mem::take(&mut lines)) else { return Ok(lines) };
            match (reply.trim(), reply.trim().parse::<usize>()) {
                ("q" | "quit", _) => return Ok(lines),
                ("", _) => break moves.swap_remove(0),
                (_, Ok(number)) if number < moves.len() => break moves.swap_remove(number),
                _ => lines.push(format!("The last commitment is {}. {INSTRUCTIONS}", moves.len() - 1)),
            }
        };
        printer.follow(&taken);
        match taken.label.action {
            _ if taken.label.objects.is_empty() => {}
            Action::Input(_) => lines.push(format!("Abstraction (\\{})", printer.names(&taken.label.objects))),
            _ => lines.push(format!(
                "Concretion {}[{}]",
                printer.extruded(&taken.label, first_new),
                printer.names(&taken.label.objects)
            )),
        }
        threads = taken.target;
    }
}
