//! Kinds of code, and what can be asked of a kernel.

use crate::runtime::named::named_enum;

named_enum! {
    /// A fact about a kernel: see [`Function::attribute`](super::Function::attribute).
    FunctionAttribute {
        /// The most threads in one of its blocks.
        MaxThreadsPerBlock = 0, "max-threads-per-block";
        /// The shared memory that it declares.
        StaticSharedBytes = 1, "static-shared-bytes";
        /// The constant memory that it declares.
        ConstantBytes = 2, "constant-bytes";
        /// Each thread's local memory.
        LocalBytes = 3, "local-bytes";
        /// Each thread's registers.
        Registers = 4, "registers";
        /// The architecture that its PTX was for, such as 90.
        PtxVersion = 5, "ptx-version";
        /// The architecture that its machine code is for.
        BinaryVersion = 6, "binary-version";
        /// The most dynamic shared memory of a launch. It can be set.
        MaxDynamicSharedBytes = 8, "max-dynamic-shared-bytes";
        /// A hint at shared memory's share of the first-level cache, in percent. It can be set.
        SharedCarveout = 9, "shared-carveout";
    }
}

named_enum! {
    /// A form of code that [`link`](super::link) takes.
    CodeKind {
        /// Machine code, which must be relocatable.
        Cubin = 0, "cubin";
        /// PTX text.
        Ptx = 1, "ptx";
        /// A bundle of cubins and PTX.
        Fatbinary = 2, "fatbinary";
        /// A host object file with device code in it.
        Object = 3, "object";
        /// An archive of such files.
        Library = 4, "library";
    }
}
