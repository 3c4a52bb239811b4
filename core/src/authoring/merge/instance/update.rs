//! The edits that take one instance to another revision of its prefab.

use foldhash::{HashMap, HashSet};

use super::values::merge_member;
use super::{Instance, differing_values, take_placement};
use crate::format::entity_uuid::EntityUuid;
use crate::level::component::{PrefabInstance, Transform};
use crate::level::edit::Edit;
use crate::level::entity::Entity;
use crate::level::pose::Pose;
use crate::level::prefab::{Template, mark_instance, unmarked};
use crate::level::scene::EntityRef;

/// What updating some instances of one scene comes to. No instance's edits depend on another's.
#[derive(Default)]
pub(crate) struct Updates {
    pub edits: Vec<Edit>,
    /// How many entities the edits create.
    pub created: usize,
    /// The members that the prefab no longer has, but that stay for their overrides, their children or their camera.
    pub kept: Vec<EntityUuid>,
}

pub(crate) struct Update<'a> {
    instance: &'a Instance<'a>,
    new: &'a Template,
    link: PrefabInstance,
    /// The instance's root after the update. It is another entity if the prefab's root has changed.
    new_root: EntityUuid,
    /// The parents of the entities that the edits so far create or overwrite.
    parents: HashMap<EntityUuid, Option<EntityUuid>>,
    out: &'a mut Updates,
}

impl<'a> Update<'a> {
    /// `path` is that of the prefab's file.
    pub fn run(instance: &'a Instance<'a>, new: &'a Template, path: &str, out: &'a mut Updates) {
        let link = PrefabInstance { prefab: path.to_owned(), revision: new.revision().to_owned() };
        let new_root = instance.uuid_of(new.root().uuid);
        let mut update = Self { instance, new, link, new_root, parents: HashMap::default(), out };
        // Parents come first, so each edit finds its entity's parent in place.
        update.root();
        for entity in &new.entities()[1..] {
            update.member(entity);
        }
        update.leftovers();
    }

    fn changes_root(&self) -> bool {
        self.new_root != self.instance.root.uuid()
    }

    fn base_of(&self, source: EntityUuid) -> Option<Entity> {
        let base = self.instance.base?;
        Some(self.instance.copy_of(base, base.get(source)?))
    }

    fn root(&mut self) {
        let source = self.new.root().uuid;
        let placed = self.instance.root;
        if !self.changes_root() && self.instance.base.map(Template::root) == Some(self.new.root()) {
            self.out.edits.push(Edit::SetComponent(self.new_root, self.link.clone().into()));
            return;
        }
        let mut root = self.merged(self.new.root());
        root.parent = placed.parent().map(EntityRef::uuid);
        let old_root = self.instance.base.map(Template::root);
        if old_root.is_none_or(|old| old.name != placed.name()) {
            placed.name().clone_into(&mut root.name);
        }
        let old_pose = old_root.and_then(Entity::get::<Transform>).map_or(Pose::IDENTITY, Transform::pose);
        if let Some(transform) = root.get_mut::<Transform>() {
            if self.changes_root() {
                // The prefab's origin stays where it is in the level.
                let origin = placed.local_pose() * Pose::IDENTITY.relative_to(old_pose);
                *transform = transform.clone().posed(origin * transform.pose());
            } else if let Some(ours) = placed.get::<Transform>() {
                transform.translation = ours.translation;
                if old_root.and_then(Entity::get::<Transform>).is_none_or(|old| old.rotation != ours.rotation) {
                    transform.rotation = ours.rotation;
                }
            }
        }
        self.put(source, root);
    }

    fn member(&mut self, entity: &Entity) {
        let source = entity.uuid;
        let base = self.instance.base.and_then(|base| base.get(source));
        let member = self.instance.member(source);
        let was_removed = base.is_some() && member.is_none();
        if was_removed || (base == Some(entity) && !self.changes_root()) {
            return;
        }
        let mut merged = self.merged(entity);
        if !merged.parent.is_some_and(|parent| self.can_hold(parent, merged.uuid)) {
            // The instance has removed that parent, or has put it below this member.
            let Some(member) = member else { return };
            take_placement(&mut merged, &self.ours(source, member));
        }
        merged.parent.get_or_insert(self.new_root);
        self.put(source, merged);
    }

