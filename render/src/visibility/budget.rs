//! The budget of packets for meshlets. When a batch overflows it, the budget grows. At its limit, LODs get coarser.

/// The screen-space error that LOD selection allows, in pixels. A silhouette can move in or out by this much.
const ERROR_PX: f32 = 0.5;
const MAX_ERROR_SCALE: u32 = 2048;

/// The budget that one batch was drawn with. Its counters come back frames later, when the budget may have changed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct BudgetState {
    /// In packets.
    pub capacity: u32,
    /// The factor on [`ERROR_PX`].
    error_scale: u32,
}

pub(super) struct LodBudget {
    state: BudgetState,
    limit: u32,
}

impl LodBudget {
    pub fn new(capacity: u32, limit: u32) -> Self {
        Self { state: BudgetState { capacity: capacity.min(limit), error_scale: 1 }, limit }
    }

    pub fn state(&self) -> BudgetState {
        self.state
    }

    /// The allowed error. With `lod` off it is 0, unless full detail has overflowed the limit.
    pub fn error_px(&self, lod: bool) -> f32 {
        if lod || self.state.error_scale > 1 { ERROR_PX * self.state.error_scale as f32 } else { 0.0 }
    }

    /// Adapts to a batch that needed `demand` packets. Returns whether it overflowed and should be drawn again.
    pub fn grow_or_coarsen(&mut self, drawn: BudgetState, demand: u32) -> bool {
        if demand <= drawn.capacity {
            return false;
        }
        if drawn.capacity < self.limit {
            self.state.capacity = self.state.capacity.max(demand.saturating_add(demand / 2)).min(self.limit);
        } else if drawn == self.state && drawn.error_scale < MAX_ERROR_SCALE {
            if drawn.error_scale == 1 {
                tracing::warn!("a view has more triangles than the device can list, so it is drawn in less detail");
            }
            self.state.error_scale *= 2;
        }
        drawn != self.state
    }

    /// Halves the error scale if the camera needed far less than the limit. Returns whether it did.
    pub fn try_refine(&mut self, drawn: BudgetState, camera_demand: u32) -> bool {
        let refines = drawn == self.state && drawn.error_scale > 1 && camera_demand < self.limit / 8;
        if refines {
            self.state.error_scale /= 2;
        }
        refines
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn room_grows_then_detail_drops_once_for_each_overflow_and_later_returns() {
        let mut budget = LodBudget::new(10, 100);
        assert!(!budget.grow_or_coarsen(budget.state(), 10));
        assert!(budget.grow_or_coarsen(budget.state(), 500));
        assert_eq!((budget.state().capacity, budget.error_px(false)), (100, 0.0));

        let in_flight = budget.state();
        assert!(budget.grow_or_coarsen(in_flight, 500) && budget.grow_or_coarsen(in_flight, 500));
        assert_eq!(budget.error_px(false), 2.0 * ERROR_PX);

        assert!(!budget.try_refine(budget.state(), 50) && budget.try_refine(budget.state(), 5));
        assert_eq!(budget.error_px(true), ERROR_PX);
    }
}
