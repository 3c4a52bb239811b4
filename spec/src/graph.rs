//! A model's whole graph, and walks through it that take every edge.

use std::collections::HashMap;

use crate::machine::Machine;

/// Every state that a model can reach, in breadth-first order, with the edges that leave it.
pub struct Graph<M: Machine> {
    vertices: Vec<Vertex<M>>,
}

struct Vertex<M: Machine> {
    state: M::State,
    /// The last edge of a shortest path from an initial state.
    reached_by: Option<(usize, M::Action)>,
    edges: Vec<(M::Action, usize)>,
}

/// Actions to apply, in order, to an initial state.
#[derive(Clone, Debug)]
pub struct Walk<M: Machine> {
    /// One of the model's initial states.
    pub start: M::State,
    /// What is done from there.
    pub actions: Vec<M::Action>,
}

impl<M: Machine> Graph<M> {
    /// Explores `machine`.
    pub fn of(machine: M) -> Self {
        let vertex = |state, reached_by| Vertex { state, reached_by, edges: Vec::new() };
        let mut vertices: Vec<Vertex<M>> = machine.initial().into_iter().map(|state| vertex(state, None)).collect();
        let mut known: HashMap<_, _> = vertices.iter().enumerate().map(|(at, it)| (it.state.clone(), at)).collect();
        let mut from = 0;
        while from < vertices.len() {
            for action in machine.actions(&vertices[from].state) {
                let mut state = vertices[from].state.clone();
                M::apply(&mut state, action, None);
                let to = *known.entry(state).or_insert_with_key(|state| {
                    vertices.push(vertex(state.clone(), Some((from, action))));
                    vertices.len() - 1
                });
                vertices[from].edges.push((action, to));
            }
            from += 1;
        }
        Self { vertices }
    }

    /// The number of states.
    pub fn states(&self) -> usize {
        self.vertices.len()
    }

    /// The number of edges.
    pub fn steps(&self) -> usize {
        self.vertices.iter().map(|vertex| vertex.edges.len()).sum()
    }

    /// Walks that, between them, take every edge. Each goes by a shortest path to a state with an edge not yet
    /// taken, and follows such edges for as long as it finds one.
    pub fn walks(&self) -> Vec<Walk<M>> {
        let mut untaken: Vec<_> = self.vertices.iter().map(|vertex| vertex.edges.clone()).collect();
        for (from, edges) in untaken.iter_mut().enumerate() {
            // Edges are taken from the back. Loops go there, so that a walk takes them all before it moves on.
            edges.sort_by_key(|&(_, to)| to == from);
        }
        let mut walks = Vec::new();
        for first in 0..self.vertices.len() {
            while !untaken[first].is_empty() {
                let mut walk = self.shortest_walk_to(first);
                let mut at = first;
                while let Some((action, to)) = untaken[at].pop() {
                    walk.actions.push(action);
                    at = to;
                }
                walks.push(walk);
            }
        }
        walks
    }

    fn shortest_walk_to(&self, mut at: usize) -> Walk<M> {
        let mut actions = Vec::new();
        while let Some((from, action)) = self.vertices[at].reached_by {
            actions.push(action);
            at = from;
        }
        actions.reverse();
        Walk { start: self.vertices[at].state.clone(), actions }
    }
}
