//! What a world holds on the device ends with that world.

use std::time::Duration;

use jarvig_core::component::{Cutter, MeshRenderer, ParametricBlock};
use jarvig_core::internal::residency::ResourceClass;
use jarvig_core::{Edit, Entity, GameApplication, ImportOptions, Level, NoGame, Project};
use jarvig_render::internal::{CachePolicy, Gpu};
use jarvig_render::{DeviceOptions, Picture, RenderError, Renderer};
use tempfile::TempDir;

use super::*;
use crate::model::write_dome;
use crate::stage::scratch_project;

/// A lit world with one imported model, of enough triangles to have clusters and parents.
fn with_model() -> (Stage, EntityUuid, TempDir) {
    let folder = scratch_project();
    let imported = Project::open(folder.path()).unwrap().import(write_dome(folder.path(), 40), |_| {}).unwrap();
    let mut stage = empty_stage();
    stage.frame = Frame::new(looking(dvec3(1.0, 2.0, 3.0), 18.0, -30.0), [64, 36]);
    stage.world.set_project(Some(imported.project));
    let model = imported.entry.to_entity();
    let uuid = model.uuid;
    stage.edit(Edit::Create(model));
    (stage, uuid, folder)
}

fn add_block(stage: &mut Stage) -> EntityUuid {
    stage.add(Transform::default(), ParametricBlock::default())
}

/// What a renderer that has seen nothing else draws of the same level.
fn fresh_picture(stage: &Stage) -> Picture {
    let mut world = SceneWorld::from_document(&stage.world.to_document());
    world.set_project(stage.world.project().cloned());
    Stage::of(world, stage.frame.clone()).settled().0
}

fn assert_shows_one_block(stage: &mut Stage) {
    let picture = stage.settled().0;
    let stats = stage.renderer.stats();
    assert_eq!((stats.instances, stats.triangles_drawn, stats.cluster_candidates), (1, 12, 0));
    assert!(picture == fresh_picture(stage));
}

fn play(world: &mut SceneWorld) -> GameApplication<NoGame> {
    let mut application = GameApplication::new(NoGame);
    application.load(Level::new(world.to_document(), world.project().cloned())).unwrap();
    application.start_play(world).unwrap();
    application
}

fn draw_without_waiting(stage: &mut Stage) {
    stage.renderer.tuning_mut().mesh_timeout = Duration::ZERO;
    stage.renderer.render(&stage.world.extract(), &stage.frame).unwrap();
    stage.renderer.wait_for_frames(0).unwrap();
}

fn spawn_sphere(application: &mut GameApplication<NoGame>, segments: u32) {
    let entity = Entity::new("Ball").with(Transform::default()).with(MeshRenderer::new(sphere(1.0, segments)));
    application.world_mut().unwrap().spawn(entity).unwrap();
}

#[test]
fn a_block_in_a_new_level_owes_nothing_to_the_model_before_it() {
    // A host may say that the world was replaced, or forget to.
    for is_announced in [true, false] {
        let (mut stage, _, _folder) = with_model();
        stage.settled();
        assert!(stage.renderer.stats().cluster_candidates > 0, "{:?}", stage.renderer.stats());

        stage.world = SceneWorld::new_session();
        if is_announced {
            stage.renderer.replace_world();
        }
        stage.settled();
        assert_eq!((stage.renderer.stats().instances, stage.renderer.stats().triangles_drawn), (0, 0));
        add_block(&mut stage);
        assert_shows_one_block(&mut stage);
    }
}

