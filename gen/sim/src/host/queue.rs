//! A queue that grows. Its entries lie in one slab, on two linked lists: that of their key, and that of all by age.

use twinwatch_circuit::TableKind;

use super::listing::Row;
use super::model::{self, result, word_widths};
use crate::place::from_words;
use crate::store::gauge::Gauge;
use crate::store::table::{Probe, Table};

/// A key of at most this many bits is the number of its list.
const WIDEST_DIRECT_KEY: u32 = 16;
/// With fewer entries than this, all are in the cache anyway.
const FITS_CACHE: u64 = 1 << 14;
const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Default)]
struct Entry {
    pushed: u64,
    /// The next entry of its key; or if it is free, the next free one.
    next: u32,
    older: u32,
    newer: u32,
}

/// The entries of one key. Unless it has any, its ends mean nothing.
#[derive(Clone, Copy, Default)]
struct List {
    head: u32,
    tail: u32,
    length: u32,
}

/// The most that a queue has had to hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct QueuePeaks {
    /// Entries of one key.
    pub depth: u64,
    /// Keys with an entry.
    pub keys: u64,
    /// The age of an entry.
    pub age: u64,
}

pub struct Queue {
    model: model::Queue,
    key_words: usize,
    entry_words: usize,
    /// What gives a wide key the number of its list.
    table: Option<Table>,
    lists: Vec<List>,
    entries: Vec<Entry>,
    fields: Vec<u64>,
    free: u32,
    oldest: u32,
    newest: u32,
    count: u64,
    keys: u64,
    /// The list of the head's key at the event that was read last.
    read: Probe,
    gauges: [Gauge; 3],
}

impl Queue {
    pub fn new(model: &model::Queue) -> Queue {
        let is_direct = model.key_width <= WIDEST_DIRECT_KEY;
        Queue {
            model: model.clone(),
            key_words: word_widths(model.key_width).count(),
            entry_words: model.fields.iter().copied().flat_map(word_widths).count(),
            table: (!is_direct).then(|| Table::new(TableKind::Growing, model.key_width, false)),
            lists: vec![List::default(); if is_direct { 1 << model.key_width } else { 0 }],
            entries: Vec::new(),
            fields: Vec::new(),
            free: NONE,
            oldest: NONE,
            newest: NONE,
            count: 0,
            keys: 0,
            read: Probe::Vacant(0),
            gauges: Default::default(),
        }
    }

