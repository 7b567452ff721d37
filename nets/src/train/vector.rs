//! Float loops that the compiler vectorises, and that give the same bits at any vector width.

const PARTIAL_SUMS: usize = 8;

/// The sum of a multiple of eight terms.
#[inline(always)]
pub fn sum(terms: &[f32]) -> f32 {
    let mut partial = [0.0; PARTIAL_SUMS];
    for group in terms.as_chunks::<PARTIAL_SUMS>().0 {
        add(&mut partial, group);
    }
    let [a, b, c, d, e, f, g, h] = partial;
    ((a + e) + (c + g)) + ((b + f) + (d + h))
}

#[inline(always)]
pub fn dot<const N: usize>(a: &[f32; N], b: &[f32; N]) -> f32 {
    let mut products = *a;
    for (product, factor) in products.iter_mut().zip(b) {
        *product *= factor;
    }
    sum(&products)
}

#[inline(always)]
pub fn add(sums: &mut [f32], terms: &[f32]) {
    for (sum, term) in sums.iter_mut().zip(terms) {
        *sum += term;
    }
}

#[inline(always)]
pub fn add_scaled(sums: &mut [f32], terms: &[f32], factor: f32) {
    for (sum, term) in sums.iter_mut().zip(terms) {
        *sum += factor * term;
    }
}