#[test]
fn a_block_made_after_play_owes_nothing_to_what_was_spawned() {
    let (mut stage, model, _folder) = with_model();
    stage.edit(Edit::Delete(model));
    let mut application = play(&mut stage.world);
    spawn_sphere(&mut application, 64);
    stage.renderer.render_settled(&application.extract().unwrap(), &stage.frame).unwrap();
    assert!(stage.renderer.resource_count(ResourceClass::Meshlets) > 0);
    application.stop().unwrap();

    add_block(&mut stage);
    assert_shows_one_block(&mut stage);
    assert_eq!(
        (
            stage.renderer.resource_count(ResourceClass::MeshBuffers),
            stage.renderer.resource_count(ResourceClass::Meshlets)
        ),
        (1, 0)
    );
}

#[test]
fn one_play_straight_after_another_shows_its_own_meshes() {
    let mut stage = empty_stage();
    stage.frame.lod = false;
    stage.frame.culling = false;
    for (segments, triangles) in [(8, 48), (16, 224)] {
        let mut application = play(&mut stage.world);
        spawn_sphere(&mut application, segments);
        stage.renderer.render_settled(&application.extract().unwrap(), &stage.frame).unwrap();
        assert_eq!(stage.renderer.stats().triangles_drawn, triangles);
    }
}

#[test]
fn play_uploads_nothing_even_with_gaps_in_the_mesh_ids() {
    let (mut stage, model, _folder) = with_model();
    put(&mut stage, Transform::at(DVec3::X * 1.5), sphere(0.5, 32));
    stage.settled();
    stage.edit(Edit::Delete(model));
    add_block(&mut stage);
    let authored = stage.settled().0;
    let uploads = stage.renderer.stats().mesh_uploads;
    assert_eq!(uploads, 3);

    let snapshot = play(&mut stage.world).extract().unwrap();
    assert!(stage.renderer.render_settled(&snapshot, &stage.frame).unwrap() == authored);
    assert!(stage.settled().0 == authored && fresh_picture(&stage) == authored);
    assert_eq!(stage.renderer.stats().mesh_uploads, uploads);
}

#[test]
fn every_class_is_held_and_then_released_but_the_library_stays() {
    let (mut stage, model, folder) = with_model();
    let block = add_block(&mut stage);
    stage.renderer.set_selection(&[model]);
    stage.renderer.set_hidden(&[block]);
    stage.frame.freeze_cut = true;
    stage.settled();
    put(&mut stage, Transform::default(), sphere(1.0, 512));
    draw_without_waiting(&mut stage);
    let terrain = [ResourceClass::EinsteinChunks, ResourceClass::TerrainGridMeshes];
    for class in ResourceClass::ALL.into_iter().filter(|class| !terrain.contains(class)) {
        assert!(stage.renderer.resource_count(class) > 0, "{class:?}");
    }

    stage.renderer.replace_world();
    assert_eq!(ResourceClass::ALL.map(|class| stage.renderer.resource_count(class)), [0; 12]);
    assert_eq!(stage.renderer.stats().resident_bytes, 0);

    // The sphere's late result is dropped, nothing is hidden or outlined, and the model needs no file.
    assert!(stage.world.undo());
    stage.frame.freeze_cut = false;
    let expected = fresh_picture(&stage);
    std::fs::remove_dir_all(folder.path().join("Content")).unwrap();
    assert!(stage.settled().0 == expected);
}

#[test]
fn a_stand_in_gives_way_to_its_mesh_and_a_missing_model_keeps_it() {
    let (mut stage, _, folder) = with_model();
    (stage.frame.lod, stage.frame.culling) = (false, false);
    stage.settled();
    put(&mut stage, Transform::default(), sphere(1.0, 256));
    draw_without_waiting(&mut stage);
    assert_eq!(stage.renderer.stats().triangles_drawn, 3200 + 12);
    stage.settled();
    assert_eq!(stage.renderer.stats().triangles_drawn, 3200 + 65024);

    assert!(stage.world.undo());
    std::fs::remove_dir_all(folder.path().join("Content")).unwrap();
    stage.renderer.reload_models();
    stage.settled();
    assert_eq!(stage.renderer.stats().triangles_drawn, 12);
}

