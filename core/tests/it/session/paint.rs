//! Paint in the journal.

use jarvig_core::component::Paint;
use jarvig_core::terrain::PaintKind;

use super::*;
use crate::terrain_layers::{dab, layered};

#[test]
fn a_stroke_costs_what_it_changed_and_is_recovered() {
    let mut desk = Desk::new();
    let mut session = desk.open();
    let mut terrain = layered(&["Grass", "Path", "Sand"]);
    for layer in &mut terrain.material_layers {
        layer.coverage.paint = Paint::from_fn([200, 200], |[x, z]| (x * 7 + z * 13) as i8);
    }
    let hill = Entity::new("Hill").with(terrain.clone());
    session.world_mut().apply("Create", [Edit::Create(hill.clone())]).unwrap();
    desk.settle(&mut session);

    let steps: [fn(&mut Terrain); 4] = [
        |terrain| dab(terrain, PaintKind::Paint, 1, 5.0, 5.0),
        |terrain| terrain.material_layers.swap(1, 2),
        |terrain| drop(terrain.material_layers.remove(0)),
        |terrain| terrain.material_layers[0].coverage.paint = Paint::default(),
    ];
    for step in steps {
        let length = fs::metadata(desk.journal()).unwrap().len();
        step(&mut terrain);
        session.world_mut().apply("Paint", [Edit::SetComponent(hill.uuid, terrain.clone().into())]).unwrap();
        desk.settle(&mut session);
        let added = fs::metadata(desk.journal()).unwrap().len() - length;
        assert!((1..6000).contains(&added), "one layer's paint alone is 50 kB, and the step took {added} bytes");
    }
    session.world_mut().undo();
    desk.settle(&mut session);
    let expected = session.world().to_document().to_bytes();
    drop(session);
    assert!(desk.restore().world().to_document().to_bytes() == expected);
}