    /// The operands after `reset` and `push`: the key of the push, that of the head, and the fields.
    #[inline(always)]
    fn split<'a>(&self, operands: &'a [u64]) -> [&'a [u64]; 3] {
        let (push_key, rest) = operands[2..].split_at(self.key_words);
        let (pop_key, fields) = rest.split_at(self.key_words);
        [push_key, pop_key, fields]
    }

    #[inline(always)]
    fn probe(&self, key: &[u64]) -> Probe {
        let Some(table) = &self.table else {
            let list = key.first().copied().unwrap_or(0);
            return if self.lists[list as usize].length > 0 { Probe::Found(list) } else { Probe::Vacant(list) };
        };
        table.probe(key, |_| 0)
    }

    /// Reads what the pushes and the pops with these keys will. In a large queue each step of a pop misses the cache;
    /// taken for many keys at once, they all wait together.
    pub fn prefetch(&self, [pushed, popped]: [&[u64]; 2]) {
        if self.count < FITS_CACHE {
            return;
        }
        let list = |&key: &u64| if let Probe::Found(list) = self.probe(&[key]) { Some(list as u32) } else { None };
        let lists: Vec<u32> = pushed.iter().chain(popped).filter_map(list).collect();
        let heads: Vec<u32> = lists.iter().map(|&list| self.lists[list as usize].head).collect();
        let entries: Vec<Entry> = heads.iter().map(|&head| self.entries[head as usize]).collect();
        let neighbours =
            entries.iter().flat_map(|it| [it.older, it.newer]).filter_map(|it| self.entries.get(it as usize));
        let fields = heads.iter().filter_map(|&head| self.fields.get(head as usize * self.entry_words));
        std::hint::black_box(neighbours.map(|entry| &entry.pushed).chain(fields).fold(0, |all, word| all ^ word));
    }

    /// Works out the results of an event, and changes no entry.
    #[inline(always)]
    pub fn read(&mut self, event: u64, operands: &[u64], results: &mut [u64]) {
        let [push_key, pop_key, fields] = self.split(operands);
        let (scalars, head_fields) = results.split_at_mut(result::FIELDS);
        let is_open = operands[0] == 0;
        let pushes = is_open && operands[1] != 0;
        let age = |entry: u32| event - self.entries[entry as usize].pushed;
        scalars[result::COUNT] = if is_open { self.count + u64::from(pushes) } else { 0 };
        scalars[result::OLDEST] = if is_open && self.count > 0 { age(self.oldest) } else { 0 };
        let read = self.probe(pop_key);
        if let (Probe::Found(list), true) = (read, is_open) {
            let head = self.lists[list as usize].head;
            scalars[result::FOUND] = 1;
            scalars[result::AGE] = age(head);
            let stored = &self.fields[head as usize * self.entry_words..];
            head_fields.iter_mut().zip(stored).for_each(|(result, &word)| *result = word);
        } else {
            let found = u64::from(pushes && push_key.iter().eq(pop_key));
            scalars[result::FOUND] = found;
            scalars[result::AGE] = 0;
            head_fields.iter_mut().zip(fields).for_each(|(result, &word)| *result = word * found);
        }
        self.read = read;
    }

    /// Takes the event that was read last.
    #[inline(always)]
    pub fn commit(&mut self, event: u64, operands: &[u64], pops: bool) {
        let [push_key, pop_key, fields] = self.split(operands);
        if operands[0] != 0 {
            return self.clear();
        }
        if self.count > 0 {
            self.gauges[2].note(event, event - self.entries[self.oldest as usize].pushed);
        }
        if operands[1] != 0 {
            let list = self.push(event, push_key, fields);
            if push_key.iter().eq(pop_key) {
                self.read = Probe::Found(list);
            }
        }
        if let (Probe::Found(list), true) = (self.read, pops) {
            self.pop(pop_key, list);
        }
    }

    /// Returns the number of the key's list.
    #[inline(always)]
    fn push(&mut self, event: u64, key: &[u64], fields: &[u64]) -> u64 {
        let answers @ [.., number] = Probe::answers(Some(self.probe(key)));
        if let Some(table) = &mut self.table {
            table.insert(key, answers, event);
            self.lists.resize(self.lists.len().max(number as usize + 1), List::default());
        }
        if self.free == NONE {
            self.free = self.entries.len() as u32;
            self.entries.push(Entry { next: NONE, ..Entry::default() });
            self.fields.extend(fields);
        }
        let own = self.free;
        let entry = Entry { pushed: event, next: NONE, older: self.newest, newer: NONE };
        self.free = std::mem::replace(&mut self.entries[own as usize], entry).next;
        let stored = &mut self.fields[own as usize * self.entry_words..];
        stored.iter_mut().zip(fields).for_each(|(cell, &word)| *cell = word);
        match std::mem::replace(&mut self.newest, own) {
            NONE => self.oldest = own,
            older => self.entries[older as usize].newer = own,
        }
        let list = &mut self.lists[number as usize];
        if list.length == 0 {
            list.head = own;
            self.keys += 1;
        } else {
            self.entries[list.tail as usize].next = own;
        }
        list.tail = own;
        list.length += 1;
        self.count += 1;
        self.gauges[0].note(event, list.length.into());
        self.gauges[1].note(event, self.keys);
        number
    }

    #[inline(always)]
    fn pop(&mut self, key: &[u64], number: u64) {
        let list = &mut self.lists[number as usize];
        let own = list.head;
        let Entry { next, older, newer, .. } = self.entries[own as usize];
        list.head = next;
        list.length -= 1;
        if list.length == 0 {
            self.keys -= 1;
            self.table.iter_mut().for_each(|table| table.remove(key, Probe::answers(Some(Probe::Found(number)))));
        }
        match older {
            NONE => self.oldest = newer,
            older => self.entries[older as usize].newer = newer,
        }
        match newer {
            NONE => self.newest = older,
            newer => self.entries[newer as usize].older = older,
        }
        self.entries[own as usize].next = std::mem::replace(&mut self.free, own);
        self.count -= 1;
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    pub fn key_words(&self) -> usize {
        self.key_words
    }

    pub fn clear(&mut self) {
        if self.count > 0 {
            *self = Queue { gauges: std::mem::take(&mut self.gauges), ..Queue::new(&self.model) };
        }
    }

    pub fn peaks(&self, last: u64) -> QueuePeaks {
        let [depth, keys, age] = self.gauges.each_ref().map(|gauge| gauge.peak_until(last));
        QueuePeaks { depth, keys, age }
    }

    pub fn rows(&self) -> Vec<Row> {
        let lists: Vec<(Vec<u64>, u64)> = match &self.table {
            Some(table) => table.entries(),
            None => (0..self.lists.len() as u64).map(|list| (vec![list], list)).collect(),
        };
        let mut rows = Vec::new();
        for (key, number) in lists {
            let List { mut head, length, .. } = self.lists[number as usize];
            for _ in 0..length {
                let Entry { pushed, next, .. } = self.entries[head as usize];
                let mut words = &self.fields[head as usize * self.entry_words..];
                let fields =
                    self.model.fields.iter().filter_map(|&width| words.split_off(..word_widths(width).count()));
                let values = [pushed.into()].into_iter().chain(fields.map(from_words)).collect();
                rows.push(Row { key: (self.key_words > 0).then(|| from_words(&key)), values });
                head = next;
            }
        }
        rows.sort_by(|a, b| a.values[0].cmp(&b.values[0]));
        rows
    }
}
