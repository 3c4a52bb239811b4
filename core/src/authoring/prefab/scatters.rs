//! Keeping scatters up to date with the prefabs that they copy.

use super::Library;
use crate::format::problem::{Problem, Problems};
use crate::format::text::quoted;
use crate::level::component::Scatter;
use crate::level::edit::Edit;
use crate::level::prefab::Template;
use crate::level::scene::EntityRef;

/// The edits that give a scatter its prefab's present revision: none if it has that, or copies a mesh.
pub(crate) fn sync_scatter(entity: EntityRef, library: &mut Library) -> Result<Vec<Edit>, Problems> {
    let Some(scatter) = entity.get::<Scatter>() else { return Ok(Vec::new()) };
    let set = |prefab: &str, revision: &str| {
        let scatter = Scatter { prefab: prefab.to_owned(), revision: revision.to_owned(), ..scatter.clone() };
        Edit::SetComponent(entity.uuid(), scatter.into())
    };
    if !scatter.has_prefab() {
        return Ok((!scatter.revision.is_empty()).then(|| set("", "")).into_iter().collect());
    }
    let stored = entity.scene().header().prefabs.get(&scatter.revision);
    // The path decides, so that choosing another prefab is one edit. The UUID only finds a file that has been moved.
    let uuid = stored.map(Template::prefab_uuid);
    let loaded = library.load(&scatter.prefab).or_else(|_| library.load_or_find(&scatter.prefab, uuid))?.0;
    if stored.is_some() && (&scatter.prefab, &scatter.revision) == (&loaded.path, &loaded.revision) {
        return Ok(Vec::new());
    }
    Ok(vec![set(&loaded.path, &loaded.revision), Edit::KeepRevisions(loaded.revisions.clone())])
}

pub(super) fn unreadable(entity: EntityRef, scatter: &Scatter, problems: &Problems) -> Problem {
    let message = format!("the prefab {} cannot be used: {}", quoted(&scatter.prefab), problems.first_error());
    Problem::warning(message)
        .with_help("the scatter keeps the revision that it has, and follows the prefab again once it can be read")
        .about(entity.uuid(), entity.name())
}
