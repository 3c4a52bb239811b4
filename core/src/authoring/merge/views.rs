//! Finishes a merge from a file's conflict markers alone, with no base.
//!
//! Our side of every hunk gives one whole file, and their side another. These two *views* both hold every clean change,
//! and whatever the user has since done by hand. So each difference between them is part of a conflict. To take sides,
//! the views are merged by entity and field, which keeps the result valid where picking lines would not.

use std::path::Path;

use super::conflict::{Choices, Conflict, ConflictId, ConflictKind, ConflictResolver, Merged, Side};
use super::inputs::PendingMerge;
use super::markers::{MarkedText, MarkerStyle, json_in_lines};
use super::mergeable::Mergeable;
use super::owners::Owners;
use super::versions::Sides;
use crate::format::problem::{Problem, Problems};

pub struct Views {
    views: Sides<Mergeable>,
    base_text: Option<String>,
    conflicts: Vec<Conflict>,
    parts: Vec<Part>,
}

/// One difference between the views.
struct Part {
    /// Its id as a conflict in the merge of the views.
    id: ConflictId,
    /// The indices of the conflicts that decide it.
    owners: Vec<usize>,
}

/// A marked file of which only one view is valid, as when half of a conflict's hunks were settled by hand.
struct OneView {
    side: Side,
    view: Mergeable,
    conflicts: Vec<Conflict>,
    other_view: Problems,
}

impl Views {
    /// `name` is for messages.
    pub fn read(marked: MarkedText, name: &Path) -> Result<Box<dyn PendingMerge + Send>, Problems> {
        let views = Sides::from_fn(|side| marked.parse_view(side, name));
        let one_view = |side, view, other_view| OneView { side, view, conflicts: marked.labels.clone(), other_view };
        Ok(match views {
            Sides { ours: Ok(ours), theirs: Ok(theirs) } => Box::new(Self::new(Sides { ours, theirs }, marked)?),
            Sides { ours: Err(problems), .. } | Sides { theirs: Err(problems), .. } if marked.labels.is_empty() => {
                return Err(problems);
            }
            Sides { ours: Ok(view), theirs: Err(problems) } => Box::new(one_view(Side::Ours, view, problems)),
            Sides { ours: Err(problems), theirs: Ok(view) } => Box::new(one_view(Side::Theirs, view, problems)),
            Sides { ours: Err(problems), theirs: Err(_) } => return Err(problems),
        })
    }

    /// A file whose conflicts have all been settled.
    pub fn settled(file: Mergeable) -> Box<dyn PendingMerge + Send> {
        Box::new(OneView { side: Side::Ours, view: file, conflicts: Vec::new(), other_view: Problems::default() })
    }

    fn new(views: Sides<Mergeable>, marked: MarkedText) -> Result<Self, Problems> {
        let owners = Owners::new(Sides { ours: &views.ours, theirs: &views.theirs }, &marked.labels);
        let mut conflicts = marked.labels.clone();
        let mut parts = Vec::new();
        for mut difference in merge_views(&views, &Choices::default())?.conflicts {
            let mut part = Part { id: difference.id, owners: owners.of(difference.uuid, &difference.field) };
            // Samples are described by how they differ from the base, which only the label knows.
            let has_values = difference.kind == ConflictKind::Field && !difference.field.starts_with("Terrain.");
            match part.owners.first() {
                // The values may have been edited between the markers.
                Some(&owner) if conflicts[owner].id == part.id && has_values => conflicts[owner] = difference,
                Some(_) => {}
                None => {
                    if difference.kind == ConflictKind::DeleteEdit {
                        for text in [&mut difference.ours, &mut difference.theirs] {
                            *text = if text == "deleted" { "absent" } else { "present" }.to_owned();
                        }
                    }
                    part.owners.push(conflicts.len());
                    conflicts.push(difference);
                }
            }
            parts.push(part);
        }
        let base_text = marked.style.shows_base.then(|| json_in_lines(&marked.views.base)).flatten();
        Ok(Self { views, base_text, conflicts, parts })
    }
}

/// With each view as a possible base, every difference is a conflict.
fn merge_views(Sides { ours, theirs }: &Sides<Mergeable>, choices: &Choices) -> Result<Merged<Mergeable>, Problems> {
    let mut resolver = ConflictResolver::new(choices);
    resolver.keeps_parents = true;
    Mergeable::merge(&[ours, theirs], ours, theirs, resolver)
}

fn with_choices(conflicts: &[Conflict], choices: &Choices) -> Vec<Conflict> {
    let with_choice = |conflict: &Conflict| {
        let choice = choices.get(conflict.id);
        Conflict { side: choice.unwrap_or_default(), chosen: choice.is_some(), ..conflict.clone() }
    };
    conflicts.iter().map(with_choice).collect()
}

impl PendingMerge for Views {
    fn merge(&self, choices: &Choices) -> Result<Merged<Mergeable>, Problems> {
        let mut conflicts = with_choices(&self.conflicts, choices);
        // A second conflict about one part arose from our side of the first. So their side of either undoes ours.
        let side_of = |part: &Part| {
            let is_theirs = part.owners.iter().any(|&owner| conflicts[owner].side == Side::Theirs);
            (part.id, if is_theirs { Side::Theirs } else { Side::Ours })
        };
        // Where the parts do not fit together, the sides that were chosen singly win over the default.
        let all = Some(choices.all.unwrap_or_default().other());
        let part_choices = Choices { all, each: self.parts.iter().map(side_of).collect() };
        let merged = merge_views(&self.views, &part_choices)?;

        let held: foldhash::HashMap<ConflictId, &Conflict> = merged.conflicts.iter().map(|it| (it.id, it)).collect();
        for part in &self.parts {
            let Some(outcome) = held.get(&part.id) else { continue };
            for &owner in &part.owners {
                if conflicts[owner].uuid == outcome.uuid {
                    conflicts[owner].side = outcome.side;
                }
            }
        }
        Ok(Merged { result: merged.result, conflicts })
    }

    fn base_text(&self) -> Option<String> {
        self.base_text.clone()
    }
}

impl PendingMerge for OneView {
    fn merge(&self, choices: &Choices) -> Result<Merged<Mergeable>, Problems> {
        let mut conflicts = with_choices(&self.conflicts, choices);
        for conflict in &mut conflicts {
            if conflict.chosen && conflict.side != self.side {
                return Err(self.other_view.clone());
            }
            conflict.side = self.side;
        }
        Ok(Merged { result: self.view.clone(), conflicts })
    }

    fn base_text(&self) -> Option<String> {
        None
    }

    fn to_file(&self, merged: &Merged<Mergeable>, _: &Choices, _: MarkerStyle) -> Result<Vec<u8>, Problems> {
        if merged.conflicts.iter().all(|conflict| conflict.chosen) {
            return Ok(merged.result.to_bytes());
        }
        let problem =
            Problem::error(format!("only `{}` is valid, and only for all the open conflicts at once", self.side));
        Err(self.other_view.iter().cloned().chain([problem]).collect())
    }
}
