//! A game's components in the stock editor, which knows them only through the types file.

mod inspecting;
mod links;
mod lists;
mod type_editor;
mod types_file;

use std::path::PathBuf;

use jarvig_core::component::{GameData, Transform};
use jarvig_core::glam::DVec3;
use jarvig_core::internal::json::Json;
use jarvig_core::{Edit, Entity};

use crate::harness::{Driver, Workspace};

const TYPES: &str = include_str!("types.jarvigtypes");

fn data(type_name: &str, fields: &str) -> GameData {
    GameData::from_fields(type_name, Json::parse(fields).unwrap()).unwrap()
}

/// An entity with only a Transform and one game component.
fn thing(name: &str, type_name: &str, fields: &str) -> Entity {
    Entity::new(name).with(Transform::at(DVec3::Y)).with(data(type_name, fields))
}

/// The lit level with these entities, in a project that has the castle's types.
fn castle(entities: impl IntoIterator<Item = Entity>) -> Workspace {
    let workspace = Workspace::lit();
    workspace.change_on_disk(|_| entities.into_iter().map(Edit::Create).collect());
    workspace.write_types(TYPES);
    workspace
}

impl Workspace {
    fn types_path(&self) -> PathBuf {
        self.project().join("Config/Components.jarvigtypes")
    }

    fn write_types(&self, text: &str) {
        std::fs::write(self.types_path(), text).unwrap();
    }
}

impl Driver {
    /// A game component's fields, as the level would hold them.
    fn fields(&self, entity: &str, type_name: &str) -> String {
        self.entity(entity).game_data(type_name).unwrap().json().to_text()
    }

    #[track_caller]
    fn assert_tooltip(&mut self, label: &str, text: &str) {
        let at = self.rect(label).center();
        // After a click, egui shows no tooltip until it sees the pointer move, which takes several quick frames.
        for step in 0..4_u8 {
            self.harness.input_mut().time = Some(self.harness.ctx.input(|input| input.time) + 0.02);
            self.move_to(at + egui::Vec2::X * f32::from(step));
        }
        self.harness.input_mut().time = None;
        (0..12).for_each(|_| self.send([]));
        self.assert_shows(text);
        self.move_to(egui::Pos2::ZERO);
        self.settle();
    }
}
