//! Random values, and random things for a game to do.

use jarvig_core::component::{ComponentKind, GameData, MeshRenderer, PointLight, Terrain, Transform};
use jarvig_core::glam::{DQuat, DVec3, Vec2};
use jarvig_core::{AssetPath, Edit, EditError, EntityLink, EntityUuid, RuntimeWorld};
use proptest::collection::vec;
use proptest::num::{f32, f64};
use proptest::option;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::fixtures::{Chest, Coin, Loot, Metal, Switch, Tag};

fn loot() -> impl Strategy<Value = Loot> {
    (select(&[Metal::Copper, Metal::Silver, Metal::Gold]), any::<i16>(), any::<bool>()).prop_map(
        |(metal, count, owned)| Loot {
            r#type: metal,
            count,
            owner: if owned { EntityUuid::random().into() } else { EntityLink::NONE },
        },
    )
}

prop_compose! {
    pub fn chest()(
        (locked, label, serial, debt) in any::<(bool, String, u64, i64)>(),
        wide in [f64::NORMAL | f64::SUBNORMAL | f64::ZERO | f64::POSITIVE | f64::NEGATIVE; 4],
        narrow in [f32::NORMAL | f32::SUBNORMAL | f32::ZERO | f32::POSITIVE | f32::NEGATIVE; 4],
        angle in -3.0..3.0,
        sound in select(&["", "Content/a b.wav", "Content/Boom.OGG"]),
        best in option::of(loot()),
        drawers in vec(vec(loot(), 0..3), 0..3),
        timers in vec(option::of(0.0_f32..9.0), 0..3),
    ) -> Chest {
        let offset = DVec3::from_slice(&wide[1..]);
        let (size, turn, sound) = (Vec2::from_slice(&narrow), DQuat::from_rotation_y(angle), AssetPath::new(sound));
        Chest { locked, label, serial, debt, weight: wide[0], offset, size, turn, tint: narrow, sound, best, drawers, timers }
    }
}

#[derive(Clone, Debug)]
pub struct Wish {
    what: u8,
    picks: [Index; 2],
    chest: Chest,
}

pub fn wishes() -> impl Strategy<Value = Vec<Wish>> {
    vec((0..20_u8, any::<[Index; 2]>(), chest()).prop_map(|(what, picks, chest)| Wish { what, picks, chest }), 0..30)
}

impl Wish {
    /// Many are refused, as when the entity has no such component.
    pub fn act(&self, world: &mut RuntimeWorld) -> Result<(), EditError> {
        let uuids: Vec<EntityUuid> = world.entities().map(|entity| entity.uuid()).collect();
        let [one, other] = self.picks.map(|pick| *pick.get(&uuids));
        let apply = |world: &mut RuntimeWorld, edits: &[Edit]| world.apply(edits.to_vec()).map(drop);
        match self.what {
            0 | 1 => {
                let entity = world.new_entity("Spawn").with(Coin::default()).child_of(one);
                world.spawn(entity).map(drop)
            }
            2 => world.destroy(one),
            3 => world.insert(one, self.chest.clone()),
            4 => world.insert(one, Switch { door: other.into(), others: vec![one.into()] }),
            5 => world.remove_component::<Coin>(one),
            6 => world.update(one, |it: &mut Transform| it.translation.y += 0.1),
            7 => {
                let value = world.rng().integer(1..100) as u32;
                world.update_each(|_, coin: &mut Coin| coin.value = value)
            }
            8 | 9 => apply(world, &[Edit::Reparent(one, Some(other))]),
            10 => apply(world, &[Edit::Duplicate(one), Edit::Rename(one, "Renamed".into())]),
            11 => apply(world, &[Edit::Delete(one), Edit::Duplicate(other), Edit::Delete(EntityUuid::random())]),
            12 => world.insert(one, PointLight::default()).and_then(|()| world.insert(other, Tag)),
            13 => world.remove(one, ComponentKind::MeshRenderer),
            14 => world.update(one, |it: &mut MeshRenderer| it.material.roughness = 0.1),
            15 => {
                let entity = world.entity(one).unwrap().to_entity();
                world.destroy(one).and_then(|()| world.spawn(entity)).map(drop)
            }
            16 => {
                let dim = Edit::set_field(world.settings().entity, ComponentKind::WorldSettings, "intensity", 0.1);
                apply(world, &[dim, Edit::RenameLevel("Ruin".into())])
            }
            17 => world.insert(one, GameData::new("design.Hazard")?.with_field("heat", self.chest.debt)?),
            18 => world.insert(one, Terrain::flat([2, 2], 1.0)),
            _ => {
                world.finish_step();
                Ok(())
            }
        }
    }
}
