//! Finds the conflict that causes each difference between the two outcomes of a merge.
//!
//! One conflict can cause many: keeping an entity brings back its parents, and a cycle moves several entities.

use foldhash::{HashMap, HashSet};
use uuid::Uuid;

use super::conflict::{Conflict, ConflictKind, Side};
use super::fields::are_linked;
use super::mergeable::Mergeable;
use super::shaping::shape_decides;
use super::versions::Sides;
use crate::format::entity_uuid::EntityUuid;
use crate::level::scene::{EntityRef, Scene};

const PLACEMENT: [&str; 3] = ["parent", "translation", "rotation"];
pub(super) const STARTUP_CAMERA: &str = "world_settings.startup_camera";
const SIDES: [Side; 2] = [Side::Ours, Side::Theirs];

/// A conflict is named by its index in the list.
pub(super) struct Owners<'a> {
    conflicts: &'a [Conflict],
    /// The entities whose own conflict is settled. They do not come back with what is above them.
    decided: &'a HashSet<Uuid>,
    by_subject: HashMap<Option<Uuid>, Vec<usize>>,
    by_field: HashMap<(Option<Uuid>, &'a str), usize>,
    /// The entities that only one outcome has.
    one_sided: HashSet<Uuid>,
    /// The entities whose parent differs.
    reparented: HashSet<Uuid>,
    /// For those two kinds, the conflict that decides.
    structural: HashMap<Uuid, usize>,
    /// The startup cameras of the two outcomes, if they differ.
    cameras: Vec<Uuid>,
}

impl<'a> Owners<'a> {
    pub fn new(outcomes: Sides<&Mergeable>, conflicts: &'a [Conflict], decided: &'a HashSet<Uuid>) -> Self {
        let mut owners = Self {
            conflicts,
            decided,
            by_subject: HashMap::default(),
            by_field: HashMap::default(),
            one_sided: HashSet::default(),
            reparented: HashSet::default(),
            structural: HashMap::default(),
            cameras: Vec::new(),
        };
        for (index, conflict) in conflicts.iter().enumerate() {
            owners.by_subject.entry(conflict.uuid).or_default().push(index);
            let owner = owners.by_field.entry((conflict.uuid, &conflict.field)).or_insert(index);
            // Which camera is named may be a conflict too, but this one decides whether the camera comes back.
            if conflict.kind == ConflictKind::StartupCamera {
                *owner = index;
            }
        }
        if let (Ok(ours), Ok(theirs)) = (outcomes.ours.level(), outcomes.theirs.level()) {
            owners.trace_hierarchy(Sides { ours, theirs });
        }
        owners
    }

    /// Whether a conflict is about exactly this field.
    pub fn is_contested(&self, uuid: Option<Uuid>, field: &str) -> bool {
        !field.is_empty() && self.by_field.contains_key(&(uuid, field))
    }

    /// The conflicts that decide a field that differs. The empty field stands for whether the entity or asset exists.
    pub fn of(&self, uuid: Option<Uuid>, field: &str) -> Vec<usize> {
        let on_subject = || self.by_subject.get(&uuid).into_iter().flatten().copied();
        if let Some(uuid) = uuid
            && (field.is_empty() || (PLACEMENT.contains(&field) && self.reparented.contains(&uuid)))
        {
            let direct: Vec<usize> = on_subject().filter(|&index| is_structural(&self.conflicts[index])).collect();
            return if direct.is_empty() { self.structural.get(&uuid).copied().into_iter().collect() } else { direct };
        }
        if uuid.is_none() && field == STARTUP_CAMERA && self.is_contested(uuid, field) {
            return on_subject().filter(|&index| self.conflicts[index].field == field).collect();
        }
        let find = |test: &dyn Fn(&Conflict) -> bool| on_subject().find(|&index| test(&self.conflicts[index]));
        let mut enclosing = std::iter::successors(Some(field), |path| Some(path.rsplit_once('.')?.0));
        let owner = (enclosing.find_map(|path| self.by_field.get(&(uuid, path)).copied()))
            .or_else(|| find(&|conflict| in_one_group(&conflict.field, field)))
            .or_else(|| find(&|conflict| shape_decides(&conflict.field, field)))
            .or_else(|| self.through_camera(uuid, field))
            .or_else(|| find(&|conflict| conflict.kind == ConflictKind::Incompatible));
        owner.into_iter().collect()
    }

    /// The startup camera, and the reference to it, come and go together.
    fn through_camera(&self, uuid: Option<Uuid>, field: &str) -> Option<usize> {
        match uuid {
            None if field == STARTUP_CAMERA => (self.cameras.iter())
                .find_map(|&camera| self.by_field.get(&(Some(camera), "Camera")).or(self.structural.get(&camera))),
            Some(uuid) if self.cameras.contains(&uuid) && matches!(field, "Camera" | "Transform") => {
                self.by_field.get(&(None, STARTUP_CAMERA))
            }
            _ => None,
        }
        .copied()
    }

