//! A smooth correction to a table, interpolated from its values at a few evenly spaced knots.

/// The correction at every cell. Both arrays have their last axis running fastest.
pub(super) fn interpolate(knots: &[f64], knot_shape: &[usize], shape: &[usize]) -> Vec<f64> {
    let mut values = knots.to_vec();
    for axis in 0..shape.len() {
        // The axes before this one have their full length by now.
        let inner: usize = knot_shape[axis + 1..].iter().product();
        let mut stretched = Vec::new();
        for block in values.chunks(knot_shape[axis] * inner) {
            for cell in 0..shape[axis] {
                let position = (cell * (knot_shape[axis] - 1)) as f64 / (shape[axis] - 1).max(1) as f64;
                let along = |column: usize| spline(|knot| block[knot * inner + column], knot_shape[axis], position);
                stretched.extend((0..inner).map(along));
            }
        }
        values = stretched;
    }
    values
}

/// The Catmull-Rom spline through `count` knots. It passes through each, and has no kink.
fn spline(knot: impl Fn(usize) -> f64, count: usize, position: f64) -> f64 {
    if count == 1 {
        return knot(0);
    }
    let slope = |at: usize| {
        let before = at.saturating_sub(1);
        let after = (at + 1).min(count - 1);
        (knot(after) - knot(before)) / (after - before) as f64
    };
    let left = (position as usize).min(count - 2);
    let t = position - left as f64;
    let rise = knot(left + 1) - knot(left);
    let bend = (1.0 - t) * (slope(left) - rise) - t * (slope(left + 1) - rise);
    knot(left) + t * rise + t * (1.0 - t) * bend
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plane_is_reproduced_and_one_knot_is_a_constant() {
        let plane = interpolate(&[0.0, 4.0, 20.0, 24.0], &[2, 2], &[3, 5]);
        let expected = (0..3).flat_map(|row| (0..5).map(move |column| f64::from(10 * row + column)));
        assert_eq!(plane, Vec::from_iter(expected));
        assert_eq!(interpolate(&[1.0, 7.0], &[2, 1], &[2, 3]), [1.0, 1.0, 1.0, 7.0, 7.0, 7.0]);
    }

    #[test]
    fn the_curve_passes_through_its_knots_without_a_kink() {
        let curve = interpolate(&[0.0, 100.0, -50.0], &[3], &[201]);
        assert_eq!([curve[0], curve[100], curve[200]], [0.0, 100.0, -50.0]);
        assert!(curve.windows(3).all(|near| (near[0] - 2.0 * near[1] + near[2]).abs() < 0.1));
    }
}