#[test]
fn a_changed_model_is_replaced_without_uploading_the_world_again() {
    let (mut stage, _, folder) = with_model();
    add_block(&mut stage);
    (stage.frame.lod, stage.frame.culling) = (false, false);
    stage.renderer.set_project(stage.world.project(), CachePolicy::Fill);
    stage.settled();
    let project = stage.world.project().unwrap().clone();
    let file = project.model_path(&project.catalog().assets[0]);

    // A mesh that was added and removed is counted until the world is uploaded again.
    put(&mut stage, Transform::default(), sphere(1.0, 8));
    stage.settled();
    assert!(stage.world.undo());
    project.import(write_dome(folder.path(), 20), |_| {}).unwrap();
    stage.renderer.reload_model_file(&file);
    let unscaled = stage.settled().0;
    assert_eq!((stage.renderer.stats().triangles_drawn, stage.renderer.stats().mesh_uploads), (800 + 12, 3));

    // The file is the same now, and its meshlets are cached.
    let scaled = project.import_with(&file, &ImportOptions::default().with_scale(2.0), |_| {}).unwrap();
    stage.world.set_project(Some(scaled.project));
    let picture = stage.settled().0;
    std::fs::remove_dir_all(project.intermediate_folder()).unwrap();
    assert!(picture != unscaled && picture == fresh_picture(&stage));
}

#[test]
fn only_a_renderer_that_may_fills_the_cache() {
    for (policy, fills) in [(CachePolicy::ReadOnly, false), (CachePolicy::Fill, true)] {
        let (mut stage, _, folder) = with_model();
        stage.renderer.set_project(stage.world.project(), policy);
        stage.settled();
        assert_eq!(folder.path().join("Intermediate/Meshes").exists(), fills);
    }
}

#[test]
fn the_frame_after_a_failed_one_misses_nothing() {
    let (mut stage, model, _folder) = with_model();
    stage.renderer = Renderer::new(&DeviceOptions::default()).unwrap();
    add_block(&mut stage);
    stage.renderer.set_hidden(&[model]);
    for error in [RenderError::OutOfMemory, RenderError::DeviceLost] {
        stage.renderer.gpu().fail_next_submission(error.clone());
        assert_eq!(stage.renderer.render(&stage.world.extract(), &stage.frame), Err(error));
        assert_eq!(stage.renderer.read_picture(), Err(RenderError::NoFrame));
    }
    let recovered = stage.settled().0;
    stage.edit(Edit::Delete(model));
    assert!(recovered == fresh_picture(&stage));
}

/// It has a device of its own, so that every byte on that is counted, whoever holds it.
#[test]
fn two_hundred_replacements_and_plays_leave_no_byte_behind() {
    let (mut stage, _, _folder) = with_model();
    let gpu = Gpu::new(&DeviceOptions::default()).unwrap();
    let mut renderer = Renderer::on(gpu.clone()).unwrap();
    (stage.frame.size, stage.frame.mode) = ([16, 16], ViewMode::Normal);
    let mut draw = |snapshot| {
        renderer.render_complete(&snapshot, &stage.frame).unwrap();
        renderer.wait_for_frames(0).unwrap();
        (renderer.stats().resident_bytes, gpu.allocated_bytes())
    };
    let at_first = draw(stage.world.extract());

    for _ in 0..200 {
        let project = stage.world.project().cloned();
        stage.world = SceneWorld::from_document(&stage.world.to_document());
        stage.world.set_project(project);
        assert_eq!(draw(stage.world.extract()), at_first);
    }
    for round in 0..200 {
        let mut application = play(&mut stage.world);
        // The first is large enough to make the buffers grow.
        spawn_sphere(&mut application, if round == 0 { 200 } else { 8 + round % 7 });
        let playing = draw(application.extract().unwrap());
        assert!(round > 0 || playing > at_first);
    }
    assert_eq!(draw(stage.world.extract()), at_first);
}

