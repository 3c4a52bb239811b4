//! Writes the two outcomes of a merge as one text, with markers round what differs.
//!
//! The texts are lined up by entity, component and key, so a hunk never straddles two of them. Each hunk carries the
//! commas that its own lines need, so the text is JSON whichever side of each is taken.

use foldhash::{HashMap, HashSet};
use uuid::Uuid;

use super::label::Notes;
use super::outline::{Item, in_lines, indentation, items};
use super::{MarkerStyle, label};
use crate::authoring::merge::conflict::Conflict;
use crate::authoring::merge::mergeable::Mergeable;
use crate::authoring::merge::order::merged_order;
use crate::authoring::merge::owners::Owners;
use crate::authoring::merge::tree::{COMPONENTS, member_path};
use crate::authoring::merge::versions::{Sides, Versions};

/// One value's lines in each version that has it, without the last comma and line break.
type Texts<'t> = Versions<Option<&'t str>>;

/// Whole lines.
enum Piece {
    Common(String),
    Hunk { owner: Option<usize>, lines: Versions<String>, overruled: Vec<Uuid> },
}

/// Where a value is, as a conflict would name it.
#[derive(Default)]
struct Place {
    uuid: Option<Uuid>,
    field: String,
}

impl Place {
    /// If this is one of the arrays that merge by item, the member that identifies an item.
    fn identity(&self) -> Option<&'static str> {
        match (self.uuid, self.field.as_str()) {
            (None, "entities") => Some("uuid"),
            (None, "assets") => Some("id"),
            (Some(_), COMPONENTS) => Some("type"),
            _ => None,
        }
    }

    fn child(&self, key: &str) -> Self {
        if self.uuid.is_none() && self.identity().is_some() {
            Self { uuid: key.parse().ok(), field: String::new() }
        } else {
            Self { uuid: self.uuid, field: member_path(&self.field, key) }
        }
    }
}

/// What the labels of a marked file must hold.
pub struct Unsettled {
    pub open: Vec<Conflict>,
    pub latent: Vec<Conflict>,
    /// The entities whose existence has been decided. If the outcomes still differ in one, its deletion is overruled.
    pub decided: HashSet<Uuid>,
}

/// `outcomes` are the results with our side of every open conflict, and with theirs.
pub fn write_marked(
    outcomes: Sides<&Mergeable>,
    base: Option<&str>,
    unsettled: &Unsettled,
    style: MarkerStyle,
) -> Vec<u8> {
    let Unsettled { open, latent, decided } = unsettled;
    let conflicts = [&open[..], latent].concat();
    let texts = outcomes.map(in_lines);
    let texts = Versions { base, ours: Some(&*texts.ours), theirs: Some(&*texts.theirs) };
    let mut aligner = Aligner { owners: Owners::new(outcomes, &conflicts, decided), decided, pieces: Vec::new() };
    aligner.value(&Place::default(), texts.map(|text| text.map(str::trim_end)), "");

    let mut has_hunk = vec![false; conflicts.len()];
    for piece in &aligner.pieces {
        if let Piece::Hunk { owner: Some(owner), .. } = piece {
            has_hunk[*owner] = true;
        }
    }
    // A conflict that shares its lines with another, or that a choice has overruled, gets an empty hunk at the end.
    let empty = (0..conflicts.len()).filter(|&index| !has_hunk[index]);
    aligner.pieces.extend(empty.map(|index| Piece::Hunk {
        owner: Some(index),
        lines: Versions::default(),
        overruled: Vec::new(),
    }));

    let [start, middle, separator, end] = ["<", "|", "=", ">"].map(|character| character.repeat(style.size));
    let mut text = String::new();
    for piece in aligner.pieces {
        match piece {
            Piece::Common(lines) => text += &lines,
            Piece::Hunk { owner, lines, overruled } => {
                let is_latent = owner.is_some_and(|index| index >= open.len());
                let labels = label::write(owner.map(|index| &conflicts[index]), &Notes { is_latent, overruled });
                text += &format!("{start} {}\n{}", labels.ours, lines.ours);
                if style.shows_base {
                    text += &format!("{middle} base\n{}", lines.base);
                }
                text += &format!("{separator}\n{}{end} {}\n", lines.theirs, labels.theirs);
            }
        }
    }
    if style.crlf { text.replace('\n', "\r\n") } else { text }.into_bytes()
}

struct Aligner<'a> {
    owners: Owners<'a>,
    decided: &'a HashSet<Uuid>,
    pieces: Vec<Piece>,
}

