//! Instances of prefabs: what each overrides, and their three-way update to another revision.
//!
//! An update is a merge whose base is the revision that the instance was made of. The instance is our side and wins
//! every conflict, so no override is lost. [`align`] runs that update inside a merge of levels.

pub(super) mod align;
mod update;
mod values;

use foldhash::HashMap;
pub(crate) use update::{Update, Updates};
pub(crate) use values::{ValuePath, differing_values, with_values_from};

use crate::format::entity_uuid::EntityUuid;
use crate::level::component::{PrefabInstance, PrefabMember, Transform};
use crate::level::edit::compose::topmost;
use crate::level::entity::Entity;
use crate::level::prefab::{Template, unmarked};
use crate::level::scene::{EntityRef, Scene};

/// One instance in a level.
pub(crate) struct Instance<'a> {
    pub root: EntityRef<'a>,
    pub link: &'a PrefabInstance,
    /// The revision that it was made of, unless the level has lost that.
    pub base: Option<&'a Template>,
    /// Each member with its source: the root first, and each parent before its children.
    pub members: Vec<(EntityUuid, EntityRef<'a>)>,
    by_source: HashMap<EntityUuid, EntityRef<'a>>,
}

impl<'a> Instance<'a> {
    /// `None` unless `root` is an instance's root.
    pub fn at(root: EntityRef<'a>) -> Option<Self> {
        // What is below another instance is searched only for a member that is found nowhere else.
        let mut pending: Vec<EntityRef> = root.children().rev().collect();
        let near = std::iter::from_fn(|| {
            let entity = pending.pop()?;
            if entity.get::<PrefabInstance>().is_none() {
                pending.extend(entity.children().rev());
            }
            Some(entity)
        });
        let found = Self::among(root, near)?;
        let is_whole = |base: &Template| base.entities().iter().all(|entity| found.member(entity.uuid).is_some());
        if found.base.is_some_and(is_whole) { Some(found) } else { Self::among(root, root.subtree().skip(1)) }
    }

    /// `descendants` are those that may be members, in depth-first order.
    fn among(root: EntityRef<'a>, descendants: impl IntoIterator<Item = EntityRef<'a>>) -> Option<Self> {
        let link = root.get::<PrefabInstance>()?;
        let base = root.scene().header().prefabs.get(&link.revision);
        let source_of = |entity: EntityRef| {
            let member = entity.get::<PrefabMember>().filter(|member| member.instance == Some(root.uuid()))?;
            Some(EntityUuid(member.source))
        };
        let root_source = base.map(|base: &Template| base.root().uuid).or(source_of(root)).unwrap_or(root.uuid());
        let mut members = vec![(root_source, root)];
        let mut by_source: HashMap<_, _> = members.iter().copied().collect();
        for entity in descendants {
            // Marks may have been edited by hand. The root of another instance counts as added, and so does the second
            // entity to claim a source.
            let is_free = |source: &_| !by_source.contains_key(source) && entity.get::<PrefabInstance>().is_none();
            if let Some(source) = source_of(entity).filter(is_free) {
                by_source.insert(source, entity);
                members.push((source, entity));
            }
        }
        Some(Self { root, link, base, members, by_source })
    }

    /// Every instance of a scene, in file order.
    pub fn all(scene: &'a Scene) -> impl Iterator<Item = Self> {
        let claims = Claims::of(scene);
        roots(scene).into_iter().filter_map(move |root| claims.instance(root))
    }

    pub fn member(&self, source: EntityUuid) -> Option<EntityRef<'a>> {
        self.by_source.get(&source).copied()
    }

    /// The UUID that the copy of `source` has, or would get.
    pub fn uuid_of(&self, source: EntityUuid) -> EntityUuid {
        match self.member(source) {
            Some(member) => member.uuid(),
            None => Template::member_uuid(self.root.uuid(), source, self.root.scene()),
        }
    }

    /// An entity of `template`, as it would be in this instance with no override.
    pub fn copy_of(&self, template: &Template, entity: &Entity) -> Entity {
        unmarked(entity.clone()).remapped(&|source| template.get(source).map(|_| self.uuid_of(source)))
    }

    /// A member as it is in the level, ready to compare with `base`. For the root, all that only places the instance
    /// is taken from `base`.
    pub fn comparable(&self, member: EntityRef, base: &Entity) -> Entity {
        let mut entity = unmarked(member.to_entity());
        if member.uuid() == self.root.uuid() {
            entity.name.clone_from(&base.name);
            take_placement(&mut entity, base);
        }
        entity
    }
}

/// For each instance, the entities below its root that say they are its members. One walk finds them all, where a walk
/// from each root would pass an instance again for each one that it is below.
struct Claims<'a>(HashMap<EntityUuid, Vec<EntityRef<'a>>>);

impl<'a> Claims<'a> {
    fn of(scene: &'a Scene) -> Self {
        let roots = scene.with::<PrefabInstance>().map(|(root, _)| root.uuid());
        let mut claims: HashMap<EntityUuid, Vec<EntityRef>> = HashMap::default();
        let mut root_of = EntityRef::prefab_roots();
        for entity in topmost(scene, roots).into_iter().flat_map(EntityRef::subtree) {
            if let Some(root) = root_of(entity).filter(|root| root.slot() != entity.slot()) {
                claims.entry(root.uuid()).or_default().push(entity);
            }
        }
        Self(claims)
    }

    fn instance(&self, root: EntityRef<'a>) -> Option<Instance<'a>> {
        Instance::among(root, self.0.get(&root.uuid()).into_iter().flatten().copied())
    }
}

/// The root of every instance, in file order.
fn roots(scene: &Scene) -> Vec<EntityRef<'_>> {
    let mut roots: Vec<EntityRef> = scene.with::<PrefabInstance>().map(|(root, _)| root).collect();
    roots.sort_unstable_by_key(|root| root.slot());
    roots
}

/// Gives `entity` the parent of `source`, with the translation and rotation that are relative to that parent.
pub(crate) fn take_placement(entity: &mut Entity, source: &Entity) {
    entity.parent = source.parent;
    if let Some((transform, source)) = entity.get_mut::<Transform>().zip(source.get::<Transform>()) {
        transform.translation = source.translation;
        transform.rotation = source.rotation;
    }
}
