//! Caps on what an address holds open.

use std::{collections::HashMap, net::IpAddr, sync::Arc};

use parking_lot::Mutex;

use crate::rate::subscriber;

#[derive(Clone, Default)]
pub struct AddressCounts(Arc<Mutex<HashMap<IpAddr, usize>>>);

/// Counts against its address until dropped.
pub struct Held(AddressCounts, IpAddr);

impl AddressCounts {
    pub fn hold(&self, address: IpAddr, most: usize) -> Option<Held> {
        let (address, mut counts) = (subscriber(address), self.0.lock());
        (counts.get(&address).copied().unwrap_or(0) < most).then(|| {
            *counts.entry(address).or_default() += 1;
            Held(self.clone(), address)
        })
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        let mut counts = self.0.0.lock();
        match counts.get_mut(&self.1) {
            Some(count @ 2..) => *count -= 1,
            _ => _ = counts.remove(&self.1),
        }
    }
}
