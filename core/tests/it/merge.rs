//! Diff and three-way merge.

use jarvig_core::component::{Camera, ComponentKind, Mesh, MeshRenderer, ParametricBlock, Terrain, Transform};
use jarvig_core::glam::{DVec3, dvec3};
use jarvig_core::internal::merge::{
    Choices, ConflictKind, Merged, Side, diff_catalogs, diff_levels, merge_catalogs, merge_levels,
};
use jarvig_core::serde_json::{Value, json};
use jarvig_core::{Catalog, Edit, Entity, EntityRef, EntityUuid, LevelDocument, SceneWorld};
use proptest::prelude::*;

use crate::{fuzz_checks, generate};

/// The lit template with groups `A` and `B`, a `Child` of `A`, a `Block`, a `Spare` camera and a `Hill`.
fn yard() -> LevelDocument {
    let a = Entity::new("A").with(Transform::at(DVec3::X));
    let child = Entity::new("Child").child_of(a.uuid);
    let more = [
        Entity::new("B").with(Transform::at(DVec3::Z)),
        Entity::new("Block").with(ParametricBlock::default()),
        Entity::new("Spare").with(Camera::default()),
        Entity::new("Hill").with(Terrain::flat([4, 4], 2.0)),
    ];
    after(&LevelDocument::lit("Yard"), [a, child].into_iter().chain(more).map(Edit::Create))
}

fn after(level: &LevelDocument, edits: impl IntoIterator<Item = Edit>) -> LevelDocument {
    let mut world = SceneWorld::from_document(level);
    world.apply("Edit", edits).unwrap();
    world.to_document()
}

fn find<'a>(level: &'a LevelDocument, name: &'a str) -> EntityRef<'a> {
    level.named(name).next().unwrap_or_else(|| panic!("there is no {name}"))
}

struct Yard(LevelDocument);

impl Yard {
    fn uuid(&self, name: &str) -> EntityUuid {
        find(&self.0, name).uuid()
    }

    /// Sets a field of the entity's last component, or of its Transform.
    fn set(&self, name: &str, field: &str, value: impl Into<Value>) -> Edit {
        let is_transform = ["translation", "rotation", "scale"].iter().any(|key| field.starts_with(key));
        let kind = if is_transform { ComponentKind::Transform } else { find(&self.0, name).kinds().last().unwrap() };
        Edit::set_field(self.uuid(name), kind, field, value)
    }

    fn reparent(&self, child: &str, parent: &str) -> Edit {
        Edit::Reparent(self.uuid(child), Some(self.uuid(parent)))
    }

    fn stroke(&self, samples: &[usize], height: f32) -> Edit {
        let mut terrain = find(&self.0, "Hill").get::<Terrain>().unwrap().clone();
        samples.iter().for_each(|&index| terrain.heights.set(index, height));
        Edit::SetComponent(self.uuid("Hill"), terrain.into())
    }

    fn merge(&self, ours: &[Edit], theirs: &[Edit], choices: &Choices) -> Merged<LevelDocument> {
        merge_levels(Some(&self.0), &after(&self.0, ours.to_vec()), &after(&self.0, theirs.to_vec()), choices).unwrap()
    }

    #[track_caller]
    fn assert_clean(&self, ours: &[Edit], theirs: &[Edit]) {
        let merged = self.merge(ours, theirs, &Choices::default());
        assert_eq!(merged.conflicts, []);
        assert_same(&merged.result, &after(&self.0, [ours, theirs].concat()));
    }

    /// One conflict, whichever side is called ours; and taking a side gives exactly that side.
    #[track_caller]
    fn assert_conflict(&self, kind: ConflictKind, names: &[&str], one: &[Edit], other: &[Edit]) {
        for (ours, theirs) in [(one, other), (other, one)] {
            let open = self.merge(ours, theirs, &Choices::default());
            let [conflict] = &open.conflicts[..] else { panic!("{:#?}", open.conflicts) };
            assert_eq!((conflict.kind, conflict.chosen), (kind, false));
            assert!(names.iter().all(|name| conflict.to_string().contains(name)), "{conflict}");
            assert_same(&open.result, &after(&self.0, ours.to_vec()));

            let chosen = self.merge(ours, theirs, &Choices { all: None, each: [(conflict.id, Side::Theirs)].into() });
            assert!(chosen.conflicts.iter().all(|conflict| conflict.chosen && conflict.side == Side::Theirs));
            assert_same(&chosen.result, &after(&self.0, theirs.to_vec()));
        }
    }
}

