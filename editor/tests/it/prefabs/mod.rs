//! Making, placing, opening and overriding prefabs.

mod following;
mod making;
mod opening;
mod overrides;

use std::path::PathBuf;

use jarvig_core::component::{ComponentKind, ParametricBlock, PointLight, Transform};
use jarvig_core::glam::DVec3;
use jarvig_core::internal::prefab::{self, Library, Placement};
use jarvig_core::{Edit, Entity, EntityRef, LevelDocument, Project, Scene, SceneWorld};

use crate::harness::{Driver, Workspace};

const LAMP: &str = "Content/Prefabs/Lamp.jarvigprefab";

/// A lit level with "Lamp" and "Lamp 2". The prefab is a block with a light named Bulb under it, of intensity 10.
#[expect(clippy::field_reassign_with_default, reason = "a light's fields are reached through `DerefMut`")]
pub fn two_lamps() -> Workspace {
    let workspace = Workspace::lit();
    let mut library = Library::new(&Project::open(workspace.project()).unwrap());
    let lamp = Entity::new("Lamp").with(Transform::at(DVec3::Y)).with(ParametricBlock::default());
    let mut light = PointLight::default();
    light.intensity = 10.0;
    let bulb = Entity::new("Bulb").with(Transform::at(DVec3::Y * 2.0)).with(light).child_of(lamp.uuid);
    let selection = [lamp.uuid];
    workspace.change_on_disk(|_| vec![Edit::Create(lamp), Edit::Create(bulb)]);
    workspace.change_on_disk(|level| prefab::create(level, &selection, &mut library, LAMP).unwrap().0);
    let placement = Placement { name: Some("Lamp 2".to_owned()), offset: DVec3::X * 4.0, parent: None };
    workspace.change_on_disk(|level| prefab::place(level, &library.load(LAMP).unwrap(), placement).unwrap().0);
    workspace
}

fn lamp_file(workspace: &Workspace) -> PathBuf {
    workspace.project().join(LAMP)
}

fn saved_lamp(workspace: &Workspace) -> LevelDocument {
    LevelDocument::open(lamp_file(workspace)).unwrap()
}

/// As a `git pull` would. Give it a number of another length, so that the file's size shows the change.
fn set_intensity_on_disk(workspace: &Workspace, intensity: f64) {
    let mut lamp = SceneWorld::from_document(&saved_lamp(workspace));
    let bulb = lamp.named("Bulb").next().unwrap().uuid();
    lamp.apply("", [Edit::set_field(bulb, ComponentKind::PointLight, "intensity", intensity)]).unwrap();
    let draft = workspace.path().join("draft");
    std::fs::write(&draft, lamp.to_document().to_bytes()).unwrap();
    std::fs::rename(draft, lamp_file(workspace)).unwrap();
}

/// Those of the point lights, in file order.
fn intensities(scene: &Scene) -> Vec<f32> {
    scene.entities().filter_map(EntityRef::get::<PointLight>).map(|light| light.intensity).collect()
}

impl Driver {
    fn intensities(&self) -> Vec<f32> {
        intensities(self.state().scene())
    }

    /// Selects the light of the instance that has this name.
    fn select_bulb_of(&mut self, lamp: &str) {
        let bulb = self.entity(lamp).children().next().unwrap().uuid();
        self.harness.state_mut().state.selection.set([bulb]);
        self.settle();
    }
}
