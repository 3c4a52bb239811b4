//! What the original engine's newest editor adds to a block: its `version`, and the keys that describe its shape.
//!
//! The keys are carried as they were read, whatever they hold. We draw a `body`, and never replay an `intent`. What
//! they say decides which edits the block allows, so that a level never disagrees with itself.

use std::hash::Hash;
use std::sync::{Arc, OnceLock};

use glam::DVec3;
use xxhash_rust::xxh3::Xxh3Default;

use super::ParametricBlock;
use super::body::{Body, vector};
use crate::format::fields::{CarriedKey, FieldErrors};
use crate::format::json::Json;
use crate::format::problem::Problem;
use crate::format::text::quoted;

pub(crate) const BODY: &str = "body";
pub(crate) const INTENT: &str = "intent";
pub(crate) const STEPS: &str = "steps";
pub(crate) const SEED_SIZE: &str = "seed_size_m";
pub(crate) const SURFACE_GROUPS: &str = "surface_groups";

/// A key, what its value must be, and the test for that.
type KeyRule = (&'static str, &'static str, fn(&Json) -> bool);

const KEYS: [KeyRule; 7] = [
    (SEED_SIZE, "three numbers", |value| vector(value.items()).is_some()),
    (STEPS, "an array", |value| matches!(value, Json::Array(_))),
    ("next_step", "a whole number", |value| value.number::<u64>().is_some()),
    (INTENT, "an array of objects that each have an `op`", |value| operations(value).is_some()),
    (BODY, "an object with `vertices`, `edges` and `faces`", is_body),
    (SURFACE_GROUPS, "an array", |value| matches!(value, Json::Array(_))),
    ("next_surface_group", "a whole number", |value| value.number::<u64>().is_some()),
];

/// Without a seed, these operations leave the shape to the block's size, insets and bevel.
const BOX_OPERATIONS: [&str; 4] = ["size", "extrude-face", "mirror", "gap"];
const SEED_TOLERANCE_M: f64 = 1e-6;

/// What becomes of an edit to the block's size, insets or bevel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Editing {
    /// The keys say nothing of those.
    Free,
    /// The intent logs the sizes that a plain box has had, and a new size is added to it.
    Logged,
    /// The intent is only a seed, which takes the new size. A bevel or an inset makes it a plain block.
    Seed,
    /// As a seed, but a plain block would lose its split edges, so it takes no bevel or inset.
    SplitSeed,
    /// The edit is refused.
    Fixed,
}

/// The fields that the keys go with.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Dimensions {
    size_m: DVec3,
    cuts: ([f64; 6], f64),
    history_length: usize,
}

impl Dimensions {
    fn of(block: &ParametricBlock) -> Self {
        Self { size_m: block.size_m, cuts: (block.inset_m, block.bevel_m), history_length: block.history.len() }
    }
}

#[derive(Debug)]
pub(crate) struct Shaping {
    pub version: u32,
    pub keys: Vec<CarriedKey>,
    dimensions: Dimensions,
    editing: Editing,
    is_seeded: bool,
    /// Of the version and the keys, whatever their order.
    pub fingerprint: u128,
    body: OnceLock<Option<Result<Arc<Body>, String>>>,
}

impl PartialEq for Shaping {
    fn eq(&self, other: &Self) -> bool {
        self.fingerprint == other.fingerprint
    }
}

impl Shaping {
    pub fn is_key(key: &str) -> bool {
        KEYS.iter().any(|&(name, ..)| name == key)
    }

    /// `None` if there is nothing to carry.
    pub fn new(block: &ParametricBlock, version: u32, keys: Vec<CarriedKey>) -> Option<Arc<Self>> {
        if version == 1 && keys.is_empty() {
            return None;
        }
        let mut shaping = Self {
            version,
            keys,
            dimensions: Dimensions::of(block),
            editing: Editing::Fixed,
            is_seeded: false,
            fingerprint: 0,
            body: OnceLock::new(),
        };
        let mut hasher = Xxh3Default::new();
        (version, KEYS.map(|(key, ..)| shaping.get(key))).hash(&mut hasher);
        shaping.fingerprint = hasher.digest128();
        shaping.is_seeded = shaping.operations().first() == Some(&"seed");
        shaping.editing = shaping.find_editing();
        Some(Arc::new(shaping))
    }

    pub fn get(&self, key: &str) -> Option<&Json> {
        self.keys.iter().find(|carried| carried.unknown.key == key).map(|carried| &carried.unknown.value)
    }

    /// The body, if there is one that keeps the rules.
    pub fn body(&self) -> Option<&Arc<Body>> {
        self.checked_body()?.as_ref().ok()
    }

    /// Whether the shape starts from a seed, so that the insets and the bevel have no effect.
    pub fn is_seeded(&self) -> bool {
        self.is_seeded
    }

    pub fn is_fixed(&self) -> bool {
        self.editing == Editing::Fixed
    }

    pub fn takes_cuts(&self) -> bool {
        !matches!(self.editing, Editing::Fixed | Editing::SplitSeed)
    }

    /// Why a box is drawn in place of the block's real shape, with the key that is the cause.
    pub fn stand_in(&self) -> Option<(&'static str, String)> {
        if let Some(body) = self.checked_body() {
            return body.as_ref().err().map(|cause| (BODY, format!("its `{BODY}` {cause}")));
        }
        let operations = self.operations();
        let keeps_box = |name: &&str| {
            if self.is_seeded { matches!(*name, "seed" | "split") } else { BOX_OPERATIONS.contains(name) }
        };
        if let Some(name) = operations.iter().copied().find(|name| !keeps_box(name)) {
            Some((INTENT, format!("its `{INTENT}` has the operation {}, which JARVIG does not replay", quoted(name))))
        } else if self.version > 1 && !self.is_seeded {
            Some(("version", format!("it is version {}, but has no `{INTENT}` of that version", self.version)))
        } else if self.is_seeded && !self.seed_fits() {
            Some((SEED_SIZE, format!("its `{SEED_SIZE}` disagrees with its `size_m`")))
        } else {
            None
        }
    }