#[track_caller]
fn assert_same(found: &LevelDocument, expected: &LevelDocument) {
    assert_eq!(lines(expected, found), [""; 0]);
    assert!(found.to_bytes() == expected.to_bytes());
}

fn lines(before: &LevelDocument, after: &LevelDocument) -> Vec<String> {
    diff_levels(Some(before), Some(after)).iter().map(ToString::to_string).collect()
}

#[test]
fn separate_changes_are_clean() {
    let yard = Yard(yard());
    let add = |name| Edit::Create(Entity::new(name).child_of(yard.uuid("B")));
    yard.assert_clean(&[add("Ours")], &[add("Theirs")]);
    yard.assert_clean(&[yard.set("A", "translation.x", 3)], &[yard.set("A", "translation.y", 4)]);
    yard.assert_clean(&[yard.set("A", "scale.x", 3)], &[yard.set("A", "scale.x", 3), yard.reparent("A", "B")]);
    // A file leaves these two keys out until one of them is set.
    yard.assert_clean(&[yard.set("Block", "bevel_m", 0.1)], &[yard.set("Block", "inset_m.2", 0.2)]);
    let component = |kind| [Edit::AddComponent(yard.uuid("B"), jarvig_core::component::Component::new(kind))];
    yard.assert_clean(&component(ComponentKind::Camera), &component(ComponentKind::PointLight));
}

#[test]
fn one_field_changed_two_ways_conflicts() {
    let yard = Yard(yard());
    let conflict =
        |names: &[&str], one: Edit, other: Edit| yard.assert_conflict(ConflictKind::Field, names, &[one], &[other]);
    let moved = |to: [i32; 3]| yard.set("A", "translation", json!(to));
    conflict(&["A: translation", "[2, 5, 0]"], moved([2, 5, 0]), moved([3, 0, 7]));
    conflict(&["Sun", "color"], yard.set("Sun", "color.r", 0.5), yard.set("Sun", "color.g", 0.5));
    conflict(&["Level: name"], Edit::RenameLevel("One".into()), Edit::RenameLevel("Two".into()));
    conflict(&["Block: parent", "under \"A\""], yard.reparent("Block", "A"), yard.reparent("Block", "B"));
    // The two translations are in different frames.
    conflict(&["Block: translation"], yard.reparent("Block", "A"), yard.set("Block", "translation.y", 2));
    // A floor and a panel both have a width, and it is not the same thing.
    let panel = Edit::SetComponent(yard.uuid("Ground"), {
        let mut renderer = find(&yard.0, "Ground").get::<MeshRenderer>().unwrap().clone();
        renderer.mesh = Mesh::panel(40.0, 1.0);
        renderer.into()
    });
    conflict(&["Ground: MeshRenderer.mesh"], panel, yard.set("Ground", "mesh.width_m", 5));
}

#[test]
fn delete_against_edit_conflicts() {
    let yard = Yard(yard());
    let conflict =
        |name, one: Edit, other: Edit| yard.assert_conflict(ConflictKind::DeleteEdit, &[name], &[one], &[other]);
    conflict("A:", Edit::Delete(yard.uuid("A")), yard.set("A", "scale.x", 2));
    conflict("Child:", Edit::Delete(yard.uuid("A")), yard.set("Child", "scale.x", 2));
    conflict("Main Camera:", Edit::Delete(yard.uuid("Main Camera")), yard.set("Main Camera", "near_m", 2));
    conflict(
        "Spare: Camera",
        Edit::RemoveComponent(yard.uuid("Spare"), ComponentKind::Camera),
        yard.set("Spare", "near_m", 2),
    );
}

#[test]
fn a_child_under_a_deleted_parent_conflicts() {
    let yard = Yard(yard());
    let added = Entity::new("Added").child_of(yard.uuid("Child"));
    let theirs = [Edit::Create(added.clone()), Edit::Create(Entity::new("Below").child_of(added.uuid))];
    let deletion = |name| [Edit::Delete(yard.uuid(name))];
    yard.assert_conflict(ConflictKind::DeletedParent, &["Added:", "deleted \"Child\""], &deletion("A"), &theirs);
    yard.assert_conflict(ConflictKind::DeletedParent, &["Block:"], &deletion("B"), &[yard.reparent("Block", "B")]);

    let twins = ["One", "Two"].map(|name| Edit::Create(Entity::new(name).child_of(yard.uuid("B"))));
    assert_eq!(yard.merge(&twins, &deletion("B"), &Choices::default()).conflicts.len(), 2);
}

