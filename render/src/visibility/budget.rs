//! How much room clusters get. It follows what frames ask for: first the room grows, and at its limit detail drops.

/// The error that detail selection allows, in pixels. An outline can move in and out by as much.
const ERROR_PX: f32 = 0.5;
const MOST_COARSENING: u32 = 2048;

/// What a batch is drawn with. Its counts come back frames later, when the budget may have moved on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Terms {
    /// In packets.
    pub capacity: u32,
    /// How many times the usual error is allowed.
    coarsening: u32,
}

pub(super) struct DetailBudget {
    terms: Terms,
    limit: u32,
}

impl DetailBudget {
    pub fn new(capacity: u32, limit: u32) -> Self {
        Self { terms: Terms { capacity: capacity.min(limit), coarsening: 1 }, limit }
    }

    pub fn terms(&self) -> Terms {
        self.terms
    }

    /// With detail selection off no error is allowed, unless there is no room for that.
    pub fn error_px(&self, lod: bool) -> f32 {
        if lod || self.terms.coarsening > 1 { ERROR_PX * self.terms.coarsening as f32 } else { 0.0 }
    }

    /// Returns whether the batch ran out of room, and would do better if it were drawn again.
    pub fn learn(&mut self, drawn: Terms, demand: u32) -> bool {
        if demand <= drawn.capacity {
            return false;
        }
        if drawn.capacity < self.limit {
            self.terms.capacity = self.terms.capacity.max(demand.saturating_add(demand / 2)).min(self.limit);
        } else if drawn == self.terms && drawn.coarsening < MOST_COARSENING {
            if drawn.coarsening == 1 {
                tracing::warn!("a view has more triangles than the device can list, so it is drawn in less detail");
            }
            self.terms.coarsening *= 2;
        }
        drawn != self.terms
    }

    /// Tries finer detail again if the camera needed far less than there is. Returns whether it did.
    pub fn relax(&mut self, drawn: Terms, camera_demand: u32) -> bool {
        let relaxes = drawn == self.terms && drawn.coarsening > 1 && camera_demand < self.limit / 8;
        if relaxes {
            self.terms.coarsening /= 2;
        }
        relaxes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn room_grows_then_detail_drops_once_for_each_overflow_and_later_returns() {
        let mut budget = DetailBudget::new(10, 100);
        assert!(!budget.learn(budget.terms(), 10));
        assert!(budget.learn(budget.terms(), 500));
        assert_eq!((budget.terms().capacity, budget.error_px(false)), (100, 0.0));

        let in_flight = budget.terms();
        assert!(budget.learn(in_flight, 500) && budget.learn(in_flight, 500));
        assert_eq!(budget.error_px(false), 2.0 * ERROR_PX);

        assert!(!budget.relax(budget.terms(), 50) && budget.relax(budget.terms(), 5));
        assert_eq!(budget.error_px(true), ERROR_PX);
    }
}
