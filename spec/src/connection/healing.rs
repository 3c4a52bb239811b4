//! What happens once the network has healed, and the host and the user leave the connection alone.

use super::turn::Turn;
use super::{Action, Arrival, State, client, server};

/// Far more actions than any state needs to come to rest.
const PATIENCE: usize = 200;

/// The state at which `state` comes to rest, if it does. No deadline cuts an open connection short meanwhile.
pub fn healed(state: &State) -> Option<State> {
    let mut state = state.clone();
    for _ in 0..PATIENCE {
        let Some(action) = next_action(&state) else { return Some(state) };
        Turn::take(&mut state, action, None);
    }
    None
}

fn next_action(state: &State) -> Option<Action> {
    let links = || state.links.iter().enumerate();
    if let Some((link, _)) = links().find(|(_, link)| !link.requests.is_empty()) {
        return Some(Action::Request { link, arrival: Arrival::InOrder, fits: true });
    }
    match state.current_link() {
        Some(link) if !link.notices.is_empty() => return Some(Action::Notice(Arrival::InOrder)),
        Some(link) if link.phase == server::Phase::Closed => return Some(Action::Silence),
        Some(_) if state.client.phase == client::Phase::Loading => return Some(Action::FinishLoad { works: true }),
        None if state.client.phase.is_dialling() => return Some(Action::Connect),
        _ => {}
    }
    links().find_map(|(at, link)| match link.phase {
        server::Phase::Closed => None,
        server::Phase::Closing => Some(Action::Overdue(at)),
        _ => (state.client.link != Some(at)).then_some(Action::Lose(at)),
    })
}