#[test]
fn keeping_an_entity_does_not_bring_back_what_its_own_side_deleted() {
    let yard = Yard(yard());
    let ours = [Edit::Delete(yard.uuid("Child")), yard.reparent("A", "B")];
    let theirs = [Edit::Rename(yard.uuid("Child"), "Mug".into()), Edit::Delete(yard.uuid("B"))];
    let merged = yard.merge(&ours, &theirs, &Choices::prefer(Side::Theirs));
    let outcomes: Vec<_> = merged.conflicts.iter().map(|conflict| (conflict.kind, conflict.side)).collect();
    assert_eq!(outcomes, [(ConflictKind::DeleteEdit, Side::Theirs), (ConflictKind::DeletedParent, Side::Theirs)]);
    assert_same(&merged.result, &after(&yard.0, theirs));
}

#[test]
fn a_move_is_not_carried_under_a_parent_whose_axes_are_others() {
    let plain = Yard(yard());
    let yard = Yard(after(&plain.0, [plain.set("Spare", "rotation", json!([0, 1, 0, 0]))]));
    let (reparent, moved) = ([yard.reparent("Block", "Spare")], [yard.set("Block", "translation.x", 5)]);
    assert_eq!(lines(&yard.0, &after(&yard.0, reparent.clone())).iter().find(|it| it.contains("translation")), None);
    yard.assert_conflict(ConflictKind::Field, &["Block: translation"], &reparent, &moved);
    plain.assert_clean(&[plain.reparent("Block", "Spare")], &[plain.set("Block", "translation.x", 5)]);
}

#[test]
fn cells_too_small_for_single_precision_are_counted_as_the_terrain_counts_them() {
    let yard = Yard(yard());
    let mut tiny = Terrain::flat([3, 3], 1e-45);
    tiny.chunk_m = tiny.spacing_m;
    let regrid = Edit::SetComponent(yard.uuid("Hill"), tiny.into());
    yard.assert_conflict(ConflictKind::Field, &["3 by 3 cells"], &[regrid], &[yard.stroke(&[24], 1.0)]);
}

#[test]
fn two_reparents_that_form_a_cycle_conflict() {
    let yard = Yard(yard());
    let names = ["\"A\" under \"B\"", "\"B\" under \"Child\""];
    yard.assert_conflict(ConflictKind::Cycle, &names, &[yard.reparent("A", "B")], &[yard.reparent("B", "Child")]);
}

#[test]
fn a_cycle_that_undoing_another_closes_has_an_id_of_its_own() {
    // A cycle is named after the member with the least UUID, which here is in both.
    let mut first = Entity::new("First");
    first.uuid = "00000000-0000-4000-8000-000000000000".parse().unwrap();
    let yard = Yard(after(&yard(), [Edit::Create(first)]));
    let ours = [yard.reparent("First", "Child")];
    let merged =
        yard.merge(&ours, &[yard.reparent("Child", "First"), yard.reparent("A", "First")], &Choices::default());
    let [one, two] = &merged.conflicts[..] else { panic!("{:#?}", merged.conflicts) };
    assert!(one.name == two.name && one.id != two.id);
    assert_same(&merged.result, &after(&yard.0, ours));
}

#[test]
fn a_startup_camera_that_the_other_side_deleted_conflicts() {
    let yard = Yard(yard());
    let spare = yard.uuid("Spare");
    for deletion in [Edit::Delete(spare), Edit::RemoveComponent(spare, ComponentKind::Camera)] {
        yard.assert_conflict(
            ConflictKind::StartupCamera,
            &["Spare"],
            &[Edit::SetStartupCamera(Some(spare))],
            &[deletion],
        );
    }
}

#[test]
fn fields_that_are_invalid_together_conflict_and_spare_the_rest() {
    let yard = Yard(yard());
    let (thin, bevel) = (yard.set("Block", "size_m.y", 0.1), yard.set("Block", "bevel_m", 0.4));
    let [thin, bevel] = [[thin], [bevel]];
    yard.assert_conflict(ConflictKind::Incompatible, &["Block:", "size_m", "bevel_m"], &thin, &bevel);

    let paint = [yard.set("Block", "material.roughness", 0.25)];
    let merged = yard.merge(&thin, &[bevel, paint.clone()].concat(), &Choices::default());
    assert_same(&merged.result, &after(&yard.0, [thin, paint].concat()));
}

