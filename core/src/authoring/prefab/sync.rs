//! Bringing every instance of a level up to date.

use foldhash::{HashMap, HashSet};

use super::{Library, Prefab};
use crate::authoring::merge::instance::{Instance, Update, Updates};
use crate::format::problem::{Problem, Problems};
use crate::format::text::quoted;
use crate::level::edit::Edit;
use crate::level::prefab::Template;
use crate::level::scene::Scene;
use crate::limits;

/// What it takes to bring a level's instances up to date.
#[derive(Debug, Default)]
pub struct Synced {
    /// Empty if nothing is out of date.
    pub edits: Vec<Edit>,
    /// How many instances the edits update.
    pub instances: usize,
    /// Prefabs that cannot be read, and members that were kept. There is an error, and no edit, only if the level would
    /// grow too large.
    pub warnings: Problems,
}

/// Updates each instance to its prefab's present revision, and keeps its overrides. An instance whose prefab cannot be
/// read stays as it is.
pub fn sync(scene: &Scene, library: &mut Library) -> Synced {
    let mut synced = Synced::default();
    let mut updates = Updates::default();
    let mut prefabs: HashMap<&str, Option<Prefab>> = HashMap::default();
    let mut kept_revisions = HashSet::default();
    for instance in Instance::all(scene) {
        let prefab = prefabs.entry(&instance.link.prefab).or_insert_with(|| {
            let loaded = library.load_or_find(&instance.link.prefab, instance.base.map(Template::prefab_uuid));
            loaded.map_err(|problems| synced.warnings.push(unreadable(&instance, &problems))).ok()
        });
        let Some(Prefab(prefab)) = prefab else { continue };
        let is_same_revision = instance.link.revision == prefab.template.revision();
        let is_current = is_same_revision && instance.link.prefab == prefab.path;
        if !is_current {
            Update::run(&instance, &prefab.template, &prefab.path, &mut updates);
            synced.instances += 1;
        }
        if !is_same_revision && instance.base.is_none() {
            synced.warnings.push(lost_base(&instance));
        }
        if (!is_current || instance.base.is_none()) && kept_revisions.insert(prefab.path.clone()) {
            updates.edits.push(Edit::KeepRevisions(prefab.revisions.clone()));
        }
        let limit = if scene.is_prefab() { limits::PREFAB_ENTITIES } else { limits::ENTITIES };
        if updates.created > 0 && scene.entity_count() + updates.created > limit {
            let message =
                format!("with its instances up to date, it would have more than the limit of {limit} entities");
            return Synced { warnings: Problem::error(message).into(), ..Synced::default() };
        }
    }
    synced.warnings.extend(updates.kept.iter().filter_map(|&uuid| scene.entity(uuid)).map(|member| {
        Problem::warning("its prefab no longer has it; it stays, because it has overrides or other children")
            .with_help("delete it if it is no longer wanted")
            .about(member.uuid(), member.name())
    }));
    Synced { edits: updates.edits, ..synced }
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
