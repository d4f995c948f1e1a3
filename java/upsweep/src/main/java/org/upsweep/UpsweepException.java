package org.upsweep;

/**
 * A call failed for a cause in the data or the machine. A mistake in the call itself gives one of
 * Java's own exceptions, also with the native message: {@link IllegalArgumentException}, {@link
 * IndexOutOfBoundsException}, {@link UnsupportedOperationException}, or for a closed object {@link
 * IllegalStateException}.
 */
public final class UpsweepException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** Why. After any but INVALID_DATA, DRIVER and INTERNAL, the call has changed nothing. */
  public enum Status {
    /** The items break the call's rules. A GPU reports this at the stream's next wait. */
    INVALID_DATA,
    /** The device, the driver or NVRTC cannot be used. */
    UNAVAILABLE,
    /** Memory belongs to another device than the stream. */
    WRONG_DEVICE,
    /** A call on another thread is using the memory or the object. */
    IN_USE,
    /** An allocation failed, or would pass the device's limit, even after a garbage collection. */
    OUT_OF_MEMORY,
    /** The call needs the host, so a graph cannot hold it. */
    NOT_CAPTURABLE,
    /** A dependency would close a cycle in a graph. */
    CYCLE,
    /** Two nodes could run at once, though one writes what the other uses. */
    RACE,
    /** Code did not compile, load or link. The message has the log. */
    COMPILE,
    /** The CUDA driver reported a failure, perhaps of work queued earlier. */
    DRIVER,
    /** A fault in Upsweep itself. */
    INTERNAL
  }

  private final Status status;
  private final int driverCode;

  private UpsweepException(Status status, String message) {
    super(message);
    this.status = status;
    this.driverCode = Api.upsweep_last_driver_code();
  }

  /** The exception for this thread's last failure, whose {@code upsweep_status} is {@code code}. */
  static RuntimeException last(int code) {
    String message = Call.string(Api.upsweep_last_error());
    return switch (code) {
      case 1 -> new IllegalStateException(message.replace("destroyed, or is none", "closed"));
      case 2 -> new IllegalArgumentException(message);
      case 3 -> new IndexOutOfBoundsException(message);
      case 4 -> new UpsweepException(Status.INVALID_DATA, message);
      case 5 -> new UpsweepException(Status.UNAVAILABLE, message);
      case 6 -> new UpsweepException(Status.WRONG_DEVICE, message);
      case 7 -> new UpsweepException(Status.IN_USE, message);
      case 8 -> new UpsweepException(Status.OUT_OF_MEMORY, message);
      case 9 -> new UnsupportedOperationException(message);
      case 10 -> new UpsweepException(Status.NOT_CAPTURABLE, message);
      case 11 -> new UpsweepException(Status.CYCLE, message);
      case 12 -> new UpsweepException(Status.RACE, message);
      case 13 -> new UpsweepException(Status.COMPILE, message);
      case 14 -> new UpsweepException(Status.DRIVER, message);
      default -> new UpsweepException(Status.INTERNAL, message);
    };
  }

  public Status status() {
    return status;
  }

  /** The {@code CUresult} if the status is DRIVER, or else 0. */
  public int driverCode() {
    return driverCode;
  }
}
