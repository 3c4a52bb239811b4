//! Warns of the links that a script leaves with no target.

use foldhash::HashSet;

use crate::format::entity_uuid::EntityUuid;
use crate::format::problem::{Problem, Problems};
use crate::format::text::{printable, quoted};
use crate::format::values::for_each_link;
use crate::level::scene::Scene;

/// `jarvig validate` lists them all.
const MAX_LISTED: usize = 20;

/// One warning for each missing target that `before` did not refer to as well. It was deleted, or its UUID is mistyped.
pub fn newly_dangling_links(before: &Scene, after: &Scene) -> Problems {
    let mut known = HashSet::default();
    dangling_links(before, |target, _| known.extend([target]));
    let mut warnings = Problems::default();
    dangling_links(after, |target, warning| {
        if warnings.len() < MAX_LISTED && known.insert(target) {
            let shown = before.entity(target).map_or(target.to_string(), |deleted| quoted(deleted.name()));
            warnings.push(warning(&shown));
        }
    });
    warnings
}

/// `visit` gets each missing target, and a function that makes the warning from the target's name.
fn dangling_links(scene: &Scene, mut visit: impl FnMut(EntityUuid, &dyn Fn(&str) -> Problem)) {
    for (entity, data) in scene.game_types().flat_map(|name| scene.with_type(name)) {
        for_each_link(data.json(), &mut |path, target| {
            let Some(target) = target.filter(|&uuid| scene.entity(uuid).is_none()) else { return };
            visit(target, &|shown| {
                let field = format!("{}.{}", data.type_name(), printable(&path.join(".")));
                let message =
                    format!("`{field}` refers to {shown}, which is not in the level, and resolves to nothing");
                Problem::warning(message).about(entity.uuid(), entity.name())
            });
        });
    }
}
