//! Chooses the side of each conflict, from flags or by asking the user.
//!
//! A *selector* is the value of `--ours` or `--theirs`: a conflict's id, or an entity's name or UUID.

use std::io::BufRead;

use crate::authoring::merge::{Choices, Conflict, Mergeable, Merged, Side};
use crate::format::problem::Problems;
use crate::format::text::quoted;
use crate::programs::output::print_message;

#[derive(clap::Args)]
pub struct SideArguments {
    /// Take this side of every conflict that is not chosen singly
    #[arg(long, value_name = "SIDE")]
    prefer: Option<Side>,
    /// Take our side of a conflict, by its id, or of all on an entity, by its name or UUID
    #[arg(long, value_name = "CONFLICT")]
    ours: Vec<String>,
    /// Take their side, likewise
    #[arg(long, value_name = "CONFLICT")]
    theirs: Vec<String>,
    /// Ask about each open conflict in turn
    #[arg(long, conflicts_with = "prefer")]
    ask: bool,
}

impl SideArguments {
    pub fn is_empty(&self) -> bool {
        self.prefer.is_none() && self.ours.is_empty() && self.theirs.is_empty() && !self.ask
    }

    fn selectors(&self) -> impl Iterator<Item = (&str, Side)> {
        let ours = self.ours.iter().map(|selector| (selector.as_str(), Side::Ours));
        ours.chain(self.theirs.iter().map(|selector| (selector.as_str(), Side::Theirs)))
    }

    /// Merges, and adds what these arguments choose to `choices`. Each selector that matches a conflict is added to
    /// `matched_selectors`.
    pub fn choose(
        &self,
        merge: impl Fn(&Choices) -> Result<Merged<Mergeable>, Problems>,
        choices: &mut Choices,
        matched_selectors: &mut Vec<String>,
    ) -> Result<Merged<Mergeable>, Problems> {
        choices.all = self.prefer.or(choices.all);
        let mut seen = foldhash::HashSet::default();
        let mut asking = self.ask;
        // A choice can cause a new conflict, which may be selected or asked about too. So merge until nothing changes.
        loop {
            let merged = merge(choices)?;
            let choices_before = choices.clone();
            for conflict in &merged.conflicts {
                let is_new = seen.insert(conflict.id);
                if !is_new {
                    continue;
                }
                let matching: Vec<_> = self.selectors().filter(|(selector, _)| selects(selector, conflict)).collect();
                matched_selectors.extend(matching.iter().map(|(selector, _)| (*selector).to_owned()));
                // An id takes precedence over an entity's name or UUID.
                let side = match matching.iter().max_by_key(|(selector, _)| selector.parse() == Ok(conflict.id)) {
                    Some(&(_, side)) => Some(side),
                    None if asking && !conflict.chosen => ask(conflict, &mut asking),
                    None => None,
                };
                if let Some(side) = side {
                    choices.each.insert(conflict.id, side);
                }
            }
            if *choices == choices_before {
                return Ok(merged);
            }
        }
    }

    /// Prints an error and returns true if a selector matched no conflict, or is given for both sides.
    pub fn report_misuse(&self, matched_selectors: &[String]) -> bool {
        for (selector, side) in self.selectors() {
            let mistake = if !matched_selectors.iter().any(|matched| matched == selector) {
                "names no conflict"
            } else if side == Side::Ours && self.theirs.iter().any(|other| other == selector) {
                "is given for both sides"
            } else {
                continue;
            };
            print_message(format_args!("error: {} {mistake}; nothing was changed", quoted(selector)));
            return true;
        }
        false
    }
}

fn selects(selector: &str, conflict: &Conflict) -> bool {
    selector.parse() == Ok(conflict.id)
        || selector == conflict.name
        || conflict.uuid.is_some_and(|uuid| selector.parse() == Ok(uuid))
}

/// Asks the user for a side. Returns `None` if they skip the conflict. At the end of input it also clears `asking`.
fn ask(conflict: &Conflict, asking: &mut bool) -> Option<Side> {
    loop {
        print_message(format_args!("{conflict}\nTake [o]urs, [t]heirs, or [s]kip?"));
        let Some(Ok(answer)) = std::io::stdin().lock().lines().next() else {
            *asking = false;
            return None;
        };
        match answer.trim().to_lowercase().as_str() {
            "o" | "ours" => return Some(Side::Ours),
            "t" | "theirs" => return Some(Side::Theirs),
            "s" | "skip" => return None,
            _ => {}
        }
    }
}
