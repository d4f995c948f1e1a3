package org.upsweep;

/** Kernels and globals that are loaded on a GPU. They keep it loaded after it is closed. */
public final class KernelModule extends Resource {
  private KernelModule(Call.Query load) {
    super(new Handle(load, Api::upsweep_module_destroy));
  }

  /** Compiles a program for the device, or takes it from the kernel cache, and loads it. */
  public static KernelModule compile(Device device, Program program) {
    return new KernelModule(
        (call, out) -> Api.upsweep_module_compile(call.handle(device), program.pass(call), out));
  }

  /** Loads PTX, a cubin or a fat binary. It needs no NVRTC. */
  public static KernelModule load(Device device, Code code) {
    return load(device, code, new JitOptions());
  }

  public static KernelModule load(Device device, Code code, JitOptions options) {
    return new KernelModule(
        (call, out) ->
            Api.upsweep_module_load(
                call.handle(device),
                call.bytes(code.bytes),
                code.bytes.length,
                options.pass(call),
                out));
  }

  /** What the driver's compiler said while loading it. */
  public String log() {
    return Call.getString((call, out) -> Api.upsweep_module_log(call.handle(this), out));
  }

  /** A kernel, by its linker name: its plain name if it is {@code extern "C"}. */
  public Kernel kernel(String name) {
    return new Kernel(
        (call, out) -> Api.upsweep_module_kernel(call.handle(this), call.text(name), out));
  }

  /**
   * A {@code __device__} or {@code __constant__} variable, whose use is ordered with the launches.
   */
  public <T> DeviceBuffer<T> global(String name, Type<T> type) {
    return DeviceBuffer.adopt(
        type,
        false,
        (call, out) -> Api.upsweep_module_global(call.handle(this), call.text(name), out));
  }
}
