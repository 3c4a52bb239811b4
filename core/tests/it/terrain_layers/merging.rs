//! Diff and merge of layers and paint.

use jarvig_core::component::Scatter;
use jarvig_core::internal::merge::{Choices, Merged, Side, diff_levels, merge_levels};
use proptest::prelude::*;

use super::*;
use crate::fuzz_checks::check_merge;
use crate::generate;

fn merged(base: &LevelDocument, ours: &LevelDocument, theirs: &LevelDocument, side: Side) -> Merged<LevelDocument> {
    merge_levels(Some(base), ours, theirs, &Choices::prefer(side)).unwrap()
}

fn names(level: &LevelDocument) -> String {
    terrain_of(level).material_layers.iter().map(|layer| layer.name.as_str()).collect()
}

fn differences(before: &LevelDocument, after: &LevelDocument) -> Vec<String> {
    diff_levels(Some(before), Some(after)).iter().map(ToString::to_string).collect()
}

#[test]
fn a_diff_names_each_layer_and_sums_up_its_paint() {
    let before = level_of(layered(&["Grass", "Path", "Sand", "Mud"]));
    let after = changed(&before, |terrain| {
        dab(terrain, PaintKind::Paint, 1, 10.0, -20.0);
        terrain.material_layers[2].coverage.by_rule = true;
        terrain.material_layers[3] = layer("Snow");
        terrain.material_layers.swap(1, 2);
    });
    let expected = [
        "Hill: Terrain.material_layers.Sand.coverage.by_rule false -> true",
        "Hill: Terrain.material_layers.Path.coverage.paint 45 samples painted, at x 7 to 13, z -23 to -17",
        "Hill: Terrain.material_layers.Snow added",
        "Hill: Terrain.material_layers.Mud removed",
        "Hill: Terrain.material_layers reordered",
    ];
    assert_eq!(differences(&before, &after), expected);
}

#[test]
fn first_strokes_new_layers_and_a_resize_all_merge_cleanly() {
    let base = level_of(layered(&["Grass", "Path"]));
    let ours = changed(&base, |terrain| {
        terrain.material_layers.push(layer("Snow"));
        dab(terrain, PaintKind::Paint, 1, -20.0, 0.0);
        dab(terrain, PaintKind::Paint, 1, 0.0, 0.0);
        dab(terrain, PaintKind::Paint, 2, 0.0, 20.0);
    });
    let theirs = changed(&base, |terrain| {
        terrain.resize([128, 128], 0.5);
        terrain.material_layers[1].name = "Road".into();
        dab(terrain, PaintKind::Paint, 1, 20.0, 0.0);
        dab(terrain, PaintKind::Paint, 1, 3.0, 0.0);
        terrain.material_layers.insert(1, layer("Sand"));
    });
    let Merged { result, conflicts } = merged(&base, &ours, &theirs, Side::Ours);
    assert_eq!((conflicts, names(&result).as_str()), (vec![], "GrassSandRoadSnow"));
    let seen = [(-20.0, 0.0), (0.0, 0.0), (3.0, 0.0), (20.0, 0.0), (0.0, 20.0), (0.0, -20.0)];
    assert_eq!(seen.map(|(x, z)| shown(terrain_of(&result), x, z)), ["Road", "Road", "Road", "Road", "Snow", "Grass"]);
}

#[test]
fn painting_against_erasing_is_one_conflict_that_spares_the_other_strokes() {
    let mut terrain = layered(&["Grass", "Rock"]);
    terrain.material_layers[1].coverage = Coverage::everywhere();
    let base = level_of(terrain);
    let [ours, theirs] = [(PaintKind::Paint, -20.0), (PaintKind::Erase, 20.0)].map(|(kind, x)| {
        changed(&base, |terrain| {
            dab(terrain, kind, 1, 0.0, 0.0);
            dab(terrain, PaintKind::Erase, 1, x, 0.0);
        })
    });
    for (side, middle) in [(Side::Ours, "Rock"), (Side::Theirs, "Grass")] {
        let Merged { result, conflicts } = merged(&base, &ours, &theirs, side);
        let [conflict] = &conflicts[..] else { panic!("{conflicts:?}") };
        assert_eq!(conflict.field, "Terrain.material_layers.Rock.coverage.paint");
        assert_eq!(conflict.theirs, "45 samples erased, at x -3 to 3, z -3 to 3");
        assert_eq!([-20.0, 0.0, 20.0].map(|x| shown(terrain_of(&result), x, 0.0)), ["Grass", middle, "Grass"]);
    }
}

