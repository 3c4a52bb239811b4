//! The tokens that have been used, each remembered until it expires.

use std::collections::BTreeSet;

use super::datagram::TokenId;
use super::traffic::Refusal;

pub(super) struct SpentTokens {
    /// In the order of their expiry.
    tokens: BTreeSet<TokenId>,
    capacity: usize,
    /// Whether a token that had to be forgotten early must still be refused.
    is_strict: bool,
    /// Tokens that expire at or before this second are refused.
    expired_until: u64,
}

impl SpentTokens {
    /// Where peers make their own tokens it must not be strict, or they could make everyone's tokens count as expired.
    pub fn new(capacity: usize, is_strict: bool) -> Self {
        Self { tokens: BTreeSet::new(), capacity, is_strict, expired_until: 0 }
    }

    pub fn expire(&mut self, now_seconds: u64) {
        self.expired_until = self.expired_until.max(now_seconds);
        while self.tokens.first().is_some_and(|token| token.expiry <= self.expired_until) {
            self.tokens.pop_first();
        }
    }

    pub fn check(&self, token: TokenId) -> Result<(), Refusal> {
        if token.expiry <= self.expired_until {
            Err(Refusal::ExpiredToken)
        } else if self.tokens.contains(&token) {
            Err(Refusal::ReusedToken)
        } else {
            Ok(())
        }
    }

    /// With no room, the tokens that are nearest to expiring do so early.
    pub fn spend(&mut self, token: TokenId) {
        self.tokens.insert(token);
        if self.tokens.len() > self.capacity
            && let Some(forgotten) = self.tokens.pop_first()
            && self.is_strict
        {
            self.expire(forgotten.expiry);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn token(expiry: u64) -> TokenId {
        TokenId { expiry, tag: [7; 16] }
    }

    #[test]
    fn a_token_that_had_to_be_forgotten_is_still_refused() {
        let mut spent = SpentTokens::new(4, true);
        (100..110).for_each(|expiry| spent.spend(token(expiry)));
        assert_eq!(spent.tokens.len(), 4);
        assert!((100..110).all(|expiry| spent.check(token(expiry)).is_err()));
        assert_eq!(spent.check(token(110)), Ok(()));
        spent.expire(109);
        assert!(spent.tokens.is_empty());
    }

    #[test]
    fn far_expiries_cannot_shut_an_open_server() {
        let mut spent = SpentTokens::new(4, false);
        (0..10).for_each(|index| spent.spend(token(u64::MAX - index)));
        assert_eq!(spent.tokens.len(), 4);
        assert_eq!(spent.check(token(100)), Ok(()));
    }
}
