use super::*;
use crate::graph::{Graph, Node};
use crate::properties::{BankSize, CachePreference};
use crate::testing::gpu_stream;

const SOURCE: &str = r#"
#include "step.cuh"
__device__ unsigned launches;
__constant__ unsigned offsets[2];

extern "C" __global__ void add(const unsigned *from, unsigned *to, unsigned char factor, unsigned long long count) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) to[i] = from[i] * factor + offsets[i % 2] + STEP;
    if (i == 0) atomicAdd(&launches, 1);
}

extern "C" __global__ void through_shared(unsigned *to, unsigned last) {
    extern __shared__ unsigned words[];
    words[last] = last;
    *to = words[last];
}"#;

fn program() -> Program {
    Program::new("test.cu", SOURCE)
        .header("step.cuh", "#define STEP (2 * HALF)")
        .option("-DHALF=50")
}

fn add_arguments<'a>(from: &'a Buffer<u32>, to: &'a mut Buffer<u32>, factor: u8) -> Arguments<'a> {
    let count = to.len() as u64;
    Arguments::new().input(from).output(to).value(factor).value(count)
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_small_launches_are_ordered_with_globals() {
    let stream = gpu_stream(false);
    let module = Module::compile(stream.device(), &program()).unwrap();
    let add = module.function("add").unwrap();
    module.global::<u32>("offsets").unwrap().write().unwrap().copy_from_slice(&[10, 20]);
    let (from, mut to) = (stream.upload(&[1u32, 2, 3]).unwrap(), stream.zeros::<u32>(3).unwrap());
    // The launches are still waiting when the host asks for the global.
    stream.on_host(|| std::thread::sleep(std::time::Duration::from_millis(20))).unwrap();
    for items in [3, 0, 3] {
        // SAFETY: the kernel stays within the arrays' length.
        unsafe {
            stream.launch(&add, Launch::covering(items, 32), add_arguments(&from, &mut to, 2))
        }
        .unwrap();
    }
    assert_eq!(module.global::<u32>("launches").unwrap().to_vec().unwrap(), [2]);
    assert_eq!(to.to_vec().unwrap(), [112, 124, 116]);

    assert!(module.global::<u64>("launches").is_err());
    for error in [module.function("lost").unwrap_err(), module.global::<u8>("lost").unwrap_err()] {
        assert!(error.to_string().starts_with("name `lost` is no"), "{error}");
    }
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_kernel_nodes_keep_their_module() {
    let stream = gpu_stream(false);
    let add = Module::compile(stream.device(), &program()).unwrap().function("add").unwrap();
    let (from, mut to) = (stream.upload(&[1u32, 2]).unwrap(), stream.zeros::<u32>(2).unwrap());
    let launch = Launch::covering(2, 32);
    let [first, second, third] =
        [(launch, 1), (launch, 3), (launch.cooperative(), 5)].map(|(launch, factor)| {
            // SAFETY: the kernel stays within the arrays' length.
            unsafe { Node::kernel(&add, launch, add_arguments(&from, &mut to, factor)) }.unwrap()
        });
    drop((add, from));
    assert!(matches!(
        Graph::new(&Device::cpu()).add(first.clone(), &[]),
        Err(Error::Unsupported { .. })
    ));
    let mut graph = Graph::new(stream.device());
    let id = graph.add(first.clone(), &[]).unwrap();
    assert!(graph.to_dot().contains("kernel add"));
    let mut executable = graph.instantiate().unwrap();
    for (node, expected) in [(first, [101, 102]), (second, [103, 106]), (third, [105, 110])] {
        executable.update(id, node).unwrap();
        executable.replay(&stream).unwrap();
        assert_eq!(to.to_vec().unwrap(), expected);
    }
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_attributes_and_bad_launches() {
    let stream = gpu_stream(false);
    let function =
        Module::compile(stream.device(), &program()).unwrap().function("through_shared").unwrap();
    for &attribute in FunctionAttribute::ALL {
        function.attribute(attribute).unwrap();
    }
    assert!(
        function.blocks_per_multiprocessor(64, 0).unwrap()
            > function.blocks_per_multiprocessor(64, 40_000).unwrap()
    );
    assert!(function.best_block_size(0).unwrap().is_multiple_of(32));
    assert_eq!(function.set_bank_size(BankSize::EightBytes).unwrap(), BankSize::FourBytes);
    function.set_cache_preference(CachePreference::Shared).unwrap();
    assert!(matches!(
        function.set_attribute(FunctionAttribute::Registers, 9),
        Err(Error::InvalidArgument { .. })
    ));

    let mut to = stream.zeros::<u32>(1).unwrap();
    // SAFETY: the one launch that is not refused has the shared memory for its index.
    let run = |launch, arguments: Arguments| unsafe { stream.launch(&function, launch, arguments) };
    let one = Launch::new([1; 3], [1; 3]);
    let shapes = [
        Launch::covering(1, 0),
        Launch::new([1; 3], [64, 32, 1]),
        Launch::covering(usize::MAX, 32),
        one.shared_bytes(60_000),
    ];
    for launch in shapes {
        let refused = run(launch, Arguments::new().output(&mut to).value(0u32));
        assert!(
            matches!(refused, Err(Error::InvalidArgument { argument: "launch", .. })),
            "{launch:?}"
        );
    }
    assert!(run(one, Arguments::new().output(&mut [0u32]).value(0u32)).is_err());
    if function.0.parameter_sizes.is_some() {
        let error = run(one, Arguments::new().output(&mut to).value(0u64)).unwrap_err();
        assert_eq!(
            error.to_string(),
            "arguments have the sizes [8, 8], but through_shared takes [8, 4]"
        );
    }
    function.set_attribute(FunctionAttribute::MaxDynamicSharedBytes, 60_000).unwrap();
    run(one.shared_bytes(60_000), Arguments::new().output(&mut to).value(14_999u32)).unwrap();
    assert_eq!(to.to_vec().unwrap(), [14_999]);
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_code_is_loaded_and_linked() {
    let stream = gpu_stream(false);
    let device = stream.device();
    let architecture = device.gpu("a test").unwrap().native_target().architecture;
    let caller = r#"__device__ int twice(int); extern "C" __global__ void call(int *item) { *item = twice(*item); }"#;
    let callee = "__device__ int twice(int item) { return 2 * item; }";
    let [caller, callee] =
        [caller, callee].map(|source| Program::new("part.cu", source).option("-rdc=true"));
    let (caller, callee) = (caller.ptx(75).unwrap(), callee.cubin(architecture).unwrap());
    let inputs = [(CodeKind::Ptx, caller.as_bytes()), (CodeKind::Cubin, &callee)];
    let options = JitOptions {
        verbose: true,
        max_registers: Some(40),
        optimization_level: Some(3),
        ..JitOptions::default()
    };
    let mut item = stream.upload(&[21i32]).unwrap();

    // SAFETY: the binaries come straight from the compiler, and the kernel touches one item.
    unsafe {
        let linked = link(device, &inputs, &options).unwrap();
        assert!(linked.log.contains("registers"), "{}", linked.log);
        let call = Module::load(device, &linked.cubin, &JitOptions::default())
            .unwrap()
            .function("call")
            .unwrap();
        stream.launch(&call, Launch::covering(1, 1), Arguments::new().output(&mut item)).unwrap();

        let error = link(device, &inputs[..1], &options).unwrap_err();
        assert!(matches!(&error, Error::Compile { log, .. } if log.contains("twice")), "{error}");
        let module = Module::load(device, program().ptx(75).unwrap().as_bytes(), &options).unwrap();
        assert!(module.log().contains("registers"), "{}", module.log());
        module.function("add").unwrap();
        for text in ["", "no code", ".version 7.0\n.target sm_75\n.entry broken {"] {
            let result = Module::load(device, text.as_bytes(), &options);
            assert!(matches!(result, Err(Error::Compile { .. })), "{text}: {result:?}");
        }
    }
    assert_eq!(item.to_vec().unwrap(), [42]);
}

#[test]
#[ignore = "needs NVRTC, as a GPU host has"]
fn gpu_compiler_errors_have_the_log() {
    let error =
        Program::new("bad.cu", "__global__ void bad() {\n missing(); }").cubin(90).unwrap_err();
    assert!(error.to_string().contains(r#"bad.cu(2): error: identifier "missing""#), "{error}");
}

#[test]
#[ignore = "needs NVRTC, as a GPU host has"]
fn gpu_code_follows_included_files() {
    let folder = tempfile::tempdir().unwrap();
    let program = Program::new("a.cu", "#include \"b.cuh\"\n__device__ int x = X;")
        .option(format!("-I{}", folder.path().display()));
    let cubins = [1, 2].map(|value| {
        std::fs::write(folder.path().join("b.cuh"), format!("#define X {value}\n")).unwrap();
        program.cubin(90).unwrap()
    });
    assert!(cubins[0] != cubins[1]);
}

#[test]
fn the_cpu_has_no_modules() {
    let error = Module::compile(&Device::cpu(), &program()).unwrap_err();
    assert_eq!(error.to_string(), "a module is not supported on the CPU");
}