#[test]
fn too_many_layers_two_orders_and_a_removed_layer_that_was_painted_are_conflicts() {
    let base = level_of(layered(&["a", "b", "c", "d", "e"]));
    let adding = |names: [&str; 2]| changed(&base, |terrain| terrain.material_layers.extend(names.map(layer)));
    let swapping = |index| changed(&base, |terrain| terrain.material_layers.swap(index, index + 1));
    let removed = changed(&base, |terrain| drop(terrain.material_layers.remove(1)));
    let painted = changed(&base, |terrain| dab(terrain, PaintKind::Paint, 1, 0.0, 0.0));
    for (ours, theirs, field, outcomes) in [
        (adding(["O", "P"]), adding(["T", "U"]), "", ["abcdeOPT", "abcdeOTU"]),
        (swapping(1), swapping(3), ".order", ["acbde", "abced"]),
        (removed, painted, ".b", ["acde", "abcde"]),
    ] {
        for (side, outcome) in [Side::Ours, Side::Theirs].into_iter().zip(outcomes) {
            let Merged { result, conflicts } = merged(&base, &ours, &theirs, side);
            let fields: Vec<&str> = conflicts.iter().map(|conflict| conflict.field.as_str()).collect();
            assert_eq!((fields, &*names(&result)), (vec![&*format!("Terrain.material_layers{field}")], outcome));
        }
    }
}

#[test]
fn a_scatters_paint_merges_and_is_placed_on_its_parents_ground() {
    let level = level_of(layered(&[]));
    let forest = Entity::new("Forest").with(Scatter::default()).child_of(level.named("Hill").next().unwrap().uuid());
    let with_clearings = |xs: &[f64]| {
        let mut forest = forest.clone();
        for &x in xs {
            let coverage = &mut forest.get_mut::<Scatter>().unwrap().coverage;
            PaintBrush::new(PaintKind::Erase, 4.0).apply(coverage, terrain_of(&level), dvec2(x, 0.0), 10.0);
        }
        let mut world = SceneWorld::from_document(&level);
        world.apply("Create", [Edit::Create(forest)]).unwrap();
        world.to_document()
    };
    let [base, ours, theirs, both] = [&[][..], &[-9.0], &[9.0], &[-9.0, 9.0]].map(with_clearings);
    let expected = "Forest: Scatter.coverage.paint 45 samples erased, at x 6 to 12, z -3 to 3";
    assert_eq!(differences(&base, &theirs), [expected]);
    let Merged { result, conflicts } = merged(&base, &ours, &theirs, Side::Ours);
    assert!(conflicts.is_empty() && result.to_bytes() == both.to_bytes());
}

proptest! {
    #![proptest_config(generate::config(96))]

    #[test]
    fn any_two_histories_of_layers_merge(
        first in generate::wishes(30),
        ours in generate::wishes(12),
        theirs in generate::wishes(12),
        choices: u64,
    ) {
        let after = |level: &LevelDocument, wishes: &[crate::wish::Wish]| {
            let mut world = SceneWorld::from_document(level);
            for wish in wishes {
                let hill = world.named("Hill").next().unwrap();
                let edit = Edit::SetComponent(hill.uuid(), wish.sculpted(hill).into());
                let _may_be_refused = world.apply("Edit", [edit]);
            }
            world.to_document()
        };
        let mut terrain = Terrain::flat([4, 2], 0.5);
        terrain.material_layers = layered(&["a", "b", "c", "d"]).material_layers;
        let base = after(&level_of(terrain), &first);
        check_merge(&base, &after(&base, &ours), &after(&base, &theirs), choices);
    }
}
