//! What can be asked of a device, and set.

use crate::runtime::named::named_enum;

named_enum! {
    /// A fact about a GPU: see [`Device::attribute`](crate::Device::attribute).
    Attribute {
        /// The number of multiprocessors. The CPU gives its number of threads.
        Multiprocessors = 16, "multiprocessors";
        /// The major number of the compute capability.
        CapabilityMajor = 75, "capability-major";
        /// The minor number of the compute capability.
        CapabilityMinor = 76, "capability-minor";
        /// The threads in a warp.
        WarpSize = 10, "warp-size";
        /// The most threads in a block.
        MaxThreadsPerBlock = 1, "max-threads-per-block";
        /// The most threads resident on a multiprocessor.
        MaxThreadsPerMultiprocessor = 39, "max-threads-per-multiprocessor";
        /// The most blocks resident on a multiprocessor.
        MaxBlocksPerMultiprocessor = 106, "max-blocks-per-multiprocessor";
        /// The largest block along x.
        MaxBlockX = 2, "max-block-x";
        /// The largest block along y.
        MaxBlockY = 3, "max-block-y";
        /// The largest block along z.
        MaxBlockZ = 4, "max-block-z";
        /// The largest grid along x.
        MaxGridX = 5, "max-grid-x";
        /// The largest grid along y.
        MaxGridY = 6, "max-grid-y";
        /// The largest grid along z.
        MaxGridZ = 7, "max-grid-z";
        /// The shared memory that a block may have without asking.
        SharedBytesPerBlock = 8, "shared-bytes-per-block";
        /// The shared memory that a block may ask for.
        MaxSharedBytesPerBlock = 97, "max-shared-bytes-per-block";
        /// A multiprocessor's shared memory.
        SharedBytesPerMultiprocessor = 81, "shared-bytes-per-multiprocessor";
        /// The size of constant memory.
        ConstantBytes = 9, "constant-bytes";
        /// The most registers for a block.
        RegistersPerBlock = 12, "registers-per-block";
        /// A multiprocessor's registers.
        RegistersPerMultiprocessor = 82, "registers-per-multiprocessor";
        /// The peak clock rate.
        ClockKhz = 13, "clock-khz";
        /// The memory's peak clock rate.
        MemoryClockKhz = 36, "memory-clock-khz";
        /// The width of the memory bus.
        MemoryBusBits = 37, "memory-bus-bits";
        /// The size of the second-level cache.
        L2Bytes = 38, "l2-bytes";
        /// The number of engines that copy while kernels run.
        CopyEngines = 40, "copy-engines";
        /// The largest pitch, in bytes, of the driver's 2-D copies.
        MaxPitch = 11, "max-pitch";
        /// 1 if memory errors are corrected.
        Ecc = 32, "ecc";
        /// 1 if kernels have a time limit.
        Watchdog = 17, "watchdog";
        /// 1 if the GPU shares the host's memory.
        Integrated = 18, "integrated";
        /// 1 if kernels can address pinned memory.
        MapsHostMemory = 19, "maps-host-memory";
        /// 0 if any process may use the GPU, 2 if none, 3 if one at a time.
        ComputeMode = 20, "compute-mode";
        /// 1 if several kernels can run at once.
        ConcurrentKernels = 31, "concurrent-kernels";
        /// 1 under Windows' compute-only driver.
        Tcc = 35, "tcc";
        /// 1 if the GPU and the host share one address space.
        UnifiedAddressing = 41, "unified-addressing";
        /// 1 if streams have priorities.
        StreamPriorities = 78, "stream-priorities";
        /// 1 if launches can be cooperative.
        CooperativeLaunch = 95, "cooperative-launch";
        /// 1 if allocation is stream-ordered. Otherwise a free waits for its stream.
        MemoryPools = 115, "memory-pools";
        /// The PCI domain.
        PciDomain = 50, "pci-domain";
        /// The PCI bus.
        PciBus = 33, "pci-bus";
        /// The PCI slot.
        PciDevice = 34, "pci-device";
    }
}

named_enum! {
    /// A resource of a GPU's context: see [`Device::limit`](crate::Device::limit).
    Limit {
        /// Each thread's stack.
        StackBytes = 0, "stack-bytes";
        /// The buffer of `printf`. Set it before a kernel that prints has run.
        PrintfBytes = 1, "printf-bytes";
        /// The heap of `malloc`. Set it before a kernel that allocates has run.
        HeapBytes = 2, "heap-bytes";
        /// How deeply nested launches may wait. Cards from capability 9.0 on refuse it.
        SyncDepth = 3, "sync-depth";
        /// How many launches from kernels may be outstanding.
        PendingLaunches = 4, "pending-launches";
        /// A hint at how much the second-level cache fetches at once.
        L2FetchBytes = 5, "l2-fetch-bytes";
        /// The part of the second-level cache that is set aside for persisting lines.
        PersistingL2Bytes = 6, "persisting-l2-bytes";
    }
}

named_enum! {
    /// A hint at how to divide memory between the first-level cache and shared memory.
    CachePreference {
        /// No preference.
        None = 0, "none";
        /// More shared memory.
        Shared = 1, "shared";
        /// More cache.
        L1 = 2, "l1";
        /// As much of each.
        Equal = 3, "equal";
    }
}

named_enum! {
    /// The width of shared memory's banks. On every supported card it is fixed at four bytes: all
    /// values are accepted, and the width in effect reads back.
    BankSize {
        /// The card's own.
        Default = 0, "default";
        /// Four bytes.
        FourBytes = 1, "four-bytes";
        /// Eight bytes.
        EightBytes = 2, "eight-bytes";
    }
}
