package org.upsweep;

/**
 * A native object. It is freed when it or its {@link Scope} is closed, or else after it is
 * collected. Objects keep what they need alive, so they may be closed in any order.
 */
public abstract class Resource implements AutoCloseable {
  final Handle handle;

  Resource(Handle handle) {
    this.handle = handle;
    Scope.enrol(this);
  }

  /** Frees it, after the work that uses it. Later use throws, and closing again does nothing. */
  @Override
  public final void close() {
    handle.close();
  }
}
