//! A table by variable, label or guard, for one of the functions in a body.
//!
//! They all share the body's numbers. A table that began at zero would make each pay for all those before it.

use std::hash::Hash;
use std::ops::{Index, IndexMut};

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

/// What has not been set has the default value.
pub struct RoutineMap<K, V> {
    /// The number of the function's first own key.
    first: usize,
    own: Vec<V>,
    /// The few that it has of the functions around it.
    outer: FxHashMap<K, V>,
    default: V,
}

impl<K: EntityRef + Hash, V: Clone + Default> RoutineMap<K, V> {
    pub fn starting_at(first: K) -> Self {
        RoutineMap { first: first.index(), own: Vec::new(), outer: FxHashMap::default(), default: V::default() }
    }

    /// With room for the keys up to just before `end`.
    pub fn between(first: K, end: K) -> Self {
        RoutineMap { own: vec![V::default(); end.index() - first.index()], ..RoutineMap::starting_at(first) }
    }

    /// In order: the keys that have been set, and perhaps some others.
    pub fn keys(&self) -> Vec<K> {
        let mut keys: Vec<K> = self.outer.keys().copied().collect();
        keys.sort_unstable_by_key(|key| key.index());
        keys.extend((self.first..self.first + self.own.len()).map(K::new));
        keys
    }

    fn add(&mut self, key: K) -> &mut V {
        let Some(position) = key.index().checked_sub(self.first) else { return self.outer.entry(key).or_default() };
        self.own.resize(position + 1, V::default());
        &mut self.own[position]
    }
}

impl<K: EntityRef + Hash, V> Index<K> for RoutineMap<K, V> {
    type Output = V;

    #[inline]
    fn index(&self, key: K) -> &V {
        match key.index().checked_sub(self.first) {
            Some(position) => self.own.get(position).unwrap_or(&self.default),
            None => self.outer.get(&key).unwrap_or(&self.default),
        }
    }
}

impl<K: EntityRef + Hash, V: Clone + Default> IndexMut<K> for RoutineMap<K, V> {
    #[inline]
    fn index_mut(&mut self, key: K) -> &mut V {
        match key.index().checked_sub(self.first) {
            Some(position) if position < self.own.len() => &mut self.own[position],
            _ => self.add(key),
        }
    }
}
