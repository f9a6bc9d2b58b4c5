//! CMA-ES with diagonal decoding (Akimoto and Hansen, 2020), which learns each axis's scale apart from, and much
//! sooner than, the correlations. It knows nothing of strategies.
//!
//! Matrices are multiplied a column at a time, and `exp` and `log` are libm's, so the bits do not depend on the
//! processor.

use nalgebra::{DMatrix, DVector};
use rand::Rng;
use rand_distr::StandardNormal;

/// The share of the correlations that may be relearnt before their root is taken again.
const MOST_PENDING: f64 = 0.02;

/// How fast one part of the shape is learnt, and the path that its mean has taken.
struct Learner {
    rank_one: f64,
    rank_many: f64,
    /// Scales the weights of the worse half, which are negative.
    negative: f64,
    path: Path,
}

impl Learner {
    /// How much a sample with this weight counts.
    fn rate(&self, weight: f64) -> f64 {
        self.rank_many * weight * if weight > 0.0 { 1.0 } else { self.negative }
    }
}

struct Path {
    rate: f64,
    steps: DVector<f64>,
    /// The variance that it would have by now under random selection.
    maturity: f64,
}

impl Path {
    fn new(rate: f64, dimensions: usize) -> Self {
        Self { rate, steps: DVector::zeros(dimensions), maturity: 0.0 }
    }

    /// Takes a step of unit variance, or none.
    fn extend(&mut self, step: Option<&DVector<f64>>) {
        let keeps = 1.0 - self.rate;
        let gains = self.rate * (2.0 - self.rate);
        self.steps *= keeps;
        self.maturity *= keeps * keeps;
        if let Some(step) = step {
            self.steps.axpy(gains.sqrt(), step, 1.0);
            self.maturity += gains;
        }
    }
}

struct Correlations {
    learner: Learner,
    root: DMatrix<f64>,
    inverse_root: DMatrix<f64>,
    /// Of the root.
    condition: f64,
    /// The change that has built up since the root was last taken.
    pending: DMatrix<f64>,
    generations: usize,
}

pub(super) struct Cma {
    pub mean: DVector<f64>,
    /// The standard deviation along each axis.
    pub spread: DVector<f64>,
    /// Best first. Each half adds up to one, or to minus one.
    weights: Vec<f64>,
    parents: f64,
    path_parents: f64,
    step_path: Path,
    scales: Learner,
    /// `None` in the diagonal mode.
    correlations: Option<Correlations>,
    normals: Vec<DVector<f64>>,
}

fn product(left: &DMatrix<f64>, right: &DMatrix<f64>) -> DMatrix<f64> {
    let mut product = DMatrix::zeros(left.nrows(), right.ncols());
    product.column_iter_mut().zip(right.column_iter()).for_each(|(mut own, column)| own.gemv(1.0, left, &column, 0.0));
    product
}

fn times(matrix: Option<&DMatrix<f64>>, vector: &DVector<f64>) -> DVector<f64> {
    let mut result = vector.clone();
    matrix.into_iter().for_each(|matrix| result.gemv(1.0, matrix, vector, 0.0));
    result
}

/// Gram-Schmidt, keeping each vector's length.
fn make_orthogonal(vectors: &mut [DVector<f64>]) {
    for index in 1..vectors.len() {
        let (earlier, [own, ..]) = vectors.split_at_mut(index) else { unreachable!("the index is in range") };
        let length = own.norm();
        earlier.iter().for_each(|other| own.axpy(-own.dot(other) / other.norm_squared(), other, 1.0));
        own.set_magnitude(length);
    }
}

