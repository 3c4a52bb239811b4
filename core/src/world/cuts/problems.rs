//! The warnings about cutters that take geometry to find, which loading a level does not build.

use foldhash::HashSet;

use super::families::Families;
use super::{CutTable, placed_sources};
use crate::content::geometry::{Recipe, closed_sources, idle_cutters};
use crate::format::problem::Problem;
use crate::level::component::Cutter;
use crate::level::scene::{EntityRef, Scene};
use crate::level::slot::Slot;

/// Makes every cut. Warns of each entity that is left uncut, and of each cutter that is clear of all that it could cut.
pub(crate) fn cut_problems(scene: &Scene) -> Vec<Problem> {
    let about = |problem: Problem, slot| {
        let entity = scene.occupied_slot(slot);
        problem.about(entity.uuid(), entity.name())
    };
    let mut table = CutTable::default();
    let failed = table.sync(scene).into_iter().map(|slot| {
        let problem = Problem::warning(format!("it is left uncut: {}", table.failures[&slot]));
        about(problem.with_help("use fewer or simpler cutters, or divide it into several blocks"), slot)
    });
    let clear = clear_cutters(scene).into_iter().map(|slot| {
        let problem = Problem::warning("this cutter cuts nothing: it does not reach into its parent or a sibling");
        about(problem.with_help("move it into what it should cut, or delete it"), slot)
    });
    failed.chain(clear).collect()
}

/// It leaves out the cutters that loading has already warned of.
fn clear_cutters(scene: &Scene) -> Vec<Slot> {
    let mut cutters: Vec<Slot> = scene.column::<Cutter>().map(|(slot, _)| slot).collect();
    let mut accounted_for: HashSet<Slot> = idle_cutters(scene).iter().map(|(cutter, _)| cutter.slot()).collect();
    for (target, near) in Families::default().update(scene, cutters.iter().copied()) {
        let target = scene.occupied_slot(target);
        accounted_for.extend(near.into_iter().filter(|&cutter| reaches(scene.occupied_slot(cutter), target)));
    }
    cutters.retain(|cutter| !accounted_for.contains(cutter));
    cutters.sort();
    cutters
}

fn reaches(cutter: EntityRef, target: EntityRef) -> bool {
    let mut sources = closed_sources(target).into_iter().flatten();
    sources.any(|source| Recipe::new(&source, target.scale(), placed_sources(cutter, target)).is_some())
}
