//! Bringing every instance of a level up to date.

use foldhash::{HashMap, HashSet};
use uuid::Uuid;

use super::{Library, Prefab, scatters};
use crate::authoring::merge::instance::{Instance, Update, Updates};
use crate::format::entity_uuid::EntityUuid;
use crate::format::problem::{Problem, Problems};
use crate::format::text::quoted;
use crate::level::component::{ComponentKind, PrefabInstance, PrefabMember, Scatter};
use crate::level::edit::{Edit, edited};
use crate::level::prefab::{Revisions, Template};
use crate::level::scene::{EntityRef, Scene};
use crate::limits;

/// What it takes to bring a level's instances up to date.
#[derive(Debug, Default)]
pub struct Synced {
    /// Empty if nothing is out of date.
    pub edits: Vec<Edit>,
    /// How many instances and scatters the edits update.
    pub instances: usize,
    /// Prefabs that cannot be read, and members that were kept. There is an error, and no edit, only if the level would
    /// grow too large.
    pub warnings: Problems,
}

/// Updates each instance to its prefab's present revision, and keeps its overrides. An instance whose prefab cannot be
/// read stays as it is. Scatters follow their prefabs too.
pub fn sync(scene: &Scene, library: &mut Library) -> Synced {
    let mut synced = sync_instances(scene, library);
    if scene.with::<Scatter>().next().is_none() || synced.warnings.has_errors() {
        return synced;
    }
    // A scatter may be a member of an instance, so it is looked at as the update leaves it.
    let Ok(updated) = edited(scene, synced.edits.clone()) else { return synced };
    for (entity, scatter) in updated.with::<Scatter>().filter(|(_, scatter)| scatter.has_prefab()) {
        match scatters::sync_scatter(entity, scatter, library) {
            Ok(edits) => {
                synced.instances += usize::from(!edits.is_empty());
                synced.edits.extend(edits);
            }
            Err(problems) => synced.warnings.push(scatters::unreadable(entity, scatter, &problems)),
        }
    }
    synced
}

fn sync_instances(scene: &Scene, library: &mut Library) -> Synced {
    let mut synced = Synced::default();
    let mut updates = Updates::default();
    let mut prefabs: HashMap<(&str, Option<Uuid>), Option<Prefab>> = HashMap::default();
    let mut updated_roots = HashSet::default();
    let mut revisions = Revisions::default();
    for instance in Instance::all(scene) {
        let uuid = instance.base.map(Template::prefab_uuid);
        let prefab = prefabs.entry((&instance.link.prefab, uuid)).or_insert_with(|| {
            let loaded = library.load_or_find(&instance.link.prefab, uuid);
            let prefab = loaded.map_err(|problems| synced.warnings.push(unreadable(&instance, &problems))).ok()?;
            if uuid.is_some_and(|uuid| uuid != prefab.document().level_uuid()) {
                synced.warnings.push(replaced(&instance));
            }
            Some(prefab)
        });
        let Some(Prefab(prefab)) = prefab else { continue };
        let is_same_revision = instance.link.revision == prefab.revision;
        if is_same_revision && instance.link.prefab == prefab.path && instance.base.is_some() {
            continue;
        }
        synced.instances += 1;
        revisions = revisions.union(&prefab.revisions);
        if is_same_revision {
            let link = PrefabInstance { prefab: prefab.path.clone(), ..instance.link.clone() };
            updates.edits.push(Edit::SetComponent(instance.root.uuid(), link.into()));
            continue;
        }
        Update::run(&instance, prefab.template(), &prefab.path, &mut updates);
        updated_roots.insert(instance.root.uuid());
        if instance.base.is_none() {
            synced.warnings.push(lost_base(&instance));
        }
        let limit = if scene.is_prefab() { limits::PREFAB_ENTITIES } else { limits::ENTITIES };
        if updates.created > 0 && scene.entity_count() + updates.created > limit {
            let message =
                format!("with its instances up to date, it would have more than the limit of {limit} entities");
            return Synced { warnings: Problem::error(message).into(), ..Synced::default() };
        }
    }
    synced.warnings.extend(updates.kept.iter().filter_map(|&uuid| scene.entity(uuid)).map(|member| {
        Problem::warning("its prefab no longer has it; it stays, because it has overrides or other children, or is the startup camera")
            .with_help("delete it if it is no longer wanted")
            .about(member.uuid(), member.name())
    }));
    if synced.instances > 0 {
        updates.edits.extend(unmark_strays(scene, &updated_roots));
        updates.edits.push(Edit::KeepRevisions(revisions));
    }
    Synced { edits: updates.edits, ..synced }
}

/// A member that has been moved out of its instance misses the update. If it came back as a member, all that it missed
/// would count as overrides.
fn unmark_strays(scene: &Scene, updated_roots: &HashSet<EntityUuid>) -> Vec<Edit> {
    let mut root_of = EntityRef::prefab_roots();
    let members = scene.with::<PrefabMember>().filter(|(entity, member)| {
        let mut is_stray = || root_of(*entity).is_none() && entity.get::<PrefabInstance>().is_none();
        member.instance.is_some_and(|root| updated_roots.contains(&root)) && is_stray()
    });
    members.map(|(entity, _)| Edit::RemoveComponent(entity.uuid(), ComponentKind::PrefabMember)).collect()
}

fn replaced(instance: &Instance) -> Problem {
    let message = format!("{} holds another prefab than its instances were made of", quoted(&instance.link.prefab));
    Problem::warning(message)
        .with_help("they follow the new one; to keep the old one, put its file anywhere in the content folder")
        .about(instance.root.uuid(), instance.root.name())
}

fn unreadable(instance: &Instance, problems: &Problems) -> Problem {
    let cause = problems.first_error();
    let message = format!("the prefab {} cannot be used: {cause}", quoted(&instance.link.prefab));
    Problem::warning(message)
        .with_help("its instances stay as they are, and follow it again once it can be read")
        .about(instance.root.uuid(), instance.root.name())
}

fn lost_base(instance: &Instance) -> Problem {
    Problem::warning("`prefabs` lacks the revision that it was made of, so all its differences count as overrides")
        .with_help("revert those that are not wanted")
        .about(instance.root.uuid(), instance.root.name())
}