impl Cma {
    /// The population is even.
    pub fn new(mean: Vec<f64>, spread: Vec<f64>, population: usize, is_diagonal: bool) -> Self {
        let dimensions = mean.len();
        let n = mean.len() as f64;
        let size = population as f64;
        let mut weights: Vec<_> = (1..=population).map(|rank| libm::log((size + 1.0) / 2.0 / rank as f64)).collect();
        let mut effective = weights.chunks_mut(population / 2).map(|half| {
            let sum: f64 = half.iter().sum::<f64>().abs();
            half.iter_mut().for_each(|weight| *weight /= sum);
            1.0 / half.iter().map(|weight| weight * weight).sum::<f64>()
        });
        let [parents, losers] = [(); 2].map(|()| effective.next().expect("there are two halves"));
        // Mirrored steps cancel in part, so under random selection their mean is as short as that of more parents.
        let path_parents = 1.0 / (1.0 / parents - (1.0 - 1.0 / parents) / (size - 1.0));
        let learner = |unknowns: f64| {
            let rank_one = 1.0 / (2.0 * (unknowns / n + 1.0) * libm::pow(n + 1.0, 0.75) + parents / 2.0);
            let rank_many =
                (rank_one * (parents + 1.0 / parents - 2.0 + size / (2.0 * size + 10.0))).min(1.0 - rank_one);
            let negative = (1.0 + rank_one / rank_many).min(1.0 + 2.0 * losers / (parents + 2.0));
            Learner { rank_one, rank_many, negative, path: Path::new((parents * rank_one).sqrt() / 2.0, dimensions) }
        };
        let correlations = (!is_diagonal).then(|| Correlations {
            learner: learner(n * (n + 1.0) / 2.0),
            root: DMatrix::identity(dimensions, dimensions),
            inverse_root: DMatrix::identity(dimensions, dimensions),
            condition: 1.0,
            pending: DMatrix::zeros(dimensions, dimensions),
            generations: 0,
        });
        Self {
            mean: mean.into(),
            spread: spread.into(),
            step_path: Path::new((parents + 2.0) / (n + parents + 5.0), dimensions),
            scales: learner(n),
            weights,
            parents,
            path_parents,
            correlations,
            normals: Vec::new(),
        }
    }

    fn step(&self, normal: &DVector<f64>) -> DVector<f64> {
        times(self.correlations.as_ref().map(|learnt| &learnt.root), normal).component_mul(&self.spread)
    }

    /// Points come in mirrored pairs, in which the curvature cancels and leaves the slope.
    pub fn ask(&mut self, rng: &mut impl Rng) -> Vec<Vec<f64>> {
        let normal = |_| DVector::from_fn(self.mean.len(), |_, _| rng.sample(StandardNormal));
        let mut directions: Vec<_> = (0..self.weights.len() / 2).map(normal).collect();
        directions.chunks_mut(self.mean.len()).for_each(make_orthogonal);
        self.normals = directions.into_iter().flat_map(|direction| [-&direction, direction]).collect();
        self.normals.iter().map(|normal| (&self.mean + self.step(normal)).data.into()).collect()
    }

    /// Takes the indices of the points last asked for, best first.
    pub fn tell(&mut self, ranking: &[usize]) {
        let n = self.mean.len() as f64;
        let ranked = || ranking.iter().map(|&index| &self.normals[index]).zip(self.weights.iter().copied());
        let mut selected = DVector::zeros(self.mean.len());
        ranked().filter(|&(_, weight)| weight > 0.0).for_each(|(normal, weight)| selected.axpy(weight, normal, 1.0));
        // A loser counts by its direction alone, so that a long step cannot make a variance negative.
        let lessons: Vec<_> = ranked()
            .map(|(normal, weight)| (if weight > 0.0 { normal.clone() } else { normal.normalize() * n.sqrt() }, weight))
            .collect();
        let step = self.step(&selected);
        self.mean += &step;

        self.step_path.extend(Some(&(selected * self.path_parents.sqrt())));
        let Path { rate, ref steps, maturity } = self.step_path;
        let damping = 1.0 + rate + 2.0 * (((self.parents - 1.0) / (n + 1.0)).sqrt() - 1.0).max(0.0);
        let usual_length = n.sqrt() * (1.0 - 1.0 / (4.0 * n) + 1.0 / (21.0 * n * n));
        let growth = rate / damping * (steps.norm() / usual_length - maturity.sqrt());
        // While the step size is catching up, the paths would stretch the shape too far.
        let is_steady = steps.norm_squared() / maturity < (2.0 + 4.0 / (n + 1.0)) * n;
        let step = is_steady.then(|| step.component_div(&self.spread) * self.path_parents.sqrt());

        self.scales.path.extend(step.as_ref());
        let path = times(self.correlations.as_ref().map(|learnt| &learnt.inverse_root), &self.scales.path.steps);
        let mut change = path.map(|entry| self.scales.rank_one * (entry * entry - self.scales.path.maturity));
        for (normal, weight) in &lessons {
            change.axpy(self.scales.rate(*weight), &normal.map(|entry| entry * entry - 1.0), 1.0);
        }
        // Once correlations are strong, a change of scale would turn their axes.
        let brake = self.correlations.as_ref().map_or(1.0, |learnt| (learnt.condition - 1.0).max(1.0));
        let mut scales = change.map(|change| libm::exp(change / (2.0 * brake)));
        if let Some(learnt) = &mut self.correlations {
            learnt.learn(step.as_ref(), &lessons).into_iter().for_each(|more| scales.component_mul_assign(&more));
            learnt.learner.path.steps.component_div_assign(&scales);
        }
        // The paths are in units of the spread. Left as they are, they would turn away from a narrow valley.
        self.scales.path.steps.component_div_assign(&scales);
        self.spread.component_mul_assign(&(scales * libm::exp(growth)));
    }
}