    fn trace_hierarchy(&mut self, levels: Sides<&Scene>) {
        let parent = |entity: EntityRef| entity.parent().map(EntityRef::uuid);
        for side in SIDES {
            for entity in levels[side].entities() {
                match levels[side.other()].entity(entity.uuid()) {
                    None => self.one_sided.insert(entity.uuid().as_uuid()),
                    Some(other) if parent(other) != parent(entity) => self.reparented.insert(entity.uuid().as_uuid()),
                    Some(_) => false,
                };
            }
        }
        let cameras = SIDES.map(|side| levels[side].settings().startup_camera);
        if cameras[0] != cameras[1] {
            self.cameras = cameras.into_iter().flatten().map(EntityUuid::as_uuid).collect();
        }

        let subjects = self.conflicts.iter().zip(0..).filter(|(conflict, _)| is_structural(conflict));
        let subjects = subjects.filter_map(|(it, index)| Some((it.uuid?, index)));
        let (mut cycles, mut others): (Vec<_>, Vec<_>) =
            subjects.partition(|&(_, owner)| self.conflicts[owner].kind == ConflictKind::Cycle);
        // Of two conflicts about one entity, the one about its deleted parent decides whether that comes back.
        others.sort_by_key(|&(_, owner)| !decides_existence(&self.conflicts[owner]));
        let mut claimed = Vec::new();
        for &(uuid, owner) in others.iter().chain(&cycles) {
            self.claim(uuid, owner, &mut claimed);
        }
        self.claim_below_kept_groups(levels, &others, &mut claimed);
        self.claim_descendants(levels, &mut claimed);
        // A startup camera comes back without what is below it.
        if let Some(&owner) = self.by_field.get(&(None, STARTUP_CAMERA)) {
            for camera in self.cameras.clone() {
                self.claim(camera, owner, &mut claimed);
            }
        }
        self.claim_ancestors(levels, &mut claimed, false);
        // A cycle goes first, even if the entity that it is named after has another conflict too.
        self.claim_ancestors(levels, &mut cycles, true);
        self.claim_ancestors(levels, &mut claimed, true);
    }

    fn is_overruled(&self, uuid: Uuid) -> bool {
        self.decided.contains(&uuid) && self.one_sided.contains(&uuid)
    }

    /// Gives an entity to a conflict, if it differs and has none yet.
    fn claim(&mut self, uuid: Uuid, owner: usize, claimed: &mut Vec<(Uuid, usize)>) {
        let differs = self.one_sided.contains(&uuid) || self.reparented.contains(&uuid);
        if differs && !self.structural.contains_key(&uuid) {
            self.structural.insert(uuid, owner);
            claimed.push((uuid, owner));
        }
    }

    /// A group is in both outcomes once one of its members is kept. Its own conflict still decides the other members.
    fn claim_below_kept_groups(
        &mut self,
        levels: Sides<&Scene>,
        subjects: &[(Uuid, usize)],
        claimed: &mut Vec<(Uuid, usize)>,
    ) {
        let mut visited: HashSet<Uuid> = subjects.iter().map(|&(uuid, _)| uuid).collect();
        let mut pending = subjects.to_vec();
        pending.retain(|(uuid, owner)| {
            self.conflicts[*owner].kind == ConflictKind::DeleteEdit && !self.one_sided.contains(uuid)
        });
        while let Some((uuid, owner)) = pending.pop() {
            let versions = SIDES.into_iter().filter_map(|side| find(levels[side], uuid));
            for child in versions.flat_map(EntityRef::children) {
                let child = child.uuid().as_uuid();
                if self.is_overruled(child) || !visited.insert(child) {
                    continue;
                }
                if self.one_sided.contains(&child) {
                    self.claim(child, owner, claimed);
                } else {
                    pending.push((child, owner));
                }
            }
        }
    }

    /// What is below an entity goes with it, or has to move out.
    fn claim_descendants(&mut self, levels: Sides<&Scene>, claimed: &mut Vec<(Uuid, usize)>) {
        let mut next = 0;
        while let Some(&(uuid, owner)) = claimed.get(next) {
            next += 1;
            if self.one_sided.contains(&uuid) {
                let entity = SIDES.into_iter().find_map(|side| find(levels[side], uuid));
                for child in entity.into_iter().flat_map(EntityRef::children) {
                    let child = child.uuid().as_uuid();
                    if !self.is_overruled(child) {
                        self.claim(child, owner, claimed);
                    }
                }
            }
        }
    }

    /// An entity brings back its deleted parents. Higher up, on the way `to_root`, lie the other members of its cycle.
    fn claim_ancestors(&mut self, levels: Sides<&Scene>, claimed: &mut Vec<(Uuid, usize)>, to_root: bool) {
        let mut visited = HashSet::default();
        let mut next = 0;
        while let Some(&(uuid, owner)) = claimed.get(next) {
            next += 1;
            for side in SIDES {
                let parent = find(levels[side], uuid).and_then(EntityRef::parent);
                for ancestor in std::iter::successors(parent, |entity| entity.parent()) {
                    let ancestor = ancestor.uuid().as_uuid();
                    if !(to_root || self.one_sided.contains(&ancestor)) || !visited.insert((ancestor, side)) {
                        break;
                    }
                    self.claim(ancestor, owner, claimed);
                }
            }
        }
    }
}

pub(super) fn find(level: &Scene, uuid: Uuid) -> Option<EntityRef<'_>> {
    level.entity(EntityUuid::try_from(uuid).ok()?)
}

/// Whether one side of a conflict deletes a whole entity.
pub(super) fn decides_existence(conflict: &Conflict) -> bool {
    conflict.kind != ConflictKind::Incompatible && conflict.field.is_empty()
}

/// Whether a conflict decides that an entity exists, or where it is in the hierarchy.
pub(super) fn is_structural(conflict: &Conflict) -> bool {
    decides_existence(conflict) || PLACEMENT.contains(&&*conflict.field)
}

/// Whether two paths lead to fields of one record that are taken together.
fn in_one_group(one: &str, other: &str) -> bool {
    let [one, other] = [one, other].map(|path| path.rsplit_once('.').unwrap_or(("", path)));
    one.0 == other.0 && are_linked(one.1, other.1)
}