#[test]
fn what_a_reload_keeps_hidden_is_not_hidden_in_the_next_world() {
    let mut stage = empty_stage();
    let block = add_block(&mut stage);
    stage.renderer.set_hidden(&[block]);
    stage.next_frame();
    stage.renderer.reload_models();
    stage.next_frame();
    assert_eq!(shown(&mut stage), []);

    stage.renderer.reload_models();
    stage.world = SceneWorld::from_document(&stage.world.to_document());
    stage.next_frame();
    assert_eq!(shown(&mut stage), [block]);
}

/// A block with a round hole, which has more triangles than one meshlet holds. Returns the cutter.
fn add_pierced_block(stage: &mut Stage) -> EntityUuid {
    let block = add_block(stage);
    let drill = MeshRenderer::new(Mesh::cylinder(dvec3(0.4, 2.0, 0.4)));
    let cutter = Entity::new("Hole").with(drill).with(Cutter::default()).child_of(block);
    let uuid = cutter.uuid;
    stage.edit(Edit::Create(cutter));
    uuid
}

#[test]
fn a_cut_is_drawn_in_the_frame_that_changes_it_and_ends_with_its_cutter() {
    let mut stage = empty_stage();
    stage.frame.lod = false;
    stage.frame.culling = false;
    let cutter = add_pierced_block(&mut stage);
    for x in [0.0, 0.1, 0.2] {
        stage.move_to(cutter, DVec3::X * x);
        draw_without_waiting(&mut stage);
        let stats = stage.renderer.stats();
        assert_eq!((stats.instances, stats.triangles_drawn), (1, 2 * (8 + 2 * 32)));
        assert_eq!(stage.renderer.resource_count(ResourceClass::MeshBuffers), 1);
    }
    let authored = stage.settled().0;
    assert!(authored == fresh_picture(&stage));

    let uploads = stage.renderer.stats().mesh_uploads;
    let mut application = play(&mut stage.world);
    assert!(stage.renderer.render_settled(&application.extract().unwrap(), &stage.frame).unwrap() == authored);
    application.world_mut().unwrap().destroy(cutter).unwrap();
    stage.renderer.render_settled(&application.extract().unwrap(), &stage.frame).unwrap();
    assert_eq!(stage.renderer.stats().triangles_drawn, 12);
    application.stop().unwrap();
    assert!(stage.settled().0 == authored);
    assert_eq!(stage.renderer.stats().mesh_uploads, uploads + 1, "only the plain block was new");

    stage.edit(Edit::Delete(cutter));
    assert_shows_one_block(&mut stage);
}

#[test]
fn memory_does_not_grow_while_a_cutter_is_dragged_in_or_out_of_play() {
    let mut stage = empty_stage();
    let cutter = add_pierced_block(&mut stage);
    let gpu = Gpu::new(&DeviceOptions::default()).unwrap();
    let mut renderer = Renderer::on(gpu.clone()).unwrap();
    stage.frame.size = [16, 16];
    stage.frame.mode = ViewMode::Normal;
    let frame = stage.frame.clone();
    let mut draw = |snapshot| {
        renderer.render_complete(&snapshot, &frame).unwrap();
        renderer.wait_for_frames(0).unwrap();
        (renderer.stats().resident_bytes, gpu.allocated_bytes())
    };
    // It passes through the block's side, so the mesh keeps changing its size.
    let path = || (0..200).map(|step| DVec3::X * (f64::from(step) * 0.37).sin() * 0.65);
    let at_first = draw(stage.world.extract());
    for position in path() {
        stage.move_to(cutter, position);
        assert_eq!(draw(stage.world.extract()), at_first);
    }
    let mut application = play(&mut stage.world);
    for position in path() {
        application.world_mut().unwrap().update(cutter, |it: &mut Transform| it.translation = position).unwrap();
        assert_eq!(draw(application.extract().unwrap()), at_first);
    }
}