    /// Deletes the members that the prefab no longer has, unless something would be lost with them.
    fn leftovers(&mut self) {
        let members = self.instance.members.iter().copied();
        let leftovers: Vec<_> = members.filter(|&(source, _)| self.new.get(source).is_none()).collect();
        if leftovers.is_empty() {
            return;
        }
        let mut doomed = HashSet::default();
        for &(source, member) in &leftovers {
            let mut ours = self.ours(source, member);
            let is_startup_camera = member.scene().settings().startup_camera == Some(member.uuid());
            if !is_startup_camera && self.base_of(source).is_some_and(|base| differing_values(&base, &ours).is_empty())
            {
                doomed.insert(member.uuid());
            }
            if self.changes_root() {
                ours.parent.get_or_insert(self.new_root);
                self.put(source, ours);
            }
        }
        let children = leftovers.iter().flat_map(|(_, member)| member.children()).map(EntityRef::uuid);
        let survivors: Vec<EntityUuid> =
            children.chain(self.parents.keys().copied()).filter(|uuid| !doomed.contains(uuid)).collect();
        for survivor in survivors {
            let mut above = self.parent_of(survivor);
            while let Some(parent) = above.filter(|parent| doomed.remove(parent)) {
                above = self.parent_of(parent);
            }
        }
        for (source, member) in leftovers {
            let uuid = member.uuid();
            if !doomed.contains(&uuid) {
                let is_newly_left = self.instance.base.is_some_and(|base| base.get(source).is_some());
                self.out.kept.extend(is_newly_left.then_some(uuid));
            } else if !self.parent_of(uuid).is_some_and(|parent| doomed.contains(&parent)) {
                self.out.edits.push(Edit::Delete(uuid));
            }
        }
    }

    /// The member as the level has it. The old root is put back where the prefab had it.
    fn ours(&self, source: EntityUuid, member: EntityRef) -> Entity {
        if member.uuid() != self.instance.root.uuid() {
            return unmarked(member.to_entity());
        }
        let base = self.base_of(source).unwrap_or_else(|| Entity::with_uuid(member.uuid(), member.name().to_owned()));
        self.instance.comparable(member, &base)
    }

    /// An entity of the new revision, with the instance's overrides.
    fn merged(&self, entity: &Entity) -> Entity {
        let theirs = self.instance.copy_of(self.new, entity);
        let Some(member) = self.instance.member(entity.uuid) else { return theirs };
        let ours = self.ours(entity.uuid, member);
        match self.base_of(entity.uuid) {
            Some(base) => merge_member(&base, ours, theirs),
            // With no base, any difference may be an override.
            None => ours,
        }
    }

    fn put(&mut self, source: EntityUuid, mut entity: Entity) {
        mark_instance(&mut entity, source, self.new_root, &self.link);
        self.parents.insert(entity.uuid, entity.parent);
        if self.instance.member(source).is_some() {
            self.out.edits.push(Edit::Overwrite(entity));
        } else {
            self.out.created += 1;
            self.out.edits.push(Edit::Create(entity));
        }
    }

    fn parent_of(&self, uuid: EntityUuid) -> Option<EntityUuid> {
        let in_scene = || Some(self.instance.root.scene().entity(uuid)?.parent()?.uuid());
        self.parents.get(&uuid).copied().unwrap_or_else(in_scene)
    }

    /// Whether `parent` exists, and is not at or below `child`.
    fn can_hold(&self, parent: EntityUuid, child: EntityUuid) -> bool {
        let exists = |uuid| self.parents.contains_key(&uuid) || self.instance.root.scene().entity(uuid).is_some();
        // Only a change of parent can close a cycle, and a walk for every member would be slow in a deep prefab.
        let changes_parent = exists(child) && self.parent_of(child) != Some(parent);
        let line = std::iter::successors(Some(parent), |&uuid| self.parent_of(uuid));
        exists(parent) && !(changes_parent && line.take_while(|&uuid| uuid != self.new_root).any(|uuid| uuid == child))
    }
}
