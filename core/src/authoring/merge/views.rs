//! Finishes a merge from a file's conflict markers alone, with no base.
//!
//! Our side of every hunk gives one whole file, and their side another. These two *views* both hold every clean change,
//! and whatever the user has since done by hand. So each difference between them is part of a conflict. To take sides,
//! the views are merged by entity and field, which keeps the result valid where picking lines would not.

use std::path::Path;

use foldhash::{HashMap, HashSet};
use uuid::Uuid;

use super::conflict::{Choices, Conflict, ConflictId, ConflictKind, ConflictResolver, Merged, Side};
use super::inputs::PendingMerge;
use super::latent::stays_latent;
use super::markers::{MarkedText, MarkerStyle, json_in_lines};
use super::mergeable::Mergeable;
use super::owners::Owners;
use super::versions::Sides;
use crate::format::problem::{Problem, Problems};

pub struct Views {
    views: Sides<Mergeable>,
    base_text: Option<String>,
    conflicts: Vec<Conflict>,
    /// The conflicts that open only once their side of another is chosen.
    latent: HashSet<ConflictId>,
    overruled: HashSet<Uuid>,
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
        let labels = [&marked.labels[..], &marked.latent].concat();
        let one_view = |side, view, other_view| OneView { side, view, conflicts: labels.clone(), other_view };
        Ok(match views {
            Sides { ours: Ok(ours), theirs: Ok(theirs) } => {
                Box::new(Self::new(Sides { ours, theirs }, &labels, marked)?)
            }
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

    fn new(views: Sides<Mergeable>, labels: &[Conflict], marked: MarkedText) -> Result<Self, Problems> {
        let owners = Owners::new(Sides { ours: &views.ours, theirs: &views.theirs }, labels, &marked.overruled);
        let mut conflicts = labels.to_vec();
        let mut parts = Vec::new();
        for mut difference in merge_views(&views, &Choices::default())?.conflicts {
            let mut part = Part { id: difference.id, owners: owners.of(difference.uuid, &difference.field) };
            // Samples are described by how they differ from the base, which only the label knows.
            let has_samples = difference.field.starts_with("Terrain.") || difference.field.ends_with(".coverage.paint");
            let has_values = difference.kind == ConflictKind::Field && !has_samples;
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
        let latent = marked.latent.iter().map(|conflict| conflict.id).collect();
        Ok(Self { views, base_text, conflicts, latent, overruled: marked.overruled, parts })
    }

    /// Takes each part from the side of its conflicts, which `sides` lists in their order.
    fn merge_parts(&self, sides: &[Side], default: Side) -> Result<Merged<Mergeable>, Problems> {
        // A second conflict about one part arose from our side of the first. So their side of either undoes ours.
        let side_of = |part: &Part| {
            let is_theirs = part.owners.iter().any(|&owner| sides[owner] == Side::Theirs);
            (part.id, if is_theirs { Side::Theirs } else { Side::Ours })
        };
        // Where the parts do not fit together, the sides that were chosen singly win over the default.
        let mut choices = Choices { all: Some(default.other()), each: self.parts.iter().map(side_of).collect() };
        // If the parts close a cycle that a label names, that conflict's side breaks it.
        let cycles = self.conflicts.iter().zip(sides).filter(|(conflict, _)| conflict.kind == ConflictKind::Cycle);
        choices.each.extend(cycles.map(|(conflict, &side)| (conflict.id, side)));
        merge_views(&self.views, &choices)
    }

    /// The conflicts that stay latent with the sides that the others have. A trial merge for each kind finds them.
    fn still_latent(&self, conflicts: &[Conflict], default: Side) -> Result<HashSet<ConflictId>, Problems> {
        let mut latent = HashSet::default();
        // As in a three-way merge, edits are weighed against deletions first, then orphans, the camera and cycles.
        let steps =
            [ConflictKind::DeleteEdit, ConflictKind::DeletedParent, ConflictKind::StartupCamera, ConflictKind::Cycle];
        for (step, &kind) in steps.iter().enumerate() {
            let waiting: Vec<_> =
                conflicts.iter().filter(|it| it.kind == kind && self.latent.contains(&it.id)).collect();
            if waiting.is_empty() {
                continue;
            }
            // The trial for cycles keeps our reparents. In the others, only the earlier steps may keep anything.
            let side = |conflict: &Conflict| match kind {
                _ if latent.contains(&conflict.id) => Side::Ours,
                ConflictKind::Cycle if conflict.kind == kind && self.latent.contains(&conflict.id) => Side::Ours,
                ConflictKind::Cycle => conflict.side,
                _ if steps[..step].contains(&conflict.kind) => conflict.side,
                _ => Side::Theirs,
            };
            let trial = self.merge_parts(&conflicts.iter().map(side).collect::<Vec<_>>(), default)?;
            latent.extend(waiting.into_iter().filter(|it| stays_latent(it, &trial, &self.views)).map(|it| it.id));
        }
        Ok(latent)
    }
}

/// With each view as a possible base, every difference is a conflict.
fn merge_views(Sides { ours, theirs }: &Sides<Mergeable>, choices: &Choices) -> Result<Merged<Mergeable>, Problems> {
    let mut resolver = ConflictResolver::new(choices);
    resolver.keeps_needed = true;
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
        let default = choices.all.unwrap_or_default();
        let latent = self.still_latent(&conflicts, default)?;
        let side = |it: &Conflict| if latent.contains(&it.id) { Side::Ours } else { it.side };
        let merged = self.merge_parts(&conflicts.iter().map(side).collect::<Vec<_>>(), default)?;

        let held: HashMap<ConflictId, &Conflict> = merged.conflicts.iter().map(|it| (it.id, it)).collect();
        for part in &self.parts {
            let Some(outcome) = held.get(&part.id) else { continue };
            for &owner in &part.owners {
                if conflicts[owner].uuid == outcome.uuid {
                    conflicts[owner].side = outcome.side;
                }
            }
        }
        conflicts.retain(|conflict| !latent.contains(&conflict.id));
        Ok(Merged { result: merged.result, conflicts })
    }

    fn base_text(&self) -> Option<String> {
        self.base_text.clone()
    }

    fn overruled(&self) -> HashSet<Uuid> {
        self.overruled.clone()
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