impl Correlations {
    /// Returns a change of scale along each axis, if it has taken the root again.
    fn learn(&mut self, step: Option<&DVector<f64>>, lessons: &[(DVector<f64>, f64)]) -> Option<DVector<f64>> {
        self.learner.path.extend(step);
        let learner = &self.learner;
        let path = times(Some(&self.inverse_root), &self.learner.path.steps);
        self.pending.ger(learner.rank_one, &path, &path, 1.0);
        let mut expected = learner.rank_one * learner.path.maturity;
        for (normal, weight) in lessons {
            self.pending.ger(learner.rate(*weight), normal, normal, 1.0);
            expected += learner.rate(*weight);
        }
        self.pending.set_diagonal(&self.pending.diagonal().add_scalar(-expected));
        self.generations += 1;
        // Taking the root costs n^3, so it waits until enough has been learnt.
        (self.generations as f64 * (learner.rank_one + learner.rank_many) >= MOST_PENDING).then(|| self.apply_pending())
    }

    /// Returns the change of scale along each axis, which it leaves out of the correlations.
    fn apply_pending(&mut self) -> DVector<f64> {
        const MOST_SHRINKING: f64 = 0.75;
        const LEAST_VARIANCE: f64 = 1e-12;
        let n = self.root.nrows();
        let pending = std::mem::replace(&mut self.pending, DMatrix::zeros(n, n));
        let share = (MOST_SHRINKING / pending.symmetric_eigenvalues().min().abs()).min(1.0);
        let covariance = product(&product(&self.root, &(DMatrix::identity(n, n) + pending * share)), &self.root);
        let scales = covariance.diagonal().map(f64::sqrt);
        let eigen =
            covariance.map_with_location(|row, column, entry| entry / (scales[row] * scales[column])).symmetric_eigen();
        let roots = eigen.eigenvalues.map(|variance| variance.max(LEAST_VARIANCE).sqrt());
        let rebuilt = |power: fn(f64) -> f64| {
            let scaled = eigen.eigenvectors.map_with_location(|_, column, entry| entry * power(roots[column]));
            product(&scaled, &eigen.eigenvectors.transpose())
        };
        (self.root, self.inverse_root) = (rebuilt(|root| root), rebuilt(f64::recip));
        (self.condition, self.generations) = (roots.max() / roots.min(), 0);
        scales
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    fn lowest_after(generations: usize, is_diagonal: bool, cost: impl Fn(&[f64]) -> f64) -> f64 {
        let mut cma = Cma::new(vec![1.0; 10], vec![0.5; 10], 12, is_diagonal);
        let mut rng = rand_pcg::Pcg64::seed_from_u64(0);
        for _ in 0..generations {
            let points = cma.ask(&mut rng);
            let mut ranking = Vec::from_iter(0..12);
            ranking.sort_by(|&a, &b| cost(&points[a]).total_cmp(&cost(&points[b])));
            cma.tell(&ranking);
        }
        cost(cma.mean.as_slice())
    }

    fn ellipsoid(point: impl Iterator<Item = f64>) -> f64 {
        point.zip(0..).map(|(x, axis)| 4.0_f64.powi(axis) * x * x).sum()
    }

    #[test]
    fn the_diagonal_mode_learns_scales() {
        assert!(lowest_after(250, true, |point| ellipsoid(point.iter().copied())) < 1e-9);
    }

    #[test]
    fn only_the_full_mode_learns_correlations() {
        let sheared = |point: &[f64]| ellipsoid((0..point.len()).map(|axis| point[..=axis].iter().sum()));
        assert!(lowest_after(500, false, sheared) < 1e-9);
        assert!(lowest_after(500, true, sheared) > 1e-6);
    }
}
