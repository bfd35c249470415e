//! Tests of the parallel kernels that the split kernel rests on, against plain loops.

use anyhow::{Result, ensure};
use glam::Vec4;

use super::Test;
use super::bench::{Bench, front_view, uniform_sky};
use crate::abi::{KEY_SHIFT, SORT_KEYS, STAGE_IDLE};

pub const TESTS: &[Test] = &[
    ("parallel: compaction lists each wanted index once", |bench| queues(bench, false)),
    ("parallel: the sorted index is in the order of its keys", |bench| queues(bench, true)),
    ("parallel: the prefix sum", prefix_sum),
    ("parallel: stolen work is done exactly once", stealing),
    ("parallel: a hash grid sums each cell exactly", grid),
];

const LENGTHS: [usize; 6] = [0, 1, 33, 1024, 2077, 300_007];

/// Runs `test` for each length, in blocks of several sizes, with and without the device's own warps.
fn in_each_case(
    bench: &mut Bench,
    mut test: impl FnMut(&mut Bench, usize, &mut fastrand::Rng) -> Result<()>,
) -> Result<String> {
    bench.show(front_view(1.0), uniform_sky(1.0))?;
    let mut random = fastrand::Rng::with_seed(1);
    for (block_size, subgroups) in [(1, true), (20, true), (96, false), (1024, true)] {
        let case = format!("queue_block_size={block_size} subgroups={subgroups}");
        bench.use_settings(&case)?;
        for length in LENGTHS {
            test(bench, length, &mut random)
                .map_err(|error| error.context(format!("with {length} items and {case}")))?;
        }
    }
    Ok(format!("lengths of {LENGTHS:?}"))
}

fn queues(bench: &mut Bench, sorts: bool) -> Result<String> {
    const WANTED: u32 = 4;
    in_each_case(bench, |bench, length, random| {
        for (stages, materials) in [(0..STAGE_IDLE + 1, SORT_KEYS), (WANTED..WANTED + 1, 3), (0..WANTED, 1)] {
            let keys: Vec<u32> =
                (0..length).map(|_| random.u32(stages.clone()) | random.u32(0..materials) << KEY_SHIFT).collect();
            let expected: Vec<u32> =
                (0..length as u32).filter(|&slot| keys[slot as usize] % (1 << KEY_SHIFT) == WANTED).collect();
            let queue = bench.renderer.stage.probe_queue(&keys, WANTED, sorts)?;

            let mut slots = queue.clone();
            slots.sort_unstable();
            ensure!(
                slots == expected,
                "{} slots are queued, and they are not the {} wanted",
                slots.len(),
                expected.len()
            );
            ensure!(!sorts || queue.is_sorted_by_key(|&slot| keys[slot as usize]), "the materials are out of order");
        }
        Ok(())
    })
}

fn prefix_sum(bench: &mut Bench) -> Result<String> {
    in_each_case(bench, |bench, length, random| {
        let values: Vec<u32> = (0..length).map(|_| random.u32(0..1000)).collect();
        let expected: Vec<u32> =
            values.iter().chain([&0]).scan(0, |sum, value| Some(std::mem::replace(sum, *sum + value))).collect();
        ensure!(bench.renderer.stage.probe_prefix_sum(&values)? == expected, "the sums are wrong");
        Ok(())
    })
}

fn stealing(bench: &mut Bench) -> Result<String> {
    in_each_case(bench, |bench, length, random| {
        let (batch, threads) = ([1, 3, 16][random.usize(..3)], random.u32(1..5000));
        let claims = bench.renderer.stage.probe_claims(length as u32, batch, threads)?;
        ensure!(claims == vec![1; length], "{threads} threads that take {batch} at a time miss or repeat some");
        Ok(())
    })
}

/// The sums pass 32 bits, and many threads race for each cell.
fn grid(bench: &mut Bench) -> Result<String> {
    const CELLS: usize = 1000;
    bench.show(front_view(1.0), uniform_sky(1.0))?;
    bench.use_settings("")?;
    let (mut random, mut expected) = (fastrand::Rng::with_seed(1), vec![0_u64; CELLS]);
    let item = |_| {
        let (cell, eighths) = (random.usize(..CELLS), random.u32(1..1 << 16));
        expected[cell] += u64::from(eighths) << 17;
        let [x, y, z] = [1, 10, 100].map(|step| (cell / step % 10) as f32 - 5.0 + 0.9 * random.f32());
        Vec4::new(eighths as f32 / 8.0, x, y, z)
    };
    let items: Vec<Vec4> = (0..200_000).map(item).collect();
    let mut sums = bench.renderer.stage.probe_grid(&items, 4093)?;
    sums.retain(|&sum| sum != 0);
    [&mut sums, &mut expected].into_iter().for_each(|list| list.sort_unstable());
    ensure!(sums.len() == CELLS, "{CELLS} cells have taken {} slots", sums.len());
    ensure!(sums == expected, "a cell's sum is wrong");
    Ok(format!("{} additions to {CELLS} cells", items.len()))
}
