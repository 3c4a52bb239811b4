//! Writing an instance's overrides into its prefab.

use foldhash::HashMap;

use super::create::with_transform;
use super::overrides::{Chosen, Comparison, inseparable};
use super::{Library, Overridden, Override, refused, sync};
use crate::authoring::merge::instance::with_values_from;
use crate::content::project::prefabs::check_prefab_size;
use crate::format::entity_uuid::EntityUuid;
use crate::format::problem::{Problem, Problems};
use crate::level::component::{ComponentKind, PrefabMember};
use crate::level::document::LevelDocument;
use crate::level::edit::clipboard::revisions_in;
use crate::level::edit::{Edit, edited};
use crate::level::entity::Entity;
use crate::level::prefab::{Template, mark_instance, unmarked};
use crate::level::scene::{EntityRef, Scene};

/// Saves the prefab of the instance at `root` with these overrides. Returns the edits that then bring the level's
/// instances up to date.
pub fn apply(root: EntityRef, overrides: &[Override], library: &mut Library) -> Result<Vec<Edit>, Problems> {
    let comparison = Comparison::at(root)?;
    let link = comparison.instance.link;
    library.refresh();
    let prefab = library.load_or_find(&link.prefab, Some(comparison.base.prefab_uuid()))?.0;
    let whole = with_real_root(&prefab.document, prefab.template())?;
    let transfer = Transfer::new(&comparison, Chosen::of(overrides), &whole);
    let changed = edited(&whole, transfer.edits()?).map_err(refused)?;
    let changed = without_added_root(changed, prefab.template())?;
    check_prefab_size(changed.entity_count(), prefab.file.path())?;

    // The added entities become members, or the sync would add each a second time.
    let mut edits = Vec::new();
    for added in &transfer.added {
        let mut entity = with_transform(unmarked(added.to_entity()));
        mark_instance(&mut entity, transfer.sources[&added.uuid()], root.uuid(), link);
        edits.push(Edit::Overwrite(entity));
    }
    let marked = edited(root.scene(), edits.clone()).map_err(refused)?;

    prefab.file.clone().save(&LevelDocument::of(&changed))?;
    library.forget();
    let synced = sync(&marked, library);
    if synced.warnings.has_errors() {
        return Err(synced.warnings);
    }
    edits.extend(synced.edits);
    Ok(edits)
}

/// Carries the chosen overrides over to the prefab's entities.
struct Transfer<'a> {
    comparison: &'a Comparison<'a>,
    chosen: Chosen<'a>,
    prefab: &'a Scene,
    /// The chosen added entities and their descendants, parents first.
    added: Vec<EntityRef<'a>>,
    /// The UUID in the prefab of each member and each of `added`.
    sources: HashMap<EntityUuid, EntityUuid>,
}

impl<'a> Transfer<'a> {
    fn new(comparison: &'a Comparison<'a>, chosen: Chosen<'a>, prefab: &'a Scene) -> Self {
        let mut sources: HashMap<_, _> =
            comparison.members().map(|(original, it)| (it.uuid(), original.uuid)).collect();
        let mut pending = comparison.added();
        pending.retain(|entity| chosen.has(entity.uuid(), &Overridden::AddedEntity));
        pending.reverse();
        let mut added = Vec::new();
        while let Some(entity) = pending.pop() {
            let uuid = entity.uuid();
            let is_taken = prefab.entity(uuid).is_some() || comparison.base.get(uuid).is_some();
            sources.insert(uuid, if is_taken { EntityUuid::random() } else { uuid });
            pending.extend(entity.children().rev().filter(|child| !sources.contains_key(&child.uuid())));
            added.push(entity);
        }
        Self { comparison, chosen, prefab, added, sources }
    }

    fn in_prefab(&self, entity: Entity) -> Entity {
        entity.remapped(&|uuid| self.sources.get(&uuid).copied())
    }

    fn edits(&self) -> Result<Vec<Edit>, Problems> {
        let instance = &self.comparison.instance;
        let mut edits = vec![Edit::KeepRevisions(revisions_in(instance.root.scene(), &self.added))];
        for added in &self.added {
            let mut entity = with_transform(added.to_entity());
            let outer = entity.get::<PrefabMember>().and_then(|member| member.instance);
            if outer.is_some_and(|outer| outer == instance.root.uuid() || !self.sources.contains_key(&outer)) {
                entity.remove(ComponentKind::PrefabMember);
            }
            edits.push(Edit::Create(self.in_prefab(entity)));
        }
        // In the instance's order, so that new parents never form a cycle on the way.
        for &(source, member) in &instance.members {
            let Some(original) = self.comparison.base.get(source) else { continue };
            let paths = self.comparison.chosen_values(original, member, &self.chosen);
            if paths.is_empty() {
                continue;
            }
            let target = self.prefab.entity(source).ok_or_else(|| {
                Problem::error("the prefab no longer has it: sync the level first").about(member.uuid(), member.name())
            })?;
            let ours = self.in_prefab(member.to_entity());
            let changed = with_values_from(&target.to_entity(), &ours, &paths).ok_or_else(|| inseparable(member))?;
            edits.push(Edit::Overwrite(changed));
        }
        let is_chosen = |source| self.chosen.has(instance.uuid_of(source), &Overridden::RemovedEntity);
        let removed = self.comparison.removed().map(|original| original.uuid);
        let removed: Vec<_> =
            removed.filter(|&source| is_chosen(source) && self.prefab.entity(source).is_some()).collect();
        // Descendants first, since deleting an entity takes them with it.
        edits.extend(removed.into_iter().rev().map(Edit::Delete));
        Ok(edits)
    }
}

/// The prefab with the group that its instances have as their root, if its file has none.
fn with_real_root(prefab: &Scene, template: &Template) -> Result<Scene, Problems> {
    let mut edits = Vec::new();
    if template.has_added_root() {
        let root = template.root();
        edits.push(Edit::Create(root.clone()));
        let children = template.entities().iter().filter(|entity| entity.parent == Some(root.uuid));
        edits.extend(children.cloned().map(Edit::Overwrite));
    }
    edited(prefab, edits).map_err(refused)
}

/// Takes that group out again, unless it has been changed or the prefab would then have another root.
fn without_added_root(prefab: Scene, template: &Template) -> Result<Scene, Problems> {
    let is_plain = |root: &EntityRef| root.to_entity() == *template.root() && root.children().len() > 1;
    let Some(root) = prefab.entity(template.root().uuid).filter(|root| template.has_added_root() && is_plain(root))
    else {
        return Ok(prefab);
    };
    let freed = root.children().map(|child| Edit::Overwrite(Entity { parent: None, ..child.to_entity() }));
    edited(&prefab, freed.chain([Edit::Delete(root.uuid())])).map_err(refused)
}
