//! Whether a client's world is the server's.

use jarvig_core::component::{Component, ComponentKind};
use jarvig_core::{EntityRef, Player, RuntimeWorld};

/// The first way in which the worlds differ. A game's own components are left to the tests of those.
pub fn difference(server: &RuntimeWorld, client: &RuntimeWorld) -> Option<String> {
    let players = |world: &RuntimeWorld| {
        world.players().iter().map(|it: &Player| (it.id(), it.name().to_owned(), it.pawn())).collect::<Vec<_>>()
    };
    let extra = client.entities().find(|it| server.entity(it.uuid()).is_none());
    unequal("the level", server.level_uuid(), client.level_uuid())
        .or_else(|| unequal("the level's name", server.name(), client.name()))
        .or_else(|| unequal("the settings", server.settings(), client.settings()))
        .or_else(|| unequal("the players", players(server), players(client)))
        .or_else(|| extra.map(|it| format!("it still has {:?}", it.name())))
        .or_else(|| {
            server.entities().find_map(|original| {
                let found = match client.entity(original.uuid()) {
                    Some(copy) => entity_difference(original, copy)?,
                    None => "it is missing".to_owned(),
                };
                Some(format!("{:?}: {found}", original.name()))
            })
        })
}

fn entity_difference(original: EntityRef, copy: EntityRef) -> Option<String> {
    let [originals, copies] = [original, copy].map(built_in);
    let kinds = |components: &[Component]| components.iter().map(Component::kind).collect::<Vec<_>>();
    unequal("the name", original.name(), copy.name())
        .or_else(|| unequal("the parent", original.parent().map(EntityRef::uuid), copy.parent().map(EntityRef::uuid)))
        .or_else(|| unequal("the components", kinds(&originals), kinds(&copies)))
        .or_else(|| originals.iter().zip(&copies).find_map(|(one, other)| unequal("a component", one, other)))
}

fn built_in(entity: EntityRef) -> Vec<Component> {
    let mut components = entity.to_entity().components;
    components.retain(|it| it.kind() != ComponentKind::Game);
    components.sort_by_key(Component::kind);
    components
}

fn unequal<T: PartialEq + std::fmt::Debug>(what: &str, server: T, client: T) -> Option<String> {
    (server != client).then(|| format!("{what} is {client:?}\n  and on the server {server:?}"))
}
