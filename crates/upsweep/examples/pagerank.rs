//! Ranks the pages of a made-up web by power iteration. Each step is one sparse product, and the
//! ranks stay on the device. A serial loop over the links checks them.

use upsweep::sort::{self, Order};
use upsweep::sparse::{self, Matrix};
use upsweep::{Device, Result, Stream};

const PAGES: usize = 1 << 18;
/// The chance that a reader follows a link, rather than jumping to any page.
const DAMPING: f64 = 0.85;
/// Each step shrinks the error by `DAMPING`, so these leave less than 1e-12.
const STEPS: usize = 180;

/// Each page links to a few others, half of the time by copying an earlier link's target, so
/// popular pages grow more popular. Gives each link's source and target.
fn links() -> (Vec<u32>, Vec<u32>) {
    let mut rng = fastrand::Rng::with_seed(1);
    let (mut sources, mut targets) = (Vec::new(), Vec::<u32>::new());
    for page in 0..PAGES as u32 {
        for _ in 0..rng.u32(1..16) {
            let copied = rng.choice(&targets).copied().filter(|_| rng.bool());
            targets.push(copied.unwrap_or_else(|| rng.u32(..PAGES as u32)));
            sources.push(page);
        }
    }
    (sources, targets)
}

/// The part of a page's rank that each of its links passes on.
fn shares(sources: &[u32]) -> Vec<f64> {
    let mut degrees = vec![0.0; PAGES];
    sources.iter().for_each(|&page| degrees[page as usize] += 1.0);
    degrees.iter().map(|degree| 1.0 / degree).collect()
}

/// A row for each page, with an entry for each link to it.
fn transitions(stream: &Stream, sources: &[u32], targets: &[u32]) -> Result<Matrix<f64>> {
    let (shares, mut rows, mut columns) = (shares(sources), targets.to_vec(), sources.to_vec());
    sort::pairs(stream, &mut rows, &mut columns, Order::Ascending)?;
    let offsets: Vec<u32> =
        (0..=PAGES as u32).map(|page| rows.partition_point(|&row| row < page) as u32).collect();
    let values: Vec<f64> = columns.iter().map(|&page| shares[page as usize]).collect();
    Matrix::from_csr(stream, PAGES, &offsets, &columns, &values)
}

fn page_ranks(stream: &Stream, matrix: &Matrix<f64>) -> Result<Vec<f64>> {
    let (mut ranks, mut next) = (stream.zeros(PAGES)?, stream.zeros(PAGES)?);
    stream.fill(&mut ranks, 1.0 / PAGES as f64)?;
    for _ in 0..STEPS {
        stream.fill(&mut next, 1.0 / PAGES as f64)?;
        sparse::multiply_add(stream, DAMPING, matrix, &ranks, 1.0 - DAMPING, &mut next)?;
        std::mem::swap(&mut ranks, &mut next);
    }
    ranks.to_vec()
}

/// How much rank one more step would move.
fn residual(sources: &[u32], targets: &[u32], ranks: &[f64]) -> f64 {
    let (shares, mut next) = (shares(sources), vec![(1.0 - DAMPING) / PAGES as f64; PAGES]);
    for (&source, &target) in sources.iter().zip(targets) {
        next[target as usize] += DAMPING * shares[source as usize] * ranks[source as usize];
    }
    next.iter().zip(ranks).map(|(next, rank)| (next - rank).abs()).sum()
}

fn main() -> Result<()> {
    let stream = Device::best().stream()?;
    let (sources, targets) = links();
    let ranks = page_ranks(&stream, &transitions(&stream, &sources, &targets)?)?;

    let mut order = vec![0u32; PAGES];
    sort::indices(&stream, &ranks, &mut order, Order::Descending)?;
    println!("{PAGES} pages and {} links on {}", sources.len(), stream.device().name());
    for &page in &order[..5] {
        let inbound = targets.iter().filter(|&&target| target == page).count();
        println!("page {page:6}: rank {:.6e}, {inbound} links to it", ranks[page as usize]);
    }

    let residual = residual(&sources, &targets, &ranks);
    println!(
        "The ranks sum to {:.9}; one more step would move {residual:.1e}.",
        ranks.iter().sum::<f64>()
    );
    assert!(residual < 1e-11, "the ranks have not settled");
    Ok(())
}
