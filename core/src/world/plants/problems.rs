//! The warnings about scatters that grow nothing.

use super::specimen::{Origin, Specimen};
use crate::content::scatter::ground_of;
use crate::format::problem::Problem;
use crate::format::text::quoted;
use crate::level::component::{Scatter, Terrain};
use crate::level::scene::{EntityRef, Scene};
use crate::limits;

/// A prefab that cannot be read is left to syncing to report.
pub fn scatter_problems(scene: &Scene) -> Vec<Problem> {
    let mut scatters: Vec<_> = scene.with::<Scatter>().collect();
    scatters.sort_by_key(|(entity, _)| entity.slot());
    let about = |problem: Problem, entity: EntityRef| problem.about(entity.uuid(), entity.name());
    let growing = scatters.iter().take(limits::SCATTERS);
    let found = growing.filter_map(|&(entity, scatter)| Some(about(problem_of(entity, scatter)?, entity)));
    let beyond = scatters.get(limits::SCATTERS).map(|&(entity, _)| {
        let message = format!("this scatter and those after it grow nothing: the limit is {}", limits::SCATTERS);
        about(Problem::warning(message), entity)
    });
    found.chain(beyond).collect()
}

fn problem_of(entity: EntityRef, scatter: &Scatter) -> Option<Problem> {
    let Some(terrain) = ground_of(entity).and_then(EntityRef::get::<Terrain>) else {
        return Some(
            Problem::warning("this scatter has no ground to grow on").with_help("make it a child of a terrain"),
        );
    };
    if !scatter.layer.is_empty() && scatter.layer_in(terrain).is_none() {
        let problem = Problem::warning("the terrain has no such layer as this scatter names, so nothing grows");
        return Some(problem.with_help("choose another layer for it"));
    }
    let origin = Some(Origin::of(scatter, entity.scene())).filter(|origin| matches!(origin, Origin::Revision(_)))?;
    let failure = Specimen::new(origin, entity.scene(), None).failure?;
    Some(Problem::warning(format!("the prefab {} cannot be scattered: {failure}", quoted(&scatter.prefab))))
}