    /// Each with the key that it is about.
    pub fn warnings(&self) -> Vec<(&'static str, Problem)> {
        let misfits = KEYS.iter().filter(|(key, _, fits)| self.get(key).is_some_and(|value| !fits(value)));
        let misfits = misfits.map(|&(key, wanted, _)| {
            let problem =
                Problem::warning(format!("`ParametricBlock.{key}` must be {wanted}; it is kept, and has no effect"));
            (key, problem.with_help("correct the value, or rename the key if it is your own"))
        });
        let stand_in = self.stand_in().map(|(key, cause)| {
            let problem = Problem::warning(format!("a box stands in for this block's shape: {cause}"));
            (key, problem.with_help("the shape is kept, and is saved as it was read"))
        });
        misfits.chain(stand_in).collect()
    }

    /// Refuses the changes to `block` that the keys could not follow.
    pub fn check_edit(&self, block: &ParametricBlock, errors: &mut FieldErrors) {
        const CAUSE: &str = "cannot be changed, because the block's shape was edited in the original engine";
        let Dimensions { size_m, cuts: (inset_m, bevel_m), history_length } = self.dimensions;
        if self.is_fixed() && block.size_m != size_m {
            errors.add("size_m", CAUSE).help = Some("set the entity's `scale` instead".to_owned());
            return;
        }
        for (key, is_changed) in [("inset_m", block.inset_m != inset_m), ("bevel_m", block.bevel_m != bevel_m)] {
            if is_changed && !self.takes_cuts() {
                errors.add(key, CAUSE);
            }
        }
        if block.history.len() != history_length && self.get(STEPS).is_some_and(|steps| !steps.items().is_empty()) {
            errors.add("history", format!("must keep one entry for each of the block's `{STEPS}`"));
        }
    }

    /// The shaping that goes with `block`, after an edit that [`check_edit`](Self::check_edit) allows.
    pub fn after_edit(self: Arc<Self>, block: &ParametricBlock) -> Option<Arc<Self>> {
        let now = Dimensions::of(block);
        if now == self.dimensions || self.is_fixed() {
            return Some(self);
        }
        let mut keys = self.keys.clone();
        if self.editing == Editing::Seed && now.cuts != self.dimensions.cuts {
            let is_of_seed = |key: &str| key == INTENT || (key == SEED_SIZE && block.history.is_empty());
            keys.retain(|carried| !is_of_seed(&carried.unknown.key));
            return Self::new(block, 1, keys);
        }
        let size = Json::Array(now.size_m.to_array().map(Json::float).into());
        for CarriedKey { unknown, .. } in keys.iter_mut().filter(|_| now.size_m != self.dimensions.size_m) {
            match (self.editing, unknown.key.as_str(), &mut unknown.value) {
                (Editing::Seed | Editing::SplitSeed, SEED_SIZE, value) => *value = size.clone(),
                (Editing::Logged, INTENT, Json::Array(entries)) => {
                    let members = [("op", Json::String("size".to_owned())), ("size_m", size.clone())];
                    let entry = Json::Object(members.map(|(key, value)| (key.to_owned(), value)).into());
                    // A drag sets many sizes in a row, and only the last one matters.
                    entries.pop_if(|last| last.get("op") == entry.get("op"));
                    entries.push(entry);
                }
                _ => {}
            }
        }
        Self::new(block, self.version, keys)
    }

    fn checked_body(&self) -> Option<&Result<Arc<Body>, String>> {
        let read = |body| Body::read(body, self.dimensions.size_m).map(Arc::new);
        self.body.get_or_init(|| self.get(BODY).filter(|body| is_body(body)).map(read)).as_ref()
    }

    fn operations(&self) -> Vec<&str> {
        self.get(INTENT).and_then(operations).unwrap_or_default()
    }

    fn seed_fits(&self) -> bool {
        let seed_m = self.get(SEED_SIZE).and_then(|size| vector(size.items()));
        seed_m.is_none_or(|seed_m| seed_m.abs_diff_eq(self.dimensions.size_m, SEED_TOLERANCE_M))
    }

    fn find_editing(&self) -> Editing {
        if self.get(BODY).is_some_and(is_body) || self.stand_in().is_some() {
            return Editing::Fixed;
        }
        match (self.is_seeded, self.operations().len()) {
            (false, 0) => Editing::Free,
            (false, _) => Editing::Logged,
            _ if self.dimensions.cuts != ([0.0; 6], 0.0) => Editing::Fixed,
            (true, 1) => Editing::Seed,
            (true, _) => Editing::SplitSeed,
        }
    }
}

/// Whether the value is meant as a body. Any other value under that key may be a user's own.
fn is_body(value: &Json) -> bool {
    ["vertices", "edges", "faces"].into_iter().any(|key| value.get(key).is_some())
}

/// The `op` of each entry of an intent.
pub(crate) fn operations(intent: &Json) -> Option<Vec<&str>> {
    let Json::Array(entries) = intent else { return None };
    entries.iter().map(|entry| if let Json::String(name) = entry.get("op")? { Some(&**name) } else { None }).collect()
}
