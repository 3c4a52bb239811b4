//! Listing how an instance differs from the revision that it was made of.

use foldhash::{HashMap, HashSet};

use crate::authoring::merge::instance::{Instance, ValuePath, differing_values};
use crate::format::entity_uuid::EntityUuid;
use crate::format::problem::{Problem, Problems};
use crate::format::text::shortened;
use crate::level::entity::Entity;
use crate::level::prefab::Template;
use crate::level::scene::EntityRef;

/// One way in which an instance differs from its prefab.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Override {
    /// The entity that differs. For one that was removed, it is the UUID that a revert would give it.
    pub entity: EntityUuid,
    /// That entity's name.
    pub name: String,
    /// What differs.
    pub what: Overridden,
}

/// What an [`Override`] changes. The name, parent, position and rotation of an instance's root only place it, and are
/// never overrides.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Overridden {
    /// The member has another name.
    Name,
    /// The member has another parent.
    Parent,
    /// A field has another value. A vector, a colour or a list is one field.
    Field {
        /// The component's `type`. It is empty for an unknown key of the entity itself.
        component: String,
        /// The field's dotted path.
        path: String,
    },
    /// The member has a component of this type, which the prefab lacks.
    AddedComponent(String),
    /// The member lacks the prefab's component of this type.
    RemovedComponent(String),
    /// The prefab lacks this entity. Its descendants are not listed.
    AddedEntity,
    /// The instance lacks this entity of the prefab. Its descendants are not listed.
    RemovedEntity,
}

/// Every override of the instance at `root`.
pub fn overrides(root: EntityRef) -> Vec<Override> {
    let Ok(comparison) = Comparison::at(root) else { return Vec::new() };
    let changed = comparison.members().flat_map(|(original, member)| comparison.changes(original, member));
    let added = comparison.added().into_iter().map(|it| listed(it.uuid(), it.name(), Overridden::AddedEntity));
    let removed = comparison.removed().map(|original| comparison.removal(original));
    changed.map(|(listed, _)| listed).chain(added).chain(removed).collect()
}

/// For each entity that is a member of an instance, that instance's root and the overrides of the entity's own values.
/// Each instance is read once.
pub fn overrides_of_each<'a>(entities: impl IntoIterator<Item = EntityRef<'a>>) -> Vec<(EntityUuid, Vec<Override>)> {
    let mut root_of = EntityRef::prefab_roots();
    let mut comparisons = HashMap::default();
    let of_entity = |entity| {
        let root = root_of(entity)?;
        let comparison = comparisons.entry(root.uuid()).or_insert_with(|| {
            let comparison = Comparison::at(root).ok()?;
            let originals: HashMap<_, _> = comparison.members().map(|(original, it)| (it.uuid(), original)).collect();
            Some((comparison, originals))
        });
        let overrides = comparison.as_ref().map(|(comparison, originals)| match originals.get(&entity.uuid()) {
            Some(original) => comparison.changes(original, entity).into_iter().map(|(listed, _)| listed).collect(),
            None => vec![listed(entity.uuid(), entity.name(), Overridden::AddedEntity)],
        });
        Some((root.uuid(), overrides.unwrap_or_default()))
    };
    entities.into_iter().filter_map(of_entity).collect()
}

fn listed(entity: EntityUuid, name: &str, what: Overridden) -> Override {
    Override { entity, name: shortened(name), what }
}

/// Some of an instance's overrides. Names are not compared, since a list may be older than a rename.
pub(super) struct Chosen<'a>(HashSet<(EntityUuid, &'a Overridden)>);

impl<'a> Chosen<'a> {
    pub fn of(overrides: &'a [Override]) -> Self {
        Self(overrides.iter().map(|it| (it.entity, &it.what)).collect())
    }

    pub fn has(&self, entity: EntityUuid, what: &Overridden) -> bool {
        self.0.contains(&(entity, what))
    }
}

/// An instance beside the revision that it was made of.
pub(super) struct Comparison<'a> {
    pub instance: Instance<'a>,
    pub base: &'a Template,
}

impl<'a> Comparison<'a> {
    pub fn at(root: EntityRef<'a>) -> Result<Self, Problems> {
        let refuse = |cause| Problem::error(cause).about(root.uuid(), root.name());
        let instance = Instance::at(root).ok_or_else(|| refuse("it is not the root of a prefab's instance"))?;
        let base = instance.base.ok_or_else(|| refuse("the revision that it was made of is lost: sync it first"))?;
        Ok(Self { instance, base })
    }

    /// Each of the prefab's entities that the instance has, with its copy. Parents in the prefab come first.
    pub fn members(&self) -> impl Iterator<Item = (&'a Entity, EntityRef<'a>)> {
        self.base.entities().iter().filter_map(|original| Some((original, self.instance.member(original.uuid)?)))
    }

    pub fn member_uuids(&self) -> HashSet<EntityUuid> {
        self.members().map(|(_, member)| member.uuid()).collect()
    }

    /// The entities that the prefab lacks, whose parents it has.
    pub fn added(&self) -> Vec<EntityRef<'a>> {
        let members = self.member_uuids();
        let children = self.members().flat_map(|(_, member)| member.children());
        children.filter(|child| !members.contains(&child.uuid())).collect()
    }

    /// The prefab's entities that the instance lacks, whose parents it has.
    pub fn removed(&self) -> impl Iterator<Item = &'a Entity> {
        let has = |source| self.instance.member(source).is_some();
        self.base.entities().iter().filter(move |original| !has(original.uuid) && original.parent.is_some_and(has))
    }

    fn removal(&self, original: &Entity) -> Override {
        listed(self.instance.uuid_of(original.uuid), &original.name, Overridden::RemovedEntity)
    }

    /// The paths of the member's values whose overrides are chosen.
    pub fn chosen_values(&self, original: &Entity, member: EntityRef, chosen: &Chosen) -> Vec<ValuePath> {
        let changes = self.changes(original, member).into_iter();
        changes.filter(|(it, _)| chosen.has(it.entity, &it.what)).map(|(_, path)| path).collect()
    }

    fn changes(&self, original: &Entity, member: EntityRef) -> Vec<(Override, ValuePath)> {
        let base = self.instance.copy_of(self.base, original);
        let paths = differing_values(&base, &self.instance.comparable(member, &base));
        let describe = |path: ValuePath| {
            let keys: Vec<&str> = path.iter().map(String::as_str).collect();
            let what = match keys[..] {
                ["name"] => Overridden::Name,
                ["parent_uuid"] => Overridden::Parent,
                ["components", name] if member.type_names().any(|it| it == name) => {
                    Overridden::AddedComponent(name.to_owned())
                }
                ["components", name] => Overridden::RemovedComponent(name.to_owned()),
                ["components", name, ref field @ ..] => {
                    Overridden::Field { component: name.to_owned(), path: field.join(".") }
                }
                _ => Overridden::Field { component: String::new(), path: keys.join(".") },
            };
            (listed(member.uuid(), member.name(), what), path)
        };
        paths.into_iter().map(describe).collect()
    }
}

/// Why some of an entity's overrides cannot be taken without the others.
pub(super) fn inseparable(member: EntityRef) -> Problems {
    let problem = Problem::error("that value is not valid without the entity's other overrides");
    problem.with_help("choose those too").about(member.uuid(), member.name()).into()
}