impl Aligner<'_> {
    /// Writes a value, with `comma` after it.
    fn value(&mut self, place: &Place, texts: Texts, comma: &str) {
        if texts.ours == texts.theirs {
            return self.common(&[texts.ours.unwrap_or_default(), comma, "\n"]);
        }
        let children = if self.owners.is_contested(place.uuid, &place.field) { None } else { line_up(place, texts) };
        match (texts.ours, children) {
            (Some(text), Some(children)) => {
                self.common(&[text.lines().next().unwrap_or_default(), "\n"]);
                self.children(&children);
                self.common(&[text.lines().next_back().unwrap_or_default(), comma, "\n"]);
            }
            _ => self.differing_lines(place, texts, comma),
        }
    }

    /// Writes one hunk, from the first line that differs to the last.
    fn differing_lines(&mut self, place: &Place, texts: Texts, comma: &str) {
        let texts = texts.map(|text| text.map(|text| format!("{text}{comma}\n")).unwrap_or_default());
        let lines = texts.as_ref().map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
        let before = lines.ours.iter().zip(&lines.theirs).take_while(|(ours, theirs)| ours == theirs).count();
        let from_end = lines.ours[before..].iter().rev().zip(lines.theirs[before..].iter().rev());
        let after = from_end.take_while(|(ours, theirs)| ours == theirs).count();
        self.common(&lines.ours[..before]);
        let middle = |lines: &Vec<&str>| lines.get(before..lines.len().saturating_sub(after)).unwrap_or(&[]).concat();
        self.hunk(place, lines.as_ref().map(middle));
        self.common(&lines.ours[lines.ours.len() - after..]);
    }

    fn children(&mut self, children: &[(Place, Texts)]) {
        let last_shared = children.iter().rposition(|(_, texts)| is_shared(texts)).unwrap_or_default();
        for (index, (place, texts)) in children[..=last_shared].iter().enumerate() {
            self.value(place, *texts, if index < last_shared { "," } else { "" });
        }
        self.last_children(&children[last_shared + 1..]);
    }

    /// Writes the children that only one side has, after the last that both have. Each must bring the comma before it.
    fn last_children(&mut self, children: &[(Place, Texts)]) {
        if children.is_empty() {
            return;
        }
        let previous = self.take_last_common_line();
        let present = children.iter().flat_map(|(_, texts)| [texts.ours, texts.theirs]).flatten();
        let ends_as = |line: &str| present.clone().all(|text| text.rsplit_once('\n').is_some_and(|it| it.1 == line));
        match (previous, children) {
            // All end with the same bracket. So each hunk closes the child before it, and leaves its own open.
            (Some(bracket), _) if ends_as(&bracket) => {
                for (place, texts) in children {
                    let shifted = |text: &str| Some(format!("{bracket},\n{}\n", text.rsplit_once('\n')?.0));
                    self.hunk(place, texts.map(|text| text.and_then(shifted).unwrap_or_default()));
                }
                self.common(&[&bracket, "\n"]);
            }
            (Some(line), [(place, texts)]) => {
                self.hunk(
                    place,
                    texts.map(|text| text.map_or(format!("{line}\n"), |text| format!("{line},\n{text}\n"))),
                );
            }
            (previous, _) => {
                if let Some(line) = previous {
                    self.common(&[&line, "\n"]);
                }
                for (place, texts) in children {
                    let comma_first = |text: &str| format!("{}, {}\n", indentation(text), text.trim_start());
                    self.hunk(place, texts.map(|text| text.map(comma_first).unwrap_or_default()));
                }
            }
        }
    }

    /// `None` if the last line is in a hunk.
    fn take_last_common_line(&mut self) -> Option<String> {
        let Some(Piece::Common(text)) = self.pieces.last_mut() else { return None };
        text.pop();
        let line = text.split_off(text.rfind('\n').map_or(0, |end| end + 1));
        if text.is_empty() {
            self.pieces.pop();
        }
        Some(line)
    }

    fn common(&mut self, parts: &[&str]) {
        match self.pieces.last_mut() {
            _ if parts.is_empty() => {}
            Some(Piece::Common(text)) => text.extend(parts.iter().copied()),
            _ => self.pieces.push(Piece::Common(parts.concat())),
        }
    }

    /// Neighbouring hunks of one conflict become one.
    fn hunk(&mut self, place: &Place, new: Versions<String>) {
        let new_owner = self.owners.of(place.uuid, &place.field).first().copied();
        let entity = place.uuid.filter(|uuid| place.field.is_empty() && self.decided.contains(uuid));
        match self.pieces.last_mut() {
            Some(Piece::Hunk { owner, lines, overruled }) if *owner == new_owner => {
                overruled.extend(entity);
                lines.base += &new.base;
                lines.ours += &new.ours;
                lines.theirs += &new.theirs;
            }
            _ => self.pieces.push(Piece::Hunk { owner: new_owner, lines: new, overruled: Vec::from_iter(entity) }),
        }
    }
}

fn is_shared(texts: &Texts) -> bool {
    texts.ours.is_some() && texts.theirs.is_some()
}

/// Pairs the children of an object or array by key. `None` unless the sides share some, in the same order.
fn line_up<'t>(place: &Place, texts: Texts<'t>) -> Option<Vec<(Place, Texts<'t>)>> {
    let lists = texts.map(|text| text.and_then(|text| items(text, place.identity())).unwrap_or_default());
    let lists = lists.as_ref();
    let by_key = lists.map(|list| list.iter().map(|item| (&*item.key, item.text)).collect::<HashMap<_, _>>());
    let keys = lists.map(|list| list.iter().map(|Item { key, .. }| key.as_str()).collect::<Vec<_>>());

    let our_shared: Vec<_> = keys.ours.iter().filter(|key| by_key.theirs.contains_key(*key)).collect();
    let their_shared: Vec<_> = keys.theirs.iter().filter(|key| by_key.ours.contains_key(*key)).collect();
    if our_shared.is_empty() || our_shared != their_shared {
        return None;
    }
    let child = |key: &str| (place.child(key), by_key.as_ref().map(|list| list.get(key).copied()));
    Some(merged_order(&[], &keys.ours, &keys.theirs).into_iter().map(child).collect())
}