#[test]
fn terrain_merges_by_sample() {
    let yard = Yard(yard());
    let heights = |merged: &Merged<LevelDocument>| -> Vec<f32> {
        find(&merged.result, "Hill").get::<Terrain>().unwrap().heights.iter().take(4).collect()
    };
    let apart = yard.merge(&[yard.stroke(&[0, 1], 1.0)], &[yard.stroke(&[3], 2.0)], &Choices::default());
    assert_eq!((heights(&apart), apart.conflicts.len()), (vec![1.0, 1.0, 0.0, 2.0], 0));

    for (side, contested) in [(Side::Ours, 1.0), (Side::Theirs, 2.0)] {
        let overlap = yard.merge(&[yard.stroke(&[0, 1], 1.0)], &[yard.stroke(&[1, 2], 2.0)], &Choices::prefer(side));
        assert_eq!(heights(&overlap), [1.0, contested, 2.0, 0.0]);
        assert_eq!(overlap.conflicts[0].theirs, "1 sample changed by 2 m, at x -2, z -4");
    }
    let resize = Edit::SetComponent(yard.uuid("Hill"), Terrain::flat([8, 2], 2.0).into());
    yard.assert_conflict(ConflictKind::Field, &["Hill", "8 by 2 cells"], &[resize], &[yard.stroke(&[7], 1.0)]);
}

#[test]
fn samples_are_not_carried_over_to_other_cells_that_are_as_many() {
    let hill = Yard(yard());
    let cells = |cells| Edit::SetComponent(hill.uuid("Hill"), Terrain::flat(cells, 2.0).into());
    let yard = Yard(after(&hill.0, [cells([8, 2])]));
    yard.assert_conflict(ConflictKind::Field, &["2 by 8 cells"], &[cells([2, 8])], &[yard.stroke(&[7], 1.0)]);
    yard.assert_clean(&[cells([2, 8])], &[yard.set("Hill", "roughness", 0.5)]);
}

