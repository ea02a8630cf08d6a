//! The branches of one session. It ends on the branch of its last record.

use std::collections::HashMap;

use crate::Part;
use crate::record::{Link, Record};

#[derive(Default)]
pub struct Tree {
    /// Each after its parent.
    nodes: Vec<Node>,
    /// By record ID and by step.
    named: HashMap<String, usize>,
    leaf: Option<usize>,
}

pub struct Node {
    parent: Option<usize>,
    /// Of its first record.
    pub position: usize,
    is_prompt: bool,
    /// How many nodes say something, from the root to this one.
    depth: usize,
    /// Whether it leaves behind something that was said.
    pub rewinds: bool,
    pub current: bool,
}

impl Tree {
    pub fn find(&self, id: &str) -> Option<usize> {
        self.named.get(id).copied()
    }

    pub fn node(&self, index: usize) -> &Node {
        &self.nodes[index]
    }

    /// Returns the record's node.
    pub fn add(&mut self, record: &Record, position: usize) -> usize {
        let joined = match &record.link {
            Link::With(other) => self.find(other),
            _ => record.step.as_ref().and_then(|step| self.find(step)),
        };
        let node = joined.unwrap_or_else(|| self.grow(record, position));
        self.named.extend(record.id.iter().chain(&record.step).map(|name| (name.clone(), node)));
        // A hook's or a tool's late report can hang anywhere, and moves nobody.
        if !record.parts.is_empty() || self.nodes[node].parent == self.leaf || matches!(record.link, Link::Back(_)) {
            self.leaf = Some(node);
        }
        node
    }

    fn grow(&mut self, record: &Record, position: usize) -> usize {
        let parent = match &record.link {
            Link::Root => None,
            // A parent that was on a damaged line must not cut off all that came before it.
            Link::After(id) | Link::With(id) => self.find(id).or(self.leaf),
            Link::Back(turns) if *turns > 0 => {
                let mut prompts = self.branch().map(|index| &self.nodes[index]).filter(|node| node.is_prompt);
                prompts.nth(turns - 1).and_then(|prompt| prompt.parent)
            }
            Link::Next | Link::Back(_) | Link::Outside => self.leaf,
        };
        let depth_of = |node: Option<usize>| node.map_or(0, |index| self.nodes[index].depth);
        let (depth, speaks) = (depth_of(parent), !record.parts.is_empty());
        self.nodes.push(Node {
            parent,
            position,
            is_prompt: record.parts.iter().any(|part| matches!(part, Part::Prompt(_))),
            depth: depth + usize::from(speaks),
            rewinds: (speaks || matches!(record.link, Link::Back(_))) && depth != depth_of(self.leaf),
            current: false,
        });
        self.nodes.len() - 1
    }

    fn branch(&self) -> impl Iterator<Item = usize> {
        std::iter::successors(self.leaf, |&index| self.nodes[index].parent)
    }

    /// Call once all records are in.
    pub fn mark_current(&mut self) {
        for index in self.branch().collect::<Vec<_>>() {
            self.nodes[index].current = true;
        }
    }
}
