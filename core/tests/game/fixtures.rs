//! The components and the level that these tests share. The saved games' fuzzer compiles this file too.

use jarvig_core::component::{GameData, MeshRenderer, Transform};
use jarvig_core::glam::{DQuat, DVec3, Vec2};
use jarvig_core::{AssetPath, Edit, Entity, EntityLink, GameComponent, GameValue, LevelDocument, SceneWorld};

/// Something to pick up.
#[derive(Clone, Debug, PartialEq, GameComponent)]
#[jarvig(name = "test.Coin")]
pub struct Coin {
    /// What it adds to the score.
    #[jarvig(min = 1, max = 100, alias = "worth")]
    pub value: u32,
    #[jarvig(unit = "turns/s", min = -0.1, max = 0.1)]
    pub spin: f32,
}

impl Default for Coin {
    fn default() -> Self {
        Self { value: 5, spin: 0.1 }
    }
}

#[derive(Clone, Debug, Default, PartialEq, GameComponent)]
#[jarvig(name = "test.Switch")]
pub struct Switch {
    pub door: EntityLink,
    pub others: Vec<EntityLink>,
}

#[derive(Clone, Debug, Default, PartialEq, GameComponent)]
#[jarvig(name = "test.Tag")]
pub struct Tag;

#[derive(Clone, Copy, Debug, Default, PartialEq, GameValue)]
pub enum Metal {
    Copper,
    #[default]
    #[jarvig(alias = "Argent")]
    Silver,
    /// The best.
    Gold,
}

#[derive(Clone, Debug, Default, PartialEq, GameValue)]
pub struct Loot {
    pub r#type: Metal,
    pub count: i16,
    pub owner: EntityLink,
}

/// It has a field of every kind.
#[derive(Clone, Debug, Default, PartialEq, GameComponent)]
#[jarvig(name = "test.Chest")]
pub struct Chest {
    pub locked: bool,
    pub label: String,
    pub serial: u64,
    pub debt: i64,
    pub weight: f64,
    pub offset: DVec3,
    pub size: Vec2,
    pub turn: DQuat,
    #[jarvig(color)]
    pub tint: [f32; 4],
    #[jarvig(extension = "wav", extension = "ogg")]
    pub sound: AssetPath,
    pub best: Option<Loot>,
    pub drawers: Vec<Vec<Loot>>,
    pub timers: Vec<Option<f32>>,
}

/// It is the same each time, UUIDs too.
pub fn castle() -> LevelDocument {
    let tower = Entity::new("Tower").with(Transform::at(DVec3::X)).with(MeshRenderer::default());
    let door = Entity::new("Door").child_of(tower.uuid).with(Tag);
    let lever = Entity::new("Lever").child_of(tower.uuid).with(Switch { door: door.uuid.into(), others: Vec::new() });
    let hazard = GameData::new("design.Hazard").unwrap().with_field("damage", 3).unwrap();
    let chest = Entity::new("Chest").with(Chest::default()).with(hazard);
    let coins = (1..=3).map(|value| Entity::new("Coin").with(Coin { value, ..Coin::default() }));
    let mut world = SceneWorld::from_document(&LevelDocument::lit("Castle"));
    world.apply("Build", [tower, door, lever, chest].into_iter().chain(coins).map(Edit::Create)).unwrap();
    let level = world.to_document().with_derived_uuids("castle");
    LevelDocument::parse(&level.to_bytes()).unwrap()
}