#[test]
fn unknown_keys_merge_in_their_places() {
    let base = String::from_utf8(LevelDocument::lit("Yard").to_bytes()).unwrap();
    let with = |text: &str, key: &str, members: &str| {
        text.replacen(&format!("\"{key}\":"), &format!("{members}, \"{key}\":"), 1)
    };
    let ours = with(&with(&base, "scale", r#""x": {"a": 1}"#), "name", r#""tool": 1"#);
    let theirs = with(&with(&base, "scale", r#""x": {"b": 2}"#), "metallic", r#""y": []"#);
    let both = with(&ours.replace(r#""a": 1"#, r#""a": 1, "b": 2"#), "metallic", r#""y": []"#);
    let [base, ours, theirs, both] =
        [base, ours, theirs, both].map(|text| LevelDocument::parse(text.as_bytes()).unwrap());
    let merged = merge_levels(Some(&base), &ours, &theirs, &Choices::default()).unwrap();
    assert_eq!(merged.conflicts, []);
    assert_same(&merged.result, &both);
}

#[test]
fn levels_made_separately_merge_into_one() {
    let (ours, theirs) = (LevelDocument::lit("Yard"), LevelDocument::lit("Yard"));
    let merged = merge_levels(None, &ours, &theirs, &Choices::prefer(Side::Theirs)).unwrap().result;
    assert_eq!((merged.settings(), merged.entity_count()), (theirs.settings(), 2 * ours.entity_count() - 1));
}

#[test]
fn diff_speaks_in_entities_and_fields() {
    let yard = Yard(yard());
    let edits = [
        yard.set("Ground", "translation.y", -1.15),
        yard.set("Ground", "material.roughness", 0.3),
        Edit::Delete(yard.uuid("Main Camera")),
        Edit::Rename(yard.uuid("B"), "Bee".into()),
        Edit::Reparent(yard.uuid("Block"), Some(yard.uuid("World Settings"))),
        Edit::RemoveComponent(yard.uuid("Spare"), ComponentKind::Camera),
        yard.stroke(&[6, 18], 0.5),
        Edit::Create(Entity::new("New").with(Transform::at(dvec3(1.0, 2.0, 3.0))).child_of(yard.uuid("A"))),
    ];
    let expected = [
        "Level: world_settings.startup_camera \"Main Camera\" -> none",
        "Ground: translation.y 0 -> -1.15",
        "Ground: MeshRenderer.material.roughness 0.9 -> 0.3",
        "Bee: name \"B\" -> \"Bee\"",
        "Block: parent none -> \"World Settings\"",
        "Spare: Camera removed",
        "Hill: Terrain.heights 2 samples changed by 0.5 m, at x -2 to 2, z -2 to 2",
        "New: added under \"A\" (Transform)",
        "Main Camera: removed (Transform, Camera)",
    ];
    assert_eq!(lines(&yard.0, &after(&yard.0, edits)), expected);
}

#[test]
fn the_catalog_merges_by_id() {
    let catalog = |entries: &[(u8, &str)]| {
        let entry = |&(id, members): &(u8, &str)| {
            format!(
                r#"{{"id": "00000000-0000-4000-8000-00000000000{id}", "name": "m{id}", "source": "m.glb"{members}}}"#
            )
        };
        let assets = entries.iter().map(entry).collect::<Vec<_>>().join(",");
        Catalog::parse(
            format!(r#"{{"schema": "jarvig.assets", "format_version": 1, "assets": [{assets}]}}"#).as_bytes(),
        )
        .unwrap()
        .0
    };
    let (our_import, their_import) =
        (r#", "source_fingerprint": "a", "triangles": 3"#, r#", "source_fingerprint": "b", "submeshes": 2"#);
    let base = catalog(&[(1, ""), (2, ""), (3, "")]);
    let ours = catalog(&[(2, ""), (3, our_import), (4, "")]);
    let theirs = catalog(&[(1, ""), (2, r#", "note": 7"#), (3, their_import), (5, "")]);

    let merged = merge_catalogs(Some(&base), &ours, &theirs, &Choices::default()).unwrap();
    assert_eq!(
        merged.result.to_bytes(),
        catalog(&[(2, r#", "note": 7"#), (3, our_import), (4, ""), (5, "")]).to_bytes()
    );
    assert_eq!(
        merged.conflicts.iter().map(|it| (&*it.name, &*it.field)).collect::<Vec<_>>(),
        [("m3", "source_fingerprint")]
    );
    let changes: Vec<String> =
        diff_catalogs(Some(&ours), Some(&merged.result)).iter().map(ToString::to_string).collect();
    assert_eq!(changes, ["m2: note added: 7", "m5: added"]);
}

proptest! {
    #![proptest_config(generate::config(60))]

    #[test]
    fn any_merge_is_valid_and_an_unchanged_side_gives_the_other(
        base in generate::level(),
        ours in generate::wishes(25),
        theirs in generate::wishes(25),
        choices: u64,
    ) {
        fuzz_checks::check_merge(&base, &generate::edited(&base, &ours), &generate::edited(&base, &theirs), choices);
    }

    #[test]
    fn edits_to_different_fields_all_survive(base in generate::level(), wishes in generate::wishes(60), sides: u64) {
        // A field inside another, such as a mesh's radius, is not a different field; nor is one that a rule binds.
        let (mut all, mut halves) = (SceneWorld::from_document(&base), [(); 2].map(|()| SceneWorld::from_document(&base)));
        let mut taken: Vec<(EntityUuid, String)> = Vec::new();
        for (index, edit) in wishes.iter().map(|wish| wish.edit(&base)).enumerate() {
            let (entity, path) = match &edit {
                Edit::SetField { entity, component, field, .. } => (*entity, format!("{component}.{field}.")),
                Edit::Rename(entity, _) => (*entity, "name.".to_owned()),
                _ => continue,
            };
            if taken.iter().any(|(other, held)| *other == entity && (held.starts_with(&path) || path.starts_with(held))) {
                continue;
            }
            let half = &mut halves[(sides >> index & 1) as usize];
            let is_valid = |world: &SceneWorld| SceneWorld::from_document(&world.to_document()).apply("", [edit.clone()]).is_ok();
            if is_valid(&all) && is_valid(half) {
                all.apply("", [edit.clone()]).and(half.apply("", [edit])).unwrap();
                taken.push((entity, path));
            }
        }
        let merged = merge_levels(Some(&base), &halves[0], &halves[1], &Choices::default()).unwrap();
        prop_assert_eq!(merged.conflicts, []);
        assert_same(&merged.result, &all.to_document());
    }
}
