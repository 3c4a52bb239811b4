//! Keeping scatters up to date with the prefabs that they copy.

use super::{Library, Prefab};
use crate::format::problem::{Problem, Problems};
use crate::format::text::quoted;
use crate::level::component::Scatter;
use crate::level::edit::Edit;
use crate::level::prefab::Template;
use crate::level::scene::EntityRef;

/// Makes a scatter copy a prefab. The edit gives the level that revision, and must be applied together with the scatter.
pub fn scatter_prefab(scatter: &mut Scatter, Prefab(prefab): &Prefab) -> Edit {
    scatter.prefab.clone_from(&prefab.path);
    scatter.revision.clone_from(&prefab.revision);
    Edit::KeepRevisions(prefab.revisions.clone())
}

/// The edits that give a scatter of a prefab that prefab's present revision: none if it has that.
pub(crate) fn sync_scatter(entity: EntityRef, scatter: &Scatter, library: &mut Library) -> Result<Vec<Edit>, Problems> {
    let stored = entity.scene().header().prefabs.get(&scatter.revision);
    // The path decides, so that choosing another prefab is one edit. The UUID only finds a file that has been moved.
    let uuid = stored.map(Template::prefab_uuid);
    let prefab = library.load(&scatter.prefab).or_else(|_| library.load_or_find(&scatter.prefab, uuid))?;
    let mut synced = scatter.clone();
    let keep = scatter_prefab(&mut synced, &prefab);
    let is_current = stored.is_some() && synced == *scatter;
    Ok(if is_current { Vec::new() } else { vec![Edit::SetComponent(entity.uuid(), synced.into()), keep] })
}

pub(super) fn unreadable(entity: EntityRef, scatter: &Scatter, problems: &Problems) -> Problem {
    let message = format!("the prefab {} cannot be used: {}", quoted(&scatter.prefab), problems.first_error());
    Problem::warning(message)
        .with_help("the scatter keeps the revision that it has, and follows the prefab again once it can be read")
        .about(entity.uuid(), entity.name())
}
