//! Launching `map.cu`, `cast.cu` and `evaluate.cu`.

use std::alloc::Layout;

use upsweep_expr::{MOST_OUTPUTS, Type};

use crate::backend::cuda::coverage::Coverage;
use crate::backend::cuda::elementwise::{Elementwise, word_bytes};
use crate::backend::cuda::{Address, DeviceLength, Gpu, KernelSpec, Source, Target, embed};
use crate::base::{ElementType, Result, mirrored};
use crate::parts::custom::{Parameters, Snippet};
use crate::parts::program::{BoundExpression, DeviceInputs, INPUTS};

static MAP: Source = Source::new::<MapArguments>(c"map_items", embed!["map.cu"]);
static CAST: Source = Source::new::<CastArguments>(c"cast_items", embed!["cast.cu"]);
static EVALUATE: Source = Source::new::<EvaluateArguments>(c"evaluate", embed!["evaluate.cu"]);

mirrored! {
    struct EvaluateArguments {
        outputs: [Address; MOST_OUTPUTS],
        length: DeviceLength,
        expression: DeviceInputs,
    }

    struct MapArguments {
        arrays: [Address; 3] as [input, other, output],
        length: DeviceLength,
        parameters: Parameters,
    }

    struct CastArguments {
        arrays: [Address; 3] as [input, unused, output],
        length: DeviceLength,
        first: u64,
    }
}

pub(super) enum Function<'a> {
    /// With the bytes of an item of each array, or 0 for none.
    Custom(&'a Snippet, Layout, [usize; 3]),
    Cast(ElementType, ElementType),
    Iota(ElementType, u64),
}

impl Function<'_> {
    fn kernel(&self, target: Target, arrays: [Address; 3]) -> Elementwise {
        let cast = |from: ElementType, to: ElementType| {
            Elementwise::new(&CAST, target, from.size().max(to.size()), |spec| {
                spec.name("INPUT", from.name()).name("OUTPUT", to.name())
            })
        };
        match *self {
            Self::Cast(from, to) => cast(from, to),
            Self::Iota(element, _) => cast(element, element),
            Self::Custom(snippet, item, sizes @ [input, other, output]) => {
                let word = |array: usize| word_bytes(sizes[array], &[arrays[array]]);
                Elementwise::new(&MAP, target, input.max(other).max(output), |spec| {
                    snippet
                        .add_for_layout(item, spec)
                        .number("OTHER_BYTES", other)
                        .number("OUTPUT_BYTES", output)
                        .number("INPUT_WORD", word(0))
                        .number("OTHER_WORD", word(1))
                        .number("OUTPUT_WORD", word(2))
                })
            }
        }
    }
}

/// # Safety
/// The arrays are the function's two inputs and its output, of this length. Those that it lacks
/// are null.
pub(super) unsafe fn map(
    gpu: &Gpu,
    function: &Function,
    arrays: [Address; 3],
    length: DeviceLength,
) -> Result<()> {
    let kernel = function.kernel(gpu.target, arrays);
    let with_first = |first| CastArguments { arrays, length, first };
    // SAFETY: each kernel is compiled for these arrays' sizes, and stops at the length.
    unsafe {
        match function {
            Function::Custom(snippet, ..) => kernel.launch(
                gpu,
                length.capacity,
                &MapArguments { arrays, length, parameters: snippet.parameters },
            ),
            Function::Cast(..) => kernel.launch(gpu, length.capacity, &with_first(0)),
            Function::Iota(_, first) => kernel.launch(gpu, length.capacity, &with_first(*first)),
        }
    }
}

fn evaluation(target: Target, expression: &BoundExpression) -> Elementwise {
    Elementwise::with_rows(&EVALUATE, target, expression.items_at_once(8), |it| {
        expression.add_to(it)
    })
}

/// # Safety
/// The arrays are the expression's, and have this length.
pub(super) unsafe fn evaluate(
    gpu: &Gpu,
    expression: &BoundExpression,
    inputs: [Address; INPUTS],
    outputs: [Address; MOST_OUTPUTS],
    length: DeviceLength,
) -> Result<()> {
    let arguments =
        EvaluateArguments { outputs, length, expression: expression.on_device(inputs, &outputs) };
    // SAFETY: the kernel is compiled for the expression's types, and stops at the length.
    unsafe { evaluation(gpu.target, expression).launch(gpu, length.capacity, &arguments) }
}

/// The kernel of a map between aligned arrays of words, whose sizes are those of `Function::Custom`.
pub(crate) fn spec_for_words(target: Target, snippet: Snippet, sizes: [usize; 3]) -> KernelSpec {
    let item =
        Layout::from_size_align(sizes[0], sizes[0]).expect("a word's size is a power of two");
    Function::Custom(&snippet, item, sizes).kernel(target, [0; 3]).spec
}

pub(crate) fn kernels(target: Target, coverage: Coverage) -> Vec<KernelSpec> {
    let sum = Snippet::sample(
        "using Item = float; using Other = short; using Output = double;
         struct Function { Output operator()(Item a, Other b) const { return a + b; } };",
    );
    let types = ElementType::ALL.iter().copied();
    let casts = coverage.pick(
        types.clone().zip(types.clone().rev()),
        types.clone().flat_map(|from| types.clone().map(move |to| (from, to))),
    );
    let custom = Function::Custom(&sum, Layout::new::<f32>(), [4, 2, 8]);
    let functions = casts.into_iter().map(|(from, to)| Function::Cast(from, to)).chain([custom]);
    let fused = evaluation(target, &BoundExpression::sample(&[Type::F16, Type::I64]));
    functions.map(|function| function.kernel(target, [0; 3]).spec).chain([fused.spec]).collect()
}
