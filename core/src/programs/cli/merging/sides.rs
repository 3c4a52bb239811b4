//! Choosing the sides of conflicts, by flags or by asking.

use std::io::BufRead;

use super::ThreeWay;
use crate::authoring::merge::{Choices, Conflict, Merged, Side};
use crate::format::problem::Problems;
use crate::format::text::quoted;
use crate::programs::cli::mergeable::Mergeable;
use crate::programs::output::say;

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

    fn named(&self) -> impl Iterator<Item = (&str, Side)> {
        let ours = self.ours.iter().map(|word| (word.as_str(), Side::Ours));
        ours.chain(self.theirs.iter().map(|word| (word.as_str(), Side::Theirs)))
    }

    /// Merges, adding what these arguments choose to `choices`. The words that named a conflict go into `understood`.
    pub fn choose(
        &self,
        merge: &ThreeWay,
        choices: &mut Choices,
        understood: &mut Vec<String>,
    ) -> Result<Merged<Mergeable>, Problems> {
        choices.all = self.prefer.or(choices.all);
        let mut settled = foldhash::HashSet::default();
        let mut asking = self.ask;
        // A choice can bring up a new conflict, which may be named or asked about too.
        loop {
            let (merged, before) = (merge.with(choices)?, choices.clone());
            for conflict in merged.conflicts.iter().filter(|conflict| settled.insert(conflict.id)) {
                let naming: Vec<_> = self.named().filter(|(word, _)| names(word, conflict)).collect();
                understood.extend(naming.iter().map(|(word, _)| (*word).to_owned()));
                // An id is more exact than an entity's name.
                let side = match naming.iter().max_by_key(|(word, _)| word.parse() == Ok(conflict.id)) {
                    Some(&(_, side)) => Some(side),
                    None if asking && !conflict.chosen => ask(conflict, &mut asking),
                    None => None,
                };
                choices.each.extend(side.map(|side| (conflict.id, side)));
            }
            if *choices == before {
                return Ok(merged);
            }
        }
    }

    /// Says so, if a word named no conflict or is given for both sides.
    pub fn is_misused(&self, understood: &[String]) -> bool {
        let mistake = self.named().find_map(|(word, side)| match side {
            _ if !understood.iter().any(|known| known == word) => Some(format!("{} names no conflict", quoted(word))),
            Side::Ours if self.theirs.iter().any(|other| other == word) => {
                Some(format!("{} is given for both sides", quoted(word)))
            }
            _ => None,
        });
        mistake.inspect(|mistake| say(format_args!("error: {mistake}; nothing was changed"))).is_some()
    }
}

fn names(word: &str, conflict: &Conflict) -> bool {
    word.parse() == Ok(conflict.id)
        || word == conflict.name
        || conflict.uuid.is_some_and(|uuid| word.parse() == Ok(uuid))
}

/// The end of input ends the asking.
fn ask(conflict: &Conflict, asking: &mut bool) -> Option<Side> {
    loop {
        say(format_args!("{conflict}\nTake [o]urs, [t]heirs, or [s]kip?"));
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
