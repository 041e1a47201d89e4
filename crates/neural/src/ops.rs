//! A transformer's operations on row-major matrices. The kernels are RTen's, which choose their vector
//! instructions at run time; candle only reads the weights, since its `exp` and `erf` are not vectorised.

use crate::{Error, Result};
use candle_nn::VarBuilder;
use rten_gemm::{BiasVector, GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::Matrix;
use rten_vecmath::{Gelu, Normalize, NormalizeOptions, Softmax, Sum, SumSquareSub};

fn failed(cause: impl std::fmt::Display) -> Error {
    Error::Model(format!("a matrix product failed: {cause}"))
}

/// `rows` × `columns` of `numbers`, whose rows are `stride` apart.
fn view(numbers: &[f32], rows: usize, columns: usize, stride: usize) -> Result<Matrix<'_>> {
    Matrix::from_slice_with_strides([rows, columns], numbers, [stride, 1]).map_err(failed)
}

fn multiply(out: &mut [f32], a: Matrix, b: GemmInputB<f32>, options: GemmOptions<f32, f32, f32>) -> Result<()> {
    GemmExecutor::new().gemm(out, GemmInputA::Unpacked(a), b, options).map_err(failed)
}

pub(crate) fn read(weights: &VarBuilder, shape: impl Into<candle_core::Shape>, name: &str) -> Result<Vec<f32>> {
    Ok(weights.get(shape, name)?.flatten_all()?.to_vec1()?)
}

/// Takes each row of a matrix to its inner products with fixed vectors, plus a bias.
pub(crate) struct Linear {
    weights: PackedBMatrix<f32>,
    bias: Vec<f32>,
}

impl Linear {
    /// `vectors` has one for each entry of `bias`. Neither is empty.
    pub fn new(vectors: &[f32], bias: Vec<f32>) -> Result<Self> {
        let inputs = vectors.len() / bias.len();
        let executor: GemmExecutor = GemmExecutor::new();
        Ok(Self { weights: executor.prepack_b(view(vectors, bias.len(), inputs, inputs)?.transposed()), bias })
    }

    pub fn load(weights: &VarBuilder, inputs: usize, outputs: usize) -> Result<Self> {
        Self::new(&read(weights, (outputs, inputs), "weight")?, read(weights, outputs, "bias")?)
    }

    pub fn apply(&self, x: &[f32]) -> Result<Vec<f32>> {
        let mut out = vec![0.0; x.len() / self.weights.rows() * self.bias.len()];
        self.write(x, &mut out, 0.0).map(|()| out)
    }

    pub fn add_to(&self, x: &[f32], out: &mut [f32]) -> Result<()> {
        self.write(x, out, 1.0)
    }

    fn write(&self, x: &[f32], out: &mut [f32], kept_share: f32) -> Result<()> {
        let (inputs, bias) = (self.weights.rows(), Some(BiasVector::Row(&self.bias)));
        let options = GemmOptions { beta: kept_share, bias, ..Default::default() };
        multiply(out, view(x, x.len() / inputs, inputs, inputs)?, GemmInputB::Packed(&self.weights), options)
    }
}

pub(crate) struct LayerNorm {
    scale: Vec<f32>,
    bias: Vec<f32>,
    epsilon: f32,
}

impl LayerNorm {
    pub fn load(weights: &VarBuilder, width: usize, epsilon: f32) -> Result<Self> {
        // The first BERT checkpoints use TensorFlow's names.
        let [scale, bias] = if weights.contains_tensor("gamma") { ["gamma", "beta"] } else { ["weight", "bias"] };
        Ok(Self { scale: read(weights, width, scale)?, bias: read(weights, width, bias)?, epsilon })
    }

    pub fn apply(&self, x: &mut [f32]) {
        let width = self.scale.len();
        for row in x.chunks_exact_mut(width) {
            let mean = Sum::new(row).dispatch() / width as f32;
            let variance = SumSquareSub::new(row, mean).dispatch() / width as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + self.epsilon).sqrt().recip(),
                element_scale: Some(&self.scale),
                bias: 0.0,
                element_bias: Some(&self.bias),
            };
            Normalize::new_mut(row, options).dispatch();
        }
    }
}

pub(crate) fn gelu(x: &mut [f32]) {
    Gelu {}.map_mut(x);
}

/// Scaled dot-product attention over at least one token. `heads` divides `width`.
pub(crate) fn attend([queries, keys, values]: [&[f32]; 3], width: usize, heads: usize) -> Result<Vec<f32>> {
    let (tokens, size) = (queries.len() / width, width / heads);
    let (mut all, mut shares, mut mixed) =
        (vec![0.0; tokens * width], vec![0.0; tokens * tokens], vec![0.0; tokens * size]);
    for first in (0..width).step_by(size) {
        let [queries, keys, values] = [queries, keys, values].map(|x| view(&x[first..], tokens, size, width));
        let scaled = GemmOptions { alpha: (size as f32).sqrt().recip(), ..Default::default() };
        multiply(&mut shares, queries?, GemmInputB::Unpacked(keys?.transposed()), scaled)?;
        for row in shares.chunks_exact_mut(tokens) {
            Softmax::new_mut(row).dispatch();
        }
        let shares = view(&shares, tokens, tokens, tokens)?;
        multiply(&mut mixed, shares, GemmInputB::Unpacked(values?), Default::default())?;
        for (row, mixed) in all.chunks_exact_mut(width).zip(mixed.chunks_exact(size)) {
            row[first..][..size].copy_from_slice(mixed);
        }
    }
    Ok(all)
}
