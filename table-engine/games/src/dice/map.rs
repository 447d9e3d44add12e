//! The map: an island grown on a grid of hexagons, which are then bent out of shape.
//!
//! A table stores only the seed, so what a seed gives must never change. That is why this file
//! has its own mixing function and no floating point.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use croupier_rules::prelude::*;
use schemars::{Schema, SchemaGenerator};
use serde::{Deserializer, Serializer};
use serde_json::value::{RawValue, to_raw_value};

use crate::bits;

pub const TERRITORIES: usize = 30;

const COLUMNS: i32 = 8;
const ROWS: i32 = 6;
/// On the lattice a hexagon is 2 wide and 4 high.
const CORNERS: [Spot; 6] = [[0, -2], [1, -1], [1, 1], [0, 2], [-1, 1], [-1, -1]];
const SIDES: [Spot; 6] = [[2, 0], [1, 3], [-1, 3], [-2, 0], [-1, -3], [1, -3]];
const SCALE: Spot = [52, 30];
const MARGIN: i32 = 10;

type Spot = [i32; 2];

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Map")]
pub struct Drawing {
    pub width: i32,
    pub height: i32,
    /// A territory's key is its index here.
    pub territories: Vec<Territory>,
}

#[derive(Serialize, JsonSchema)]
pub struct Territory {
    /// A polygon, as x, y, x, y and so on; y grows downwards.
    pub outline: Vec<i32>,
    /// Where to draw its dice.
    pub center: [i32; 2],
    pub neighbors: Vec<usize>,
}

/// A game's map. It is cheap to clone and to compare, and it serialises as its drawing.
#[derive(Clone, Debug)]
pub struct Map(Arc<Island>);

#[derive(Debug)]
struct Island {
    seed: u32,
    neighbors: [u32; TERRITORIES],
    json: OnceLock<Box<RawValue>>,
}

impl Map {
    pub fn new(seed: u32) -> Self {
        let cells = grow(seed);
        let neighbors = std::array::from_fn(|territory| {
            let touching = (0..TERRITORIES).filter(|&other| touch(cells[territory], cells[other]));
            touching.fold(0, |mask, other| mask | 1 << other)
        });
        let json = OnceLock::new();
        Self(Arc::new(Island {
            seed,
            neighbors,
            json,
        }))
    }

    /// Bit `n` is set if territory `n` borders on this one.
    pub fn neighbors(&self, territory: usize) -> u32 {
        self.0.neighbors[territory]
    }

    pub fn draw(&self) -> Drawing {
        let cells = grow(self.0.seed);
        let outlines: Vec<_> = cells.iter().map(|&c| outline(self.0.seed, c)).collect();
        let along = |axis: usize| outlines.iter().flatten().map(move |spot| spot[axis]);
        let origin = [0, 1].map(|axis| along(axis).min().unwrap_or(0) - MARGIN);
        let [width, height] = [0, 1].map(|a| along(a).max().unwrap_or(0) + MARGIN - origin[a]);
        let territory = |(index, outline): (usize, &Vec<Spot>)| {
            let spots = || outline.iter().map(|[x, y]| [x - origin[0], y - origin[1]]);
            let mean = |axis: usize| spots().map(|s| s[axis]).sum::<i32>() / outline.len() as i32;
            Territory {
                outline: spots().flatten().collect(),
                center: [mean(0), mean(1)],
                neighbors: bits(self.neighbors(index)).collect(),
            }
        };
        Drawing {
            width,
            height,
            territories: outlines.iter().enumerate().map(territory).collect(),
        }
    }

    pub(super) fn write_seed<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.0.seed.serialize(to)
    }

    pub(super) fn read_seed<'de, D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        u32::deserialize(from).map(Self::new)
    }
}

impl PartialEq for Map {
    fn eq(&self, other: &Self) -> bool {
        self.0.seed == other.0.seed
    }
}

impl Serialize for Map {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let draw = || to_raw_value(&self.draw()).expect("a drawing is plain data");
        self.0.json.get_or_init(draw).serialize(to)
    }
}

impl JsonSchema for Map {
    fn schema_name() -> Cow<'static, str> {
        Drawing::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        Drawing::json_schema(generator)
    }
}

/// A number from `-reach` to `reach` that depends only on the arguments.
fn noise(seed: u32, inputs: [i32; 3], reach: i32) -> i32 {
    let mixed = inputs.iter().fold(u64::from(seed), |state, &input| {
        let state = (state ^ input as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (state ^ state >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 16
    });
    (mixed % (2 * reach as u64 + 1)) as i32 - reach
}

fn touch(a: Spot, b: Spot) -> bool {
    SIDES.contains(&[a[0] - b[0], a[1] - b[1]])
}

/// The centres of the island's cells, in reading order. Each new cell is the highest on the shore,
/// so the island is connected, and low cells stay bays and lakes. The ground falls towards the rim.
fn grow(seed: u32) -> Vec<Spot> {
    let row = |y: i32| (0..COLUMNS).map(move |x| [2 * x + y % 2, 3 * y]);
    let mut sea: Vec<Spot> = (0..ROWS).flat_map(row).collect();
    let slope = |along: i32| (2 * along - 15).pow(2);
    sea.sort_by_cached_key(|&[x, y]| slope(x) + slope(y) + noise(seed, [x, y, 0], 220));
    let mut land = vec![sea.remove(0)];
    while land.len() < TERRITORIES {
        let on_shore = |&cell: &Spot| land.iter().any(|&other| touch(cell, other));
        let highest = sea.iter().position(on_shore);
        land.push(sea.remove(highest.expect("the grid is connected")));
    }
    land.sort_by_key(|&[x, y]| (y, x));
    land
}

/// A cell's border. Each point of it depends only on its place on the lattice, so neighbours agree
/// on the border that they share.
fn outline(seed: u32, [x, y]: Spot) -> Vec<Spot> {
    let lattice = CORNERS.map(|[dx, dy]| [x + dx, y + dy]);
    let corner = |[x, y]: Spot| {
        let sway = [y.div_euclid(3), x].map(|line| noise(seed, [line, 0, 1], 7));
        [0, 1].map(|a| [x, y][a] * SCALE[a] + sway[a] + noise(seed, [x, y, 2 + a as i32], 15))
    };
    let side = |index: usize| {
        let (from, to) = (lattice[index], lattice[(index + 1) % 6]);
        let bend = |near: Spot, far: Spot| {
            let ([x, y], [dx, dy]) = (
                corner(near),
                [0, 1].map(|a| corner(far)[a] - corner(near)[a]),
            );
            let aside = noise(seed, [2 * near[0] + far[0], 2 * near[1] + far[1], 4], 12);
            [x + dx / 3 - dy * aside / 100, y + dy / 3 + dx * aside / 100]
        };
        [corner(from), bend(from, to), bend(to, from)]
    };
    (0..6).flat_map(side).collect()
}
